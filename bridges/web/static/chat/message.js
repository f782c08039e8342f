/** One finished message. */

import { h } from "../lib/dom.js";
import { recall } from "../lib/local.js";
import { subjectAddress } from "../lib/places.js";
import { clockTime } from "../lib/time.js";
import { inlineMarkdown, markdown } from "../markdown/render.js";
import { addressOf, OWNER } from "../service/api.js";
import { chip, copyButton, iconButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { pressButton } from "../ui/pressing.js";
import { checkInSummary } from "../waits/check-in.js";
import { answerForm, askHeading } from "./asks.js";
import { showsAsImage } from "./attachments.js";
import { glanceCard } from "./glance.js";
import { openReport } from "./report.js";
import { isReply } from "./thread.js";
import { toolGroup } from "./tools.js";

/** @import {Ask, CheckIn, Message, Upload} from "../service/types.js" */
/**
 * @typedef {{message: Message, state: Message["state"], ask?: Ask, checkIn?: CheckIn, tail?: string}} Shown
 * @typedef {{edit: (message: Message) => void, resend: (message: Message) => void}} Own
 */

const AUTOMATIC = "Automatic check-in";
const STATES = /** @type {const} */ ({
  done: ["Done", "good", "check"],
  needs_answer: ["Needs your answer", "warn", "circle-question-mark"],
  waiting: ["Working in background", "accent", "clock"],
  blocked: ["Blocked", "bad", "triangle-alert"],
  continuing: ["Continuing", "accent", "chevron-right"],
  failed: ["Failed", "bad", "circle-alert"],
});

/**
 * @param {Shown} shown
 * @param {Own} own what can be done with a message of one's own
 */
export function messageElement(shown, own) {
  const { message, state } = shown;
  const { kind, text, label, tools = [] } = message;
  const mine = kind === "person" && message.author_id === OWNER;
  const author = mine ? "You" : message.author_name || message.author_id || "Checkback";
  const page = !shown.checkIn && subjectAddress(message.subject_id);
  const actions = [
    copyButton(text || message.card),
    ...(mine && label !== AUTOMATIC ? ownActions(message, own) : []),
    isReply(message) && iconButton("flag", "Report", () => openReport(message)),
  ];
  return h(
    "article",
    {
      class: `message kind-${kind}${mine ? " mine" : ""}`,
      "aria-label": author,
      "data-id": message.id,
    },
    h(
      "header",
      {},
      h("strong", { dir: "auto" }, author),
      clockTime(message.created_at),
      h("div", "actions", actions),
    ),
    tools.length > 0 && toolGroup(tools),
    ...content(shown),
    h(
      "footer",
      {},
      state && stateChip(state),
      label && kind !== "ask" && h("span", "hint", inlineMarkdown(label)),
      page && h("a", { class: "link hint", href: page }, "Timeline"),
    ),
  );
}

/**
 * @param {Message} message
 * @param {Own} own
 */
function ownActions(message, { edit, resend }) {
  return [
    iconButton("pencil", "Edit", () => edit(message)),
    iconButton("rotate-ccw", "Retry", () => resend(message)),
  ];
}

/** @param {Shown} shown */
function content({ message, ask, checkIn, tail }) {
  const { kind, text, glance, card, label, files } = message;
  const buttons =
    message.buttons.length > 0 && h("div", "buttons", message.buttons.map(pressButton));
  const attached = files.length > 0 && h("div", "files", files.map(attachment));
  if (kind === "person") {
    return [attached, text && h("p", { class: "bubble", dir: "auto" }, text)];
  }
  if (kind === "ask") {
    const form = ask?.kind === "question" && answerForm(message.conversation_id, ask);
    const note = !ask && label && h("p", "hint", inlineMarkdown(label));
    const question = markdown(text.replace(/^❓ /, ""));
    return [
      h(
        "div",
        `boxed card${ask ? " open" : ""}`,
        ask && askHeading(ask),
        question,
        buttons,
        form,
        note,
      ),
    ];
  }
  const body = glance ? glanceCard(!recall("hideDetails")).update(glance) : text && markdown(text);
  if (card)
    return [
      body,
      h("div", "boxed card", checkIn ? checkInSummary(checkIn, tail) : markdown(card), buttons),
    ];
  if (message.kind === "notice" && message.state === "failed") {
    return [h("div", "boxed card failure", body, buttons)];
  }
  return [body, attached, buttons];
}

/** @param {NonNullable<Message["state"]>} state */
function stateChip(state) {
  const [words, tone, name] = STATES[state];
  return chip([icon(name), words], tone);
}

/** @param {Upload} file */
function attachment(file) {
  const href = addressOf(file);
  if (!showsAsImage(file.media_type)) {
    return h(
      "a",
      { class: "file card", href, download: file.name },
      icon("file"),
      h("span", "clip", file.name),
    );
  }
  return h(
    "a",
    { href, target: "_blank" },
    h("img", { src: href, alt: file.name, loading: "lazy" }),
  );
}
