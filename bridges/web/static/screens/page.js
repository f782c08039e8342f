/** The frame of the screens that are not a chat. */

import { h, newId } from "../lib/dom.js";
import { entitle } from "../lib/places.js";
import { connectionChip } from "../ui/connection.js";

/** @import {Child} from "../lib/dom.js" */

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
