/** All that is waited on, the latest conversations, and how the bridges are doing. */

import { unsentList } from "../chat/unsent.js";
import { h, show, sync } from "../lib/dom.js";
import { span } from "../lib/time.js";
import { counted, platformName } from "../lib/words.js";
import { inlineMarkdown } from "../markdown/render.js";
import * as api from "../service/api.js";
import { chip, dot } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { emptyState } from "../ui/states.js";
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
  const recent = section("Recent conversations", list);
  const waiting = section("Waiting on", timeline, note);
  const { element } = following(
    {
      content: h("div", "sections", waiting, recent, section("Bridges", health(signal))),
      load: () => Promise.all([api.waits(), api.conversations()]),
      draw([waits, { conversations }]) {
        const all = entries(waits);
        sync(timeline, all, ({ id }) => id, timelineEntry);
        sync(list, conversations.slice(0, RECENT), ({ id }) => id, conversationRow);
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
  const content = h("div");
  const draw = (/** @type {Status} */ status) => show(content, status, bridges);
  const { element, refresh } = following(
    { content, load: api.status, draw, staleAfter: [] },
    signal,
  );
  const timer = setInterval(() => document.hidden || refresh(), HEALTH_EVERY);
  signal.addEventListener("abort", () => clearInterval(timer));
  return element;
}

/** @param {Status} status */
function bridges({ bridges, faults, outbox }) {
  const rows = bridges.map(({ platform, connected, detail }) =>
    healthRow(platformName(platform), detail, connected ? "Connected" : "Not connected", connected),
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
 * @param {string} name
 * @param {string} detail
 * @param {string} state
 */
function healthRow(name, detail, state, well = false) {
  const tone = well ? "good" : "bad";
  const words = h("div", "grow", h("strong", {}, name), detail && h("p", "hint", detail));
  return h("div", "padded row", words, chip([dot(tone), state], tone));
}
