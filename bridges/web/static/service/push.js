/** This device's subscription to pings. */

import { pushKey, pushTo } from "./api.js";

/** Why this device cannot take pushes, or nothing. */
export function pushObstacle() {
  if (!window.isSecureContext) return "Notifications need HTTPS.";
  if (!("PushManager" in window && "serviceWorker" in navigator)) {
    return "This browser takes no pushes. On an iPhone, add Checkback to the Home Screen first.";
  }
  const blocked = Notification.permission === "denied";
  return blocked ? "Notifications are blocked. Allow them in the browser's site settings." : "";
}

/** @param {boolean} wanted */
export async function setPushes(wanted) {
  if (wanted && (await Notification.requestPermission()) !== "granted") {
    throw new Error(pushObstacle() || "Notifications were not allowed.");
  }
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe(); // it may be for another key
  if (!wanted) return pushTo(null);
  const applicationServerKey = (await pushKey()).public_key;
  return pushTo(await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey }));
}

/** A browser may renew its subscription, and a new sign-in starts without one. */
export async function renewPushes() {
  if (pushObstacle()) return;
  const subscription = await (await navigator.serviceWorker.ready).pushManager.getSubscription();
  if (subscription) await pushTo(subscription);
}
