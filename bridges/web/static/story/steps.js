/** One step of a wait's timeline. */

import { h } from "../lib/dom.js";
import { chatAddress, waitAddress } from "../lib/places.js";
import { clockTime } from "../lib/time.js";
import { inlineMarkdown, markdown } from "../markdown/render.js";
import { icon } from "../ui/icon.js";

const MARKS = /** @type {const} */ ({
  start: ["play", "accent"],
  armed: ["clock", "plain"],
  look: ["eye", "accent"],
  pause: ["pause", "warn"],
  resume: ["play", "accent"],
  approval: ["shield-check", "warn"],
  question: ["circle-question-mark", "warn"],
  message: ["message-circle", "plain"],
  note: ["chevron-right", "plain"],
  end: ["flag", "accent"],
});

/** @param {import("../service/story-types.js").Step & {conversationId: string}} step */
export function stepRow(step) {
  const { kind, title, detail, due_at, text, label, message_id, heir_id } = step;
  const [name, tone] = MARKS[kind];
  const href = message_id && chatAddress(step.conversationId, message_id);
  const heading = h("strong", { dir: "auto" }, title, due_at && [" for ", clockTime(due_at)]);
  return h(
    "li",
    {},
    h("span", "at hint", clockTime(step.at)),
    h("span", `mark ${tone}`, icon(name)),
    h(
      "div",
      "stack close",
      h(
        "div",
        {},
        href ? h("a", { class: "opens", href, title: "Show in the chat" }, heading) : heading,
      ),
      text && markdown(text.replace(/^❓ /, "")),
      label && h("p", "hint", inlineMarkdown(label)),
      detail && h("p", { class: "hint", dir: "auto" }, detail),
      heir_id && h("a", { class: "link hint", href: waitAddress(heir_id) }, "See how it went on"),
    ),
  );
}
