/** One conversation. */

import { attachedAgain } from "../chat/attachments.js";
import { composer } from "../chat/composer.js";
import { draftOf } from "../chat/drafts.js";
import { activityDot, openRoster } from "../chat/roster.js";
import { Thread } from "../chat/thread.js";
import { transcript } from "../chat/transcript.js";
import { tray } from "../chat/tray.js";
import { unsentList } from "../chat/unsent.js";
import { fill, h, show } from "../lib/dom.js";
import { entitle } from "../lib/places.js";
import { platformName, reason } from "../lib/words.js";
import { refusedWith } from "../service/http.js";
import * as outbox from "../service/outbox.js";
import { connection } from "../service/stream.js";
import { button, iconButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { emptyState, errorState, loadingState, staleBar } from "../ui/states.js";
import { checkInChip } from "../waits/panel.js";
import { openOptions, titleOf } from "./conversations.js";
import { starters } from "./starters.js";

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function chatScreen(id, signal) {
  const thread = new Thread(id, signal);
  const above = tray(thread, () => Boolean(draftOf(id).text), signal);
  /** @param {outbox.Written} message */
  const send = (message) => {
    outbox.send(id, { ...message, steer: above.steer() });
    messages.toEnd();
  };
  const writer = composer(id, send, signal);
  const nothingYet = emptyState(
    "message-circle",
    "Nothing here yet",
    "Write something, or try one of these.",
    starters((text) => send({ text, files: [] })),
  );
  /** @type {(message: import("../service/types.js").Message) => outbox.Written} */
  const again = ({ text, files }) => ({ text, files: attachedAgain(files) });
  const unsent = () => unsentList({ id, edit: writer.load }, signal);
  const messages = transcript(
    thread,
    { edit: (message) => writer.load(again(message)), resend: (message) => send(again(message)) },
    unsent(),
    nothingYet,
    signal,
  );
  const body = h("div", "chat-body", loadingState());
  const unsentMeanwhile = unsent(); // until there is a transcript to show them in
  const stale = h("div", "slot trouble");
  const dock = h("div", "dock", unsentMeanwhile, stale, above.element, writer.element);

  thread.on(
    "change",
    () => {
      const gone = refusedWith(thread.failure, 404);
      dock.hidden = gone;
      if (thread.facts) unsentMeanwhile.remove();
      // While the stream is down, the connection chip already shows the failure.
      const isStale = thread.facts && thread.failure && connection === "live";
      show(stale, isStale ? reason(thread.failure) : null, (why) => staleBar(why, thread.refresh));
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
