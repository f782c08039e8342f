import { h } from "../lib/dom.js";
import { shapes } from "../vendor/lucide.js";

/** @typedef {keyof typeof shapes} IconName */

const SVG = "http://www.w3.org/2000/svg";

/** @param {IconName} name */
export function icon(name) {
  const drawing = svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" });
  for (const [tag, attributes] of shapes[name]) drawing.append(svg(tag, attributes));
  return drawing;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
export function svg(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {number} size */
export function logo(size) {
  return h("img", { src: "/static/icons/icon.svg", alt: "", width: size, height: size });
}
