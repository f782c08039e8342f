import { h } from "../lib/dom.js";
import { chat } from "../service/api.js";
import { field } from "../ui/forms.js";
import { openForm } from "../ui/sheet.js";
import { toast } from "../ui/toast.js";

const REASONS = {
  hateful: "Hateful or harassing",
  sexual: "Sexual",
  violence: "Violence or self-harm",
  dangerous: "Dangerous or illegal advice",
  misleading: "False or misleading",
  other: "Something else",
};

/** @param {import("../service/types.js").Message} reply */
export function openReport({ id, conversation_id }) {
  let reason = "";
  const options = Object.entries(REASONS).map(([value, words]) => {
    const change = () => {
      reason = value;
    };
    return h(
      "label",
      "option",
      h("input", { type: "radio", name: "reason", required: true, on: { change } }),
      words,
    );
  });
  const note = h("textarea", { rows: 2, maxlength: 5000 });
  const fields = [
    h("fieldset", {}, h("legend", {}, "What is wrong with it?"), options),
    field("Note (optional)", note),
    h(
      "p",
      "hint",
      "Only this reply, the reason, your note and Checkback's version are kept, for the operator.",
    ),
  ];
  openForm("Report this reply", fields, "Send report", async () => {
    await chat(conversation_id).report({ message_id: id, reason, note: note.value });
    setTimeout(toast, 0, "Reported"); // once the sheet has closed
  });
}
