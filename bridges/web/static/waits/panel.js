/** A conversation's check-ins: the chip in its header, and the panel that the chip opens. */

import { fill, h, show, sync } from "../lib/dom.js";
import { liveText, until } from "../lib/time.js";
import { counted } from "../lib/words.js";
import { cancelWait, press } from "../service/api.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { openSheet } from "../ui/sheet.js";
import { emptyState } from "../ui/states.js";
import { checkInSummary } from "./check-in.js";

/** @import {Thread} from "../chat/thread.js" */
/** @import {CheckIn} from "../service/types.js" */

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
    const next = checkIns.find(({ kind }) => kind === "check_in") ?? checkIns[0];
    chip.hidden = !next;
    turns.hidden = !next && turns_left > FEW_TURNS;
    const others = checkIns.length - 1;
    show(chip, next && { next: { ...next, evidence: "", fraction: null }, others }, chipWords);
    fill(turns, `${turns_left}`, h("span", "wide", turns_left === 1 ? " turn" : " turns"), " left");
  }, signal);
  chip.hidden = turns.hidden = true;
  return [chip, turns];
}

/** @param {{next: CheckIn, others: number}} shown */
function chipWords({ next: { kind, status, due_at }, others }) {
  const when = () => (status === "armed" ? until(due_at) : status === "queued" ? "now" : "on hold");
  const byItself = kind !== "check_in";
  const words = byItself
    ? kind === "watch"
      ? "Watching"
      : "Expecting"
    : [
        h(
          "span",
          "wide",
          liveText(() => (when().startsWith("in ") ? "Check-in in " : "Check-in ")),
        ),
        liveText(() => when().replace("in ", "")),
      ];
  return h(
    "span",
    "pill",
    icon(byItself ? "eye" : "clock"),
    h("span", {}, words, others > 0 && ` +${others}`),
  );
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
  const now = button("Check now", () => press(`now:${checkIn.id}`), "button small");
  const cancel = button("Cancel", () => cancelWait(checkIn.id), "button small");
  return h("li", "stack", checkInSummary(checkIn), h("div", "buttons", now, cancel));
}
