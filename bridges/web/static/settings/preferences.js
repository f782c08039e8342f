/** Steering, check-ins on long turns and escalation, for all conversations or for one. */

import { h } from "../lib/dom.js";
import { namedPeople } from "../service/api.js";
import { button } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { field, form, toggle } from "../ui/forms.js";
import { openSheet } from "../ui/sheet.js";
import { toast } from "../ui/toast.js";

/** @import {Preferences} from "../service/types.js" */
/** @typedef {typeof import("../service/api.js").preferences} Calls */
/**
 * @typedef {object} Setting
 * @property {keyof Preferences} name
 * @property {HTMLElement} element
 * @property {() => unknown} read
 * @property {(now: Preferences) => void} write
 */

const DAY = 24 * 60; // in minutes
const YEAR = 365 * DAY;

/** @param {Calls} calls */
export function openPreferences(calls) {
  openSheet("Settings for this chat", ({ close, closed }) =>
    preferencesForm(calls, "Use the global settings", closed, close),
  );
}

/**
 * Every field that was edited is saved. The others follow the service, and the level above.
 * @param {Calls} calls
 * @param {string} resetWords
 * @param {AbortSignal} signal
 * @param {() => void} [done]
 */
export function preferencesForm(calls, resetWords, signal, done) {
  const all = settings();
  /** @type {Set<Setting>} */
  const edited = new Set();
  for (const setting of all) setting.element.addEventListener("input", () => edited.add(setting));

  /** @param {Setting[]} changed @param {(setting: Setting) => unknown} valueFor */
  const save = async (changed, valueFor) => {
    const before = new Map(all.map((setting) => [setting, setting.read()]));
    await calls.change(Object.fromEntries(changed.map((one) => [one.name, valueFor(one)])));
    for (const one of changed) if (one.read() === before.get(one)) edited.delete(one);
    await refresh();
    done?.();
    setTimeout(toast, 0, changed.length ? "Saved" : "Nothing was changed"); // after a sheet has closed
  };
  const reset = button(resetWords, () => save(all, () => null));
  const submit = () => save([...edited], (setting) => setting.read());
  const fields = all.flatMap(({ name, element }) => [
    name === "escalate_after" && h("h3", "caption", "When nobody reacts"),
    element,
  ]);
  const { element, refresh } = following(
    {
      content: form(fields, "Save", submit, reset),
      load: calls.show,
      draw({ preferences, chosen }) {
        for (const setting of all) if (!edited.has(setting)) setting.write(preferences);
        reset.hidden = !chosen.length;
      },
      staleAfter: ["preferences.changed", "chat.conversation.changed"],
    },
    signal,
  );
  return element;
}

function settings() {
  return [
    onOrOff(
      "steer",
      "Send into the reply",
      "A message sent during a reply goes into it, not after it.",
    ),
    onOrOff(
      "long_turns",
      "Check in on long turns",
      "Ask the agent how it is doing, after a countdown.",
    ),
    minutes("run_time", "Minutes of running", "Ask after this long. 0 turns it off."),
    minutes(
      "quiet_time",
      "Minutes of silence",
      "Ask when nothing has come for this long. 0 turns it off.",
    ),
    question(),
    onOrOff("notify", "Notify me when it is asked"),
    minutes(
      "escalate_after",
      "Minutes before pinging again",
      "For a failure, a question or an approval. 0 turns it off.",
      DAY,
    ),
    repeats(),
    secondPerson(),
  ];
}

/**
 * @param {"steer" | "long_turns" | "notify"} name
 * @param {string} label
 * @returns {Setting}
 */
function onOrOff(name, label, hint = "") {
  const control = toggle(false);
  return {
    name,
    element: field(label, control, hint),
    read: () => control.checked,
    write(now) {
      control.checked = now[name];
    },
  };
}

/**
 * @param {"run_time" | "quiet_time" | "escalate_after"} name
 * @param {string} label
 * @param {string} hint
 * @returns {Setting}
 */
function minutes(name, label, hint, max = YEAR) {
  const range = { min: 0, max, step: "any" };
  const control = h("input", { type: "number", required: true, inputmode: "decimal", ...range });
  return {
    name,
    element: field(label, control, hint),
    read: () => control.valueAsNumber * 60,
    write: (now) => setValue(control, String(Number((now[name] / 60).toFixed(3)))),
  };
}

/** @returns {Setting} */
function repeats() {
  const control = h("input", { type: "number", required: true, min: 0, max: 5 });
  return {
    name: "escalate_repeats",
    element: field("Times to ping again", control),
    read: () => control.valueAsNumber,
    write: (now) => setValue(control, String(now.escalate_repeats)),
  };
}

/** @returns {Setting} */
function secondPerson() {
  const control = h("select", {}, h("option", { value: "" }, "Nobody else"));
  /** @type {(id: string) => HTMLOptionElement} */
  const optionFor = (id) =>
    [...control.options].find(({ value }) => value === id) ??
    control.appendChild(h("option", { value: id }, id));
  namedPeople()
    .then((people) => {
      for (const { id, name } of people) optionFor(id).textContent = name;
    })
    .catch(console.warn); // the form itself says if the service is out of reach
  return {
    name: "escalate_to",
    element: field("Then ping", control),
    read: () => control.value,
    write(now) {
      optionFor(now.escalate_to).selected = true;
    },
  };
}

/** @returns {Setting} */
function question() {
  const control = h("textarea", { rows: 3, required: true, maxlength: 1000 });
  return {
    name: "message",
    element: field("What to ask", control),
    read: () => control.value,
    write: (now) => setValue(control, now.message),
  };
}

/**
 * The text is set only if it differs, because setting it could move the caret.
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 * @param {string} text
 */
function setValue(control, text) {
  if (control.value !== text) control.value = text;
}
