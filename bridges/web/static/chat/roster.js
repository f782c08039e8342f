/** The agents: who is in a conversation, who leads it, and with which model. */

import { h, sync } from "../lib/dom.js";
import { agents, checkModel } from "../service/api.js";
import { button, dot, perform } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { field } from "../ui/forms.js";
import { openForm, openSheet } from "../ui/sheet.js";

/** @import {Participant, Standing} from "../service/types.js" */
/** @typedef {import("./thread.js").Thread["calls"]} Calls */

export const MODEL_HINT =
  "As in CHECKBACK_MODEL: provider:name, claude-native or codex-native. Empty uses the agent's own.";

const STANDINGS = { lead: "Lead", here: "In the chat", muted: "Muted", absent: "Not here" };

/** @param {boolean} busy */
export function activityDot(busy) {
  const element = dot(busy ? "accent" : "plain");
  element.role = "img";
  element.ariaLabel = element.title = busy ? "busy" : "idle";
  return element;
}

/** @param {string} model */
export function modelInput(model = "") {
  return h("input", {
    value: model,
    maxlength: 200,
    autocapitalize: "none",
    autocomplete: "off",
    spellcheck: "false",
  });
}

/**
 * Fails if the service could not run it.
 * @param {HTMLInputElement} input
 */
export async function chosenModel(input) {
  const model = input.value.trim();
  if (model) await checkModel(model);
  return model || undefined;
}

/** @param {Calls} calls */
export function openRoster(calls) {
  openSheet("Agents", ({ closed }) => {
    const content = h("ul", "panel");
    const { element } = following(
      {
        content,
        load: () => Promise.all([calls.roster(), agents()]),
        draw([here, everywhere]) {
          const busy = new Set(everywhere.agents.filter((one) => one.busy).map(({ id }) => id));
          const participants = here.agents.map((participant) => ({
            ...participant,
            busy: busy.has(participant.id),
          }));
          sync(
            content,
            participants,
            ({ id }) => id,
            (participant) => participantRow(participant, calls),
          );
        },
        staleAfter: ["chat.conversation.changed", "chat.turn.changed"],
      },
      closed,
    );
    return [
      element,
      h(
        "p",
        "hint",
        "The lead answers unless a message names another agent. One that leaves or is muted loses its check-ins.",
      ),
    ];
  });
}

/**
 * @param {Participant} participant
 * @param {Calls} calls
 */
function participantRow(participant, calls) {
  const { id, model, busy, standing, overridden } = participant;
  const options = Object.entries(STANDINGS).map(([value, words]) =>
    h(
      "option",
      { value, selected: value === standing, disabled: value === "muted" && standing === "absent" },
      words,
    ),
  );
  const place = h(
    "select",
    { "aria-label": `Place of ${id}`, disabled: standing === "lead" },
    options,
  );
  const move = () =>
    calls.changeSeat(id, { standing: /** @type {Standing} */ (place.value) }).catch((error) => {
      place.value = standing;
      throw error;
    });
  place.addEventListener("change", () => perform(place, move));
  const override = button("Model", () => openOverride(participant, calls), "button");
  override.ariaLabel = `Model of ${id}`;
  return h(
    "li",
    "row participant",
    activityDot(busy),
    h("div", "grow", h("strong", {}, id), h("p", "hint", model, overridden && " (in this chat)")),
    override,
    place,
  );
}

/**
 * @param {Participant} participant
 * @param {Calls} calls
 */
function openOverride({ id, model, overridden }, calls) {
  const input = modelInput(overridden ? model : "");
  input.autofocus = true;
  openForm(`Model of ${id}`, field("Model in this chat", input, MODEL_HINT), "Save", async () =>
    calls.changeSeat(id, { model: (await chosenModel(input)) ?? null }),
  );
}
