/** What a wait is doing, in a word or two. Only an armed check-in has a time for its next look. */

import { h } from "../lib/dom.js";
import { liveText, until } from "../lib/time.js";
import { icon } from "../ui/icon.js";

/** @import {Timing} from "../service/types.js" */

/** @param {{status: string}} wait or a schedule */
export function isPaused({ status }) {
  return status === "held" || status === "put_off";
}

/**
 * The wait to show for several: one that is due now, else the next check-in, else any other.
 * @template {Timing} W
 * @param {W[]} waits soonest first
 */
export function foremost(waits) {
  const armed = waits.filter(({ status }) => status === "armed");
  return (
    waits.find(({ status }) => status === "looking") ??
    waits.find(({ status }) => status === "queued") ??
    armed.find(({ kind }) => kind === "check_in") ??
    armed[0] ??
    waits[0]
  );
}

/**
 * The content of a chip.
 * @param {Timing} wait
 * @param {string} leadClass for the words before a countdown, which not every chip has room for
 */
export function timingWords(wait, leadClass) {
  const { kind, status, due_at } = wait;
  const said = (/** @type {string} */ words) => h("span", {}, words);
  if (isPaused(wait)) return [icon("circle-alert"), said("Paused")];
  if (status === "looking") return [icon("eye"), said("Looking now")];
  if (status === "queued") return [icon("clock"), said("Due now")];
  if (kind !== "check_in") return [icon("eye"), said(kind === "watch" ? "Watching" : "Expecting")];
  const lead = liveText(() => (until(due_at) === "now" ? "Check-in " : "Check-in in "));
  const left = liveText(() => until(due_at).replace("in ", ""));
  return [icon("clock"), h("span", {}, h("span", leadClass, lead), left)];
}
