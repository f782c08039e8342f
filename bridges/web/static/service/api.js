/** Every route that the page calls. */

import { request, sendFile, withQuery } from "./http.js";

/** @import * as S from "./story-types.js" */
/** @import * as T from "./types.js" */
/** @typedef {{text: string, files: T.Upload[], steer?: boolean, zone: string, key: string}} Outgoing */

export const OWNER = "web:owner";
export const MOST_FILES = 10;
export const MOST_FILE_BYTES = 20 * 2 ** 20;
export const PAGE = 50;

const CHATS = "/api/chat/conversations";

/** @type {(view?: string, q?: string, offset?: number) => Promise<{conversations: T.Conversation[], next_offset: number | null}>} */
export const conversations = (view, q, offset) =>
  request("GET", withQuery(CHATS, { view, q, offset, limit: PAGE, messages: q && "true" }));

/** @type {(choices: {key: string, agent?: string, model?: string}) => Promise<T.Conversation>} */
export const startConversation = (choices) => request("POST", CHATS, choices);

/** @param {string} id */
export function chat(id) {
  const path = `${CHATS}/${encodeURIComponent(id)}`;
  return {
    /** @type {() => Promise<T.Conversation>} */
    show: () => request("GET", path),
    /** @param {{title?: string, archived?: boolean}} changes */
    change: (changes) => request("PATCH", path, changes),
    remove: () => request("DELETE", path),
    /** @type {(before?: number, more?: number) => Promise<{messages: T.Message[], next_before: number | null}>} */
    messages: (before, more = 0) =>
      request("GET", withQuery(`${path}/messages`, { before, limit: Math.min(PAGE + more, 1000) })),
    /** @type {(message: Outgoing) => Promise<{message: T.Message | null}>} */
    send: (message) => request("POST", `${path}/messages`, message),
    /** @type {(ask: string, text: string) => Promise<unknown>} */
    answer: (ask, text) => request("POST", `${path}/asks/${ask}`, { text }),
    /** @param {{message_id: number, reason: string, note: string}} report */
    report: (report) => request("POST", `${path}/reports`, report),
    /** @type {() => Promise<{seq: number, turn: T.Turn | null, asks: T.Ask[], queue: T.Queued[]}>} */
    turn: () => request("GET", `${path}/turn`),
    stop: () => request("POST", `${path}/stop`),
    /** @type {(turn: number, text: string) => Promise<unknown>} */
    editQueued: (turn, text) => request("PATCH", `${path}/queue/${turn}`, { text }),
    /** @param {number} turn */
    cancelQueued: (turn) => request("DELETE", `${path}/queue/${turn}`),
    /** @type {() => Promise<{check_ins: T.CheckIn[]}>} */
    checkIns: () => request("GET", `${path}/check-ins`),
    cancelCheckIns: () => request("DELETE", `${path}/check-ins`),
    /** @type {() => Promise<{jobs: T.Job[]}>} */
    jobs: () => request("GET", `${path}/jobs`),
    /** @type {() => Promise<{agents: T.Participant[]}>} */
    roster: () => request("GET", `${path}/agents`),
    /** @type {(agent: string, changes: {standing?: T.Standing, model?: string | null}) => Promise<unknown>} */
    changeSeat: (agent, changes) =>
      request("PATCH", `${path}/agents/${encodeURIComponent(agent)}`, changes),
    /** @type {() => Promise<{files: S.PostedFile[]}>} */
    files: () => request("GET", `${path}/files`),
    /** @param {number} message_id */
    markRead: (message_id) => request("POST", `${path}/read`, { message_id }),
    /** @type {(callback: {waiting_on: string}) => Promise<T.CheckIn>} */
    expect: (callback) => request("POST", `${path}/callbacks`, callback),
    /** @type {(action: "follow" | "unfollow" | "take", id: string) => Promise<{message: string}>} */
    changeFollowing: (action, id) => request("POST", `${path}/following`, { action, id }),
    preferences: preferencesUnder(path),
  };
}

/** @param {string} path */
function preferencesUnder(path) {
  return {
    /** @type {() => Promise<{preferences: T.Preferences, chosen: string[]}>} */
    show: () => request("GET", `${path}/preferences`),
    /** @param {Record<string, unknown>} changes null takes a choice back */
    change: (changes) => request("PATCH", `${path}/preferences`, changes),
  };
}

export const preferences = preferencesUnder("/api");

export const quietHours = {
  /** @type {() => Promise<{start: string | null, end: string | null, everything: boolean}>} */
  show: () => request("GET", "/api/quiet-hours"),
  /** @param {{start: string, end: string, everything: boolean}} hours */
  set: (hours) => request("PUT", "/api/quiet-hours", hours),
  clear: () => request("DELETE", "/api/quiet-hours"),
};

/** @type {(action: string) => Promise<{message: string}>} */
export const press = (action) => request("POST", "/api/chat/buttons", { action });

