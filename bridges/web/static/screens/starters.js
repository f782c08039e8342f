/** Things to try, each of which works with no model. */

import { h } from "../lib/dom.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icon.js";

const STARTERS = /** @type {const} */ ([
  ["terminal", "Run a command", 'run for i in $(seq 30); do echo "step $i/30"; sleep 1; done'],
  ["bell", "Set a reminder", "remind me in 1 minute to stretch"],
  ["circle-question-mark", "See what else it can do", "/checkin help"],
]);

/** @param {(text: string) => unknown} say */
export function starters(say) {
  const buttons = STARTERS.map(([name, title, text]) => {
    const words = h("span", "grow", h("strong", {}, title), h("span", "hint", text));
    return button(
      [h("span", "mark", icon(name)), words, icon("chevron-right")],
      () => say(text),
      "starter card",
    );
  });
  return h("div", "stack starters", buttons);
}
