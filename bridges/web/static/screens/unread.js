/** What has not been read: the count in the title, a toast for a ping, and marking it as read. */

import { h, show } from "../lib/dom.js";
import { chatAddress, countInTitle, currentPlace } from "../lib/places.js";
import { markdown } from "../markdown/render.js";
import * as api from "../service/api.js";
import { keepFetching } from "../service/fetching.js";
import { onEvent } from "../service/stream.js";
import { dismissPingUnlessFor, toastPing } from "../ui/toast.js";

/** @import {Message} from "../service/types.js" */

const WHILE_HIDDEN = 20_000; // a hidden tab has no stream, and its title is all that shows

/** @param {number} count */
export function unreadBadge(count) {
  return h("span", "badge", count > 99 ? "99+" : `${count}`, h("span", "unseen", " unread"));
}

/**
 * @param {AbortSignal} signal
 * @returns {HTMLElement} shows the count
 */
export function followUnread(signal) {
  const element = h("span", { class: "slot tally", "aria-hidden": "true" });
  /** Those that have pinged somebody. The service knows whether that was the owner. @type {Message[]} */
  let pings = [];

  async function load() {
    const heard = [...pings];
    const { conversations } = await api.unread();
    if (signal.aborted) return;
    pings = pings.filter((ping) => !heard.includes(ping));
    const open = conversations.find(
      ({ id }) => !document.hidden && chatAddress(id) === currentPlace(),
    );
    const others = conversations.filter((conversation) => conversation !== open);
    const count = others.reduce((sum, { message_ids }) => sum + message_ids.length, 0);
    countInTitle(count);
    show(element, count, unreadBadge);
    dismissPingUnlessFor(others.map(({ id }) => chatAddress(id)));
    for (const { id, conversation_id, glance, text } of heard) {
      const where = others.find((conversation) => conversation.id === conversation_id);
      if (!where?.message_ids.includes(id)) continue;
      const words = markdown(glance?.summary ?? text).firstElementChild?.textContent ?? "";
      toastPing(where.title || "Untitled", words.slice(0, 300), chatAddress(conversation_id));
    }
    if (open) await api.chat(open.id).markRead(Math.max(...open.message_ids));
  }

  const refresh = keepFetching(load, () => {}, signal);
  onEvent((event) => {
    if (event.type === "chat.message.created" && event.payload.pings.length) {
      pings.push(event.payload);
    }
    if (/^(chat\.conversation\.|chat\.message\.created|reload)/.test(event.type)) refresh();
  }, signal);
  window.addEventListener("hashchange", refresh, { signal });
  document.addEventListener("visibilitychange", refresh, { signal });
  const timer = setInterval(() => document.hidden && refresh(), WHILE_HIDDEN);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    countInTitle(0);
  });
  return element;
}