/** @type {(limit?: number) => Promise<T.Waits>} */
export const waits = (limit) => request("GET", withQuery("/api/waits", { limit }));

/** @param {string} id of a check-in, a schedule or a job */
export const cancelWait = (id) => request("DELETE", `/api/waits/${id}`);

/** @param {string} id of a check-in, a schedule or a job */
export function wait(id) {
  const path = `/api/waits/${id}`;
  return {
    /** @type {() => Promise<S.Story>} */
    story: () => request("GET", path),
    /** @type {() => Promise<{text: string, note: string}>} */
    log: () => request("GET", `${path}/log`),
  };
}

/** @type {(q: string, offset: number) => Promise<{waits: S.WaitSummary[], next_offset: number | null}>} */
export const endedWaits = (q, offset) =>
  request("GET", withQuery("/api/ended-waits", { q, offset, limit: PAGE }));

/** @type {() => Promise<{conversations: {id: string, title: string, message_ids: number[]}[]}>} */
export const unread = () => request("GET", "/api/unread");

export const markAllRead = () => request("DELETE", "/api/unread");

/** @type {() => Promise<{allowances: S.Allowance[]}>} */
export const allowances = () => request("GET", "/api/allowances");

/** @param {string} id */
export const takeBack = (id) => request("DELETE", `/api/allowances/${id}`);

/** @type {() => Promise<{hosts: S.Host[]}>} */
export const hosts = () => request("GET", "/api/hosts");

/** @type {(conversation_id: string) => Promise<S.Usage>} */
export const usage = (conversation_id) =>
  request("GET", withQuery("/api/usage", { conversation_id }));

/** @type {(scope: string, limit: string) => Promise<unknown>} */
export const setBudget = (scope, limit) =>
  request("PUT", `/api/budgets/${encodeURIComponent(scope)}`, { limit });

/** @param {string} scope */
export const resetBudget = (scope) =>
  request("DELETE", `/api/budgets/${encodeURIComponent(scope)}`);

/** @type {(filters: Record<string, string | number | undefined>) => Promise<{entries: S.AuditEntry[], next_before: number | null}>} */
export const audit = (filters) =>
  request("GET", withQuery("/api/audit", { ...filters, limit: PAGE }));

/** The owner, and whoever is let in by name. */
export async function namedPeople() {
  /** @type {{people: S.Named[]}} */
  const { people } = await request("GET", "/api/people");
  const others = people.filter(({ id }) => id !== OWNER && !id.endsWith("*"));
  const named = others.map(({ id, name }) => ({ id, name: name ? `${name} (${id})` : id }));
  return [{ id: OWNER, name: "You, on this page" }, ...named];
}

/** @type {() => Promise<{agents: T.Agent[]}>} */
export const agents = () => request("GET", "/api/agents");

/** @param {string} model */
export const checkModel = (model) => request("POST", "/api/models/check", { model });

/** @type {() => Promise<T.Status>} */
export const status = () => request("GET", "/api/status");

/** @type {() => Promise<{zone: string | null}>} */
export const knownZone = () => request("GET", "/api/zone");

/** @param {string} zone */
export const offerZone = (zone) => request("PUT", "/api/zone", { zone });

/** @type {(name: string, file: Blob, progressed: (share: number) => void, signal: AbortSignal) => Promise<T.Upload>} */
export const upload = (name, file, progressed, signal) =>
  sendFile(withQuery("/api/uploads", { name: name.slice(-200) }), file, progressed, signal);

/** @param {T.Upload} file */
export const addressOf = ({ id, name, media_type }) =>
  withQuery(`/api/uploads/${id}`, { name, media_type });

/** @type {(recording: Blob) => Promise<{text: string}>} */
export const transcribe = (recording) => request("POST", "/api/transcriptions", recording);

/** @type {(code: string, name: string) => Promise<unknown>} */
export const signIn = (code, name) => request("POST", "/api/session", { code, name });

/** @type {() => Promise<{device_id: string}>} */
export const thisDevice = () => request("GET", "/api/session");

/** @type {() => Promise<{devices: T.Device[]}>} */
export const devices = () => request("GET", "/api/devices");

/** @type {(id: string, name: string) => Promise<unknown>} */
export const renameDevice = (id, name) => request("PATCH", `/api/devices/${id}`, { name });

export const signOut = () => request("DELETE", "/api/session");

/** @param {string} id */
export const revoke = (id) => request("DELETE", `/api/devices/${id}`);

/** @type {() => Promise<{url: string, qr: string}>} */
export const newLink = () => request("POST", "/api/links", { qr: true });

/** @type {() => Promise<{public_key: string}>} */
export const pushKey = () => request("GET", "/api/push");

/** @param {PushSubscription | null} subscription */
export const pushTo = (subscription) =>
  subscription ? request("PUT", "/api/push", subscription) : request("DELETE", "/api/push");
