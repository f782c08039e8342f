/** Short news, for the eye and for screen readers. */

import { h } from "../lib/dom.js";
import { reason } from "../lib/words.js";
import { icon } from "./icon.js";

const spoken = h("div", { class: "unseen", "aria-live": "polite" });
document.body.append(spoken);

/**
 * @param {string} text
 * @param {"news" | "error"} [kind]
 */
export function toast(text, kind = "news") {
  document.querySelector(".toast")?.remove();
  const failed = kind === "error";
  const element = h(
    "div",
    { class: `toast ${kind}`, popover: "manual", role: failed ? "alert" : "status" },
    icon(failed ? "circle-alert" : "check"),
    h("span", {}, text),
  );
  element.addEventListener("click", () => element.remove());
  // Whatever is outside an open dialog is hidden from screen readers.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(element);
  element.showPopover();
  setTimeout(() => element.remove(), failed ? 9000 : 3000);
}

/** @param {unknown} error */
export function toastError(error) {
  toast(reason(error), "error");
}

/** @param {string} text */
export function announce(text) {
  const line = h("p", {}, text);
  spoken.append(line);
  setTimeout(() => line.remove(), 10_000);
}
