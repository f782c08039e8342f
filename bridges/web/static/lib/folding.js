/** Finding words in text, whatever their case, accents and quotes. */

import { h } from "./dom.js";

/** @param {string} text */
export function folded(text) {
  return text
    .replace(/['’‘ʼ´`"“”„]/g, "")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("ß", "ss")
    .replaceAll("ς", "σ");
}

/**
 * Show pieces of text, and mark every second one as a match.
 * @param {string[]} pieces
 */
export function marked(pieces) {
  return pieces.map((piece, index) => (index % 2 ? h("mark", {}, piece) : piece));
}

/**
 * Cut `text` where `sought` begins and ends.
 * @param {string} text
 * @param {string} sought folded already, and not empty
 */
export function piecesOf(text, sought) {
  const characters = [...text];
  const forms = characters.map(folded);
  const origins = forms.flatMap((form, index) => Array(form.length).fill(index));
  const whole = forms.join("");
  const pieces = [];
  let done = 0;
  for (let at = whole.indexOf(sought); at >= 0; at = whole.indexOf(sought, at + sought.length)) {
    const start = Math.max(done, origins[at]);
    const end = origins[at + sought.length - 1] + 1;
    pieces.push(characters.slice(done, start).join(""), characters.slice(start, end).join(""));
    done = end;
  }
  return [...pieces, characters.slice(done).join("")];
}
