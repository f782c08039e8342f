/** A conversation in a list, and what can be done to one. */

import { discardDraft } from "../chat/drafts.js";
import { openFiles } from "../chat/files.js";
import { h } from "../lib/dom.js";
import { marked } from "../lib/folding.js";
import { chatAddress, currentPlace } from "../lib/places.js";
import { ago, liveText, secondsUntil, until } from "../lib/time.js";
import { platformName } from "../lib/words.js";
import { chat } from "../service/api.js";
import * as outbox from "../service/outbox.js";
import { openPreferences } from "../settings/preferences.js";
import { chip, dot, iconButton } from "../ui/controls.js";
import { icon } from "../ui/icon.js";
import { openEditor, openForm, openMenu } from "../ui/sheet.js";
import { toast } from "../ui/toast.js";
import { openExpect } from "../waits/expect.js";
import { foremost, isPaused, timingWords } from "../waits/timing.js";
import { unreadBadge } from "./unread.js";

/** @import {Conversation, ServiceEvent} from "../service/types.js" */

/** @type {ServiceEvent["type"][]} */
export const LIST_EVENTS = [
  "chat.conversation.changed",
  "chat.conversation.deleted",
  "chat.message.created",
  "chat.turn.changed",
  "chat.check_in.changed",
  "chat.schedule.changed",
];

/** @param {Conversation} conversation */
export function titleOf({ title }) {
  return title || "Untitled";
}

/** @param {Conversation} conversation */
export function conversationLink(conversation) {
  const { id, platform, lead, model, updated_at, unread, match } = conversation;
  const about = [platform !== "web" && platformName(platform), lead].filter(Boolean).join(" · ");
  return h(
    "a",
    {
      class: unread ? "conversation unread" : "conversation",
      href: chatAddress(id, match?.message_id),
    },
    h("span", { class: "title clip", dir: "auto" }, titleOf(conversation)),
    h(
      "span",
      "when hint row",
      unread > 0 && unreadBadge(unread),
      liveText(() => ago(updated_at)),
    ),
    h("span", "about hint clip", about, h("span", "model", ` · ${model}`)),
    standing(conversation),
    match && h("span", { class: "excerpt subject", dir: "auto" }, marked(match.pieces)),
  );
}

/** @param {Conversation} conversation */
export function conversationRow(conversation) {
  const more = iconButton("ellipsis", `Options for ${titleOf(conversation)}`, () =>
    openOptions(conversation),
  );
  more.ariaHasPopup = "dialog";
  return h("div", "list-row", conversationLink(conversation), more);
}

/** @param {Conversation} conversation */
function standing({ possibly_stuck, awaiting_answer, busy, waits, next_schedule_at }) {
  if (possibly_stuck) return chip("Possibly stuck", "warn");
  if (awaiting_answer) return chip("Needs your answer", "warn");
  if (busy) return chip([dot("accent"), "Working"], "accent");
  const wait = foremost(waits);
  if (wait) return chip(timingWords(wait, "unseen"), isPaused(wait) ? "warn" : "accent");
  if (!next_schedule_at) return null;
  const when = liveText(() =>
    secondsUntil(next_schedule_at) < -60 ? "overdue" : until(next_schedule_at),
  );
  return chip([icon("bell"), h("span", "unseen", "Scheduled "), when]);
}

/** @param {Conversation} conversation */
export function openOptions(conversation) {
  const { id, title, archived } = conversation;
  const calls = chat(id);
  const rename = () => openEditor("Rename", "Title", title, (title) => calls.change({ title }), 1);
  const restore = () => calls.change({ archived: false }).then(() => toast("Restored"));
  const remove = () => {
    const warning = `“${titleOf(conversation)}” is deleted for good. Its check-ins and reminders end, and its jobs are stopped.`;
    openForm("Delete this conversation?", h("p", {}, warning), "Delete", async () => {
      await calls.remove();
      discardDraft(id);
      for (const { key } of outbox.unsent(id)) outbox.discard(key);
      if (currentPlace() === chatAddress(id)) location.replace("#/");
    });
  };
  openMenu("Conversation", [
    ["pencil", "Rename", rename],
    ["paperclip", "Files", () => openFiles(id)],
    ["webhook", "Expect a report", () => openExpect(id)],
    ["chart-column", "Usage", () => location.assign(`#/usage?conversation=${id}`)],
    ["scroll-text", "Audit trail", () => location.assign(`#/audit?conversation=${id}`)],
    ["settings", "Settings for this chat", () => openPreferences(calls.preferences)],
    archived
      ? ["archive-restore", "Restore", restore]
      : ["archive", "Archive", () => archive(conversation)],
    ["trash", "Delete", remove],
  ]);
}

/** @param {Conversation} conversation */
function archive({ id, busy, waits, next_schedule_at }) {
  const act = async () => {
    await chat(id).change({ archived: true });
    toast("Archived");
  };
  if (!(busy || waits.length || next_schedule_at)) return act();
  const warning = "Something is still being waited on here. Archiving ends that.";
  return openForm("Archive this conversation?", h("p", {}, warning), "Archive", act);
}
