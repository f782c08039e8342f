/** Dictating a message. A recording that could not be transcribed is kept for another try. */

import { fill, h } from "../lib/dom.js";
import { liveText, stopwatch } from "../lib/time.js";
import { transcribe } from "../service/api.js";
import { dot, iconButton } from "../ui/controls.js";

/**
 * @param {(text: string) => void} heard
 * @param {(error: unknown) => void} complain
 * @param {AbortSignal} signal
 */
export function recorder(heard, complain, signal) {
  const element = h("div", "entry recording");
  const button = iconButton("mic", "Record a voice message", () => begin().catch(complain));

  async function begin() {
    complain(null);
    const recording = await record(signal);
    const begunAt = performance.now();
    const status = h("span", { class: "row grow", role: "timer" });
    let discarded = false;
    const close = () => {
      discarded = true;
      recording.finish();
      fill(element);
      button.focus();
    };
    const send = iconButton(
      "arrow-up",
      "Send the recording",
      async () => {
        complain(null);
        fill(status, dot("accent"), "Transcribing…");
        try {
          const { text } = await transcribe(await recording.finish());
          if (discarded) return;
          close();
          heard(text);
        } catch (error) {
          fill(status, "The recording is kept. Send it again, or discard it.");
          if (!discarded) complain(error);
        }
      },
      "primary",
    );
    fill(
      status,
      dot("bad"),
      "Recording ",
      liveText(() => stopwatch((performance.now() - begunAt) / 1000)),
    );
    fill(element, iconButton("trash", "Discard the recording", close), status, send);
    send.focus();
  }
  return { element, button };
}

/** @param {AbortSignal} signal */
async function record(signal) {
  if (!window.isSecureContext)
    throw new Error("A browser gives the microphone only to HTTPS pages.");
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(
      `The microphone cannot be used (${error.message}). Check the browser's site settings.`,
    );
  });
  const media = new MediaRecorder(microphone);
  /** @type {Promise<Blob>} */
  const sound = new Promise((resolve) =>
    media.addEventListener("dataavailable", ({ data }) => resolve(data)),
  );
  const finish = () => {
    media.stop();
    for (const track of microphone.getTracks()) track.stop();
    return sound;
  };
  media.start();
  if (signal.aborted) finish();
  signal.addEventListener("abort", finish);
  return { finish };
}
