/** The whole log of a wait's job or callback, with a search. */

import { h, show, sync } from "../lib/dom.js";
import { folded, marked, piecesOf } from "../lib/folding.js";
import { framed } from "../lib/pacing.js";
import { counted, reason } from "../lib/words.js";
import { section } from "../screens/page.js";
import { wait } from "../service/api.js";
import { keepFetching } from "../service/fetching.js";
import { button, iconButton } from "../ui/controls.js";
import { searchField } from "../ui/forms.js";
import { staleBar } from "../ui/states.js";

/** @import {Story} from "../service/story-types.js" */
/** @typedef {{number: number, text: string, sought: string, chosen: boolean}} Line */

const AT_ONCE = 500; // lines
const LONGEST_LINE = 4000;
const REST = 10; // between two fetches, for each millisecond that the last one took
const NEAR = 30; // pixels

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function logView(id, signal) {
  const log = { text: "", note: "", known: false, why: "" };
  /** @type {string[]} */
  let lines = [];
  /** Made for the first search. @type {string[] | undefined} */
  let searched;
  /** Among the lines that match. While it is null, the latest are shown. @type {number | null} */
  let first = null;
  let shownFrom = 0;
  let chosen = 0;

  const search = searchField("Search the log", "", () => jump(null));
  const rows = h("div");
  const earlier = button("Earlier lines", () => turn(-1), "button small");
  const later = button("Later lines", () => turn(1), "button small");
  const box = h(
    "div",
    { class: "log", tabindex: 0, role: "group", "aria-label": "The lines of the log" },
    earlier,
    rows,
    later,
  );
  const [count, trouble] = [h("span", { role: "status" }), h("div", "slot")];
  const note = h("span");
  const save = iconButton("download", "Download the log", () => download(`${id}.log`, log.text));
  const tools = h("div", "row", search.element, save);
  const element = section(
    "Log",
    trouble,
    h("div", "card padded stack", tools, box, h("p", "hint", count, note)),
  );

  function draw() {
    const sought = folded(search.input.value.trim());
    if (sought) searched ??= folded(log.text).split("\n");
    const matching = [...lines.keys()].filter((n) => !sought || searched?.[n]?.includes(sought));
    const last = Math.max(0, matching.length - AT_ONCE);
    shownFrom = Math.max(0, Math.min(first ?? last, last));
    const shown = matching
      .slice(shownFrom, shownFrom + AT_ONCE)
      .map((n) => ({ number: n + 1, text: lines[n] ?? "", sought, chosen: n + 1 === chosen }));
    sync(rows, shown, ({ number }) => number, drawLine);
    earlier.hidden = shownFrom === 0;
    later.hidden = shownFrom === last;
    box.hidden = !shown.length;
    // A count that grows with a live log is not worth reading out.
    count.ariaLive = sought ? "polite" : "off";
    count.textContent = !log.known
      ? "Loading…"
      : lines.length
        ? `${sought ? `${matching.length.toLocaleString()} of ` : ""}${counted(lines.length, "line")}.`
        : "Nothing has been printed.";
    note.textContent = ` ${log.note}`;
    show(trouble, log.why, (why) => staleBar(why, () => refresh?.()));
    if (first === null) box.scrollTop = box.scrollHeight;
  }

  /** @param {Line} line */
  function drawLine({ number, text, sought, chosen }) {
    const open = sought && button(`${number}`, () => showAmongOthers(number), "number link");
    if (open) open.ariaLabel = `Show line ${number} in place`;
    const part = clipped(text, sought);
    return h(
      "div",
      { class: chosen ? "line chosen" : "line", tabindex: chosen && -1 },
      open || h("span", "number", `${number}`),
      h("pre", {}, sought ? marked(piecesOf(part, sought)) : part),
    );
  }

  /** @param {number | null} to */
  function jump(to, line = 0) {
    [first, chosen] = [to, line];
    draw();
  }

  /** @param {1 | -1} way half of the lines stay, and with them the reader's place */
  function turn(way) {
    const kept = way < 0 ? rows.firstElementChild : rows.lastElementChild;
    jump(shownFrom + (way * AT_ONCE) / 2, chosen);
    if (kept instanceof HTMLElement) box.scrollTop = kept.offsetTop - box.clientHeight / 2;
    box.focus({ preventScroll: true });
  }

  /** @param {number} number */
  function showAmongOthers(number) {
    search.input.value = "";
    jump(number - AT_ONCE / 2, number);
    const line = rows.querySelector(".chosen");
    if (!(line instanceof HTMLElement)) return;
    line.scrollIntoView({ block: "center" });
    line.focus({ preventScroll: true });
  }

  // It follows the end only while the reader is there.
  box.addEventListener("scroll", () => {
    const atEnd = later.hidden && box.scrollHeight - box.scrollTop - box.clientHeight < NEAR;
    first = atEnd ? null : shownFrom;
  });

  let restUntil = 0;
  async function load() {
    await new Promise((resume) => setTimeout(resume, restUntil - performance.now()));
    const began = performance.now();
    const { text, note } = await wait(id).log();
    restUntil = began + REST * (performance.now() - began);
    if (text !== log.text) searched = undefined;
    Object.assign(log, { text, note, known: true });
    lines = text ? text.replace(/\n$/, "").split("\n") : [];
  }

  const redraw = framed(draw);
  /** @param {unknown} failure */
  const settled = (failure) => {
    log.why = failure ? reason(failure) : "";
    redraw();
  };
  /** @type {(() => unknown) | undefined} */
  let refresh;
  let version = "";
  /** @param {Story} story */
  function update({ has_log, job, callback, state }) {
    element.hidden = !has_log;
    const now = JSON.stringify([job?.tail, job?.ended_at, callback?.reported_at, state]);
    if (!has_log || now === version) return;
    version = now;
    if (refresh) refresh();
    else refresh = keepFetching(load, settled, signal);
    redraw();
  }
  return { element, update };
}

/**
 * Cut a very long line down to the part around its match.
 * @param {string} text
 * @param {string} sought
 */
function clipped(text, sought) {
  if (text.length <= LONGEST_LINE) return text;
  const start = Math.max(0, folded(text).indexOf(sought) - LONGEST_LINE / 2);
  const end = start + LONGEST_LINE;
  return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const href = URL.createObjectURL(new Blob([text, "\n"], { type: "text/plain" }));
  h("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}
