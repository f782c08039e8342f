/** Where messages are written. What could not be sent comes back into it. */

import { h, show } from "../lib/dom.js";
import { recall, remember } from "../lib/local.js";
import { hasKeyboard } from "../lib/places.js";
import { reason } from "../lib/words.js";

import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { attachments } from "./attachments.js";
import { recorder } from "./recorder.js";

/** @import {Outgoing} from "../service/api.js" */
/** @import {Upload} from "../service/types.js" */

/**
 * @param {string} draftName under which unsent text is kept on this device
 * @param {(message: Outgoing) => Promise<unknown>} deliver
 * @param {AbortSignal} signal
 */
export function composer(draftName, deliver, signal) {
  const draft = `draft.${draftName}`;
  const box = h("textarea", {
    rows: 1,
    dir: "auto",
    placeholder: "Message",
    "aria-label": "Message",
  });
  const problem = h("div", "slot");
  /** @param {unknown} error */
  const complain = (error) =>
    show(problem, error ? reason(error) : null, (why) => problemBar(why, () => complain(null)));
  const files = attachments(complain, signal);
  const voice = recorder((spoken) => send(spoken, []), complain, signal);
  const keyFor = sendKeys();
  let sending = Promise.resolve();

  /** @param {string} text */
  const write = (text) => {
    box.value = text;
    changed();
  };
  const changed = () => {
    remember(draft, box.value);
    fit();
  };
  const fit = () => {
    box.style.height = "";
    if (box.value) box.style.height = `${box.scrollHeight}px`;
  };
  /**
   * One after another, so that they arrive in the order in which they were written.
   * @param {string} text
   * @param {ReturnType<typeof files.take>} attached
   */
  const send = (text, attached) => {
    complain(null);
    sending = sending.then(async () => {
      element.ariaBusy = "true";
      try {
        const message = { text, files: await Promise.all(attached.map((file) => file.upload())) };
        await deliver({ ...message, key: keyFor.take(message) });
        keyFor.spend();
      } catch (error) {
        write([text, box.value].filter(Boolean).join("\n\n"));
        files.putBack(attached);
        complain(`Not sent. ${reason(error)}`);
      }
      element.ariaBusy = null;
    });
  };
  const submit = () => {
    const [text, attached] = [box.value.trim(), files.take()];
    if (text || attached.length) send(text, attached);
    write("");
    box.focus();
  };

  box.value = recall(draft);
  requestAnimationFrame(fit);
  box.addEventListener("input", changed);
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
  return {
    element,
    /**
     * Take up an earlier message again, after whatever is being written.
     * @param {{text: string, files: Upload[]}} message
     */
    load(message) {
      write([box.value, message.text].filter(Boolean).join("\n\n"));
      files.reuse(message.files);
      box.focus();
    },
  };
}

/** A message keeps its key until it has gone, so that one whose answer was lost is not taken twice. */
function sendKeys() {
  let [sent, key] = ["", ""];
  return {
    /** @param {Outgoing} message */
    take(message) {
      const print = JSON.stringify(message);
      if (print !== sent)
        [sent, key] = [print, crypto.getRandomValues(new Uint32Array(4)).join("-")];
      return key;
    },
    spend() {
      sent = "";
    },
  };
}

/**
 * @param {string} why
 * @param {() => void} dismiss
 */
function problemBar(why, dismiss) {
  const words = h("span", "grow", why);
  return h(
    "div",
    { class: "bar bad", role: "alert" },
    icon("circle-alert"),
    words,
    iconButton("x", "Dismiss", dismiss),
  );
}
