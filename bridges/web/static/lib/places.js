/** The addresses of the screens, and the tab's title. */

/**
 * @param {string} id
 * @param {number | null} [message] to scroll to
 */
export function chatAddress(id, message) {
  return `#/chat/${encodeURIComponent(id)}${message ? `?message=${message}` : ""}`;
}

/** @param {string} id of a check-in, a job or a schedule */
export function waitAddress(id) {
  return `#/wait/${encodeURIComponent(id)}`;
}

/**
 * The page of a wait, job or schedule. The first letter of an id tells whether it has one.
 * @param {string | null} id
 */
export function subjectAddress(id) {
  return id && /^[cjs][0-9a-z]{11}$/.test(id) ? waitAddress(id) : null;
}

/** The address of the screen that is open, without its query. */
export function currentPlace() {
  return location.hash.replace(/\?.*/s, "") || "#/";
}

/** @param {string} name */
export function fromAddress(name) {
  return new URLSearchParams(location.hash.slice(currentPlace().length)).get(name) ?? "";
}

/**
 * Keep a screen's choices in its address, so that Back and a reload bring them back.
 * @param {Record<string, string | number>} choices empty ones are left out
 */
export function keepInAddress(choices) {
  const query = new URLSearchParams(location.hash.slice(currentPlace().length));
  for (const [name, value] of Object.entries(choices)) {
    if (value) query.set(name, String(value));
    else query.delete(name);
  }
  history.replaceState(null, "", query.size ? `${currentPlace()}?${query}` : currentPlace());
}

let screenTitle = "Checkback";
let unread = 0;

/** @param {string} title */
export function entitle(title) {
  screenTitle = `${title} · Checkback`;
  countInTitle(unread);
}

/** @param {number} count */
export function countInTitle(count) {
  unread = count;
  document.title = count ? `(${count}) ${screenTitle}` : screenTitle;
}

/** A device with a mouse has a real keyboard, so focusing a field covers none of the screen. */
export const hasKeyboard = matchMedia("(pointer: fine)").matches;
