/** Where a text may lead, and what it may load. */

import { h } from "../lib/dom.js";
import { clockTime } from "../lib/time.js";
import { icon } from "../ui/icon.js";

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const MOMENT = /^time:(\d{1,11})$/;
const OWN_IMAGE = /^(data:image\/(png|jpeg|gif|webp);base64,|\/api\/uploads\/\w+(\?|$))/i;

/**
 * @param {string} address
 * @returns {[HTMLElement, HTMLElement?]} the element, and where its words go if not in itself
 */
export function link(address) {
  const moment = MOMENT.exec(address);
  if (moment) return [clockTime(Number(moment[1]) * 1000), h("span")]; // in the reader's own zone
  if (!SAFE_LINK.test(address)) return [h("span")];
  return [h("a", { href: address, title: address, target: "_blank", rel: "noopener noreferrer" })];
}

/**
 * An image from elsewhere is only a link, since loading it would tell its host what its address holds.
 * @param {string} address
 * @param {string} description
 */
export function image(address, description) {
  if (OWN_IMAGE.test(address)) return h("img", { src: address, alt: description, loading: "lazy" });
  const [element] = link(SAFE_LINK.test(address) ? address : "");
  const host = element instanceof HTMLAnchorElement && element.host;
  element.className = "remote-image";
  element.append(icon("image"), description || "Image");
  if (host) element.append(h("small", {}, `Open on ${host}`));
  return element;
}
