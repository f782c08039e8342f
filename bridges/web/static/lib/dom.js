/** Building and updating elements. A string is always a text node, never markup. */

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/**
 * @typedef {{[E in keyof HTMLElementEventMap]?: (event: HTMLElementEventMap[E]) => unknown}} Listeners
 * @typedef {{on?: Listeners, [name: string]: string | number | boolean | null | undefined | Listeners}} Attributes
 */

/**
 * An element. An attribute that is true is set empty; one that is false or nullish is left out.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes | string} [attributes] or only its classes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  /** @type {Attributes} */
  const { on = {}, ...rest } = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(rest)) {
    if (value === false || value === null || value === undefined) continue;
    element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const [type, listener] of Object.entries(on)) {
    element.addEventListener(type, /** @type {EventListener} */ (listener));
  }
  return fill(element, ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(shows));
  return element;
}

/**
 * @param {Leaf} child
 * @returns {child is Node | string}
 */
function shows(child) {
  return Boolean(child);
}

/** @type {WeakMap<Element, {key: string, print: string}>} */
const drawn = new WeakMap();
/** How to repeat the latest `sync` of a parent. @type {WeakMap<Element, () => void>} */
const latestSync = new WeakMap();
/** How many holds there are on an element. @type {WeakMap<Element, number>} */
const holds = new WeakMap();

/**
 * Make the children of `parent` match `items`. An item that has not changed keeps its element, and
 * with it its focus, selection and scroll position.
 * @template T
 * @param {Element} parent
 * @param {readonly T[]} items plain data that holds all that `draw` depends on
 * @param {(item: T, index: number) => string | number} keyOf
 * @param {(item: T) => Element} draw
 */
export function sync(parent, items, keyOf, draw) {
  latestSync.set(parent, () => sync(parent, items, keyOf, draw));
  const before = new Map([...parent.children].map((child) => [drawn.get(child)?.key, child]));
  const after = items.map((item, index) => {
    const key = String(keyOf(item, index));
    const print = JSON.stringify(item);
    const old = before.get(key);
    if (old && (holds.get(old) || drawn.get(old)?.print === print)) return old;
    const element = draw(item);
    drawn.set(element, { key, print });
    if (old) succeed(old, element);
    return element;
  });
  const kept = new Set(after);
  for (const child of [...parent.children])
    if (!(kept.has(child) || holds.get(child))) child.remove();
  let next = parent.firstElementChild;
  for (const element of after) {
    while (next && !kept.has(next)) next = next.nextElementSibling;
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
  }
}

/**
 * Keep the row that `sync` drew around `element` as it is and where it is, whatever becomes of its item.
 * @param {Element | null} element
 * @returns {() => void} lets the row catch up
 */
export function hold(element) {
  if (!element) return () => {};
  if (!drawn.has(element)) return hold(element.parentElement);
  holds.set(element, (holds.get(element) ?? 0) + 1);
  return () => {
    holds.set(element, (holds.get(element) ?? 1) - 1);
    if (element.parentElement) latestSync.get(element.parentElement)?.();
  };
}

/**
 * Show one thing in `parent`, or nothing, and redraw it only when it has changed.
 * @template T
 * @param {Element} parent
 * @param {T | null | undefined | false} item
 * @param {(item: T) => Element} draw
 */
export function show(parent, item, draw) {
  sync(parent, item ? [item] : [], () => "", draw);
}

const CONTROLS = "a, button, input, select, summary, textarea";
/** The control that took each redrawn one's place. @type {WeakMap<Element, Element>} */
const heirs = new WeakMap();

/**
 * Put `element` in the place of `old`, with the same folds open and the same control focused.
 * @param {Element} old
 * @param {Element} element
 */
function succeed(old, element) {
  const folds = new Map([...old.querySelectorAll("details")].map((d) => [d.dataset.fold, d.open]));
  for (const fold of element.querySelectorAll("details")) {
    fold.open = folds.get(fold.dataset.fold) ?? fold.open;
  }
  const controls = (/** @type {Element} */ root) => [root, ...root.querySelectorAll(CONTROLS)];
  const name = (/** @type {Element} */ e) => e.ariaLabel ?? e.textContent;
  const [before, after] = [controls(old), controls(element)];
  for (const [at, was] of before.entries()) {
    const heir = after[at];
    // Never hand the focus to a button that does something else.
    if (heir && (heir.tagName !== "BUTTON" || name(heir) === name(was) || heir.ariaHasPopup))
      heirs.set(was, heir);
  }
  const focused = before.find((control) => control.matches(":focus"));
  old.replaceWith(element);
  refocus(focused);
}

/**
 * Focus a control, or the one that has been drawn in its place.
 * @param {Element | null | undefined} control
 */
export function refocus(control) {
  let current = control;
  while (current && !current.isConnected) current = heirs.get(current);
  if (current instanceof HTMLElement) current.focus({ preventScroll: true });
}

let ids = 0;

export function newId() {
  return `id-${++ids}`;
}
