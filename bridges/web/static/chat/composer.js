/** Where messages are written. A message stays in its draft until the outbox has it. */

import { h, show } from "../lib/dom.js";
import { hasKeyboard } from "../lib/places.js";
import { reason } from "../lib/words.js";
import { alertBar, iconButton } from "../ui/controls.js";
import { attachments } from "./attachments.js";
import { draftOf } from "./drafts.js";
import { recorder } from "./recorder.js";

/** @import {Written} from "../service/outbox.js" */

/**
 * @param {string} draftName
 * @param {(message: Written) => unknown} handOver puts it in the outbox, or fails
 * @param {AbortSignal} signal
 */
export function composer(draftName, handOver, signal) {
  const draft = draftOf(draftName);
  const box = h("textarea", {
    rows: 1,
    dir: "auto",
    placeholder: "Message",
    "aria-label": "Message",
  });
  const problem = h("div", "slot");
  const dismiss = iconButton("x", "Dismiss", () => complain(null));
  /** @param {unknown} error */
  const complain = (error) =>
    show(problem, error ? reason(error) : null, (why) => alertBar("bad", why, dismiss));
  const files = attachments(draft, complain, signal);

  const fit = () => {
    box.style.height = "";
    if (box.value) box.style.height = `${box.scrollHeight}px`;
  };
  /** @param {string} text */
  const write = (text) => {
    box.value = text;
    draft.text = text;
    fit();
  };
  /**
   * Put a message back into the box, after whatever is being written.
   * @param {Written} message
   */
  const load = (message) => {
    write([box.value, message.text].filter(Boolean).join("\n\n"));
    files.attach(message.files);
    box.focus();
  };
  /** @param {Written} message */
  const send = async (message) => {
    complain(null);
    try {
      const handing = handOver(message);
      // The box is locked only for a real wait, because locking it closes a phone's keyboard.
      if (handing instanceof Promise) [box.readOnly, element.ariaBusy] = [true, "true"];
      await handing;
      return true;
    } catch (error) {
      complain(`Not sent. ${reason(error)}`);
      return false;
    } finally {
      [box.readOnly, element.ariaBusy] = [false, null];
    }
  };
  const submit = async () => {
    const message = { text: box.value.trim(), files: draft.files };
    box.focus();
    if (box.readOnly || !(message.text || message.files.length) || !(await send(message))) return;
    write("");
    files.detach(message.files);
  };
  /** @param {string} text */
  const sendSpoken = async (text) => (await send({ text, files: [] })) || load({ text, files: [] });
  const voice = recorder(sendSpoken, complain, signal);

  const showDraft = () => {
    if (box.value !== draft.text) box.value = draft.text;
    requestAnimationFrame(fit);
  };
  showDraft();
  draft.onOtherTab(showDraft, signal);
  box.addEventListener("input", () => {
    fit();
    draft.text = box.value;
  });
  box.addEventListener("keydown", (event) => {
    const sends = hasKeyboard ? !event.shiftKey : event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || event.isComposing || !sends) return;
    event.preventDefault();
    submit();
  });
  const sendButton = iconButton("arrow-up", "Send", submit, "primary");
  const entry = h("div", "entry", files.button, box, voice.button, sendButton);
  /** @type {HTMLElement} */
  const element = h(
    "div",
    "stack",
    problem,
    h("div", "composer", files.element, voice.element, entry),
  );
  return { element, load };
}
