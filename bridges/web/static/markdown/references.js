/**
 * Reference links. The parser's own rule would swallow a line such as "[ERROR]: timeout", so here
 * a line defines a link only if it gives an address and the text uses its label.
 */

/** @import MarkdownIt from "../vendor/markdown-it.js" */
/** @typedef {Record<string, {href: string, title: string}>} References */
/** @typedef {InstanceType<typeof MarkdownIt>} Parser */

const DEFINITION =
  /^ {0,3}\[([^[\]\n]{1,200})\]:[ \t]*<?((?:https?:\/\/|mailto:)[^\s<>]+)>?(?:[ \t]+["'(].*["')])?[ \t]*$/im;
const USE = /\[([^[\]\n]{1,200})\](?![:(])/g;

/**
 * @param {Parser} parser
 * @param {string} text
 * @returns {{references: References}} the environment in which to parse it, or a part of it
 */
export function referencesIn({ utils }, text) {
  /** @type {References} */
  const references = {};
  if (!text.includes("]:")) return { references };
  const used = new Set(
    [...text.matchAll(USE)].map(([, label = ""]) => utils.normalizeReference(label)),
  );
  for (const [, written = "", href = ""] of text.matchAll(new RegExp(DEFINITION, "gim"))) {
    const label = utils.normalizeReference(written);
    if (used.has(label)) references[label] ??= { href, title: "" };
  }
  return { references };
}

/** @param {Parser} parser */
export function hideDefinitions(parser) {
  parser.block.ruler.at(
    "reference",
    (state, line, _, silent) => {
      const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
      const [, label = "", href] =
        DEFINITION.exec(state.src.slice(start, state.eMarks[line])) ?? [];
      if (!href || state.env.references?.[parser.utils.normalizeReference(label)]?.href !== href)
        return false;
      if (!silent) state.line = line + 1;
      return true;
    },
    { alt: ["paragraph"] }, // a model seldom leaves a blank line before its sources
  );
}
