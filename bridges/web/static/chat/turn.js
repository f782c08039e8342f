/** What a running turn has written so far. */

import { parse } from "../markdown/render.js";

/** @import {Glance, ServiceEvent, Turn} from "../service/types.js" */

/**
 * @param {Turn | null} turn
 * @param {ServiceEvent} event
 * @returns {Turn | null} the turn after the event
 */
export function advance(turn, { type, payload }) {
  if (type === "message_start") {
    const { turn_id: id, agent_id, cause } = payload;
    return { id, agent_id, cause, text: "", thinking: "", tools: [] };
  }
  if (!(turn && "turn_id" in payload && payload.turn_id === turn.id)) return turn;
  switch (type) {
    case "content_delta":
      return { ...turn, text: turn.text + payload.text };
    case "thinking_delta":
      return { ...turn, thinking: turn.thinking + payload.text };
    case "tool_start": {
      const tools = [...turn.tools, { ...payload, output: null, failed: false }];
      return { ...turn, tools, text: turn.text && `${turn.text.trimEnd()}\n\n` };
    }
    case "tool_result": {
      const tools = turn.tools.map((t) =>
        t.call_id === payload.call_id ? { ...t, ...payload } : t,
      );
      return { ...turn, tools };
    }
    case "chat.turn.changed": // one that is done stays until its reply has come
      return ["running", "done"].includes(payload.status) ? turn : null;
    case "message_complete":
      return null;
    default:
      return turn;
  }
}

const MARKER = /(^|\n)[*_ ]*(State:[*_ ]*\w*[*_. ]*|NO_\w*)\s*$/;

/**
 * Remove a last line that is meant for Checkback, since the finished reply will not have it.
 * @param {string} text
 */
export function withoutMarker(text) {
  return text.replace(MARKER, "");
}

/** @type {Map<string, keyof Glance>} */
const SECTIONS = new Map([
  ["at a glance", "summary"],
  ["details", "details"],
  ["progress notes", "notes"],
]);

/**
 * The sections of a reply that is still streaming. A finished one comes with its own.
 * @param {string} text
 * @returns {Glance | null}
 */
export function glanceSoFar(text) {
  if (!/glance/i.test(text)) return null;
  const lines = text.split(/\r\n?|\n/);
  const glance = { summary: "", details: "", notes: "" };
  /** @type {keyof Glance} */
  let section = "notes";
  let from = 0;
  let level = "";
  const tokens = parse(text);
  for (const [index, { type, tag, map, level: depth }] of tokens.entries()) {
    if (type !== "heading_open" || depth || !map) continue;
    const named = SECTIONS.get(
      tokens[index + 1]?.content.toLowerCase().replace(/[*_:]/g, "") ?? "",
    );
    if (!named && tag > level) continue;
    glance[section] += `${lines.slice(from, map[0]).join("\n")}\n`;
    [section, from] = named ? [named, map[1]] : ["details", map[0]];
    if (named === "summary") level = tag;
  }
  glance[section] += lines.slice(from).join("\n");
  return level ? glance : null;
}
