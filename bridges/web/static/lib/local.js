/** Choices that belong to this device, and drafts that outlive a reload. */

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
  if (value) localStorage.setItem(`checkback.${name}`, value);
  else localStorage.removeItem(`checkback.${name}`);
}

export function applyTheme() {
  document.documentElement.dataset.theme = recall("theme");
}
