/** When the owner's pings are held until the morning. */

import { h } from "../lib/dom.js";
import { knownZone, quietHours } from "../service/api.js";
import { following } from "../ui/following.js";
import { field, form, toggle } from "../ui/forms.js";
import { toast } from "../ui/toast.js";

/** @param {AbortSignal} signal */
export function quietHoursForm(signal) {
  const [on, everything] = [toggle(false), toggle(false)];
  const start = h("input", { type: "time", required: true, value: "22:00" });
  const end = h("input", { type: "time", required: true, value: "07:00" });
  const zoneNote = h("p", "hint");
  const hours = h(
    "fieldset",
    "form",
    field("From", start),
    field("Until", end),
    field("Hold everything", everything, "Also failures, questions and reminders."),
    zoneNote,
  );
  const showHours = () => {
    hours.hidden = hours.disabled = !on.checked;
  };
  /** Those that are not edited follow the service. @type {Set<EventTarget | null>} */
  const edited = new Set();

  async function save() {
    if (!on.checked) await quietHours.clear();
    else
      await quietHours.set({ start: start.value, end: end.value, everything: everything.checked });
    edited.clear();
    toast("Saved");
  }
  const hint = "Good news is posted without a ping, and one digest pings you afterwards.";
  const content = form([field("Keep quiet hours", on, hint), hours], "Save the hours", save);
  content.addEventListener("input", ({ target }) => {
    edited.add(target);
    showHours();
  });
  return following(
    {
      content,
      load: () => Promise.all([quietHours.show(), knownZone()]),
      draw([now, { zone }]) {
        if (!edited.has(on)) on.checked = now.start !== null;
        if (!edited.has(start)) start.value = now.start ?? start.value;
        if (!edited.has(end)) end.value = now.end ?? end.value;
        if (!edited.has(everything)) everything.checked = now.everything;
        zoneNote.textContent = zone ? `The times are those of ${zone}.` : "";
        showHours();
      },
      staleAfter: ["preferences.changed"],
    },
    signal,
  ).element;
}
