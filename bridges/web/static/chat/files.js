/** The files of a conversation or of a wait, as a list. */

import { h, show } from "../lib/dom.js";
import { clockTime } from "../lib/time.js";
import { addressOf, chat } from "../service/api.js";
import { following } from "../ui/following.js";
import { icon } from "../ui/icon.js";
import { openSheet } from "../ui/sheet.js";
import { emptyState } from "../ui/states.js";
import { showsAsImage } from "./attachments.js";

/** @import {PostedFile} from "../service/story-types.js" */

/** @param {PostedFile[]} files */
export function fileList(files) {
  return h("div", "list card", files.map(fileRow));
}

/** @param {string} conversationId */
export function openFiles(conversationId) {
  openSheet("Files", ({ closed }) => {
    const content = h("div");
    const none = () => emptyState("file", "No files", "Nobody has sent one in this conversation.");
    return following(
      {
        content,
        load: chat(conversationId).files,
        draw: ({ files }) => show(content, files, files.length ? fileList : none),
        staleAfter: ["chat.message.created"],
      },
      closed,
    ).element;
  });
}

/** @param {PostedFile} file */
function fileRow(file) {
  const { name, media_type, author_name, created_at } = file;
  const href = addressOf(file);
  return h(
    "a",
    { class: "padded row file-row", href, download: name },
    showsAsImage(media_type)
      ? h("img", { class: "mark", src: href, alt: "", loading: "lazy" })
      : h("span", "mark", icon("file")),
    h(
      "span",
      "grow stack close",
      h("span", { class: "clip", dir: "auto" }, name),
      h("span", "hint", author_name && `${author_name} · `, clockTime(created_at)),
    ),
    icon("download"),
  );
}
