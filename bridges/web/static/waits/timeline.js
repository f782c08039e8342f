/** Check-ins, schedules and jobs in the order in which they come due. */

import { h } from "../lib/dom.js";
import { chatAddress } from "../lib/places.js";
import { clockTime, liveText, secondsUntil, span, until } from "../lib/time.js";
import { platformName } from "../lib/words.js";
import { button, output } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { cancelControl, confirmStop } from "./cancel.js";
import { checkInSummary, subjectLink } from "./check-in.js";
import { isPaused } from "./timing.js";

/** @import {CheckIn, Job, Schedule, Waits} from "../service/types.js" */
/**
 * @typedef {{checkIn: CheckIn, tail?: string} | {schedule: Schedule} | {job: Job}} Subject
 * @typedef {Subject & {id: string, at: string, conversationId: string, place?: string}} Entry
 */

const ICONS = /** @type {const} */ ({
  check_in: "clock",
  watch: "eye",
  callback: "webhook",
  heartbeat: "webhook",
});

/**
 * A job that a check-in looks after is shown as part of it.
 * @param {Waits} waits
 */
export function entries({ check_ins, schedules, jobs, conversations }) {
  const tails = new Map(jobs.map((job) => [job.id, job.tail]));
  const watched = new Set(check_ins.map((checkIn) => checkIn.job_id));
  const places = new Map(
    conversations.map(({ id, platform, title }) => [
      id,
      `${platformName(platform)} · ${title || "Untitled"}`,
    ]),
  );
  /** @type {(of: {id: string, conversation_id: string}, at: string, subject: Subject) => Entry} */
  const entry = ({ id, conversation_id }, at, subject) => ({
    id,
    at,
    conversationId: conversation_id,
    place: places.get(conversation_id),
    ...subject,
  });
  return [
    ...jobs.filter(({ id }) => !watched.has(id)).map((job) => entry(job, job.started_at, { job })),
    ...check_ins.map((checkIn) =>
      entry(checkIn, checkIn.due_at, { checkIn, tail: tails.get(checkIn.job_id ?? "") }),
    ),
    ...schedules.map((schedule) => entry(schedule, schedule.due_at, { schedule })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** @param {Entry} entry */
export function timelineEntry(entry) {
  const { place, conversationId } = entry;
  const [name, summary] = describe(entry);
  const end =
    "job" in entry
      ? button("Stop", () => confirmStop(entry.job), "button small")
      : cancelControl("checkIn" in entry ? entry.checkIn : entry.schedule);
  const link =
    place && h("a", { class: "hint clip place", href: chatAddress(conversationId) }, place);
  const stands = !("job" in entry) && isPaused("checkIn" in entry ? entry.checkIn : entry.schedule);
  return h(
    "li",
    stands ? "warn" : {},
    h("span", "at hint", timeOf(entry)),
    h("span", "mark", icon(stands ? "pause" : name)),
    h("div", "stack", summary, h("div", "row", link, end)),
  );
}

/**
 * A bare time is when something happens, so a start, a deadline and a pause say what they are.
 * @param {Entry} entry
 */
function timeOf(entry) {
  const at = clockTime(entry.at);
  if ("job" in entry) return ["Since ", at];
  if ("schedule" in entry) return isPaused(entry.schedule) ? "Paused" : at;
  const { kind, status } = entry.checkIn;
  if (status !== "armed") return isPaused(entry.checkIn) ? "Paused" : "Now";
  return kind === "check_in" ? at : [kind === "watch" ? "Until " : "By ", at];
}

/**
 * @param {Subject} subject
 * @returns {[import("../ui/icon.js").IconName, HTMLElement]}
 */
function describe(subject) {
  if ("checkIn" in subject) {
    return [ICONS[subject.checkIn.kind], checkInSummary(subject.checkIn, subject.tail)];
  }
  if ("job" in subject) {
    const { id, command, remote, started_at, tail } = subject.job;
    const where = remote ? ` on ${remote}` : "";
    const running = headed(
      id,
      command,
      () => `Running${where} for ${span(-secondsUntil(started_at))}`,
    );
    return ["terminal", h("div", "stack", running, tail && output(tail))];
  }
  const { id, kind, text, due_at, repeats, paused } = subject.schedule;
  const what = kind === "words" ? "Reminder" : "Scheduled work";
  const when = () => `${what} ${paused ?? until(due_at)}${repeats ? `, ${repeats}` : ""}`;
  return [kind === "words" ? "bell" : "calendar-clock", headed(id, text, when)];
}

/**
 * @param {string} id
 * @param {string} subject
 * @param {() => string} when
 */
function headed(id, subject, when) {
  return h(
    "div",
    {},
    h("div", "row", subjectLink(id, subject)),
    h("p", "hint next", liveText(when)),
  );
}
