/** What stands in for content that is missing, late or out of reach. */

import { h } from "../lib/dom.js";
import { reason } from "../lib/words.js";
import { alertBar, button } from "./controls.js";
import { icon } from "./icon.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {IconName} from "./icon.js" */

/**
 * @param {IconName} name
 * @param {string} title
 * @param {Child} advice
 * @param {Child} [actions]
 */
export function emptyState(name, title, advice, actions) {
  const mark = h("span", "mark", icon(name));
  return h("div", "empty", mark, h("h2", {}, title), h("p", {}, advice), actions);
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function errorState(error, retry) {
  const again = button("Try again", retry);
  const element = emptyState("wifi-off", "This could not be loaded", reason(error), again);
  element.role = "alert";
  return element;
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function staleBar(error, retry) {
  const again = button("Try again", retry, "button small");
  return alertBar("warn", `This may be out of date. ${reason(error)}`, again);
}

export function loadingState() {
  return h("div", { class: "loading", role: "status", "aria-label": "Loading" });
}
