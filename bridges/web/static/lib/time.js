/** Moments and lengths of time in words, and elements that follow the clock. */

import { h } from "./dom.js";

let skew = 0;

/**
 * Count from the server's clock, so that a device whose own is off still shows the right waits.
 * @param {string | null} date an HTTP Date header, which is cut to the second
 */
export function setClock(date) {
  const difference = Date.parse(date ?? "") + 500 - Date.now();
  skew = Math.abs(difference) > 5000 ? difference : 0;
}

export function deviceZone() {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** @param {string} moment */
export function secondsUntil(moment) {
  return (Date.parse(moment) - Date.now() - skew) / 1000;
}

/**
 * "45s", "14m", "2h 5m", "3d".
 * @param {number} seconds
 */
export function span(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole}s`;
  const minutes = Math.round(whole / 60);
  if (minutes < 60) return `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.round(hours / 24)}d`;
  return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
}

/**
 * In its two largest units: "1m 30s", "2h 5m", "3d 4h".
 * @param {number} seconds
 */
export function exactSpan(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  const counts = [whole / 86400, (whole / 3600) % 24, (whole / 60) % 60, whole % 60].map(
    Math.floor,
  );
  const parts = counts.map((count, index) => count && `${count}${"dhms"[index]}`);
  const first = parts.findIndex(Boolean);
  return first < 0
    ? "0s"
    : parts
        .slice(first, first + 2)
        .filter(Boolean)
        .join(" ");
}

/**
 * "0:07".
 * @param {number} seconds
 */
export function stopwatch(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** @param {string} moment */
export function until(moment) {
  const left = secondsUntil(moment);
  return left < 1 ? "now" : `in ${span(left)}`;
}

/** @param {string} moment */
export function ago(moment) {
  const gone = -secondsUntil(moment);
  if (gone < 60) return "now";
  if (gone < 3600) return `${Math.floor(gone / 60)}m`;
  return gone < 86400 ? `${Math.floor(gone / 3600)}h` : DAY.format(new Date(moment));
}

/** @param {Intl.DateTimeFormatOptions} options */
const format = (options) => new Intl.DateTimeFormat(undefined, options);
const DAY = format({ day: "numeric", month: "short" });
const TIME = format({ timeStyle: "short" });
const FULL = format({ dateStyle: "full", timeStyle: "long" });

/**
 * A time in the reader's zone, with its day unless that is today.
 * @param {string | number} moment
 */
export function clockTime(moment) {
  const date = new Date(moment);
  const today = date.toDateString() === new Date().toDateString();
  const words = today ? TIME.format(date) : `${DAY.format(date)}, ${TIME.format(date)}`;
  return h("time", { datetime: date.toISOString(), title: FULL.format(date) }, words);
}

/** @type {WeakMap<Element, () => void>} */
const ticking = new WeakMap();

setInterval(() => {
  for (const element of document.querySelectorAll("[data-ticks]")) ticking.get(element)?.();
}, 1000);

/**
 * Call `update` now, and every second whenever `element` is on the page.
 * @template {Element} E
 * @param {E} element
 * @param {() => void} update
 */
export function tick(element, update) {
  update();
  ticking.set(element, update);
  element.toggleAttribute("data-ticks", true);
  return element;
}

/** @param {() => string} words */
export function liveText(words) {
  const element = h("span", "ticking");
  return tick(element, () => {
    const text = words();
    if (element.textContent !== text) element.textContent = text;
  });
}
