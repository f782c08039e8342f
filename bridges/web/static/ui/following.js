/** A part of a screen that is fetched, and fetched again when events make it stale. */

import { fill, h } from "../lib/dom.js";
import { framed, latest } from "../lib/pacing.js";
import { connection, onConnection, onEvent } from "../service/stream.js";
import { errorState, loadingState } from "./states.js";

/** @import {ServiceEvent} from "../service/types.js" */

/**
 * @template T
 * @param {object} part
 * @param {HTMLElement} part.content which `draw` updates; it is shown once there is something in it
 * @param {() => Promise<T>} part.load
 * @param {(loaded: T) => void} part.draw
 * @param {ServiceEvent["type"][]} part.staleAfter
 * @param {AbortSignal} signal
 */
export function following({ content, load, draw, staleAfter }, signal) {
  const element = h("div", "following", loadingState());
  /** @type {T} */
  let loaded;
  const redraw = framed(() => {
    draw(loaded);
    if (content.parentNode !== element) fill(element, content);
  });
  /** @type {() => Promise<unknown>} */
  const refresh = latest(async () => {
    try {
      loaded = await load();
      redraw();
    } catch (error) {
      fill(element, errorState(error, refresh));
    }
  });
  onEvent(({ type }) => (type === "reload" || staleAfter.includes(type)) && refresh(), signal);
  onConnection(() => connection === "live" && refresh(), signal);
  refresh();
  return { element, refresh };
}
