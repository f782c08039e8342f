/** Signing in, and then the app for as long as the device stays signed in. */

import { h, show } from "./lib/dom.js";
import { applyTheme, onOtherTab } from "./lib/local.js";
import { deviceZone } from "./lib/time.js";
import { reason } from "./lib/words.js";
import { shell } from "./screens/shell.js";
import { codeIn, signInScreen, signInWith } from "./screens/sign-in.js";
import { knownZone, offerZone, waits } from "./service/api.js";
import { RETRY_EVERY } from "./service/fetching.js";
import { mayPass, refusedWith, session } from "./service/http.js";
import { startSending } from "./service/outbox.js";
import { renewPushes } from "./service/push.js";
import { followFrom } from "./service/stream.js";
import { errorState } from "./ui/states.js";

const root = h("div");
/** @type {AbortController | undefined} */
let signedIn;
let retry = 0;

async function start() {
  clearTimeout(retry);
  const code = codeIn(location.hash);
  // The code stays in the address until the service has answered, so that a reload still has it.
  const dropCode = () => code && history.replaceState(null, "", "/");
  try {
    // A device that is signed in already leaves the link unused.
    const { seq } = await waits(1).catch(async (error) => {
      if (!(code && refusedWith(error, 401))) throw error;
      await signInWith(code);
      return waits(1);
    });
    dropCode();
    enter(seq);
  } catch (error) {
    if (refusedWith(error, 401)) {
      dropCode();
      root.replaceChildren(signInScreen(start, code && error));
    } else {
      show(root, reason(error), (why) => h("main", "gate", errorState(why, start)));
      if (mayPass(error)) retry = setTimeout(start, RETRY_EVERY);
    }
  }
}

/** @param {number} seq */
function enter(seq) {
  signedIn?.abort();
  signedIn = new AbortController();
  const { signal } = signedIn;
  session.addEventListener("lost", leave, { signal });
  followFrom(seq, signal);
  shell(root, signal);
  startSending(signal);
  // The zone is offered only once. After that, each message carries the zone of its device.
  knownZone()
    .then(({ zone }) => zone ?? offerZone(deviceZone()))
    .catch(console.warn);
  renewPushes().catch(console.warn);
}

function leave() {
  signedIn?.abort();
  for (const sheet of document.querySelectorAll("dialog")) sheet.close();
  root.replaceChildren(signInScreen(start, "This device has been signed out."));
}

applyTheme();
onOtherTab(applyTheme, undefined, "theme");
document.body.prepend(root);
window.addEventListener("hashchange", () => codeIn(location.hash) && start());
navigator.serviceWorker?.register("/sw.js").catch(console.warn);
start();
