/** The top of a wait's page: what it is, how it stands, and what can be done. */

import { h, show } from "../lib/dom.js";
import { chatAddress } from "../lib/places.js";
import { clockTime, liveText, secondsUntil, span, until } from "../lib/time.js";
import { connectionChip } from "../ui/connection.js";
import { alertBar, button } from "../ui/controls.js";
import { pressButton } from "../ui/pressing.js";
import { cancelControl, confirmStop } from "../waits/cancel.js";
import { nextLook, progress } from "../waits/check-in.js";
import { KINDS, stateChip } from "../waits/states.js";

/** @import {Story} from "../service/story-types.js" */
/** @import {CheckIn} from "../service/types.js" */

/** @param {AbortSignal} signal */
export function storyHead(signal) {
  const title = h("h1", { class: "subject", dir: "auto" });
  const [kind, standing, actions] = [h("div", "grow"), h("div"), h("div", "slot")];
  const top = h("div", "row", kind, connectionChip(signal));
  /** @param {Story} story */
  const update = (story) => {
    const { state, check_in, schedule, job } = story;
    title.textContent = story.title;
    show(kind, [state, story.kind], () =>
      h("div", "row", stateChip(state), h("span", "caption", KINDS[story.kind])),
    );
    show(standing, [story.outcome, state, check_in, schedule], () => howItStands(story));
    const running = job && !job.ended_at && { id: job.id, command: job.command };
    const open = check_in ?? schedule;
    show(actions, (open || running) && [open?.id, open?.status, open?.due_at, running], () =>
      h(
        "div",
        "buttons",
        check_in && checkInButtons(check_in),
        open && cancelControl(open),
        running && button("Stop the job", () => confirmStop(running), "button small danger"),
      ),
    );
  };
  return { element: h("header", "stack story-head", top, title, standing, actions), update };
}

/** @param {Story} story */
function howItStands({ state, outcome, check_in, schedule, job, conversation_id }) {
  if (state === "paused") {
    const [href, words] =
      (check_in ?? schedule)?.pause_reason === "budget"
        ? ["#/usage", "See the budgets"]
        : [chatAddress(conversation_id), "Open the chat"];
    return alertBar("warn", `${outcome}.`, h("a", { class: "button small", href }, words));
  }
  if (check_in) {
    const { evidence } = check_in;
    const facts = h("p", { dir: "auto" }, nextLook(check_in), evidence && ` · ${evidence}`);
    return h("div", "stack", facts, progress(check_in));
  }
  if (schedule) {
    const { due_at, repeats } = schedule;
    const due = liveText(() => `Due ${until(due_at)}`);
    return h("p", {}, h("span", "next", due), " · ", clockTime(due_at), repeats && `, ${repeats}`);
  }
  if (outcome || !job) return h("p", { dir: "auto" }, outcome);
  const running = liveText(() => `Running for ${span(-secondsUntil(job.started_at))}`);
  return h("p", "next", running);
}

/** @param {CheckIn} checkIn */
function checkInButtons({ id, status, due_at }) {
  if (status === "queued" || status === "looking") return null;
  return [
    pressButton({ label: "Check now", action: `now:${id}` }),
    pressButton({
      label: "Snooze",
      action: `snooze:${id}:${Math.floor(Date.parse(due_at) / 1000)}`,
    }),
  ];
}
