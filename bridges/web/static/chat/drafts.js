/** What is being written in each conversation, kept on this device with its attachments. */

import { dropBlob } from "../lib/blobs.js";
import { onOtherTab, recall, remember } from "../lib/local.js";

/** @import {Attached} from "../service/outbox.js" */

/** @param {string} name a conversation's id, or "new" */
export function draftOf(name) {
  const [text, files] = [`draft.${name}`, `attached.${name}`];
  return {
    get text() {
      return recall(text);
    },
    set text(written) {
      remember(text, written);
    },
    /** @returns {Attached[]} */
    get files() {
      return JSON.parse(recall(files) || "[]");
    },
    set files(attached) {
      remember(files, attached.length ? JSON.stringify(attached) : "");
    },
    /** @type {(listener: () => void, signal: AbortSignal) => void} */
    onOtherTab: (listener, signal) => onOtherTab(listener, signal, text, files),
  };
}

/** @param {string} name */
export function discardDraft(name) {
  const draft = draftOf(name);
  for (const { id } of draft.files) dropBlob(id);
  [draft.text, draft.files] = ["", []];
}
