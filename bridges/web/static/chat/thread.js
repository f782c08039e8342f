/** One conversation as it stands: fetched once, then kept up by events, with no gap or double. */

import { framed } from "../lib/pacing.js";
import { chat } from "../service/api.js";
import { keepFetching } from "../service/fetching.js";
import * as outbox from "../service/outbox.js";
import { onEvent } from "../service/stream.js";
import { advance } from "./turn.js";

/** @import * as T from "../service/types.js" */
/**
 * @typedef {object} Facts what is small enough to fetch again whenever it changes
 * @property {T.Conversation} conversation
 * @property {T.CheckIn[]} checkIns
 * @property {T.Ask[]} asks
 * @property {T.Queued[]} queue
 * @property {T.Preferences} preferences
 */

const CHANGES_FACTS = /^chat\.(conversation|check_in|turn|ask)\./;

export class Thread {
  /** @type {Facts | undefined} */
  facts;
  /** @type {T.Turn | null} */
  turn = null;
  /** The latest output of each job. @type {Map<string, string>} */
  tails = new Map();
  /** @type {number | null} */
  nextBefore = null;
  /** Why it could not be fetched. @type {unknown} */
  failure = null;

  /** Deleted ones stay, so that a late page cannot bring them back. @type {Map<number, T.Message>} */
  #messages = new Map();
  /** The running turn, or the one that has just ended. @type {T.Turn | null} */
  #lastTurn = null;
  /** Events that wait for the first fetch; null after it. @type {T.ServiceEvent[] | null} */
  #held = [];
  #seq = 0;
  #news = new EventTarget();
  redraw = framed(() => this.#news.dispatchEvent(new Event("change")));
  #streamed = framed(() => this.#news.dispatchEvent(new Event("stream")));

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   */
  constructor(id, signal) {
    this.calls = chat(id);
    onEvent((event) => {
      if (event.type === "reload") this.#startOver();
      else if (event.type === "preferences.changed") this.refresh();
      else if (event.payload.conversation_id === id) this.#hear(event);
    }, signal);
    outbox.onSent(({ conversationId, key, message }) => {
      if (conversationId !== id) return;
      if (message) this.#merge(message);
      else if (!this.messages.some((known) => known.key === key)) this.#startOver();
      this.redraw();
    }, signal);
    this.refresh = keepFetching(
      () => this.#fetch(),
      (failure) => {
        this.failure = failure;
        this.redraw();
      },
      signal,
    );
  }

  /**
   * A message that was queued is placed where the agent took it up. A changed message is left out
   * until the page that holds it has been fetched.
   */
  get messages() {
    /** @param {T.Message} message */
    const place = ({ id, heard_after }) => (heard_after ? heard_after + 0.5 : id);
    return [...this.#messages.values()]
      .filter((message) => !message.deleted && place(message) >= (this.nextBefore ?? 0))
      .sort((a, b) => place(a) - place(b) || a.id - b.id);
  }

  /**
   * One entry for each waiting message, although the API has one for each of its agents.
   * A message is in the queue for a moment even when nothing is ahead of it.
   */
  get queue() {
    const { turn, facts } = this;
    if (!(turn && facts)) return [];
    const messages = facts.queue.filter(({ agent_id, agent_ids }) => agent_id === agent_ids[0]);
    return messages.filter(({ turn_id }) => turn_id !== turn.id);
  }

  /**
   * Call `draw` as soon as the conversation is known, and whenever it has changed.
   * @param {(facts: Facts) => void} draw
   * @param {AbortSignal} signal
   */
  onChange(draw, signal) {
    const drawIfKnown = () => this.facts && draw(this.facts);
    this.on("change", drawIfKnown, signal);
    drawIfKnown();
  }

  /**
   * @param {"change" | "stream"} type the latter is for what the running turn writes
   * @param {() => void} listener
   * @param {AbortSignal} signal
   */
  on(type, listener, signal) {
    this.#news.addEventListener(type, listener, { signal });
  }

  /** @param {number} [reaching] a message that the page should go back to, if it can */
  async loadEarlier(reaching) {
    const before = this.nextBefore;
    if (before === null) return;
    const page = await this.calls.messages(before, reaching && before - reaching);
    if (before === this.nextBefore) this.#takePage(page);
    this.redraw();
  }

  async #fetch() {
    const { calls } = this;
    const held = this.#held;
    // The turn is fetched first. Events are followed from its seq, so the rest must not be older.
    const { seq, turn, asks, queue } = await calls.turn();
    const [conversation, { check_ins }, { preferences }, page, found] = await Promise.all([
      calls.show(),
      calls.checkIns(),
      calls.preferences.show(),
      held && calls.messages(),
      held && calls.jobs(),
    ]);
    this.facts = { conversation, checkIns: check_ins, asks, queue, preferences };
    if (!(page && found) || held !== this.#held) return;
    this.#messages.clear();
    this.#takePage(page);
    this.tails = new Map(found.jobs.map((job) => [job.id, job.tail]));
    this.turn = this.#lastTurn = turn;
    this.#seq = seq;
    this.#held = null;
    for (const event of held ?? []) this.#hear(event);
  }

  #startOver() {
    this.#held = [];
    this.refresh();
  }

  /** @param {T.ServiceEvent} event */
  #hear(event) {
    if (this.#held) return void this.#held.push(event);
    if (event.seq <= this.#seq) return;
    if (event.type === "chat.message.created" || event.type === "chat.message.updated") {
      this.#merge(event.payload);
      if (event.payload.kind === "person") this.refresh(); // the turns left start again
    } else if (event.type === "chat.job.changed") {
      this.tails.set(event.payload.job.id, event.payload.job.tail);
    } else if (CHANGES_FACTS.test(event.type)) this.refresh();
    const before = this.turn;
    this.turn = advance(before, event);
    this.#lastTurn = this.turn ?? before ?? this.#lastTurn;
    if (event.type.endsWith("_delta")) this.#streamed();
    else this.redraw();
  }

  /** @param {{messages: T.Message[], next_before: number | null}} page */
  #takePage({ messages, next_before }) {
    for (const message of messages) this.#merge(message);
    this.nextBefore = next_before;
  }

  /** @param {T.Message} message */
  #merge(message) {
    if (message.key) outbox.discard(message.key); // it has arrived, even if the answer was lost
    const known = this.#messages.get(message.id);
    const newer = known && known.revision >= message.revision ? known : message;
    const ends = isReply(message) || message.state === "failed";
    const streamed = ends && message.turn_id === this.#lastTurn?.id ? this.#lastTurn.tools : [];
    const tools = message.tools ?? known?.tools ?? streamed;
    this.#messages.set(message.id, { ...newer, tools });
  }
}

/** @param {T.Message} message */
export function isReply({ kind }) {
  return kind === "reply" || kind === "status";
}
