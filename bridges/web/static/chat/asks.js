/** What is particular to an approval or a question that is still open. */

import { h } from "../lib/dom.js";
import { liveText, until } from "../lib/time.js";
import { chat } from "../service/api.js";
import { perform } from "../ui/controls.js";
import { icon } from "../ui/icon.js";

/** @import {Ask} from "../service/types.js" */

/** @param {Ask} ask */
export function askHeading({ kind, expires_at }) {
  if (kind !== "approval") return h("h2", "caption row", icon("circle-question-mark"), "Question");
  const left = h(
    "span",
    "hint",
    liveText(() => `Lapses ${until(expires_at)}`),
  );
  return h(
    "div",
    "row",
    h("h2", "caption row grow", icon("shield-check"), "Approval needed"),
    left,
  );
}

/**
 * @param {string} conversationId
 * @param {Ask} ask
 */
export function answerForm(conversationId, { id, options }) {
  const placeholder = options.length ? "Or type an answer" : "Type an answer";
  const words = h("input", { required: true, placeholder, "aria-label": "Your answer" });
  const send = h("button", "button", "Answer");
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    perform(send, () => chat(conversationId).answer(id, words.value));
  };
  return h("form", { class: "row", on: { submit } }, words, send);
}
