/** The messages that the service does not have yet, and what can be done about each. */

import { h, sync } from "../lib/dom.js";
import { framed } from "../lib/pacing.js";
import { chatAddress } from "../lib/places.js";
import * as outbox from "../service/outbox.js";
import { button, chip, copyButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { toast } from "../ui/toast.js";

/** @import {Progress, Unsent, Written} from "../service/outbox.js" */
/** @typedef {{id: string, edit: (message: Written) => void}} Within a conversation and its composer */

/**
 * @param {Within | null} within null for those of every conversation
 * @param {AbortSignal} signal
 */
export function unsentList(within, signal) {
  const list = h("ul", { class: "unsent", "aria-label": "Unsent messages" });
  const draw = () =>
    sync(
      list,
      outbox.unsent(within?.id),
      ({ key }) => key,
      (one) => row(one, within),
    );
  outbox.onChange(framed(draw), signal);
  draw();
  return list;
}

/**
 * @param {Unsent & Progress} message
 * @param {Within | null} within
 */
function row(message, within) {
  const { key, conversationId, text, files, posted, problem, delay } = message;
  const edit = () => {
    const taken = outbox.takeBack(key);
    if (taken) within?.edit(taken);
  };
  const discard = () => {
    outbox.discard(key);
    if (posted) toast("It will not be sent again, but it may have arrived already.");
  };
  const actions = [
    text && copyButton(text),
    problem && button("Try again", () => outbox.retry(key), "button small"),
    // A message that may have arrived cannot be edited, because it would be said twice.
    within && !posted && button("Edit", edit, "button small"),
    !within && h("a", { class: "button small", href: chatAddress(conversationId) }, "Open"),
    button("Discard", discard, "button small"),
  ];
  const attached = files.map(({ name }) =>
    h("span", "file card", icon("file"), h("span", "clip", name)),
  );
  return h(
    "li",
    "message kind-person mine",
    attached.length > 0 && h("div", "files", attached),
    text && h("p", { class: "bubble", dir: "auto" }, text),
    h(
      "footer",
      problem || delay || files.length ? "" : "brief",
      status(message),
      h("div", "buttons", actions),
    ),
  );
}

/** @param {Unsent & Progress} message */
function status({ problem, delay, uploaded, posted }) {
  if (problem)
    return [chip("Not sent", "bad"), h("span", { class: "hint", role: "alert" }, problem)];
  if (delay) return [chip("Waiting to send", "warn"), h("span", "hint", delay)];
  if (posted) return chip("Sending…");
  if (uploaded === undefined) return chip("Waiting to send");
  return chip(`Uploading ${Math.floor(100 * uploaded)}%`);
}
