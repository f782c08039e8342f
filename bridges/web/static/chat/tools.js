/** A turn's tool calls, as one line that opens into a line for each. */

import { h } from "../lib/dom.js";
import { counted } from "../lib/words.js";
import { chip, dot, fold } from "../ui/controls.js";
import { icon } from "../ui/icon.js";

/** @import {Tool} from "../service/types.js" */

/** @param {Tool[]} tools */
export function toolGroup(tools) {
  const names = [...new Set(tools.map(({ name }) => name))].map((name) => {
    const calls = tools.filter((tool) => tool.name === name).length;
    return calls > 1 ? `${name} ×${calls}` : name;
  });
  const failures = tools.filter(({ failed }) => failed).length;
  const summary = [
    h("span", "count", counted(tools.length, "tool call")),
    h("span", "clip names", names.join(", ")),
    failures > 0 && chip(`${failures} failed`, "bad"),
  ];
  return h("div", "tools", fold("tools", summary, h("div", "calls", tools.map(toolCall))));
}

/** @param {Tool} tool */
function toolCall({ call_id, name, input, output, failed }) {
  const [mark, state] =
    output === null
      ? [dot("accent"), "running"]
      : failed
        ? [icon("x"), "failed"]
        : [icon("check"), "done"];
  const gist = Object.values(input).find((value) => typeof value === "string");
  const summary = [
    h(
      "span",
      { class: `outcome ${failed ? "bad" : "good"}`, role: "img", "aria-label": state },
      mark,
    ),
    h("span", "count", name),
    h("span", "clip names", gist?.slice(0, 200)),
  ];
  const texts = [JSON.stringify(input, null, 2), output].map(
    (text) => text && h("pre", { tabindex: 0 }, text),
  );
  return fold(call_id, summary, h("div", "stack", texts));
}
