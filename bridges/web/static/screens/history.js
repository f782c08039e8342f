/** Every conversation, from every platform. */

import { h, show, sync } from "../lib/dom.js";
import * as api from "../service/api.js";
import { button, iconButton } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { segments } from "../ui/forms.js";
import { icon } from "../ui/icon.js";
import { emptyState } from "../ui/states.js";
import { entries, timelineEntry } from "../waits/timeline.js";
import { conversationRow, LIST_EVENTS } from "./conversations.js";
import { page } from "./page.js";

/** @import {Conversation} from "../service/types.js" */
/** @import {Entry} from "../waits/timeline.js" */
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
  archived: [
    "archive",
    "Nothing is archived",
    "Archive a conversation to put it away without deleting it.",
  ],
});

/** @param {AbortSignal} signal */
export function historyScreen(signal) {
  /** @type {View} */
  let view = "chats";
  let pages = 1;
  const search = h("input", {
    type: "search",
    maxlength: 200,
    placeholder: "Search by title, agent or model",
    "aria-label": "Search",
  });
  const list = h("div", "list card");
  const empty = h("div", { class: "slot", role: "status" });
  const more = button("Show more", () => showPages(pages + 1));
  const { element, refresh } = following(
    {
      content: h("div", "stack", list, empty, more),
      load: () => find(view, search.value.trim(), pages),
      draw({ rows, hasMore, asked }) {
        sync(list, rows, ({ conversation }) => conversation.id, row);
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
    return refresh();
  };
  search.addEventListener("input", () => showPages(1));
  /** @type {[View, string][]} */
  const views = [
    ["chats", "Chats"],
    ["scheduled", "Scheduled"],
    ["archived", "Archived"],
  ];
  const tabs = segments("View", views, view, (chosen) => {
    view = chosen;
    showPages(1);
  });
  const tools = h(
    "div",
    "toolbar",
    tabs,
    h("div", "search", icon("search"), search),
    iconButton("refresh-cw", "Refresh", refresh),
  );
  return page("History", signal, h("div", "sections tight", tools, element));
}

/**
 * @param {View} view
 * @param {string} words
 * @param {number} pages
 */
async function find(view, words, pages) {
  const found = await Promise.all(
    Array.from({ length: pages }, (_, n) => api.conversations(view, words, n * api.PAGE)),
  );
  const waits =
    view === "scheduled"
      ? entries({ ...(await api.waits(1000)), jobs: [], conversations: [] })
      : [];
  // One that was written in meanwhile can be on two pages.
  const unique = new Map(found.flatMap((one) => one.conversations).map((one) => [one.id, one]));
  const rows = [...unique.values()].map((conversation) => ({
    conversation,
    waits: waits.filter((entry) => entry.conversationId === conversation.id),
  }));
  return { rows, hasMore: found.at(-1)?.next_offset !== null, asked: { view, words } };
}

/** @param {{conversation: Conversation, waits: Entry[]}} found */
function row({ conversation, waits }) {
  return h("div", {}, conversationRow(conversation), h("ol", "timeline", waits.map(timelineEntry)));
}

/** @param {{view: View, words: string}} asked */
function nothingFound({ view, words }) {
  if (words)
    return emptyState("search", `Nothing matches “${words}”`, "Try fewer words, or another view.");
  const [name, title, advice] = EMPTY[view];
  return emptyState(name, title, advice, h("a", { class: "button", href: "#/new" }, "New chat"));
}
