/** Every conversation, from every platform, and the waits that have ended. */

import { h, show, sync } from "../lib/dom.js";
import { fromAddress, keepInAddress } from "../lib/places.js";
import * as api from "../service/api.js";
import { button, iconButton } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { searchField, segments } from "../ui/forms.js";
import { emptyState } from "../ui/states.js";
import { endedRow } from "../waits/ended.js";
import { entries, timelineEntry } from "../waits/timeline.js";
import { conversationRow, LIST_EVENTS } from "./conversations.js";
import { page, pagesInAddress } from "./page.js";

/** @import {Conversation} from "../service/types.js" */
/** @import {Entry} from "../waits/timeline.js" */
/** @import {WaitSummary} from "../service/story-types.js" */
/** @typedef {WaitSummary | {id: string, conversation: Conversation, waits: Entry[]}} Row */
/** @typedef {keyof typeof EMPTY} View */

const EMPTY = /** @type {const} */ ({
  chats: [
    "messages-square",
    "No conversations yet",
    "Start one here, or mention the bot in a chat.",
  ],
  scheduled: [
    "calendar-clock",
    "Nothing is scheduled",
    "Try “remind me tomorrow at 9 to call the bank”.",
  ],
  ended: [
    "flag",
    "Nothing has ended yet",
    "Every wait and job keeps its page, and is listed here.",
  ],
  archived: [
    "archive",
    "Nothing is archived",
    "Archive a conversation to put it away without deleting it.",
  ],
});

/** @type {[View, string][]} */
const VIEWS = [
  ["chats", "Chats"],
  ["scheduled", "Scheduled"],
  ["ended", "Ended"],
  ["archived", "Archived"],
];

/** @param {AbortSignal} signal */
export function historyScreen(signal) {
  let view = VIEWS.find(([name]) => name === fromAddress("view"))?.[0] ?? "chats";
  let pages = pagesInAddress();
  const search = searchField("Search titles and messages", fromAddress("q"), () => showPages(1));
  const list = h("div", "list card");
  const empty = h("div", { class: "slot", role: "status" });
  const more = button("Show more", () => showPages(pages + 1));
  const { element, refresh } = following(
    {
      content: h("div", "stack", list, empty, more),
      load: () => find(view, search.input.value.trim(), pages),
      draw({ rows, hasMore, asked }) {
        sync(list, rows, ({ id }) => id, row);
        show(empty, !rows.length && asked, nothingFound);
        more.hidden = !hasMore;
      },
      staleAfter: LIST_EVENTS,
    },
    signal,
  );
  /** @type {(count: number) => Promise<unknown>} */
  const showPages = (count) => {
    pages = count;
    const q = search.input.value.trim();
    keepInAddress({ view: view === "chats" ? "" : view, q, pages: count > 1 ? count : "" });
    return refresh();
  };
  const tabs = segments("View", VIEWS, view, (chosen) => {
    view = chosen;
    showPages(1);
  });
  const tools = h(
    "div",
    "toolbar",
    tabs,
    search.element,
    iconButton("refresh-cw", "Refresh", refresh),
  );
  return page("History", signal, h("div", "sections tight", tools, element));
}

/**
 * @param {View} view
 * @param {string} words
 * @param {number} pages
 * @returns {Promise<{rows: Row[], hasMore: boolean, asked: {view: View, words: string}}>}
 */
async function find(view, words, pages) {
  const offsets = Array.from({ length: pages }, (_, n) => n * api.PAGE);
  const asked = { view, words };
  if (view === "ended") {
    const found = await Promise.all(offsets.map((offset) => api.endedWaits(words, offset)));
    const rows = distinct(found.flatMap(({ waits }) => waits));
    return { rows, hasMore: found.at(-1)?.next_offset !== null, asked };
  }
  const found = await Promise.all(offsets.map((offset) => api.conversations(view, words, offset)));
  const waits =
    view === "scheduled"
      ? entries({ ...(await api.waits(1000)), jobs: [], conversations: [] })
      : [];
  const rows = distinct(found.flatMap((one) => one.conversations)).map((conversation) => ({
    id: conversation.id,
    conversation,
    waits: waits.filter((entry) => entry.conversationId === conversation.id),
  }));
  return { rows, hasMore: found.at(-1)?.next_offset !== null, asked };
}

/**
 * Remove doubles. An item that moved between two fetches can be on both pages.
 * @template {{id: string}} T
 * @param {T[]} items
 */
function distinct(items) {
  return [...new Map(items.map((item) => [item.id, item])).values()];
}

/** @param {Row} found */
function row(found) {
  if (!("conversation" in found)) return endedRow(found);
  const { conversation, waits } = found;
  return h("div", {}, conversationRow(conversation), h("ol", "timeline", waits.map(timelineEntry)));
}

/** @param {{view: View, words: string}} asked */
function nothingFound({ view, words }) {
  if (words)
    return emptyState("search", `Nothing matches “${words}”`, "Try fewer words, or another view.");
  const [name, title, advice] = EMPTY[view];
  return emptyState(name, title, advice, h("a", { class: "button", href: "#/new" }, "New chat"));
}
