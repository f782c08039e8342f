/** A conversation that does not exist until its first message is sent. */

import { composer } from "../chat/composer.js";
import { activityDot, chosenModel, MODEL_HINT, modelInput } from "../chat/roster.js";
import { h, sync } from "../lib/dom.js";
import { newKey, recall, remember } from "../lib/local.js";
import { chatAddress, entitle } from "../lib/places.js";
import * as api from "../service/api.js";
import * as outbox from "../service/outbox.js";
import { fold } from "../ui/controls.js";
import { following } from "../ui/following.js";
import { field } from "../ui/forms.js";
import { logo } from "../ui/icon.js";
import { starters } from "./starters.js";

/** @param {AbortSignal} signal */
export function newChatScreen(signal) {
  entitle("New chat");
  const picker = agentPicker(signal);
  const model = modelInput();
  /** @param {outbox.Written} message */
  const send = async (message) => {
    const choices = { agent: picker.chosen(), model: await chosenModel(model) };
    const address = await sayInNewChat(message, choices);
    if (!signal.aborted) location.replace(address);
  };
  const welcome = h(
    "div",
    "welcome",
    logo(44),
    h("h1", {}, "What should I keep an eye on?"),
    h(
      "div",
      "stack",
      picker.element,
      fold("model", "Use another model", field("Model", model, MODEL_HINT)),
    ),
    starters((text) => send({ text, files: [] })),
  );
  return h(
    "div",
    "chat",
    h("div", "scroller chat-body", welcome),
    h("div", "dock", composer("new", send, signal).element),
  );
}

/**
 * Until this has worked, every try has the same key, so that a lost answer leaves no empty chat.
 * @param {outbox.Written} message
 * @param {{agent?: string, model?: string}} [choices]
 * @returns {Promise<string>} the new conversation's address
 */
export async function sayInNewChat(message, choices) {
  const key = recall("newChat") || newKey();
  remember("newChat", key);
  const { id } = await api.startConversation({ ...choices, key });
  remember("newChat", "");
  outbox.send(id, message);
  return chatAddress(id);
}

/** @param {AbortSignal} signal */
function agentPicker(signal) {
  const content = h("div", { class: "picker", role: "radiogroup", "aria-label": "Agent" });
  /** @type {string | undefined} */
  let chosen;
  /** @param {import("../service/types.js").Agent} agent */
  const option = (agent) => {
    const change = () => {
      chosen = agent.id;
    };
    const checked = chosen ? chosen === agent.id : agent.default;
    return h(
      "label",
      "card row",
      h("input", { type: "radio", name: "agent", checked, on: { change } }),
      activityDot(agent.busy),
      h("span", "grow", h("strong", {}, agent.id), h("span", "hint", agent.model)),
    );
  };
  const { element } = following(
    {
      content,
      load: api.agents,
      draw: ({ agents }) => sync(content, agents, ({ id }) => id, option),
      staleAfter: ["chat.turn.changed"],
    },
    signal,
  );
  return { element, chosen: () => chosen };
}
