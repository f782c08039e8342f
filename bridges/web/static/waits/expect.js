/** Setting up a callback or a heartbeat. Its page then shows the URL. */

import { h } from "../lib/dom.js";
import { waitAddress } from "../lib/places.js";
import { chat } from "../service/api.js";
import { field, segments } from "../ui/forms.js";
import { openForm } from "../ui/sheet.js";

/** @param {string} conversationId */
export function openExpect(conversationId) {
  /** @type {"deadline_seconds" | "every_seconds"} */
  let timing = "deadline_seconds";
  const subject = h("input", { required: true, autofocus: true, maxlength: 500 });
  const minutes = h("input", { type: "number", required: true, min: 1, step: "any", value: 1440 });
  /** @type {["deadline_seconds" | "every_seconds", string][]} */
  const timings = [
    ["deadline_seconds", "Once"],
    ["every_seconds", "Regularly"],
  ];
  const choice = segments("It reports", timings, timing, (chosen) => {
    timing = chosen;
  });
  const fields = [
    field("What will report", subject, "Such as the nightly backup."),
    field("It reports", choice),
    field("Minutes", minutes, "You are pinged if no report comes within this time."),
  ];
  openForm("Expect a report", fields, "Make a URL", async () => {
    const asked = { waiting_on: subject.value, [timing]: minutes.valueAsNumber * 60 };
    location.hash = waitAddress((await chat(conversationId).expect(asked)).id);
  });
}
