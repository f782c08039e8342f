/** All that is waited on, the latest conversations, and how the bridges and hosts are doing. */

import { unsentList } from "../chat/unsent.js";
import { h, show, sync } from "../lib/dom.js";
import { span } from "../lib/time.js";
import { counted, platformName } from "../lib/words.js";
import { inlineMarkdown } from "../markdown/render.js";
import * as api from "../service/api.js";
import { button, chip, dot } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { emptyState } from "../ui/states.js";
import { allowanceRow } from "../waits/allowances.js";
import { entries, timelineEntry } from "../waits/timeline.js";
import { conversationRow, LIST_EVENTS } from "./conversations.js";
import { sayInNewChat } from "./new-chat.js";
import { page, section } from "./page.js";
import { starters } from "./starters.js";

/** @import {Status} from "../service/types.js" */

const RECENT = 5;
const HEALTH_EVERY = 10_000; // no event tells of it
const SLOW_DELIVERY = 30;

/** @param {AbortSignal} signal */
export function homeScreen(signal) {
  const timeline = h("ol", "timeline card");
  const note = h("div", "slot");
  const list = h("div", "list card");
  const markRead = button("Mark all as read", api.markAllRead, "button small");
  const recent = section("Recent conversations", list, h("div", "buttons end", markRead));
  const allowed = h("div", "list card");
  const approvals = section("Standing approvals", allowed);
  const waiting = section("Waiting on", timeline, note);
  const { element } = following(
    {
      content: h("div", "sections", waiting, approvals, recent, health(signal)),
      load: () => Promise.all([api.waits(), api.conversations(), api.allowances()]),
      draw([waits, { conversations }, { allowances }]) {
        const all = entries(waits);
        sync(timeline, all, ({ id }) => id, timelineEntry);
        const latest = conversations.filter(({ unread }, index) => unread || index < RECENT);
        sync(list, latest, ({ id }) => id, conversationRow);
        markRead.hidden = !latest.some(({ unread }) => unread);
        sync(
          allowed,
          allowances,
          ({ id }) => id,
          (allowance) => allowanceRow(allowance, true),
        );
        approvals.hidden = !allowances.length;
        recent.hidden = !conversations.length;
        if (all.length)
          show(note, waits.more && "Only the soonest are shown.", (text) => h("p", "hint", text));
        else show(note, { first: !conversations.length }, nothingWaits);
      },
      staleAfter: [...LIST_EVENTS, "chat.job.changed"],
    },
    signal,
  );
  const unsent = section("Not sent yet", unsentList(null, signal));
  return page("Home", signal, h("div", "sections", unsent, element));
}

/** @param {{first: boolean}} visit */
function nothingWaits({ first }) {
  const title = first ? "Welcome to Checkback" : "Nothing is being waited on";
  const advice =
    "When an agent says it will check back, the wait shows here until it has. Try one: these need no model and no key.";
  return h("div", "card", emptyState("clock", title, advice, starters(tryStarter)));
}

/** @param {string} text */
async function tryStarter(text) {
  location.hash = await sayInNewChat({ text, files: [] });
}

/** @param {AbortSignal} signal */
function health(signal) {
  const [connections, machines] = [h("div"), h("div", "list card")];
  const elsewhere = section("Hosts", machines);
  const { element, refresh } = following(
    {
      content: h("div", "sections", section("Bridges", connections), elsewhere),
      load: () => Promise.all([api.status(), api.hosts()]),
      draw([status, { hosts }]) {
        show(connections, status, bridges);
        sync(machines, hosts, ({ name }) => name, hostRow);
        elsewhere.hidden = !hosts.length;
      },
      staleAfter: [],
    },
    signal,
  );
  const timer = setInterval(() => document.hidden || refresh(), HEALTH_EVERY);
  signal.addEventListener("abort", () => clearInterval(timer));
  return element;
}

/** @param {Status} status */
function bridges({ bridges, faults, outbox }) {
  const rows = bridges.map(({ platform, connected, detail }) =>
    connected
      ? healthRow(platformName(platform), detail, "Connected", "good")
      : healthRow(platformName(platform), detail, "Not connected"),
  );
  for (const [task, why] of Object.entries(faults)) rows.push(healthRow(task, why, "Failing"));
  if (outbox.oldest_seconds && outbox.oldest_seconds > SLOW_DELIVERY) {
    const detail = `${counted(outbox.depth, "post")} to deliver, the oldest for ${span(outbox.oldest_seconds)}`;
    rows.push(healthRow("Outbox", detail, "Behind"));
  }
  const advice =
    "None is set up. Put a Slack, Google Chat, Telegram or Discord bot's token in `.env`, and its conversations show here too.";
  return h(
    "div",
    "list card",
    rows,
    !bridges.length && h("p", "padded hint", inlineMarkdown(advice)),
  );
}

/**
 * Only its jobs tell whether a host answers, so nothing is claimed of an idle one.
 * @param {import("../service/story-types.js").Host} host
 */
function hostRow({ name, workdir, running, out_of_reach }) {
  if (out_of_reach) return healthRow(name, out_of_reach, "Out of reach");
  const state = running ? `${counted(running, "job")} running` : "No jobs";
  return healthRow(name, `Runs in ${workdir}`, state, running ? "good" : "plain");
}

/**
 * @param {string} name
 * @param {string} detail
 * @param {string} state
 * @param {import("../ui/controls.js").Tone} [tone]
 */
function healthRow(name, detail, state, tone = "bad") {
  const words = h("div", "grow", h("strong", {}, name), detail && h("p", "hint", detail));
  return h("div", "padded row", words, chip([dot(tone), state], tone));
}
