/** Files that are picked, pasted or dropped, and previewed until they are sent. */

import { dropBlob, keepBlob, keptBlob } from "../lib/blobs.js";
import { h, sync } from "../lib/dom.js";
import { newKey } from "../lib/local.js";
import { fileSize } from "../lib/words.js";
import { MOST_FILE_BYTES, MOST_FILES } from "../service/api.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { openMenu } from "../ui/sheet.js";

/** @import {Attached} from "../service/outbox.js" */
/** @import {Upload} from "../service/types.js" */

const LIMIT = `up to ${MOST_FILES} files of ${fileSize(MOST_FILE_BYTES)} each`;

/**
 * @param {ReturnType<typeof import("./drafts.js").draftOf>} draft
 * @param {(why: string) => void} complain
 * @param {AbortSignal} signal
 */
export function attachments(draft, complain, signal) {
  const element = h("ul", { class: "previews", "aria-label": "Attachments" });
  const draw = () =>
    sync(
      element,
      draft.files,
      ({ id }) => id,
      (file) => preview(file, () => remove(file), signal),
    );
  /** @param {Attached[]} files */
  const attach = (files) => {
    draft.files = [...draft.files, ...files];
    draw();
  };
  /** @param {Attached[]} files */
  const detach = (files) => {
    draft.files = draft.files.filter(({ id }) => !files.some((file) => file.id === id));
    draw();
  };
  /** @param {Attached} file */
  const remove = (file) => {
    detach([file]);
    dropBlob(file.id);
  };
  /** @param {File} file */
  const keep = async (file) => {
    const { name, size } = file;
    const id = newKey();
    const lasts = keepBlob(id, file);
    attach([{ id, name, size }]);
    if (!(await lasts))
      complain(`This browser cannot store ${name}, so send it before you reload.`);
  };
  /** @param {FileList} files */
  const add = (files) => {
    const refused = [];
    for (const file of files) {
      if (file.size > MOST_FILE_BYTES || draft.files.length >= MOST_FILES) refused.push(file.name);
      else keep(file).catch(complain);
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
  // Text that is copied from a document comes with a picture of itself, which nobody wants.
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
  draft.onOtherTab(draw, signal);
  draw();
  return { element, button, attach, detach };
}

/**
 * The files of an earlier message, to go with another.
 * @param {Upload[]} uploads
 * @returns {Attached[]}
 */
export function attachedAgain(uploads) {
  return uploads.map((upload) => ({ id: newKey(), name: upload.name, upload }));
}

/** @param {string} mediaType */
export function showsAsImage(mediaType) {
  return /^image\/(png|jpeg|gif|webp|avif)$/.test(mediaType);
}

/**
 * @param {Attached} file
 * @param {() => void} remove
 * @param {AbortSignal} signal
 */
function preview({ id, name, size }, remove, signal) {
  const mark = h("span", "mark", icon("file"));
  keptBlob(id).then((blob) => {
    // SVG is left out, because in a tab of its own it would be a page of this origin.
    if (!(blob && showsAsImage(blob.type)) || signal.aborted) return;
    const src = URL.createObjectURL(blob);
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    mark.replaceWith(h("img", { src, alt: "" }));
  });
  return h(
    "li",
    {},
    mark,
    h("div", "grow", h("p", "clip", name), size !== undefined && h("p", "hint", fileSize(size))),
    iconButton("x", `Remove ${name}`, remove),
  );
}
