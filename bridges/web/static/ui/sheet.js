/** Dialogs: centred on a desktop, and drawn up from the bottom on a phone. */

import { fill, h, newId, refocus } from "../lib/dom.js";
import { button, iconButton } from "./controls.js";
import { field, form } from "./forms.js";
import { icon } from "./icon.js";
import { toastError } from "./toast.js";

/** @import {Child} from "../lib/dom.js" */
/** @import {IconName} from "./icon.js" */
/** @typedef {{close: () => void, closed: AbortSignal}} Sheet */

/**
 * @param {string} title
 * @param {(sheet: Sheet) => Child} content
 */
export function openSheet(title, content) {
  const life = new AbortController();
  const opener = document.activeElement;
  const heading = h("h2", { id: newId() }, title);
  const dialog = h("dialog", { class: "sheet", "aria-labelledby": heading.id });
  const close = () => dialog.close();
  dialog.addEventListener("close", () => {
    life.abort();
    dialog.remove();
    // The browser gives the focus back only to a control that has not been redrawn.
    if (document.activeElement === document.body) refocus(opener);
  });
  dialog.addEventListener("mousedown", (event) => event.target === dialog && close());
  window.addEventListener("hashchange", close, { signal: life.signal });
  fill(
    dialog,
    h("header", {}, heading, iconButton("x", "Close", close)),
    h("div", "sheet-body", content({ close, closed: life.signal })),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} title
 * @param {([IconName, string, () => unknown] | false)[]} choices
 */
export function openMenu(title, choices) {
  openSheet(title, ({ close }) => {
    const rows = choices.map((choice) => {
      if (!choice) return null;
      const [name, words, act] = choice;
      const choose = () => {
        close();
        Promise.resolve(act()).catch(toastError);
      };
      return button([icon(name), words], choose, "menu-item");
    });
    return h("div", "menu", rows);
  });
}

/**
 * A form that closes once `submit` has worked.
 * @param {string} title
 * @param {Child} fields
 * @param {string} verb
 * @param {() => unknown} submit
 */
export function openForm(title, fields, verb, submit) {
  openSheet(title, ({ close }) => {
    const finish = async () => {
      await submit();
      close();
    };
    return form(fields, verb, finish, button("Cancel", close));
  });
}

/**
 * @param {string} title
 * @param {string} label
 * @param {string} text
 * @param {(text: string) => unknown} save
 */
export function openEditor(title, label, text, save, rows = 4) {
  const box = h(rows > 1 ? "textarea" : "input", { required: true, autofocus: true });
  if (box instanceof HTMLTextAreaElement) box.rows = rows;
  box.value = text;
  openForm(title, field(label, box), "Save", () => save(box.value));
}
