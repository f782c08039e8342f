/** Signing in, and then the app for as long as the device stays signed in. */

import { h } from "./lib/dom.js";
import { applyTheme } from "./lib/local.js";
import { shell } from "./screens/shell.js";
import { codeIn, signInScreen, signInWith } from "./screens/sign-in.js";
import { offerZone, waits } from "./service/api.js";
import { refusedWith, session } from "./service/http.js";
import { renewPushes } from "./service/push.js";
import { followFrom } from "./service/stream.js";
import { errorState } from "./ui/states.js";

const root = h("div");
/** @type {AbortController | undefined} */
let signedIn;

async function start() {
  const code = codeIn(location.hash);
  if (code) history.replaceState(null, "", "/");
  try {
    // A device that is signed in already leaves the link unused.
    const { seq } = await waits(1).catch(async (error) => {
      if (!(code && refusedWith(error, 401))) throw error;
      await signInWith(code);
      return waits(1);
    });
    enter(seq);
  } catch (error) {
    if (refusedWith(error, 401)) root.replaceChildren(signInScreen(start, code && error));
    else root.replaceChildren(h("main", "gate", errorState(error, start)));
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
  offerZone(Intl.DateTimeFormat().resolvedOptions().timeZone).catch(console.warn);
  renewPushes().catch(console.warn);
}

function leave() {
  signedIn?.abort();
  for (const sheet of document.querySelectorAll("dialog")) sheet.close();
  root.replaceChildren(signInScreen(start, "This device has been signed out."));
}

applyTheme();
document.body.prepend(root);
window.addEventListener("hashchange", () => codeIn(location.hash) && start());
navigator.serviceWorker?.register("/sw.js").catch(console.warn);
start();
