/** The scrolling list of messages: it stays at its end, and pages backwards. */

import { h, sync } from "../lib/dom.js";
import { fromAddress } from "../lib/places.js";
import { markdown } from "../markdown/render.js";
import { button, iconButton } from "../ui/controls.js";
import { announce, toastError } from "../ui/toast.js";
import { isPaused } from "../waits/timing.js";
import { liveReply } from "./live-reply.js";
import { messageElement } from "./message.js";
import { isReply } from "./thread.js";

/** @import {CheckIn, Message} from "../service/types.js" */
/** @import {Facts, Thread} from "./thread.js" */
/** @import {Own, Shown} from "./message.js" */

const NEAR = 80; // pixels

/**
 * @param {Thread} thread
 * @param {Own} own
 * @param {HTMLElement} unsent
 * @param {HTMLElement} whenEmpty
 * @param {AbortSignal} signal
 */
export function transcript(thread, own, unsent, whenEmpty, signal) {
  const earlier = button(
    "Show earlier messages",
    () => thread.loadEarlier(),
    "button small earlier",
  );
  const list = h("div", "messages");
  const writing = h("div", "slot");
  const asking = h("div", "messages");
  const column = h("div", "column", earlier, list, writing, asking, unsent, whenEmpty);
  const scroller = h(
    "section",
    { class: "scroller", tabindex: 0, "aria-label": "Messages" },
    column,
  );
  const { jump, toEnd } = keepAtEnd(scroller, column, signal);
  const drawTurn = turnDrawer(thread, writing);
  const seek = seeker(thread, column, jump);
  const announceNew = announcer();
  /** @type {Shown[]} */
  let shown = [];

  /** @type {(parent: HTMLElement, items: Shown[]) => void} */
  const drawInto = (parent, items) =>
    sync(
      parent,
      items,
      ({ message }) => message.id,
      (one) => messageElement(one, own),
    );

  thread.on("stream", () => drawTurn(shown), signal);
  thread.onChange((facts) => {
    const first = list.firstElementChild;
    const top = first?.getBoundingClientRect().top ?? 0;
    shown = select(thread, facts);
    earlier.hidden = thread.nextBefore === null;
    whenEmpty.hidden = shown.length > 0 || thread.turn !== null;
    // What the running turn asks stands below what it has written, where it is seen.
    const isAsking = (/** @type {Shown} */ { message, ask }) => ask && message.turn_id;
    drawInto(
      list,
      shown.filter((one) => !isAsking(one)),
    );
    drawInto(asking, shown.filter(isAsking));
    if (first?.isConnected) scroller.scrollTop += first.getBoundingClientRect().top - top;
    drawTurn(shown);
    announceNew(shown);
    seek();
  }, signal);
  scroller.addEventListener("scroll", () => scroller.scrollTop < NEAR && earlier.click());
  return { element: h("div", "transcript", scroller, jump), toEnd };
}

/**
 * Queued messages and the countdown are shown above the composer instead.
 * @param {Thread} thread
 * @param {Facts} facts
 * @returns {Shown[]}
 */
function select({ messages, queue, tails, turn }, facts) {
  const { asks, checkIns } = facts;
  const unheard = queue.filter(({ heard_by }) => !heard_by.length);
  const queued = new Set(unheard.map(({ message_id }) => message_id));
  const stateOf = currentStates(messages, facts, turn !== null);
  return messages.flatMap((message) => {
    const about = (/** @type {{id: string}} */ { id }) => id === message.subject_id;
    const ask = asks.find(about);
    const unsorted = message.kind === "ask" && !ask && message.buttons.length > 0;
    if (queued.has(message.id) || unsorted || ask?.kind === "countdown") return [];
    const checkIn = message.card ? checkIns.find(about) : undefined;
    const tail = tails.get(checkIn?.job_id ?? "");
    return { message, state: stateOf(message), ask, checkIn, tail };
  });
}

/**
 * The state to show on a reply. One such as "waiting" is shown only while it is still true.
 * @param {Message[]} messages
 * @param {Facts} facts
 * @param {boolean} running
 * @returns {(message: Message) => Message["state"]}
 */
