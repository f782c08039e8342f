/** Buttons, chips and folds. */

import { h } from "../lib/dom.js";
import { icon } from "./icon.js";
import { toast, toastError } from "./toast.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {IconName} from "./icon.js" */
/** @typedef {"plain" | "accent" | "good" | "warn" | "bad"} Tone */

let lastPressed = new WeakRef(document.body);

/**
 * Run what a control does: not twice at once, and with its failure shown.
 * @param {HTMLElement} control
 * @param {() => unknown} action
 */
export async function perform(control, action) {
  if (control.ariaBusy) return;
  try {
    const result = action();
    if (result instanceof Promise) {
      control.ariaBusy = "true";
      await result;
    }
  } catch (error) {
    toastError(error);
  } finally {
    control.ariaBusy = null;
  }
}

/**
 * @param {Child} content
 * @param {() => unknown} action
 * @param {string} [classes]
 */
export function button(content, action, classes = "button") {
  const element = h("button", { type: "button", class: classes }, content);
  element.addEventListener("click", ({ detail }) => {
    // The second half of a double tap may land on whatever has slid into the first one's place.
    if (detail > 1 && element !== lastPressed.deref()) return;
    lastPressed = new WeakRef(element);
    perform(element, action);
  });
  return element;
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} action
 */
export function iconButton(name, label, action, classes = "") {
  const element = button(icon(name), action, `icon-button ${classes}`);
  element.ariaLabel = element.title = label;
  return element;
}

/**
 * @param {string} text
 * @param {string} [label]
 */
export function copyButton(text, label = "Copy") {
  return iconButton("copy", label, async () => {
    if (!window.isSecureContext) throw new Error("A browser lets only HTTPS pages copy.");
    await navigator.clipboard.writeText(text);
    toast("Copied");
  });
}

/**
 * @param {Child} content
 * @param {Tone} [tone]
 */
export function chip(content, tone = "plain") {
  return h("span", `chip ${tone}`, content);
}

/**
 * Something that is amiss, with what can be done about it.
 * @param {Tone} tone
 * @param {Child} words
 * @param {Child} [actions]
 */
export function alertBar(tone, words, actions) {
  const attributes = { class: `bar ${tone}`, role: "alert" };
  return h("div", attributes, icon("circle-alert"), h("span", "grow", words), actions);
}

/**
 * @param {string} label
 * @param {number} share from 0 to 1
 */
export function meter(label, share) {
  const percent = 100 * Math.min(1, Math.max(0, share));
  const bar = h("div");
  bar.style.width = `${percent}%`;
  const reading = { "aria-label": label, "aria-valuenow": percent.toFixed() };
  return h("div", { class: "meter", role: "meter", ...reading }, bar);
}

/** @param {Tone} tone */
export function dot(tone) {
  return h("span", `dot ${tone}`);
}

/**
 * @param {string} name by which it stays open or shut when it is redrawn
 * @param {Child} summary
 * @param {Child} content
 */
export function fold(name, summary, content, open = false) {
  return h(
    "details",
    { class: "fold", "data-fold": name, open },
    h("summary", {}, icon("chevron-right"), summary),
    h("div", "folded", content),
  );
}

/**
 * Output that starts scrolled to its end, where the news is.
 * @param {string} text
 */
export function output(text) {
  return h("div", { class: "output", tabindex: 0 }, h("pre", {}, text));
}
