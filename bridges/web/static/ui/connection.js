import { fill, h } from "../lib/dom.js";
import { connection, onConnection, reconnect } from "../service/stream.js";
import { button, dot } from "./controls.js";

const LOOKS = /** @type {const} */ ({
  live: ["Live", "good"],
  reconnecting: ["Reconnecting", "warn"],
  down: ["Not live", "bad"],
});

/**
 * Whether events are arriving. While they are, it shows only inside an element of the class "running".
 * @param {AbortSignal} signal
 */
export function connectionChip(signal) {
  const chip = button(null, reconnect);
  chip.title = "Reconnect now";
  const element = h("span", { role: "status" }, chip);
  const draw = () => {
    const [words, tone] = LOOKS[connection];
    element.className = `connection ${connection}`;
    fill(chip, dot(tone), words).className = `chip ${tone}`;
  };
  onConnection(draw, signal);
  draw();
  return element;
}
