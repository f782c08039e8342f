/** Labelled fields, and forms that show why they were refused. */

import { fill, h, newId } from "../lib/dom.js";
import { reason } from "../lib/words.js";
import { perform } from "./controls.js";
import { icon } from "./icon.js";

/** @import {Child} from "../lib/dom.js" */

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint = "") {
  control.id = newId();
  const note = hint && h("p", { class: "hint", id: newId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", "field", h("div", {}, h("label", { for: control.id }, label), note), control);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {() => unknown} changed
 */
export function searchField(label, value, changed) {
  const words = { placeholder: label, "aria-label": label };
  const input = h("input", {
    type: "search",
    maxlength: 200,
    value,
    ...words,
    on: { input: changed },
  });
  return { element: h("div", "search", icon("search"), input), input };
}

/** @param {boolean} checked */
export function toggle(checked) {
  return h("input", { type: "checkbox", role: "switch", class: "switch", checked });
}

/**
 * One of a few choices, side by side.
 * @template {string} V
 * @param {string} label
 * @param {[V, string][]} choices each value with its words
 * @param {V} chosen
 * @param {(value: V) => unknown} choose
 */
export function segments(label, choices, chosen, choose) {
  const name = newId();
  const group = h("div", { class: "segments", role: "radiogroup", "aria-label": label });
  const options = choices.map(([value, words]) => {
    // Unlike a change, a click also confirms what was only the default. Arrow keys click too.
    const click = () => perform(radio, () => choose(value));
    /** @type {HTMLInputElement} */
    const radio = h("input", { type: "radio", name, checked: value === chosen, on: { click } });
    return h("label", {}, radio, words);
  });
  return fill(group, options);
}

/**
 * @param {Child} fields
 * @param {string} verb on the button that submits it
 * @param {() => unknown} submit
 * @param {Child} [otherButtons]
 */
export function form(fields, verb, submit, otherButtons) {
  const problem = h("p", { class: "problem", role: "alert" });
  const send = h("button", "button primary", verb);
  const element = h("form", "form", fields, problem, h("div", "buttons end", otherButtons, send));
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    problem.textContent = "";
    perform(send, async () => {
      try {
        await submit();
      } catch (error) {
        problem.textContent = reason(error);
      }
    });
  });
  return element;
}
