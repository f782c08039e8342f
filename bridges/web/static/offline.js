/** The page for when Checkback is out of reach. Reloading keeps the address, and any code in it. */

const RETRY_EVERY = 3000;

const reload = () => location.reload();

document.querySelector("button")?.addEventListener("click", reload);
setInterval(() => fetch("/healthz").then(reload, () => {}), RETRY_EVERY);