function currentStates(messages, { checkIns, conversation }, running) {
  const replies = messages.filter(isReply);
  const latestAbout = new Map(replies.map((reply) => [reply.subject_id, reply]));
  const latestQuestion = replies.findLast(({ state }) => state === "needs_answer");
  const goingOn = checkIns.filter((checkIn) => !isPaused(checkIn));
  return (message) => {
    const { state, subject_id, created_at } = message;
    /** @param {CheckIn} wait */
    const isMeant = (wait) =>
      subject_id ? [wait.id, wait.job_id].includes(subject_id) : wait.created_at <= created_at;
    switch (state) {
      case "waiting":
        return latestAbout.get(subject_id) === message && goingOn.some(isMeant) ? state : null;
      case "needs_answer":
        return message === latestQuestion && conversation.awaiting_answer ? state : null;
      case "continuing":
        return message === replies.at(-1) && running ? state : null;
      default:
        return state;
    }
  };
}

/**
 * @param {Thread} thread
 * @param {HTMLElement} slot
 */
function turnDrawer(thread, slot) {
  /** @type {ReturnType<typeof liveReply> | undefined} */
  let reply;
  return (/** @type {Shown[]} */ shown) => {
    const { turn } = thread;
    const replies = shown.map(({ message }) => message).filter(isReply);
    if (!turn || replies.some(({ turn_id }) => turn_id === turn.id)) {
      reply = undefined;
      return slot.replaceChildren();
    }
    reply ??= liveReply();
    if (!reply.element.isConnected) slot.append(reply.element);
    // Its answers to automatic check-ins have been posted as messages of their own.
    const answers = replies.filter(({ turn_id }) => turn_id === null);
    const text = answers.reduce(
      (rest, answer) => rest.replace(`${answer.text}\n\n`, ""),
      turn.text,
    );
    reply.update(
      { ...turn, text },
      shown.some(({ ask }) => ask),
    );
  };
}

/**
 * Bring the message that the address names into view, and page back as far as that takes.
 * @param {Thread} thread
 * @param {HTMLElement} column
 * @param {HTMLElement} jump while it shows, the end is not followed
 */
function seeker(thread, column, jump) {
  let sought = Number.parseInt(fromAddress("message"), 10);
  const seek = () => {
    if (!sought) return;
    if ((thread.nextBefore ?? 0) > sought) return void thread.loadEarlier(sought).catch(toastError);
    const found = column.querySelector(`[data-id="${sought}"]`);
    sought = 0;
    if (!found) return;
    found.classList.add("sought");
    found.scrollIntoView({ block: "center" });
    const { scrollTop, scrollHeight, clientHeight } = column.parentElement ?? column;
    jump.hidden = scrollHeight - scrollTop - clientHeight < NEAR;
  };
  // The transcript is put on the page just after it is first drawn.
  return () => sought && requestAnimationFrame(seek);
}

/** Read new messages out, but not those that were there already or are paged in. */
function announcer() {
  let newest = Number.POSITIVE_INFINITY;
  return (/** @type {Shown[]} */ shown) => {
    for (const { message } of shown) {
      if (message.id > newest && message.kind !== "person") {
        announce(markdown(message.glance?.summary ?? message.text).textContent.slice(0, 500));
      }
    }
    newest = Math.max(0, ...shown.map(({ message }) => message.id));
  };
}

/**
 * Follow the end as content grows, until the reader scrolls up.
 * @param {HTMLElement} scroller
 * @param {HTMLElement} column
 * @param {AbortSignal} signal
 */
function keepAtEnd(scroller, column, signal) {
  let last = 0;
  const toEnd = () => {
    jump.hidden = true;
    scroller.scrollTop = scroller.scrollHeight;
    last = scroller.scrollTop;
  };
  const jump = iconButton("arrow-down", "Jump to the latest", toEnd, "jump");
  jump.hidden = true;
  scroller.addEventListener("scroll", () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    if (scrollHeight - scrollTop - clientHeight < NEAR) jump.hidden = true;
    else if (scrollTop < last) jump.hidden = false;
    last = scrollTop;
  });
  const sizes = new ResizeObserver(() => jump.hidden && toEnd());
  sizes.observe(column);
  sizes.observe(scroller);
  signal.addEventListener("abort", () => sizes.disconnect());
  return { jump, toEnd };
}
