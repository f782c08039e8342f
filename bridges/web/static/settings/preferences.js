/** Steering and check-ins on long turns, for all conversations or for one. */

import { h, show } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { field, form, toggle } from "../ui/forms.js";
import { openSheet } from "../ui/sheet.js";

/** @typedef {typeof import("../service/api.js").preferences} Calls */

/** @param {Calls} calls */
export function openPreferences(calls) {
  openSheet("Settings for this chat", ({ close, closed }) =>
    preferencesForm(calls, "Use the global settings", close, closed),
  );
}

/**
 * Only what was changed is saved, so that the rest goes on following the level above.
 * @param {Calls} calls
 * @param {string} resetWords
 * @param {() => void} saved
 * @param {AbortSignal} signal
 */
export function preferencesForm(calls, resetWords, saved, signal) {
  const content = h("div");
  /** @param {Record<string, unknown>} changes */
  const save = async (changes) => {
    await calls.change(changes);
    await refresh();
    saved();
  };
  /** @param {Awaited<ReturnType<Calls["show"]>>} choices */
  const build = ({ preferences, chosen }) => {
    const { fields, read } = controls(preferences);
    const before = read();
    const changed = () => Object.entries(read()).filter(([name, value]) => value !== before[name]);
    const reset = () => save(Object.fromEntries(chosen.map((name) => [name, null])));
    const submit = () => save(Object.fromEntries(changed()));
    return form(fields, "Save", submit, chosen.length > 0 && button(resetWords, reset));
  };
  const { element, refresh } = following(
    { content, load: calls.show, draw: (choices) => show(content, choices, build), staleAfter: [] },
    signal,
  );
  return element;
}

/** @param {import("../service/types.js").Preferences} now */
function controls(now) {
  const steer = toggle(now.steer);
  const longTurns = toggle(now.long_turns);
  const notify = toggle(now.notify);
  const runTime = minutes(now.run_time);
  const quietTime = minutes(now.quiet_time);
  const message = h("textarea", { rows: 3, required: true, maxlength: 1000 }, now.message);
  const fields = [
    field(
      "Send into the reply",
      steer,
      "A message sent during a reply goes into it, not after it.",
    ),
    field("Check in on long turns", longTurns, "Ask the agent how it is doing, after a countdown."),
    field("Minutes of running", runTime, "Ask after this long. 0 turns it off."),
    field(
      "Minutes of silence",
      quietTime,
      "Ask when nothing has come for this long. 0 turns it off.",
    ),
    field("What to ask", message),
    field("Notify me when it is asked", notify),
  ];
  /** @returns {Record<string, unknown>} */
  const read = () => ({
    steer: steer.checked,
    long_turns: longTurns.checked,
    run_time: runTime.valueAsNumber * 60,
    quiet_time: quietTime.valueAsNumber * 60,
    message: message.value,
    notify: notify.checked,
  });
  return { fields, read };
}

/** @param {number} seconds */
function minutes(seconds) {
  const value = Number((seconds / 60).toFixed(3));
  return h("input", {
    type: "number",
    min: 0,
    step: "any",
    required: true,
    inputmode: "decimal",
    value,
  });
}
