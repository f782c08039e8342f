/** The navigation, and the screen that the address names. */

import { fill, h, sync } from "../lib/dom.js";
import { hasKeyboard } from "../lib/places.js";
import { conversations } from "../service/api.js";
import { button } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { icon, logo } from "../ui/icon.js";
import { chatScreen } from "./chat.js";
import { conversationLink, LIST_EVENTS } from "./conversations.js";
import { historyScreen } from "./history.js";
import { homeScreen } from "./home.js";
import { newChatScreen } from "./new-chat.js";
import { settingsScreen } from "./settings.js";

const TABS = /** @type {const} */ ([
  ["#/", "house", "Home", homeScreen],
  ["#/new", "plus", "New chat", newChatScreen],
  ["#/history", "messages-square", "History", historyScreen],
  ["#/settings", "settings", "Settings", settingsScreen],
]);

/**
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 */
export function shell(root, signal) {
  const main = h("main", { tabindex: -1 });
  const tabs = TABS.map(([href, name, words]) => h("a", { href }, icon(name), words));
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
    const id = /^#\/chat\/(\w+)$/.exec(location.hash)?.[1];
    const [, , , open] = TABS.find(([href]) => href === location.hash) ?? TABS[0];
    fill(main, id ? chatScreen(id, screen.signal) : open(screen.signal));
    markCurrent(side);
    ((hasKeyboard && main.querySelector("textarea")) || main).focus();
  };
  window.addEventListener("hashchange", route, { signal });
  signal.addEventListener("abort", () => screen.abort());
  route();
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
    link.ariaCurrent = link.hash === (location.hash || "#/") ? "page" : null;
  }
}
