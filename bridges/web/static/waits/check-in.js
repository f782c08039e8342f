/** One check-in, as the chat, its panel and the timeline all show it. */

import { h } from "../lib/dom.js";
import { waitAddress } from "../lib/places.js";
import { clockTime, liveText, secondsUntil, tick, until } from "../lib/time.js";
import { output } from "../ui/controls.js";

/** @import {CheckIn} from "../service/types.js" */

/** What comes before the reason, which for the other kinds is their pace. @type {Record<string, string>} */
const REASONS = { check_in: "Why then: ", watch: "Looks ", heartbeat: "Reports " };

/**
 * @param {CheckIn} checkIn
 * @param {string} [tail] the latest output of its job
 */
export function checkInSummary(checkIn, tail) {
  const { id, waiting_on, followers, agent_id, kind, reason, evidence } = checkIn;
  return h(
    "div",
    "stack check-in",
    h(
      "div",
      {},
      h("div", "row", subjectLink(id, waiting_on)),
      h("p", "hint", nextLook(checkIn), ` · ${agent_id}`, whoFollows(followers)),
      reason && h("p", { class: "hint", dir: "auto" }, `${REASONS[kind] ?? ""}${reason}`),
    ),
    progress(checkIn),
    evidence && !tail && h("p", "hint", evidence),
    tail && output(tail),
  );
}

/**
 * The name of a wait, which opens its page.
 * @param {string} id
 * @param {string} words
 */
export function subjectLink(id, words) {
  const name = h("strong", { class: "subject", dir: "auto" }, words);
  return h("a", { class: "opens", href: waitAddress(id) }, name);
}

/** @param {string[]} followers */
function whoFollows({ length }) {
  return length !== 1 && ` · pings ${length ? `${length} people` : "nobody"}`;
}

/** @param {CheckIn} checkIn */
export function nextLook({ status, paused, kind, due_at }) {
  if (paused) return h("span", "next warn", paused.charAt(0).toUpperCase() + paused.slice(1));
  if (status === "queued") return h("span", "next", "Due, and waiting for its turn");
  if (status === "looking") return h("span", "next", "Looking now");
  if (kind === "watch") return h("span", "next", "Watching until ", clockTime(due_at));
  if (kind !== "check_in") return h("span", "next", "Expected by ", clockTime(due_at));
  return h(
    "span",
    "next",
    liveText(() => `Next look ${until(due_at)}`),
  );
}

/**
 * How far the work is, where that is known, and else how near the next look is.
 * @param {CheckIn} checkIn
 */
export function progress({ kind, status, fraction, armed_at, due_at }) {
  if (fraction === null && (kind !== "check_in" || status !== "armed")) return null;
  const bar = h("div");
  const label = fraction === null ? "Time until the next look" : "Progress";
  const meter = h("div", { class: "meter", role: "progressbar", "aria-label": label }, bar);
  const length = (Date.parse(due_at) - Date.parse(armed_at)) / 1000;
  return tick(meter, () => {
    const share = fraction ?? (length > 0 ? -secondsUntil(armed_at) / length : 1);
    const percent = 100 * Math.min(1, Math.max(0, share));
    meter.ariaValueNow = percent.toFixed();
    bar.style.width = `${percent}%`;
  });
}
