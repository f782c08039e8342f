/** What models have used and cost, and the daily budgets. */

import { h, show, sync } from "../lib/dom.js";
import { fromAddress, keepInAddress, waitAddress } from "../lib/places.js";
import * as api from "../service/api.js";
import { button, meter } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { segments } from "../ui/forms.js";
import { emptyState } from "../ui/states.js";
import { details, headline, tokensOf } from "../usage/amounts.js";
import { addBudget, budgetRow } from "../usage/budgets.js";
import { narrowedTo, page, section } from "./page.js";

/** @import {Period, Share, Spent} from "../service/story-types.js" */

const GROUPS = /** @type {const} */ ([
  ["by_wait", "By wait"],
  ["by_person", "By person"],
  ["by_agent", "By agent"],
  ["by_model", "By model"],
]);

/** @param {AbortSignal} signal */
export function usageScreen(signal) {
  const conversation = fromAddress("conversation");
  /** @type {"today" | "month"} */
  let period = fromAddress("period") === "month" ? "month" : "today";
  const [totals, shares, budgets] = [h("div", "tiles"), h("div"), h("div", "list card")];
  const note = h("p", "hint grow");
  /** @type {["today" | "month", string][]} */
  const periods = [
    ["today", "Today"],
    ["month", "This month"],
  ];
  const choice = segments("Period", periods, period, (chosen) => {
    period = chosen;
    keepInAddress({ period });
    refresh();
  });
  /** @type {HTMLElement} */
  const add = button("Set a budget", () => addBudget(refresh), "button small");
  const content = h(
    "div",
    "sections",
    totals,
    section("Daily budgets", budgets, h("div", "row", note, add)),
    h("div", "sections tight", h("div", {}, choice), shares),
  );
  const { element, refresh } = following(
    {
      content,
      load: () => api.usage(conversation),
      draw(usage) {
        /** @type {[string, Spent][]} */
        const tiles = [
          ["Today", usage.today.total],
          ["This month", usage.month.total],
          ["All time", usage.total],
        ];
        sync(totals, tiles, ([name]) => name, tile);
        sync(
          budgets,
          usage.budgets,
          ({ scope }) => scope,
          (budget) => budgetRow(budget, refresh),
        );
        const none = usage.budgets.length ? "" : "None is set. ";
        note.textContent = `${none}A day begins at midnight in ${usage.zone}.`;
        show(shares, usage[period], breakdown);
      },
      staleAfter: ["chat.turn.changed", "chat.check_in.changed", "chat.message.created"],
    },
    signal,
  );
  return page("Usage", signal, narrowedTo(conversation), element);
}

/** @param {[string, Spent]} total */
function tile([name, spent]) {
  const amount = h("strong", "ticking", headline(spent));
  return h("div", "card padded", h("h2", "caption", name), amount, h("p", "hint", details(spent)));
}

/** @param {Period} period */
function breakdown(period) {
  if (!period.by_agent.length) {
    const advice = "No model has been called in this time. Waiting is free.";
    return h("div", "card", emptyState("chart-column", "Nothing has been used", advice));
  }
  const size = (/** @type {Spent} */ spent) =>
    period.total.cost ? (spent.cost ?? 0) : tokensOf(spent);
  const groups = GROUPS.filter(([key]) => period[key].length).map(([key, title]) => {
    const rows = period[key].map((share) =>
      shareRow(share, size(share) / (size(period.total) || 1), key === "by_wait"),
    );
    return section(title, h("div", "list card", rows));
  });
  return h("div", "sections", groups);
}

/**
 * @param {Share} share
 * @param {number} part of the total
 * @param {boolean} isWait
 */
function shareRow(share, part, isWait) {
  const name = share.name || "A deleted wait";
  const link = isWait && share.name && h("a", { class: "link", href: waitAddress(share.id) }, name);
  return h(
    "div",
    "padded stack",
    h(
      "div",
      "row",
      h(
        "div",
        "grow",
        h("p", { class: "clip", dir: "auto" }, link || name),
        h("p", "hint", details(share)),
      ),
      h("strong", "ticking", headline(share)),
    ),
    meter(`The share of ${name}`, part),
  );
}
