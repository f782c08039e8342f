/** Money and tokens as people read them. */

import { counted } from "../lib/words.js";

/** @import {Spent} from "../service/story-types.js" */

const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const CENTS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });

/** @param {number} amount below a cent, it is not rounded to nothing */
export function dollars(amount) {
  return amount > 0 && amount < 0.01 ? `$${CENTS.format(amount)}` : DOLLARS.format(amount);
}

/** @param {Spent} spent */
export function tokensOf({ tokens_in, tokens_out }) {
  return tokens_in + tokens_out;
}

/**
 * Money if that is known, and else tokens.
 * @param {Spent} spent
 */
export function headline(spent) {
  return spent.cost === null ? counted(tokensOf(spent), "token") : dollars(spent.cost);
}

/**
 * What the headline leaves out.
 * @param {Spent} spent
 */
export function details(spent) {
  const { cost, turns, tokens_unpriced } = spent;
  const unpriced = tokens_unpriced ? ` (${tokens_unpriced.toLocaleString()} with no price)` : "";
  const tokens = cost === null ? "" : `${counted(tokensOf(spent), "token")}${unpriced} · `;
  return `${tokens}${counted(turns, "turn")}`;
}

/** @param {Spent} spent */
export function spentWords(spent) {
  return `${headline(spent)} · ${details(spent)}`;
}
