/** Files that are picked, pasted or dropped, and previewed until they are sent. */

import { fill, h } from "../lib/dom.js";
import { fileSize } from "../lib/words.js";
import { MOST_FILE_BYTES, MOST_FILES, upload } from "../service/api.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { openMenu } from "../ui/sheet.js";

/** @import {Upload} from "../service/types.js" */
/** @typedef {{name: string, size?: number, picture?: string, upload: () => Promise<Upload>}} Attached */

const LIMIT = `up to ${MOST_FILES} files of ${fileSize(MOST_FILE_BYTES)} each`;

/**
 * @param {(why: string) => void} complain
 * @param {AbortSignal} signal
 */
export function attachments(complain, signal) {
  const element = h("ul", { class: "previews", "aria-label": "Attachments" });
  /** @type {Attached[]} */
  let attached = [];

  /** @param {Attached[]} files */
  const set = (files) => {
    attached = files;
    fill(
      element,
      files.map((file) => preview(file, () => set(attached.filter((other) => other !== file)))),
    );
  };
  /** @param {FileList} files */
  const add = (files) => {
    const refused = [];
    for (const file of files) {
      if (file.size > MOST_FILE_BYTES || attached.length >= MOST_FILES) refused.push(file.name);
      else set([...attached, prepare(file, signal)]);
    }
    complain(
      refused.length ? `Not attached: ${refused.join(", ")}. A message takes ${LIMIT}.` : "",
    );
  };
  /** @param {{accept?: string, capture?: string}} kind */
  const pick = (kind) => {
    const input = h("input", { type: "file", multiple: true, ...kind });
    input.addEventListener("change", () => input.files && add(input.files));
    input.click();
  };
  /** @type {(event: Event, data: DataTransfer | null) => void} */
  const receive = (event, data) => {
    if (!data?.types.includes("Files")) return;
    event.preventDefault();
    if (data.files.length) add(data.files);
  };
  // Text copied from a document comes with a picture of itself.
  const isText = (/** @type {ClipboardEvent} */ event) =>
    event.clipboardData?.types.includes("text/rtf");
  document.addEventListener(
    "paste",
    (event) => isText(event) || receive(event, event.clipboardData),
    { signal },
  );
  document.addEventListener("dragover", (event) => receive(event, event.dataTransfer), { signal });
  document.addEventListener("drop", (event) => receive(event, event.dataTransfer), { signal });

  const button = iconButton("paperclip", "Attach", () =>
    openMenu(`Attach ${LIMIT}`, [
      ["file", "Files", () => pick({})],
      ["image", "Gallery", () => pick({ accept: "image/*,video/*" })],
      ["camera", "Camera", () => pick({ accept: "image/*", capture: "environment" })],
    ]),
  );
  return {
    element,
    button,
    take() {
      const taken = attached;
      set([]);
      return taken;
    },
    /** @param {Attached[]} files */
    putBack: (files) => set([...files, ...attached]),
    /** @param {Upload[]} files */
    reuse: (files) =>
      set([...attached, ...files.map((file) => ({ name: file.name, upload: async () => file }))]),
  };
}

/**
 * @param {File} file
 * @param {AbortSignal} signal
 * @returns {Attached}
 */
function prepare(file, signal) {
  // Not SVG: opened in a tab of its own, it would be a page of this origin.
  const picture = showsAsImage(file.type) ? URL.createObjectURL(file) : undefined;
  if (picture) signal.addEventListener("abort", () => URL.revokeObjectURL(picture));
  /** @type {Upload | undefined} */
  let uploaded;
  return {
    name: file.name,
    size: file.size,
    picture,
    upload: async () => (uploaded ??= await upload(file)),
  };
}

/** @param {string} mediaType */
export function showsAsImage(mediaType) {
  return /^image\/(png|jpeg|gif|webp|avif)$/.test(mediaType);
}

/**
 * @param {Attached} file
 * @param {() => void} remove
 */
function preview({ name, size, picture }, remove) {
  return h(
    "li",
    {},
    picture ? h("img", { src: picture, alt: "" }) : h("span", "mark", icon("file")),
    h("div", "grow", h("p", "clip", name), size !== undefined && h("p", "hint", fileSize(size))),
    iconButton("x", `Remove ${name}`, remove),
  );
}
