/** The page for when Checkback is out of reach. Reloading keeps the address, and any code in it. */

const RETRY_EVERY = 3000;

const reload = () => location.reload();

document.querySelector("button")?.addEventListener("click", reload);
setInterval(async () => {
  const page = await fetch("/static/index.html", { cache: "no-store" }).catch(() => null);
  if (page?.ok) reload();
}, RETRY_EVERY);
