/** Who did what, where and when. */

import { h, show, sync } from "../lib/dom.js";
import { chatAddress, fromAddress, keepInAddress, subjectAddress } from "../lib/places.js";
import { clockTime } from "../lib/time.js";
import { platformName } from "../lib/words.js";
import * as api from "../service/api.js";
import { button, chip } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { searchField } from "../ui/forms.js";
import { emptyState } from "../ui/states.js";
import { LIST_EVENTS } from "./conversations.js";
import { narrowedTo, page, pagesInAddress } from "./page.js";

/** @import {AuditEntry} from "../service/story-types.js" */

const GROUPS = Object.entries({
  Everything: "",
  "Commands and tools": "run,call,access,kill",
  Approvals: "approve,reject,allow,disallow",
  Waits: "watch,expect,schedule,snooze,change,extend,stop,follow,unfollow,take",
  Settings: "settings,model,agent,budget",
  Conversations: "new,archive,delete",
  "People and devices": "pair,unpair,link,sign_in,sign_out",
});
const COMMANDS = ["run", "call", "kill", "approve", "reject", "allow", "disallow"];

/** @param {AbortSignal} signal */
export function auditScreen(signal) {
  const conversation_id = fromAddress("conversation");
  let pages = pagesInAddress();
  const startOver = () => showPages(1);
  const search = searchField("Search the details", fromAddress("q"), startOver);
  const person = h("input", {
    value: fromAddress("person"),
    maxlength: 200,
    placeholder: "Anybody",
    "aria-label": "Person",
    on: { input: startOver },
  });
  const options = GROUPS.map(([name, value]) =>
    h("option", { value, selected: value === fromAddress("action") }, name),
  );
  const action = h("select", { "aria-label": "Action", on: { change: startOver } }, options);
  const filters = () => ({ q: search.input.value.trim(), action: action.value });
  const list = h("div", "list card");
  const empty = h("div", { class: "slot", role: "status" });
  const more = button("Show more", () => showPages(pages + 1));
  const { element, refresh } = following(
    {
      content: h("div", "stack", list, empty, more),
      load: () => find({ ...filters(), person_id: person.value.trim(), conversation_id }, pages),
      draw({ entries, hasMore }) {
        sync(list, entries, ({ id }) => id, entryRow);
        show(empty, !entries.length, () =>
          emptyState("search", "Nothing was found", "Try fewer filters."),
        );
        more.hidden = !hasMore;
      },
      staleAfter: [...LIST_EVENTS, "devices.changed", "preferences.changed"],
    },
    signal,
  );
  /** @type {(count: number) => Promise<unknown>} */
  const showPages = (count) => {
    pages = count;
    keepInAddress({ ...filters(), person: person.value.trim(), pages: count > 1 ? count : "" });
    return refresh();
  };
  const tools = h("div", "toolbar filters", action, person, search.element);
  const body = h("div", "sections tight", narrowedTo(conversation_id), tools, element);
  return page("Audit trail", signal, body);
}

/**
 * @param {Record<string, string>} filters
 * @param {number} pages
 */
async function find(filters, pages) {
  /** @type {AuditEntry[]} */
  const entries = [];
  /** @type {number | null | undefined} */
  let before;
  for (let page = 0; page < pages && before !== null; page++) {
    const found = await api.audit({ ...filters, before });
    entries.push(...found.entries);
    before = found.next_before;
  }
  return { entries, hasMore: before !== null };
}

/** @param {AuditEntry} entry */
function entryRow({ at, action, who, detail, approval, place, conversation_id, subject_id }) {
  const subject = conversation_id && subjectAddress(subject_id);
  const where = `${platformName(place.replace(/:.*/s, ""))} chat`;
  const facts = [
    approval && h("span", {}, approval),
    conversation_id && h("a", { class: "link", href: chatAddress(conversation_id) }, where),
    subject && h("a", { class: "link", href: subject }, "Timeline"),
  ].filter(Boolean);
  return h(
    "div",
    "padded stack deed",
    h(
      "div",
      "row",
      chip(action.replace("_", " "), COMMANDS.includes(action) ? "accent" : "plain"),
      h("strong", { class: "grow clip", dir: "auto" }, who),
      h("span", "hint", clockTime(at)),
    ),
    detail &&
      (COMMANDS.includes(action) ? h("pre", "command", detail) : h("p", { dir: "auto" }, detail)),
    facts.length > 0 && h("p", "hint row wrap", facts),
  );
}
