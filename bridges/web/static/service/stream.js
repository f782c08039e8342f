/** The one stream of events that all screens share. It always resumes after the last one seen. */

import { thisDevice } from "./api.js";

/** @import {ServiceEvent} from "./types.js" */
/** @typedef {"live" | "reconnecting" | "down"} Connection */

const RETRY_AFTER = [500, 1000, 2000, 4000, 8000]; // then it is down, and tried less often
const RETRY_WHEN_DOWN = 15_000;
const LONGEST_SILENCE = 40_000; // the service sends a heartbeat every 15 seconds

const news = new EventTarget();
/** @type {EventSource | undefined} */
let source;
/** @type {Connection} */
export let connection = "live";
let cursor = 0;
let failures = 0;
let timer = 0;

/**
 * @param {number} seq from before anything that a screen shows was fetched
 * @param {AbortSignal} signal
 */
export function followFrom(seq, signal) {
  cursor = seq;
  // A hidden page disconnects, because a browser's tabs share six connections to a host.
  const showOrHide = () => (document.hidden ? hangUp() : reconnect());
  document.addEventListener("visibilitychange", showOrHide, { signal });
  window.addEventListener("online", showOrHide, { signal });
  window.addEventListener("offline", fail, { signal });
  signal.addEventListener("abort", hangUp);
  showOrHide();
}

export function reconnect() {
  failures = 0;
  if (connection === "down") report("reconnecting");
  connect();
}

/**
 * @param {(event: ServiceEvent) => void} listener
 * @param {AbortSignal} signal
 */
export function onEvent(listener, signal) {
  const hear = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
  news.addEventListener("event", hear, { signal });
}

/**
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export function onConnection(listener, signal) {
  news.addEventListener("connection", listener, { signal });
}

function connect() {
  hangUp();
  if (document.hidden) return;
  source = new EventSource(`/api/events?after=${cursor}`);
  expectSign();
  source.addEventListener("heartbeat", expectSign);
  source.addEventListener("error", fail);
  source.addEventListener("open", () => {
    failures = 0;
    report("live");
  });
  source.addEventListener("message", ({ data }) => {
    /** @type {ServiceEvent} */
    const event = JSON.parse(data);
    cursor = event.seq;
    expectSign();
    news.dispatchEvent(new CustomEvent("event", { detail: event }));
  });
}

function expectSign() {
  clearTimeout(timer);
  timer = setTimeout(fail, LONGEST_SILENCE);
}

function fail() {
  hangUp();
  const wait = navigator.onLine || !failures ? RETRY_AFTER[failures] : undefined;
  failures += 1;
  report(wait ? "reconnecting" : "down");
  timer = setTimeout(connect, wait ?? RETRY_WHEN_DOWN);
  // A stream does not say why it failed. If this device was signed out, a request finds that out.
  thisDevice().catch(() => {});
}

function hangUp() {
  source?.close();
  clearTimeout(timer);
}

/** @param {Connection} state */
function report(state) {
  if (connection === state) return;
  connection = state;
  news.dispatchEvent(new Event("connection"));
}
