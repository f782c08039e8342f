/** A conversation's check-ins: the chip in its header, and the panel that the chip opens. */

import { fill, h, show, sync } from "../lib/dom.js";
import { counted } from "../lib/words.js";
import { press } from "../service/api.js";
import { button } from "../ui/controls.js";
import { openSheet } from "../ui/sheet.js";
import { emptyState } from "../ui/states.js";
import { cancelControl } from "./cancel.js";
import { checkInSummary } from "./check-in.js";
import { foremost, isPaused, timingWords } from "./timing.js";

/** @import {Thread} from "../chat/thread.js" */
/** @import {CheckIn, Timing} from "../service/types.js" */

const FEW_TURNS = 5;

/**
 * @param {Thread} thread
 * @param {AbortSignal} signal
 */
export function checkInChip(thread, signal) {
  const chip = button(null, () => openPanel(thread), "chip accent");
  chip.ariaHasPopup = "dialog";
  const turns = h("span", {
    class: "hint turns",
    title: "Turns that agents may take before a person has to write",
  });
  thread.onChange(({ checkIns, conversation: { turns_left } }) => {
    const next = foremost(checkIns);
    chip.hidden = !next;
    turns.hidden = !next && turns_left > FEW_TURNS;
    const others = checkIns.length - 1;
    if (next) {
      chip.className = `chip ${isPaused(next) ? "warn" : "accent"}`;
      show(chip, { kind: next.kind, status: next.status, due_at: next.due_at, others }, chipWords);
    }
    fill(turns, `${turns_left}`, h("span", "wide", turns_left === 1 ? " turn" : " turns"), " left");
  }, signal);
  chip.hidden = turns.hidden = true;
  return [chip, turns];
}

/** @param {Timing & {others: number}} shown */
function chipWords({ others, ...wait }) {
  return h("span", "pill", timingWords(wait, "wide"), others > 0 && ` +${others}`);
}

/** @param {Thread} thread */
function openPanel(thread) {
  openSheet("Check-ins", ({ close, closed }) => {
    const list = h("ul", "panel");
    const none = emptyState(
      "circle-check",
      "No open check-ins",
      "Nothing is being waited on here.",
    );
    const turns = h("p", "hint grow");
    const cancelAll = button(
      "Cancel all",
      () => thread.calls.cancelCheckIns().then(close),
      "button danger",
    );
    thread.onChange(({ checkIns, conversation }) => {
      sync(list, checkIns, ({ id }) => id, panelRow);
      none.hidden = checkIns.length > 0;
      cancelAll.hidden = !checkIns.length;
      turns.textContent = `${counted(conversation.turns_left, "turn")} left before a person has to write.`;
    }, closed);
    return [list, none, h("div", "row", turns, cancelAll)];
  });
}

/** @param {CheckIn} checkIn */
function panelRow(checkIn) {
  const { id, status } = checkIn;
  const isUnderWay = status === "queued" || status === "looking";
  const now = !isUnderWay && button("Check now", () => press(`now:${id}`), "button small");
  return h("li", "stack", checkInSummary(checkIn), h("div", "row", now, cancelControl(checkIn)));
}
