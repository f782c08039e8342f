/** A button that the service acts on, as it does on those in chat. */

import { inlineMarkdown } from "../markdown/render.js";
import { press } from "../service/api.js";
import { button } from "./controls.js";
import { toast } from "./toast.js";

/** @param {{label: string, action: string}} offered */
export function pressButton({ label, action }) {
  const act = () => press(action).then(toastOutcome);
  return button(label, act, label === "Approve" ? "button small primary" : "button small");
}

/** @param {{message: string}} outcome in Markdown */
export function toastOutcome({ message }) {
  if (message) toast(inlineMarkdown(message).textContent);
}
