/** The navigation, and the screen that the address names. */

import { fill, h, sync } from "../lib/dom.js";
import { currentPlace, hasKeyboard } from "../lib/places.js";
import { conversations } from "../service/api.js";
import { button } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { icon, logo } from "../ui/icon.js";
import { auditScreen } from "./audit.js";
import { chatScreen } from "./chat.js";
import { conversationLink, LIST_EVENTS } from "./conversations.js";
import { historyScreen } from "./history.js";
import { homeScreen } from "./home.js";
import { newChatScreen } from "./new-chat.js";
import { settingsScreen } from "./settings.js";
import { followUnread } from "./unread.js";
import { usageScreen } from "./usage.js";
import { waitScreen } from "./wait.js";

const TABS = /** @type {const} */ ([
  ["#/", "house", "Home", homeScreen],
  ["#/new", "plus", "New chat", newChatScreen],
  ["#/history", "messages-square", "History", historyScreen],
  ["#/usage", "chart-column", "Usage", usageScreen],
  ["#/audit", "scroll-text", "Audit", auditScreen],
  ["#/settings", "settings", "Settings", settingsScreen],
]);

/**
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 */
export function shell(root, signal) {
  const main = h("main", { tabindex: -1 });
  const tabs = TABS.map(([href, name, words]) => h("a", { href }, icon(name), words));
  tabs[0]?.append(followUnread(signal));
  const side = h(
    "nav",
    { class: "side", "aria-label": "Checkback" },
    h("div", "brand", logo(28), "Checkback"),
    h("div", "tabs", tabs),
    h(
      "div",
      "recent",
      h("h2", "caption", "Recent"),
      recent(() => markCurrent(side), signal),
    ),
  );
  const skip = button("Skip to content", () => main.focus(), "button skip");
  fill(root, h("div", "shell", skip, side, main));

  let screen = new AbortController();
  const route = () => {
    screen.abort();
    screen = new AbortController();
    fill(main, screenAt(currentPlace(), screen.signal));
    markCurrent(side);
    ((hasKeyboard && main.querySelector("textarea")) || main).focus();
  };
  window.addEventListener("hashchange", route, { signal });
  signal.addEventListener("abort", () => screen.abort());
  route();
}

/**
 * @param {string} place
 * @param {AbortSignal} signal
 */
function screenAt(place, signal) {
  const [, kind, id] = /^#\/(chat|wait)\/(\w+)$/.exec(place) ?? [];
  if (id) return kind === "chat" ? chatScreen(id, signal) : waitScreen(id, signal);
  const [, , , open] = TABS.find(([href]) => href === place) ?? TABS[0];
  return open(signal);
}

/**
 * @param {() => void} drawn
 * @param {AbortSignal} signal
 */
function recent(drawn, signal) {
  const content = h("div", { "data-empty": "No conversations yet" });
  /** @param {Awaited<ReturnType<typeof conversations>>} found */
  const draw = (found) => {
    sync(content, found.conversations.slice(0, 20), ({ id }) => id, conversationLink);
    drawn();
  };
  return following({ content, load: conversations, draw, staleAfter: LIST_EVENTS }, signal).element;
}

/** @param {HTMLElement} side */
function markCurrent(side) {
  for (const link of side.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === currentPlace() ? "page" : null;
  }
}
