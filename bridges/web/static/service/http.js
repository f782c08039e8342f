/** Requests to the service. A failure is an error whose message can be shown as it is. */

import { setClock } from "../lib/time.js";

const UNREACHABLE = "Checkback cannot be reached. Check the connection, and that it is running.";
const REQUEST_TIMEOUT = 30_000;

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
        };
  const response = await fetch(path, { method, ...options }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  setClock(response.headers.get("Date"));
  const answer = await response.json().catch(() => {
    throw new Error(`${UNREACHABLE} (HTTP ${response.status})`); // such as a proxy's own page
  });
  if (response.status === 401) session.dispatchEvent(new Event("lost"));
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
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
