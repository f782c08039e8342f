/** A wait that is over, in a list. */

import { h } from "../lib/dom.js";
import { waitAddress } from "../lib/places.js";
import { ago, liveText } from "../lib/time.js";
import { KINDS, stateChip } from "./states.js";

/** @param {import("../service/story-types.js").WaitSummary} wait */
export function endedRow({ id, kind, title, state, outcome, started_at, ended_at }) {
  const when = liveText(() => ago(ended_at ?? started_at));
  return h(
    "div",
    "list-row",
    h(
      "a",
      { class: "conversation", href: waitAddress(id) },
      h("span", { class: "title clip", dir: "auto" }, title),
      h("span", "when hint", when),
      h("span", "about hint clip", [KINDS[kind], outcome].filter(Boolean).join(" · ")),
      stateChip(state),
    ),
  );
}
