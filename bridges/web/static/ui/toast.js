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
  const failed = kind === "error";
  popUp(kind, [icon(failed ? "circle-alert" : "check"), h("span", {}, text)], failed ? 9000 : 3000);
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} href where to look
 */
export function toastPing(title, text, href) {
  const words = [
    h("strong", { class: "clip", dir: "auto" }, title),
    h("span", { class: "subject", dir: "auto" }, text),
  ];
  const dismiss = h("button", { class: "icon-button", "aria-label": "Dismiss" }, icon("x"));
  popUp(
    "ping",
    [icon("bell"), h("a", { class: "stack close grow", href }, words), dismiss],
    12_000,
  );
}

/** @param {string[]} addresses of the places where something is still unread */
export function dismissPingUnlessFor(addresses) {
  const shown = document.querySelector(".toast.ping");
  if (!addresses.includes(shown?.querySelector("a")?.hash ?? "")) shown?.remove();
}

/**
 * @param {"news" | "error" | "ping"} kind
 * @param {Node[]} content
 * @param {number} lasts milliseconds, and longer while it is pointed at or has the focus
 */
function popUp(kind, content, lasts) {
  document.querySelector(".toast")?.remove();
  const role = kind === "news" ? "status" : "alert";
  const element = h("div", { class: `toast ${kind}`, popover: "manual", role }, content);
  // A link that has left the page is not followed.
  element.addEventListener("click", () => setTimeout(() => element.remove()));
  // Whatever is outside an open dialog is hidden from screen readers.
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(element);
  element.showPopover();
  const expire = () =>
    element.matches(".ping:hover, :focus-within") ? setTimeout(expire, 1000) : element.remove();
  setTimeout(expire, lasts);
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
