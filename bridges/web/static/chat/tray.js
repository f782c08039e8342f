/** What stands above the composer: notices, the countdown, the queue and the running turn's controls. */

import { h, show, sync } from "../lib/dom.js";
import { liveText, secondsUntil, span } from "../lib/time.js";
import { platformName } from "../lib/words.js";
import { OWNER, press } from "../service/api.js";
import { connectionChip } from "../ui/connection.js";
import { button, chip, iconButton } from "../ui/controls.js";
import { segments } from "../ui/forms.js";
import { icon } from "../ui/icon.js";
import { openEditor } from "../ui/sheet.js";

/** @import {Thread} from "./thread.js" */
/** @import {Ask, Conversation, Queued} from "../service/types.js" */

/**
 * @param {Thread} thread
 * @param {() => boolean} isWriting
 * @param {AbortSignal} signal
 */
export function tray(thread, isWriting, signal) {
  const { calls } = thread;
  const notice = h("div", "slot");
  const countdown = h("div", "slot");
  const queue = h("ul", { class: "list card queue", "aria-label": "Queued messages" });
  const steering = h("div", "slot");
  const stop = button([icon("square"), "Stop"], calls.stop, "button small");
  const controls = h(
    "div",
    "row controls",
    connectionChip(signal),
    h("span", "grow"),
    steering,
    stop,
  );
  /** What the reader has picked during this reply. @type {boolean | undefined} */
  let picked;
  /** What the toggle shows, and so where a message goes. @type {boolean | undefined} */
  let steer;

  /** @param {{into: boolean, asking: boolean}} setting */
  const steerToggle = ({ into, asking }) => {
    /** @type {[string, string][]} */
    const choices = [
      ["into", asking ? "As answer" : "Into reply"],
      ["after", "After reply"],
    ];
    return segments("Where a message goes", choices, into ? "into" : "after", (chosen) => {
      steer = picked = chosen === "into";
      thread.redraw();
    });
  };
  stop.hidden = true;
  thread.onChange(({ conversation, asks, preferences }) => {
    const running = thread.turn !== null;
    const asking = asks.some(({ kind }) => kind === "question");
    if (!running) picked = undefined;
    // Text that was begun before the question came must not be sent as its answer.
    else if (asking && steer === false && isWriting()) picked = false;
    steer = picked ?? (asking || preferences.steer);
    controls.classList.toggle("running", running);
    stop.hidden = !running;
    show(steering, running && { into: steer, asking }, steerToggle);
    show(notice, noticeOf(conversation), (shown) => noticeBar(shown, thread));
    show(
      countdown,
      asks.find(({ kind }) => kind === "countdown"),
      countdownBar,
    );
    sync(
      queue,
      thread.queue.map((queued) => ({ ...queued, lead: conversation.lead })),
      ({ turn_id }) => turn_id,
      (queued) => queuedRow(queued, thread),
    );
  }, signal);
  return {
    element: h("div", "stack tray", notice, countdown, queue, controls),
    steer: () => steer,
  };
}

/** @param {Conversation} conversation */
function noticeOf({ possibly_stuck, archived, gone, platform }) {
  if (possibly_stuck)
    return { stuck: true, text: "The agent may be stuck. It has not answered two check-ins." };
  if (gone) return { text: `${platformName(platform)} takes no more posts here: ${gone}` };
  return archived && { text: "This conversation is archived. Writing in it brings it back." };
}

/**
 * @param {{text: string, stuck?: boolean}} notice
 * @param {Thread} thread
 */
function noticeBar({ text, stuck }, { calls }) {
  return h(
    "div",
    { class: `bar ${stuck ? "warn" : "plain"}`, role: stuck ? "alert" : "note" },
    icon(stuck ? "triangle-alert" : "circle-alert"),
    h("span", "grow", text),
    stuck && button("Stop", calls.stop, "button small danger"),
  );
}

/** @param {Ask} ask */
function countdownBar({ id, text, options, expires_at }) {
  const left = liveText(() => `Checking in on the agent in ${span(secondsUntil(expires_at))}`);
  const buttons = options.map((words, n) =>
    button(words, () => press(`answer:${id}:${n}`), "button small"),
  );
  return h(
    "div",
    { class: "bar accent countdown", role: "timer" },
    h("div", "grow", h("strong", {}, left), h("p", "hint", `“${text}”`)),
    h("div", "buttons", buttons),
  );
}

/**
 * @param {Queued & {lead: string}} queued
 * @param {Thread} thread
 */
function queuedRow({ turn_id, text, steer, requester_id, agent_ids, heard_by, lead }, { calls }) {
  const toOthers = heard_by.length > 0 || agent_ids.some((id) => id !== lead);
  const edit = () =>
    openEditor("Edit queued message", "Message", text, (edited) =>
      calls.editQueued(turn_id, edited),
    );
  return h(
    "li",
    "row",
    chip(steer ? "Into reply" : "Queued"),
    h(
      "div",
      "grow",
      h("p", { class: "clip", dir: "auto" }, text || "Attachments"),
      toOthers && h("p", "hint clip", `for ${agent_ids.join(", ")}`),
    ),
    requester_id === OWNER && !heard_by.length && iconButton("pencil", "Edit queued message", edit),
    iconButton("x", "Cancel queued message", () => calls.cancelQueued(turn_id)),
  );
}
