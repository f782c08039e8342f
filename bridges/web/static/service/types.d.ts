/** What the API gives, as far as the page reads it. docs/api.md has the rest. */

export interface Conversation {
  id: string;
  platform: string;
  title: string;
  lead: string;
  model: string;
  busy: boolean;
  possibly_stuck: boolean;
  awaiting_answer: boolean;
  gone: string | null;
  archived: boolean;
  turns_left: number;
  next_schedule_at: string | null;
  waits: Timing[];
  unread: number;
  match: { message_id: number; author_name: string; pieces: string[] } | null;
  updated_at: string;
}

export interface Upload {
  id: string;
  name: string;
  media_type: string;
}

export interface Glance {
  summary: string;
  details: string;
  notes: string;
}

export interface Tool {
  call_id: string;
  name: string;
  input: Record<string, unknown>;
  output: string | null;
  failed: boolean;
}

export type State = "waiting" | "done" | "needs_answer" | "blocked" | "continuing" | "failed";

export interface Message {
  id: number;
  conversation_id: string;
  kind: "person" | "reply" | "status" | "reminder" | "notice" | "card" | "ask";
  author_id: string | null;
  author_name: string;
  text: string;
  glance: Glance | null;
  label: string;
  state: State | null;
  card: string;
  buttons: { label: string; action: string }[];
  pings: string[];
  files: Upload[];
  turn_id: number | null;
  subject_id: string | null;
  deleted: boolean;
  revision: number;
  key: string | null;
  heard_after: number | null;
  created_at: string;
  tools?: Tool[];
}

export interface Turn {
  id: number;
  agent_id: string;
  cause: string;
  text: string;
  thinking: string;
  tools: Tool[];
}

export interface Ask {
  id: string;
  kind: "approval" | "question" | "countdown" | "zone" | "when";
  text: string;
  options: string[];
  expires_at: string;
}

export interface Queued {
  turn_id: number;
  message_id: number | null;
  requester_id: string;
  text: string;
  steer: boolean;
  agent_id: string;
  agent_ids: string[];
  heard_by: string[];
}

export interface CheckIn {
  id: string;
  conversation_id: string;
  agent_id: string;
  waiting_on: string;
  reason: string;
  status: "armed" | "queued" | "put_off" | "held" | "looking";
  paused: string | null;
  pause_reason: string | null;
  followers: string[];
  due_at: string;
  armed_at: string;
  created_at: string;
  backup: boolean;
  job_id: string | null;
  fraction: number | null;
  evidence: string;
  watch: boolean;
  kind: "check_in" | "watch" | "callback" | "heartbeat";
}

export type Timing = Pick<CheckIn, "kind" | "status" | "due_at">;

export interface Schedule {
  id: string;
  conversation_id: string;
  kind: "words" | "work";
  text: string;
  due_at: string;
  repeats: string | null;
  paused: string | null;
  pause_reason: string | null;
  status: string;
}

export interface Job {
  id: string;
  conversation_id: string;
  command: string;
  tail: string;
  remote: string | null;
  started_at: string;
  ended_at: string | null;
}

export interface Waits {
  seq: number;
  check_ins: CheckIn[];
  schedules: Schedule[];
  jobs: Job[];
  conversations: Conversation[];
  more: boolean;
}

export interface Agent {
  id: string;
  model: string;
  busy: boolean;
  default: boolean;
}

export type Standing = "lead" | "here" | "muted" | "absent";

export interface Participant extends Omit<Agent, "default"> {
  overridden: boolean;
  standing: Standing;
}

export interface Preferences {
  steer: boolean;
  long_turns: boolean;
  run_time: number;
  quiet_time: number;
  message: string;
  notify: boolean;
  escalate_after: number;
  escalate_repeats: number;
  escalate_to: string;
}

export interface Device {
  id: string;
  name: string;
  pushes: boolean;
  created_at: string;
  seen_at: string;
}

export interface Status {
  bridges: { platform: string; connected: boolean; detail: string }[];
  faults: Record<string, string>;
  outbox: { depth: number; oldest_seconds: number | null };
}

type Of<Type, Payload = unknown> = {
  seq: number;
  type: Type;
  payload: { conversation_id?: string } & Payload;
};

export type ServiceEvent =
  | Of<"chat.message.created" | "chat.message.updated", Message>
  | Of<"chat.job.changed", { job: Job }>
  | Of<"chat.turn.changed", { turn_id: number; status: string }>
  | Of<"message_start", { turn_id: number; agent_id: string; cause: string }>
  | Of<"content_delta" | "thinking_delta", { turn_id: number; text: string }>
  | Of<"tool_start", { turn_id: number } & Pick<Tool, "call_id" | "name" | "input">>
  | Of<"tool_result", { turn_id: number } & Pick<Tool, "call_id" | "output" | "failed">>
  | Of<"message_complete" | "cancelled" | "error", { turn_id: number }>
  | Of<"chat.conversation.changed" | "chat.conversation.deleted">
  | Of<"chat.check_in.changed" | "chat.schedule.changed" | "chat.ask.changed">
  | Of<"devices.changed" | "preferences.changed" | "reload">;
