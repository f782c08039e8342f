/** The At a glance card: a summary, with the details and progress notes folded below it. */

import { h } from "../lib/dom.js";
import { updateMarkdown } from "../markdown/render.js";
import { fold } from "../ui/controls.js";
import { icon } from "../ui/icon.js";

/** @import {Glance} from "../service/types.js" */

/** @param {boolean} detailsOpen */
export function glanceCard(detailsOpen) {
  const prose = () => h("div", { class: "prose", dir: "auto" });
  const parts = { summary: prose(), details: prose(), notes: prose() };
  const details = fold("details", "Details", parts.details, detailsOpen);
  const notes = fold("notes", "Progress notes", parts.notes);
  const heading = h("h2", "caption row", icon("sparkles"), "At a glance");
  const element = h(
    "div",
    "glance card",
    h("div", "summary", heading, parts.summary),
    details,
    notes,
  );
  /** @param {Glance} glance */
  const update = (glance) => {
    const whole = Object.values(glance).join("\n\n");
    updateMarkdown(parts.summary, glance.summary, whole);
    updateMarkdown(parts.details, glance.details, whole);
    updateMarkdown(parts.notes, glance.notes, whole);
    details.hidden = !parts.details.hasChildNodes();
    notes.hidden = !parts.notes.hasChildNodes();
    return element;
  };
  return { element, update };
}
