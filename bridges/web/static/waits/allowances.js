/** An approval that stands until its wait ends. */

import { h } from "../lib/dom.js";
import { chatAddress, waitAddress } from "../lib/places.js";
import { takeBack } from "../service/api.js";
import { button } from "../ui/controls.js";
import { toast } from "../ui/toast.js";

/**
 * @param {import("../service/story-types.js").Allowance} allowance
 * @param {boolean} linked whether to say what it is for
 */
export function allowanceRow(allowance, linked) {
  const { id, request, granted_by, wait_id, waiting_on, conversation_id } = allowance;
  const href = wait_id ? waitAddress(wait_id) : chatAddress(conversation_id);
  const lasts = linked && [" for ", h("a", { class: "link", href }, waiting_on || "one reply")];
  const withdraw = () => takeBack(id).then(() => toast("The agent has to ask again"));
  return h(
    "div",
    "padded row",
    h(
      "div",
      "grow",
      h("pre", "command", request),
      h("p", "hint", `Allowed by ${granted_by.name}`, lasts),
    ),
    button("Take back", withdraw, "button small"),
  );
}
