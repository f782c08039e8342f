/** Progress against time, with the estimate and the earlier runs. */

import { fill, h, show } from "../lib/dom.js";
import { waitAddress } from "../lib/places.js";
import { exactSpan, secondsUntil, tick } from "../lib/time.js";
import { counted } from "../lib/words.js";
import { fold } from "../ui/controls.js";
import { svg } from "../ui/icon.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Chart, Point, Run} from "../service/story-types.js" */

const INTERVALS = [1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * 60]);
INTERVALS.push(...[1, 2, 3, 6, 12].map((hours) => hours * 3600));
INTERVALS.sort((a, b) => a - b);
const MOST_INTERVALS = 5;
const DAY = 86400;

/** @param {Chart} data */
export function chart(data) {
  const picture = h("div");
  const element = h("figure", "chart card padded stack", picture, figures(data));
  const measuredAt = data.run.points.at(-1)?.[0] ?? 0;
  const elapsed = () =>
    data.run.seconds ?? Math.max(measuredAt, Math.round(-secondsUntil(data.started_at)));
  return tick(element, () => show(picture, { now: elapsed() }, ({ now }) => plot(data, now)));
}

/**
 * @param {Chart} data
 * @param {number} now in seconds since the start
 */
function plot({ run, earlier, estimate, first_estimate }, now) {
  const isOver = run.seconds !== null;
  const expected = isOver ? first_estimate : estimate !== null && estimate > now ? estimate : null;
  const times = axis(Math.max(now, expected ?? 0, ...earlier.map(({ seconds }) => seconds ?? 0)));
  const end = times.at(-1) ?? 1;
  /** @type {(points: Point[]) => string} */
  const placed = (points) =>
    points.map(([time, share]) => `${(100 * time) / end},${100 * (1 - share)}`).join(" ");
  /** @type {(name: string, points: Point[]) => SVGElement} */
  const line = (name, points) => svg("polyline", { class: name, points: placed(points) });
  /** @type {(name: string, time: number) => SVGElement} */
  const upright = (name, time) =>
    line(name, [
      [time, 0],
      [time, 1],
    ]);

  const share = run.points.at(-1)?.[1];
  /** @type {Point} */
  const tip = [now, share ?? 0];
  /** @type {Point[]} */
  const curve = [[0, 0], ...run.points, tip];
  const isMeasured = share !== undefined;
  const drawing = fill(
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }),
    [0, 0.5, 1].map((height) =>
      line("rule", [
        [0, height],
        [end, height],
      ]),
    ),
    earlier.map(({ points }) => line("earlier-run", [[0, 0], ...points])),
    isMeasured && svg("polygon", { class: "area", points: placed([...curve, [now, 0]]) }),
    expected !== null &&
      (isMeasured && !isOver
        ? line("estimate", [tip, [expected, 1]])
        : upright("estimate", expected)),
    isMeasured ? [line("run", curve), line("tip", [tip, tip])] : upright("run", now),
  );

  const soFar = `${isMeasured ? `${percent(share)} after ` : ""}${exactSpan(now)}`;
  const keys = [
    ["run", `This run: ${soFar}`],
    expected !== null && [
      "estimate",
      `${isOver ? "First estimate" : "Estimate"}: ${exactSpan(expected)}`,
    ],
    earlier.length > 0 && ["earlier-run", counted(earlier.length, "earlier run")],
  ].filter((key) => key !== false);
  const label = `Progress against time. ${keys.map(([, words]) => words).join(". ")}.`;
  /** @type {(name: string, labels: string[]) => HTMLElement} */
  const scale = (name, labels) =>
    h(
      "div",
      `${name} hint`,
      labels.map((words) => h("span", {}, words)),
    );
  return h(
    "div",
    { class: "plot", role: "img", "aria-label": label },
    scale("shares", ["100%", "50%", "0%"]),
    drawing,
    scale("times", times.map(exactSpan)),
    h(
      "div",
      "legend hint ticking",
      keys.map(([name, words]) => h("span", "row", h("span", `key ${name}`), words)),
    ),
  );
}

/**
 * Round times from zero to `longest`, or just past it.
 * @param {number} longest
 */
function axis(longest) {
  const least = longest / MOST_INTERVALS;
  const interval = INTERVALS.find((length) => length >= least) ?? DAY * Math.ceil(least / DAY);
  const count = Math.max(1, Math.ceil(longest / interval));
  return Array.from({ length: count + 1 }, (_, index) => index * interval);
}

/**
 * The chart's numbers, for whoever cannot see the picture or wants them exactly.
 * @param {Chart} data
 */
function figures({ run, earlier }) {
  /** @type {(name: Child, run: Run) => HTMLElement} */
  const row = (name, { points, seconds }) => {
    const reached = [0.25, 0.5, 0.75].map((goal) => {
      const time = points.find(([, share]) => share >= goal)?.[0];
      return time === seconds ? undefined : time; // only its end is known
    });
    const cells = [...reached, seconds].map((time) =>
      h("td", {}, typeof time === "number" ? exactSpan(time) : "–"),
    );
    return h("tr", {}, h("th", { scope: "row" }, name), cells);
  };
  const before = earlier.map((one, index) => {
    const name = index ? `${index + 1} runs ago` : "The last run";
    return row(one.id ? h("a", { class: "link", href: waitAddress(one.id) }, name) : name, one);
  });
  const heads = ["Run", "25%", "50%", "75%", "End"].map((name) => h("th", { scope: "col" }, name));
  const body = h("tbody", {}, row("This run", run), before);
  return fold(
    "figures",
    "As a table",
    h("table", "figures", h("thead", {}, h("tr", {}, heads)), body),
  );
}

/** @param {number} share */
function percent(share) {
  return `${Math.floor(100 * share + 1e-6)}%`;
}
