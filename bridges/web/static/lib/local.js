/** Choices that belong to this device, and what has to outlive a reload. */

/**
 * @param {string} name
 */
export function recall(name) {
  return localStorage.getItem(`checkback.${name}`) ?? "";
}

/**
 * @param {string} name
 * @param {string} value an empty one is forgotten
 */
export function remember(name, value) {
  try {
    if (value) localStorage.setItem(`checkback.${name}`, value);
    else localStorage.removeItem(`checkback.${name}`);
  } catch {
    throw new Error("This browser has no room left to keep that.");
  }
}

/**
 * Every value whose name begins with the prefix.
 * @param {string} prefix
 */
export function recallAll(prefix) {
  const theirs = Object.keys(localStorage).filter((key) => key.startsWith(`checkback.${prefix}`));
  return theirs.flatMap((key) => localStorage.getItem(key) ?? []);
}

/**
 * Call `listener` when another tab has changed a value whose name begins with one of `prefixes`.
 * @param {() => void} listener
 * @param {AbortSignal | undefined} signal
 * @param {string[]} prefixes
 */
export function onOtherTab(listener, signal, ...prefixes) {
  const hear = (/** @type {StorageEvent} */ { key }) =>
    prefixes.some((prefix) => key?.startsWith(`checkback.${prefix}`)) && listener();
  window.addEventListener("storage", hear, { signal });
}

export function applyTheme() {
  document.documentElement.dataset.theme = recall("theme");
}

/** `crypto.randomUUID` is not used, because a page on plain HTTP does not have it. */
export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
