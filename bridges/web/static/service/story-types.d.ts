/** What the API gives about a wait's story, usage, budgets and the audit trail. */

import type { CheckIn, Conversation, Job, Schedule, Upload } from "./types.js";

export interface Named {
  id: string;
  name: string;
}

export interface WaitSummary {
  id: string;
  conversation_id: string;
  kind: CheckIn["kind"] | "job" | "reminder" | "work";
  title: string;
  state: "open" | "paused" | "done" | "failed" | "stopped" | "ended";
  outcome: string;
  started_at: string;
  ended_at: string | null;
}

export interface Story extends WaitSummary {
  conversation: Conversation;
  check_in: CheckIn | null;
  schedule: Schedule | null;
  job: Job | null;
  requester: Named;
  request: string;
  request_message_id: number | null;
  approval: string;
  agent_id: string;
  host: string | null;
  followers: Named[];
  allowances: Allowance[];
  callback: { url: string; warning: string | null; reported_at: string | null } | null;
  steps: Step[];
  more_steps: boolean;
  chart: Chart | null;
  files: PostedFile[];
  spent: Spent;
  has_log: boolean;
}

export interface Step {
  at: string;
  kind:
    | "start"
    | "armed"
    | "look"
    | "pause"
    | "resume"
    | "approval"
    | "question"
    | "message"
    | "note"
    | "end";
  title: string;
  detail: string;
  due_at: string | null;
  text: string;
  label: string;
  message_id: number | null;
  heir_id: string | null;
}

export type Point = [seconds: number, share: number];

export interface Run {
  id: string | null;
  seconds: number | null;
  points: Point[];
}

export interface Chart {
  started_at: string;
  run: Run;
  estimate: number | null;
  first_estimate: number | null;
  earlier: Run[];
}

export interface PostedFile extends Upload {
  message_id: number;
  author_name: string;
  created_at: string;
}

export interface Allowance {
  id: string;
  conversation_id: string;
  wait_id: string | null;
  waiting_on: string;
  request: string;
  granted_by: Named;
}

export interface Host {
  name: string;
  workdir: string;
  running: number;
  out_of_reach: string | null;
}

export interface Spent {
  turns: number;
  tokens_in: number;
  tokens_out: number;
  tokens_cached: number;
  tokens_unpriced: number;
  cost: number | null;
}

export type Share = Spent & Named;

export interface Period {
  total: Spent;
  by_person: Share[];
  by_agent: Share[];
  by_model: Share[];
  by_wait: Share[];
}

export interface Budget {
  scope: string;
  name: string;
  unit: "dollars" | "tokens";
  limit: number | null;
  used: number | null;
  reached: boolean;
  chosen: boolean;
}

export interface Usage {
  total: Spent;
  automatic: Spent;
  today: Period;
  month: Period;
  zone: string;
  budgets: Budget[];
}

export interface AuditEntry {
  id: number;
  at: string;
  action: string;
  who: string;
  conversation_id: string | null;
  place: string;
  subject_id: string | null;
  detail: string;
  approval: string;
}
