/** The reply that is being written. */

import { h, show } from "../lib/dom.js";
import { updateMarkdown } from "../markdown/render.js";
import { dot, fold } from "../ui/controls.js";
import { glanceCard } from "./glance.js";
import { toolGroup } from "./tools.js";
import { glanceSoFar, withoutMarker } from "./turn.js";

/** @import {Turn} from "../service/types.js" */

export function liveReply() {
  const author = h("strong");
  const thought = h("span", "clip names");
  const thoughts = h("p", "thoughts");
  const thinking = fold("thinking", [h("span", "count", "Thinking"), thought], thoughts);
  const tools = h("div", "slot");
  const prose = h("div", { class: "prose", dir: "auto" });
  const card = glanceCard(true);
  const doing = h("span");
  const element = h(
    "article",
    { class: "message writing", "aria-label": "Reply in progress", "aria-busy": "true" },
    h("header", {}, author),
    thinking,
    tools,
    prose,
    card.element,
    h("p", "row hint", dot("accent"), doing),
  );
  /**
   * @param {Turn} turn
   * @param {boolean} asking
   */
  const update = (turn, asking) => {
    const text = withoutMarker(turn.text);
    const glance = glanceSoFar(text);
    author.textContent = turn.agent_id;
    thinking.hidden = !turn.thinking;
    thoughts.textContent = turn.thinking;
    thought.textContent = turn.thinking.trim().split("\n").at(-1) ?? "";
    show(tools, turn.tools.length > 0 && turn.tools, toolGroup);
    prose.hidden = Boolean(glance) || !text.trim();
    card.element.hidden = !glance;
    if (glance) card.update(glance);
    else updateMarkdown(prose, text);
    doing.textContent = asking ? "Waiting for you" : activity(turn);
  };
  return { element, update };
}

/** @param {Turn} turn */
function activity({ tools, cause }) {
  const running = tools.find(({ output }) => output === null);
  if (running) return `Using ${running.name}…`;
  return cause === "check_in" ? "Checking in…" : "Working…";
}
