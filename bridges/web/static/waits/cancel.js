/** Cancel for a row in a list. The row stays where it is, and for a moment it can be undone. */

import { fill, h, hold } from "../lib/dom.js";
import { secondsUntil } from "../lib/time.js";
import { cancelWait } from "../service/api.js";
import { refusedWith } from "../service/http.js";
import { button } from "../ui/controls.js";
import { openForm } from "../ui/sheet.js";
import { announce, toastError } from "../ui/toast.js";
import { isPaused } from "./timing.js";

const UNDO_SECONDS = 5;
const ROWS_STAY = 10_000; // after the last cancel, so that none moves while a list is worked through
// When the tab goes to another page, Firefox loses a request made later than "beforeunload".
const LEAVING = ["hashchange", "beforeunload", "visibilitychange", "pagehide", "close"];

/** @type {(() => void)[]} */
const releases = [];
let tidying = 0;

/**
 * An ended wait cannot be brought back, so Undo works by delaying the request. It is sent at once
 * if the wait is about to come due, and as soon as the reader looks elsewhere.
 * @param {{id: string, status: string, due_at: string}} wait a check-in or a schedule
 */
export function cancelControl(wait) {
  const cancel = button("Cancel", begin, "button small");
  const element = h("div", "row cancel", cancel);

  /**
   * @param {string} words empty for the button again
   * @param {HTMLElement} [undo] beside the words, where a second tap cannot hit it
   */
  function become(words, undo) {
    const hadFocus = element.matches(":focus-within");
    const said = h("span", { class: "hint", tabindex: -1 }, words);
    fill(element, words ? [undo, said] : cancel);
    element.classList.toggle("begun", Boolean(words));
    if (hadFocus) (words ? (undo ?? said) : cancel).focus({ preventScroll: true });
    announce(words);
  }

  function begin() {
    clearTimeout(tidying);
    const release = hold(element);
    const undoable = new AbortController();
    const restore = () => {
      undoable.abort();
      become("");
      release();
      tidyLater();
    };
    const commit = async () => {
      if (undoable.signal.aborted) return;
      undoable.abort();
      become("Cancelling…");
      try {
        become(await end(wait.id));
        releases.push(release);
        tidyLater();
      } catch (error) {
        restore();
        toastError(error);
      }
    };
    if (!isPaused(wait) && secondsUntil(wait.due_at) < 2 * UNDO_SECONDS) return void commit();
    become("Cancelling…", button("Undo", restore, "button small"));
    setTimeout(commit, UNDO_SECONDS * 1000);
    for (const leaving of LEAVING) {
      window.addEventListener(leaving, commit, { capture: true, signal: undoable.signal });
    }
  }
  return element;
}

/** @param {string} id */
async function end(id) {
  try {
    await cancelWait(id);
    return "Cancelled";
  } catch (error) {
    if (refusedWith(error, 404)) return "Already over";
    throw error;
  }
}

function tidyLater() {
  clearTimeout(tidying);
  tidying = setTimeout(() => {
    for (const release of releases.splice(0)) release();
  }, ROWS_STAY);
}

/** @param {{id: string, command: string}} job */
export function confirmStop({ id, command }) {
  openForm("Stop this job?", h("p", {}, h("code", {}, command)), "Stop", () => cancelWait(id));
}
