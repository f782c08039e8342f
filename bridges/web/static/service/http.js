/** Requests to the service. A failure is an error whose message can be shown as it is. */

import { setClock } from "../lib/time.js";

const UNREACHABLE = "Checkback cannot be reached. Check the connection, and that it is running.";
const TOO_LARGE = "That is too large for the proxy in front of Checkback.";
const REQUEST_TIMEOUT = 30_000;
const LONGEST_STALL = 15_000;

/** Dispatches "lost" when the service no longer knows this device. */
export const session = new EventTarget();

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} why
   */
  constructor(status, why) {
    super(why);
    this.status = status;
  }
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export function refusedWith(error, status) {
  return error instanceof Refusal && error.status === status;
}

/**
 * Whether the same request may work later. It will not if the service read it and refused it.
 * @param {unknown} error
 */
export function mayPass(error) {
  return (
    !(error instanceof Refusal) || error.status > 500 || [401, 408, 429].includes(error.status)
  );
}

/**
 * @template T
 * @param {string} method
 * @param {string} path
 * @param {object} [body] a file goes as it is, and anything else as JSON
 * @returns {Promise<T>}
 */
export async function request(method, path, body) {
  const options =
    body instanceof Blob
      ? { body }
      : {
          body: body && JSON.stringify(body),
          headers: { "Content-Type": "application/json" },
          signal: AbortSignal.timeout(REQUEST_TIMEOUT),
          keepalive: method === "DELETE", // a cancel goes through even if the tab is being closed
        };
  const response = await fetch(path, { method, ...options }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  setClock(response.headers.get("Date"));
  return accept(response.status, await response.json().catch(() => null));
}

/**
 * Send a file, however long that takes, unless it stops moving. `fetch` cannot tell the two apart.
 * @template T
 * @param {string} path
 * @param {Blob} file
 * @param {(share: number) => void} progressed
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export async function sendFile(path, file, progressed, signal) {
  const transfer = new XMLHttpRequest();
  const giveUp = () => transfer.abort();
  let stall = setTimeout(giveUp, LONGEST_STALL);
  transfer.upload.addEventListener("progress", ({ loaded, total }) => {
    clearTimeout(stall);
    // The last wait is longer, because the file's end may still be in the system's buffers.
    stall = setTimeout(giveUp, loaded < total ? LONGEST_STALL : 3 * LONGEST_STALL);
    progressed(total ? loaded / total : 1);
  });
  signal.addEventListener("abort", giveUp);
  transfer.open("POST", path);
  transfer.responseType = "json";
  transfer.send(file);
  await new Promise((ended) => transfer.addEventListener("loadend", ended));
  clearTimeout(stall);
  signal.removeEventListener("abort", giveUp);
  return accept(transfer.status, transfer.response);
}

/**
 * @param {number} status
 * @param {*} answer null if it is not JSON, such as a proxy's own page
 */
function accept(status, answer) {
  if (!answer) throw status === 413 ? new Refusal(status, TOO_LARGE) : new Error(UNREACHABLE);
  if (status === 401) session.dispatchEvent(new Event("lost"));
  if (status >= 400) throw new Refusal(status, inWords(answer.error ?? UNREACHABLE));
  return answer;
}

/**
 * The API names a field as programs know it. "run_time: it is empty." reads "The run time is empty."
 * @param {string} error
 */
function inWords(error) {
  return error.replace(
    /(^|; )(?:[\w.]+\.)?([a-z_]+): it /g,
    (_, gap, name) => `${gap && ". "}The ${name.replaceAll("_", " ")} `,
  );
}

/**
 * @param {string} path
 * @param {Record<string, string | number | undefined>} values
 */
export function withQuery(path, values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined) query.set(name, String(value));
  }
  return `${path}?${query}`;
}
