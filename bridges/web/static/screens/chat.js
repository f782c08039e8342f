/** One conversation. */

import { composer } from "../chat/composer.js";
import { activityDot, openRoster } from "../chat/roster.js";
import { Thread } from "../chat/thread.js";
import { transcript } from "../chat/transcript.js";
import { tray } from "../chat/tray.js";
import { fill, h, show } from "../lib/dom.js";
import { entitle } from "../lib/places.js";
import { platformName } from "../lib/words.js";
import { refusedWith } from "../service/http.js";
import { button, iconButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { emptyState, errorState, loadingState } from "../ui/states.js";
import { checkInChip } from "../waits/panel.js";
import { openOptions, titleOf } from "./conversations.js";
import { starters } from "./starters.js";

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function chatScreen(id, signal) {
  const thread = new Thread(id, signal);
  const above = tray(thread, signal);
  /** @param {import("../service/api.js").Outgoing} message */
  const send = async (message) => {
    await thread.send({ ...message, steer: above.steer() });
    messages.toEnd();
  };
  const writer = composer(id, send, signal);
  const nothingYet = emptyState(
    "message-circle",
    "Nothing here yet",
    "Write something, or try one of these.",
    starters((text) => send({ text, files: [] })),
  );
  const messages = transcript(
    thread,
    { edit: writer.load, resend: ({ text, files }) => send({ text, files }) },
    nothingYet,
    signal,
  );
  const body = h("div", "chat-body", loadingState());
  const dock = h("div", "dock", above.element, writer.element);

  thread.on(
    "change",
    () => {
      const gone = refusedWith(thread.failure, 404);
      dock.hidden = gone;
      if (gone) fill(body, notFound());
      else if (!thread.facts) fill(body, errorState(thread.failure, thread.refresh));
      else if (!messages.element.isConnected) fill(body, messages.element);
    },
    signal,
  );
  return h("div", "chat open", header(thread, signal), body, dock);
}

function notFound() {
  const home = h("a", { class: "button", href: "#/" }, "Go home");
  return emptyState(
    "trash",
    "This conversation is gone",
    "It has been deleted, or the link is wrong.",
    home,
  );
}

/**
 * @param {Thread} thread
 * @param {AbortSignal} signal
 */
function header(thread, signal) {
  const title = h("h1", { class: "clip", dir: "auto" }, "Chat");
  const agent = button(null, () => openRoster(thread.calls), "agent hint");
  agent.title = "Agents and models";
  agent.ariaHasPopup = "dialog";
  thread.onChange(({ conversation }) => {
    const { lead, model, platform } = conversation;
    title.textContent = titleOf(conversation);
    entitle(title.textContent);
    const words = [platform !== "web" && platformName(platform), lead, model]
      .filter(Boolean)
      .join(" · ");
    show(agent, { words, busy: thread.turn !== null }, ({ busy }) =>
      h("span", "row", activityDot(busy), h("span", "clip", words), icon("chevron-down")),
    );
  }, signal);
  return h(
    "header",
    "row",
    h("a", { class: "icon-button back", href: "#/", "aria-label": "Home" }, icon("chevron-left")),
    h("div", "grow", title, agent),
    checkInChip(thread, signal),
    iconButton("ellipsis", "Options", () => thread.facts && openOptions(thread.facts.conversation)),
  );
}
