/**
 * The one way in which the page says something. A message is stored on this device before it is
 * sent, and stays until the service has it. Any tab may send it, any number of times, since the
 * service takes a key once. So no tab holds a lock, and a frozen one holds up no other.
 */

import { dropBlob, keptBlob } from "../lib/blobs.js";
import { newKey, onOtherTab, recall, recallAll, remember } from "../lib/local.js";
import { deviceZone } from "../lib/time.js";
import { reason } from "../lib/words.js";
import { chat, thisDevice, upload } from "./api.js";
import { mayPass, Refusal } from "./http.js";

/** @import {Message, Upload} from "./types.js" */
/**
 * @typedef {object} Attached a file that is on this device under `id`, on the service, or both
 * @property {string} id
 * @property {string} name
 * @property {number} [size]
 * @property {Upload} [upload]
 *
 * @typedef {{text: string, files: Attached[], steer?: boolean}} Written
 *
 * @typedef {object} Sending
 * @property {string} key
 * @property {string} conversationId
 * @property {string} zone
 * @property {number} writtenAt
 * @property {boolean} [posted] it may have arrived
 * @property {string} [problem] why it waits for the reader, while later ones go ahead
 *
 * @typedef {Written & Sending} Unsent
 * @typedef {{uploaded?: number, delay?: string}} Progress a share of its files, and why it is late
 */

const PREFIX = "unsent.";
const RETRY_EVERY = 2000;
const TAKE_OVER_AFTER = 20_000; // from a tab that has been closed or frozen
const SENT_UNASKED_FOR = 86_400_000; // what is older may no longer be meant

const news = new EventTarget();
/** The conversations that this tab is sending to. @type {Set<string>} */
const sending = new Set();
/** The progress of each message that this tab sends, by key. @type {Map<string, Progress>} */
const progress = new Map();
/** @type {Map<string, AbortController>} */
const uploading = new Map();
let signedIn = AbortSignal.abort();

/** @param {AbortSignal} signal */
export function startSending(signal) {
  signedIn = signal;
  let takeOver = 0;
  const hear = () => {
    changed();
    clearTimeout(takeOver);
    takeOver = setTimeout(sendAll, TAKE_OVER_AFTER);
  };
  onOtherTab(hear, signal, PREFIX);
  sendAll();
}

/**
 * @param {string} conversationId
 * @param {Written} written
 */
export function send(conversationId, written) {
  store({ ...written, key: newKey(), conversationId, zone: deviceZone(), writtenAt: nextMoment() });
  sendAll();
}

/**
 * The unsent messages, in the order in which they were written.
 * @param {string} [conversationId]
 * @returns {(Unsent & Progress)[]}
 */
export function unsent(conversationId) {
  return recallAll(PREFIX)
    .map((stored) => /** @type {Unsent} */ (JSON.parse(stored)))
    .filter((one) => !conversationId || one.conversationId === conversationId)
    .sort((a, b) => a.writtenAt - b.writtenAt)
    .map((one) => ({ ...one, ...progress.get(one.key) }));
}

/** @param {string} key */
export function retry(key) {
  update(key, { problem: undefined, writtenAt: nextMoment() });
  sendAll();
}

/**
 * Stop sending it. Its files stay on this device, for the caller.
 * @param {string} key
 */
export function takeBack(key) {
  const message = find(key);
  if (!message) return undefined;
  remember(PREFIX + key, "");
  uploading.get(key)?.abort();
  progress.delete(key);
  changed();
  return message;
}

/** @param {string} key of one that has arrived, or is not wanted */
export function discard(key) {
  for (const file of takeBack(key)?.files ?? []) dropBlob(file.id);
}

/**
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export function onChange(listener, signal) {
  news.addEventListener("change", listener, { signal });
}

/**
 * @param {(sent: {conversationId: string, key: string, message: Message | null}) => void} listener
 * @param {AbortSignal} signal
 */
export function onSent(listener, signal) {
  const hear = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
  news.addEventListener("sent", hear, { signal });
}

