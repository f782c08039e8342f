/** The frame of the screens that are not a chat. */

import { h, newId } from "../lib/dom.js";
import { chatAddress, currentPlace, entitle, fromAddress } from "../lib/places.js";
import { connectionChip } from "../ui/connection.js";

/** @import {Child} from "../lib/dom.js" */

const MOST_PAGES = 20;

/**
 * @param {string} title
 * @param {AbortSignal} signal
 * @param {Child[]} content
 */
export function page(title, signal, ...content) {
  entitle(title);
  const header = h("header", "row", h("h1", "grow", title), connectionChip(signal));
  return h("div", "scroller", h("div", "page", header, ...content));
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function section(title, ...content) {
  const heading = h("h2", { class: "caption", id: newId() }, title);
  return h("section", { class: "stack", "aria-labelledby": heading.id }, heading, ...content);
}

/**
 * A bar for a screen that shows only one conversation.
 * @param {string} conversationId
 */
export function narrowedTo(conversationId) {
  if (!conversationId) return null;
  const chat = h("a", { class: "link", href: chatAddress(conversationId) }, "one conversation");
  const all = h("a", { class: "button small", href: currentPlace() }, "Show all");
  return h("div", "bar plain", h("span", "grow", "This is of ", chat, "."), all);
}

/** How many pages of a list were open when the reader left it. */
export function pagesInAddress() {
  return Math.min(Math.max(Number.parseInt(fromAddress("pages"), 10) || 1, 1), MOST_PAGES);
}
