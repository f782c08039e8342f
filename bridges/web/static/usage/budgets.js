/** The daily budgets, and changing them. */

import { h } from "../lib/dom.js";
import { counted } from "../lib/words.js";
import * as api from "../service/api.js";
import { button, chip, meter } from "../ui/controls.js";
import { field } from "../ui/forms.js";
import { openForm } from "../ui/sheet.js";
import { dollars } from "./amounts.js";

/** @import {Budget} from "../service/story-types.js" */

const HOW = "Such as $5, 2M tokens or off. Waits that it pauses carry on the next day.";

/**
 * @param {Budget} budget
 * @param {() => unknown} changed
 */
export function budgetRow(budget, changed) {
  const { scope, name, unit, limit, used, reached, chosen } = budget;
  const amount = (/** @type {number} */ n) =>
    unit === "dollars" ? dollars(n) : counted(n, "token");
  const standing =
    limit === null
      ? "No limit"
      : used === null
        ? `${amount(limit)} a day`
        : `${amount(used)} of ${amount(limit)} used today`;
  const change = () => {
    const value = limit === null ? "off" : unit === "dollars" ? `$${limit}` : `${limit} tokens`;
    openBudget(`The daily budget of ${name}`, null, () => scope, value, changed);
  };
  const reset = () => api.resetBudget(scope).then(changed);
  return h(
    "div",
    `padded stack ${reached ? "bad" : "accent"}`,
    h(
      "div",
      "row wrap",
      h("div", "grow budget", h("strong", "capital", name), h("p", "hint", standing)),
      reached && chip("Used up", "bad"),
      chosen && button("Reset", reset, "button small"),
      button("Change", change, "button small"),
    ),
    limit !== null && used !== null && meter(`Used by ${name}`, limit ? used / limit : 1),
  );
}

/** @param {() => unknown} changed */
export async function addBudget(changed) {
  const scopes = [
    { id: "service", name: "The whole service" },
    { id: "each", name: "Each person" },
    ...(await api.namedPeople()),
  ];
  const options = scopes.map(({ id, name }) => h("option", { value: id }, name));
  const whose = h("select", {}, options);
  openBudget("Set a daily budget", field("For", whose), () => whose.value, "", changed);
}

/**
 * @param {string} title
 * @param {HTMLElement | null} scopeField
 * @param {() => string} scope
 * @param {string} value
 * @param {() => unknown} changed
 */
function openBudget(title, scopeField, scope, value, changed) {
  const limit = h("input", { required: true, maxlength: 200, value, autofocus: !scopeField });
  const save = () => api.setBudget(scope(), limit.value).then(changed);
  openForm(title, [scopeField, field("Limit", limit, HOW)], "Save", save);
}
