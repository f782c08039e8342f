/** The addresses of the screens. */

/** @param {string} id */
export function chatAddress(id) {
  return `#/chat/${encodeURIComponent(id)}`;
}

/** @param {string} title */
export function entitle(title) {
  document.title = `${title} · Checkback`;
}

/** With a mouse there is a keyboard too, which a focused field does not have to bring up. */
export const hasKeyboard = matchMedia("(pointer: fine)").matches;
