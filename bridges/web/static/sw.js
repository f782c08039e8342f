/** The service worker: it shows pushes, and a page of our own when Checkback is out of reach. */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

const OFFLINE = "/static/offline.html";
const KEPT = [
  OFFLINE,
  "/static/offline.js",
  "/static/css/base.css",
  "/static/css/controls.css",
  "/static/icons/icon.svg",
];

worker.addEventListener("install", (event) => {
  event.waitUntil(caches.open("offline").then((cache) => cache.addAll(KEPT)));
  worker.skipWaiting();
});

worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  const fallback = pathname === "/" ? OFFLINE : pathname;
  if (!KEPT.includes(fallback)) return;
  event.respondWith(fetchOrKept(event.request, fallback));
});

/**
 * @param {Request} request
 * @param {string} fallback
 */
async function fetchOrKept(request, fallback) {
  const response = await fetch(request).catch(() => Response.error());
  // A proxy answers for a service that is down, with an error page of its own.
  const unreachable = response.type === "error" || response.status > 500;
  return (unreachable && (await caches.match(fallback))) || response;
}

worker.addEventListener("push", (event) => {
  /** @type {{title: string, body: string, conversation_id: string, message_id: number}} */
  const push = event.data?.json();
  event.waitUntil(
    worker.registration.showNotification(push.title, {
      body: push.body,
      icon: "/static/icons/icon-192.png",
      badge: "/static/icons/badge.png",
      tag: `${push.conversation_id}:${push.message_id}`, // one that is sent twice shows once
      data: `/#/chat/${encodeURIComponent(push.conversation_id)}`,
    }),
  );
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(bringUp(event.notification.data));
});

/** @param {string} address */
async function bringUp(address) {
  const [page] = await worker.clients.matchAll({ type: "window" });
  if (page) await (await page.focus()).navigate(address);
  else await worker.clients.openWindow(address);
}
