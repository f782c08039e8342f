/** The words and marks for each kind of wait, and for how it stands. */

import { chip } from "../ui/controls.js";
import { icon } from "../ui/icon.js";

/** @import {WaitSummary} from "../service/story-types.js" */

export const KINDS = /** @type {const} */ ({
  check_in: "Check-in",
  watch: "Watch",
  callback: "Callback",
  heartbeat: "Heartbeat",
  job: "Job",
  reminder: "Reminder",
  work: "Scheduled work",
});

const STATES = /** @type {const} */ ({
  open: ["Open", "accent", "clock"],
  paused: ["Paused", "warn", "pause"],
  done: ["Done", "good", "check"],
  failed: ["Failed", "bad", "circle-alert"],
  stopped: ["Stopped", "plain", "square"],
  ended: ["Ended", "plain", "flag"],
});

/** @param {WaitSummary["state"]} state */
export function stateChip(state) {
  const [words, tone, name] = STATES[state];
  return chip([icon(name), words], tone);
}