function sendAll() {
  for (const { conversationId } of unsent()) {
    if (sending.has(conversationId)) continue;
    sending.add(conversationId);
    sendInOrder(conversationId).catch(console.warn);
  }
}

/** @param {string} conversationId */
async function sendInOrder(conversationId) {
  const first = () => unsent(conversationId).find(({ problem }) => !problem);
  try {
    for (let next = first(); next && !signedIn.aborted; next = first()) {
      const { key } = next;
      try {
        await deliver(next);
      } catch (error) {
        if (mayPass(error)) {
          report(key, { delay: reason(error) });
          await new Promise((resume) => setTimeout(resume, RETRY_EVERY));
        } else setAside(next, error);
      }
    }
  } finally {
    sending.delete(conversationId);
  }
}

/** @param {Unsent} message */
async function deliver(message) {
  const { key, conversationId, text, steer, zone } = message;
  if (Date.now() - message.writtenAt > SENT_UNASKED_FOR) {
    return update(key, { problem: "It was written over a day ago." });
  }
  const files = await uploadFiles(message);
  if (!find(key)) return;
  update(key, { posted: true });
  const sent = await chat(conversationId).send({ text, files, steer, zone, key });
  news.dispatchEvent(new CustomEvent("sent", { detail: { conversationId, key, ...sent } }));
  discard(key);
}

/** @param {Unsent} message */
async function uploadFiles({ key, files }) {
  const stop = new AbortController();
  uploading.set(key, stop);
  try {
    for (const [index, file] of files.entries()) {
      /** @param {number} share */
      const progressed = (share) => report(key, { uploaded: (index + share) / files.length });
      file.upload ??= await uploadOne(file, progressed, stop.signal);
      update(key, { files });
    }
  } finally {
    uploading.delete(key);
  }
  return files.flatMap((file) => file.upload ?? []);
}

/**
 * While the service is away, everything waits its turn. But a file that twice fails to reach a
 * service that answers is at fault itself, and must not hold up what was written after it.
 * @param {Attached} file
 * @param {(share: number) => void} progressed
 * @param {AbortSignal} signal
 */
async function uploadOne({ id, name }, progressed, signal) {
  const blob = await keptBlob(id);
  if (!blob) throw new Refusal(404, `This browser has not kept ${name}. Attach it again.`);
  for (let tries = 0; tries < 2 && !signal.aborted; tries++) {
    try {
      return await upload(name, blob, progressed, signal);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await thisDevice();
    }
  }
  throw new Refusal(400, `The upload of ${name} did not get through.`);
}

/**
 * @param {Unsent} message
 * @param {unknown} refusal
 */
function setAside({ key, files }, refusal) {
  progress.delete(key);
  // The service keeps an unused upload only for a day, so one from this device is made afresh.
  const afresh = files.map((file) =>
    file.size === undefined ? file : { ...file, upload: undefined },
  );
  update(key, { problem: reason(refusal), posted: false, files: afresh });
}

/**
 * @param {string} key
 * @param {Progress} how
 */
function report(key, how) {
  if (find(key)) progress.set(key, how);
  changed();
}

/**
 * @param {string} key
 * @returns {Unsent | null}
 */
function find(key) {
  return JSON.parse(recall(PREFIX + key) || "null");
}

/**
 * Change a stored message, unless it has been sent or discarded meanwhile.
 * @param {string} key
 * @param {Partial<Unsent>} changes
 */
function update(key, changes) {
  const message = find(key);
  if (message) store({ ...message, ...changes });
}

/** @param {Unsent} message */
function store(message) {
  remember(PREFIX + message.key, JSON.stringify(message));
  changed();
}

/** A time after that of every unsent message, even if the device's clock has been set back. */
function nextMoment() {
  return Math.max(Date.now(), (unsent().at(-1)?.writtenAt ?? 0) + 1);
}

function changed() {
  news.dispatchEvent(new Event("change"));
}
