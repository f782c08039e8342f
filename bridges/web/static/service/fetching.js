/** Fetching that recovers by itself. */

import { latest } from "../lib/pacing.js";
import { mayPass } from "./http.js";
import { connection, onConnection } from "./stream.js";

export const RETRY_EVERY = 3000;

/**
 * Run `load` now, whenever the stream comes back, and again after a failure that may pass.
 * @param {() => Promise<unknown>} load
 * @param {(failure: unknown) => void} settled is given null after a success
 * @param {AbortSignal} signal
 * @returns {() => Promise<unknown>} runs it once more
 */
export function keepFetching(load, settled, signal) {
  let retry = 0;
  /** @type {() => Promise<unknown>} */
  const refresh = latest(async () => {
    clearTimeout(retry);
    if (signal.aborted) return;
    try {
      await load();
      settled(null);
    } catch (error) {
      settled(error);
      if (mayPass(error)) retry = setTimeout(refresh, RETRY_EVERY);
    }
  });
  onConnection(() => connection === "live" && refresh(), signal);
  refresh();
  return refresh;
}
