/** Who asked for a wait, where it runs, and what it has cost. */

import { h } from "../lib/dom.js";
import { chatAddress } from "../lib/places.js";
import { clockTime, exactSpan } from "../lib/time.js";
import { platformName } from "../lib/words.js";
import { alertBar, copyButton } from "../ui/controls.js";
import { spentWords } from "../usage/amounts.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {Story} from "../service/story-types.js" */
/**
 * @typedef {Pick<Story, "requester" | "request" | "request_message_id" | "agent_id" | "host"
 *   | "approval" | "started_at" | "ended_at" | "spent" | "conversation_id">
 *   & {platform: string, title: string, command?: string}} Facts
 */

/** @param {Facts} facts */
export function about(facts) {
  const { request, started_at, ended_at, command, approval, host, spent } = facts;
  const href = chatAddress(facts.conversation_id, facts.request_message_id);
  const place = `${platformName(facts.platform)} · ${facts.title || "Untitled"}`;
  const took = ended_at && exactSpan((Date.parse(ended_at) - Date.parse(started_at)) / 1000);
  return h(
    "dl",
    "facts card padded",
    fact("Asked by", [
      facts.requester.name,
      request && h("blockquote", { class: "subject", dir: "auto" }, request),
    ]),
    fact("In", h("a", { class: "link", href }, place)),
    fact("Agent", facts.agent_id),
    command &&
      fact("Command", [h("pre", "command", command), approval && h("p", "hint", approval)]),
    host && fact("Host", host),
    fact("Began", clockTime(started_at)),
    ended_at && fact("Ended", [clockTime(ended_at), `, after ${took}`]),
    fact("Cost", spent.turns ? spentWords(spent) : "It has woken no model"),
  );
}

/** @param {NonNullable<Story["callback"]>} callback */
export function callbackUrl({ url, warning, reported_at }) {
  const code = (/** @type {string} */ text) => h("code", {}, text);
  return h(
    "div",
    "card padded stack",
    h("div", "row", h("pre", "command grow", url), copyButton(url, "Copy the URL")),
    h(
      "p",
      "hint",
      ["A request to it reports success. Add ", code("/start"), ", ", code("/log"), ", "],
      [code("/fail"), " or an exit code for the rest. "],
      reported_at ? ["Last report: ", clockTime(reported_at), "."] : "Nothing has reported yet.",
    ),
    warning && alertBar("warn", warning),
  );
}

/**
 * @param {string} name
 * @param {Child} value
 */
function fact(name, value) {
  return h("div", {}, h("dt", "hint", name), h("dd", {}, value));
}
