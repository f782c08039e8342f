/** A part of a screen that is fetched, and fetched again when events make it stale. */

import { fill, h, show } from "../lib/dom.js";
import { framed } from "../lib/pacing.js";
import { reason } from "../lib/words.js";
import { keepFetching } from "../service/fetching.js";
import { onEvent } from "../service/stream.js";
import { errorState, loadingState, staleBar } from "./states.js";

/** @import {ServiceEvent} from "../service/types.js" */

/**
 * If a fetch fails, what was drawn stays, below a bar that tells of the failure.
 * @template T
 * @param {object} part
 * @param {HTMLElement} part.content which `draw` updates; it is shown once there is something in it
 * @param {() => Promise<T>} part.load
 * @param {(loaded: T) => void} part.draw
 * @param {ServiceEvent["type"][]} part.staleAfter
 * @param {(event: ServiceEvent) => boolean} [part.concerns] if not all of those matter
 * @param {AbortSignal} signal
 */
export function following({ content, load, draw, staleAfter, concerns = () => true }, signal) {
  const trouble = h("div", "slot trouble");
  const element = h("div", "following", loadingState());
  /** @type {T | undefined} */
  let loaded;
  let why = "";
  const redraw = framed(() => {
    const known = loaded !== undefined;
    if (loaded !== undefined) draw(loaded);
    show(trouble, why && { why, known }, () => (known ? staleBar : errorState)(why, refresh));
    if (!element.contains(known ? content : trouble)) fill(element, trouble, known && content);
  });
  const refresh = keepFetching(
    async () => {
      loaded = await load();
    },
    (failure) => {
      why = failure ? reason(failure) : "";
      redraw();
    },
    signal,
  );
  onEvent((event) => {
    if (event.type === "reload" || (staleAfter.includes(event.type) && concerns(event))) refresh();
  }, signal);
  return { element, refresh };
}
