/** Who is pinged about a wait. */

import { h } from "../lib/dom.js";
import { chat, OWNER } from "../service/api.js";
import { button, chip } from "../ui/controls.js";
import { toastOutcome } from "../ui/pressing.js";

/** @import {Named} from "../service/story-types.js" */

/** @param {{id: string, conversationId: string, followers: Named[], mayTake: boolean}} followed */
export function followersRow({ id, conversationId, followers, mayTake }) {
  /** @type {(words: string, wish: "follow" | "unfollow" | "take") => HTMLElement} */
  const action = (words, wish) => {
    const act = () => chat(conversationId).changeFollowing(wish, id).then(toastOutcome);
    return button(words, act, "button small");
  };
  const names = followers.map((person) => chip(person.id === OWNER ? "You" : person.name));
  return h(
    "div",
    "card padded row wrap followers",
    h("div", "row wrap", names.length ? names : h("span", "hint", "Nobody is pinged.")),
    followers.some((person) => person.id === OWNER)
      ? action("Stop pinging me", "unfollow")
      : action("Ping me too", "follow"),
    mayTake && action("Take over", "take"),
  );
}
