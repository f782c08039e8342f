/** One wait, job or schedule: how it stands, and all that has happened to it. */

import { fileList } from "../chat/files.js";
import { h, show, sync } from "../lib/dom.js";
import { entitle } from "../lib/places.js";
import * as api from "../service/api.js";
import { refusedWith } from "../service/http.js";
import { about, callbackUrl } from "../story/about.js";
import { chart } from "../story/chart.js";
import { followersRow } from "../story/followers.js";
import { storyHead } from "../story/head.js";
import { logView } from "../story/log.js";
import { stepRow } from "../story/steps.js";
import { following } from "../ui/following.js";
import { emptyState } from "../ui/states.js";
import { allowanceRow } from "../waits/allowances.js";
import { LIST_EVENTS } from "./conversations.js";
import { section } from "./page.js";

/** @import {Story} from "../service/story-types.js" */

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function waitScreen(id, signal) {
  entitle("Wait");
  const calls = api.wait(id);
  const head = storyHead(signal);
  const log = logView(id, signal);
  const steps = h("ol", "timeline steps card");
  const leftOut = h("p", "hint", "Only the latest steps are shown.");
  const timeline = section("Timeline", leftOut, steps);
  const parts = {
    callback: part("Report to", callbackUrl),
    chart: part("Progress", chart),
    about: part("About", about),
    followers: part("Pings", followersRow),
    allowances: part("Standing approvals", (/** @type {Story["allowances"]} */ all) =>
      h(
        "div",
        "list card",
        all.map((allowance) => allowanceRow(allowance, false)),
      ),
    ),
    files: part("Files", fileList),
  };
  const whole = h(
    "div",
    "sections",
    head.element,
    Object.values(parts).map(({ element }) => element),
    timeline,
    log.element,
  );
  const gone = notFound();
  /** @type {string | undefined} */
  let conversationId;

  /** @param {Story | null} story */
  function draw(story) {
    whole.hidden = !story;
    gone.hidden = Boolean(story);
    if (!story) return;
    const { state, check_in, followers, requester, allowances, files, conversation } = story;
    const isOpen = state === "open" || state === "paused";
    entitle(story.title);
    head.update(story);
    parts.callback.update(story.callback);
    parts.chart.update(story.chart);
    parts.about.update({
      ...pick(story, "requester", "request", "request_message_id", "agent_id", "host"),
      ...pick(story, "approval", "started_at", "ended_at", "spent", "conversation_id"),
      ...pick(conversation, "platform", "title"),
      command: story.job?.command,
    });
    const mayTake = Boolean(check_in) && requester.id !== api.OWNER;
    const followed = (check_in ?? story.job ?? story).id;
    parts.followers.update(
      isOpen && { id: followed, conversationId: conversation.id, followers, mayTake },
    );
    parts.allowances.update(allowances.length > 0 && allowances);
    parts.files.update(files.length > 0 && files);
    const rows = story.steps.map((step) => ({ ...step, conversationId: conversation.id }));
    sync(steps, rows, (_, index) => index, stepRow);
    timeline.hidden = !rows.length;
    leftOut.hidden = !story.more_steps;
    log.update(story);
  }

  const { element } = following(
    {
      content: h("div", {}, whole, gone),
      async load() {
        try {
          const story = await calls.story();
          conversationId = story.conversation_id;
          return story;
        } catch (error) {
          if (refusedWith(error, 404)) return null;
          throw error;
        }
      },
      draw,
      staleAfter: [...LIST_EVENTS, "chat.job.changed", "chat.message.updated"],
      concerns: ({ payload }) => !conversationId || payload.conversation_id === conversationId,
    },
    signal,
  );
  return h("div", "scroller", h("div", "page story", element));
}

/**
 * A section that is there only while it has something to show.
 * @template T
 * @param {string} title
 * @param {(item: T) => Element} draw
 */
function part(title, draw) {
  const slot = h("div");
  const element = section(title, slot);
  /** @param {T | null | false} item */
  const update = (item) => {
    element.hidden = !item;
    show(slot, item, draw);
  };
  return { element, update };
}

/**
 * A part is redrawn whenever its item changes, so each is given only the fields that it shows.
 * @template {object} T
 * @template {keyof T} K
 * @param {T} from
 * @param {K[]} names
 */
function pick(from, ...names) {
  return /** @type {Pick<T, K>} */ (Object.fromEntries(names.map((name) => [name, from[name]])));
}

function notFound() {
  const home = h("a", { class: "button", href: "#/" }, "Go home");
  const why = "Its conversation has been deleted, or the link is wrong.";
  return emptyState("trash", "This wait is gone", why, home);
}
