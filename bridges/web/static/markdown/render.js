/** Markdown as elements, built from the parser's tokens. No HTML is ever parsed. */

import { h, sync } from "../lib/dom.js";
import { copyButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import MarkdownIt from "../vendor/markdown-it.js";
import { image, link } from "./links.js";
import { hideDefinitions, referencesIn } from "./references.js";

/** @import {Token} from "../vendor/markdown-it.js" */

const parser = new MarkdownIt({ html: false, linkify: true });
hideDefinitions(parser);
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // main.py is a file, not a site
parser.validateLink = () => true; // links.js decides

const TASK = /^\[([ xX])\][ \t]+/;
parser.core.ruler.before("inline", "tasks", ({ tokens }) => {
  for (const [index, token] of tokens.entries()) {
    const item = tokens[index - 2];
    const mark =
      token.type === "inline" && item?.type === "list_item_open" && TASK.exec(token.content);
    if (!mark) continue;
    item.attrSet("task", mark[1] === " " ? "To do" : "Done");
    token.content = token.content.slice(mark[0].length);
  }
});

// A wide table of short rows is padded to far more cells than it has characters.
class OverBudget extends Error {}
parser.block.ruler.before(
  "table",
  "budget",
  (state) => {
    if (state.tokens.length > 8 * (state.src.length + 10)) throw new OverBudget();
    return false;
  },
  { alt: ["blockquote"] }, // these rules are asked at each row
);

/**
 * Text that would grow out of proportion is shown as it was written, in a code block.
 * @param {string} text
 * @param {string} [whole] the message that it is a part of, where its links may be defined
 */
export function parse(text, whole = text) {
  try {
    return parser.parse(text, referencesIn(parser, whole));
  } catch (error) {
    if (!(error instanceof OverBudget)) throw error;
    return parser.parse(text.replace(/^/gm, "    "), {});
  }
}

/** @param {string} text */
export function markdown(text) {
  return build(h("div", { class: "prose", dir: "auto" }), parse(text));
}

/** @param {string} text */
export function inlineMarkdown(text) {
  return build(h("span"), parser.parseInline(text, {}));
}

/**
 * For text that is still growing: only the blocks that have changed are redrawn.
 * @param {HTMLElement} element
 * @param {string} text
 * @param {string} [whole] as for `parse`
 */
export function updateMarkdown(element, text, whole) {
  /** @type {Token[][]} */
  const blocks = [];
  for (const token of parse(text, whole)) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([]);
    blocks.at(-1)?.push(token);
  }
  const draw = (/** @type {Token[]} */ tokens) => build(h("div"), tokens).children[0] ?? h("p");
  sync(element, blocks, (_, index) => index, draw);
}

/**
 * @param {HTMLElement} root
 * @param {Token[]} tokens
 */
function build(root, tokens) {
  const open = [root];
  for (const token of tokens) {
    if (token.hidden) continue;
    const parent = open.at(-1) ?? root;
    if (token.nesting < 0) open.pop();
    else if (token.type === "inline") build(parent, token.children ?? []);
    else if (token.nesting === 0) parent.append(leaf(token));
    else {
      const [outer, inner = outer] = container(token);
      parent.append(outer);
      open.push(inner);
    }
  }
  return root;
}

/**
 * @param {Token} token
 * @returns {[HTMLElement, HTMLElement?]} the element, and where its content goes if not in itself
 */
function container(token) {
  switch (token.type) {
    case "link_open":
      return link(attribute(token, "href"));
    case "ordered_list_open":
      return [h("ol", { start: attribute(token, "start") || null })];
    case "list_item_open":
      return [listItem(attribute(token, "task"))];
    case "heading_open": // below the page's own headings
      return [h(token.tag <= "h2" ? "h2" : "h3")];
    case "table_open": {
      const table = h("table");
      return [h("div", { class: "table", tabindex: 0 }, table), table];
    }
    case "th_open":
    case "td_open":
      return [h(token.tag === "th" ? "th" : "td", attribute(token, "style").split(":")[1])];
    default:
      return [document.createElement(token.tag)];
  }
}

/** @param {string} task "Done", "To do", or empty for an ordinary item */
function listItem(task) {
  if (!task) return h("li");
  const box = h(
    "span",
    { class: "box", role: "img", "aria-label": task },
    task === "Done" && icon("check"),
  );
  return h("li", "task", box);
}

/** @param {Token} token */
function leaf(token) {
  switch (token.type) {
    case "fence":
    case "code_block":
      return codeBlock(token.content.replace(/\n$/, ""), token.info.trim());
    case "code_inline":
      return h("code", {}, token.content);
    case "softbreak":
    case "hardbreak":
      return h("br");
    case "hr":
      return h("hr");
    case "image":
      return image(attribute(token, "src"), token.content);
    default:
      return token.content;
  }
}

/**
 * @param {Token} token
 * @param {string} name
 */
function attribute(token, name) {
  return String(token.attrGet(name) ?? "");
}

/**
 * @param {string} code
 * @param {string} language
 */
function codeBlock(code, language) {
  return h(
    "figure",
    "code",
    h("figcaption", {}, h("span", {}, language || "text"), copyButton(code, "Copy code")),
    h("pre", { tabindex: 0 }, h("code", {}, code)),
  );
}
