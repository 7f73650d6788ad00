import type { Finding } from "../../core/finding.ts";
import type { EventOf, Judgement } from "./events.ts";
import type { Plan } from "../plan/plan.ts";

export type Escalation = Pick<EventOf<"task_escalated">, "reason" | "category" | "detail" | "patch">;

/** What has happened to one task. */
export interface Progress {
  /** Attempts charged since it was planned or last reopened. */
  attempts: number;
  claim: { base_commit: string; claimed_at: string } | null;
  /** The commit under its first attempt. */
  start: string | null;
  /** The selectors that it was verified for, before the plan gave it others. */
  proved: string[];
  /** What reviewers proved of its rejected attempts, under its present wording. */
  proofs: Finding[];
  /** Every attempt that was judged, oldest first. */
  judgements: Judgement[];
  verified: EventOf<"task_verified"> | null;
  commit: string | null;
  escalation: Escalation | null;
  /** A person has looked at it, so the work may be there already. */
  reopened: boolean;
  /** It was verified once, and a person wants it done again. */
  isRedone: boolean;
  isSkipped: boolean;
  /** The words that it was verified against, and whether the plan now has others. */
  wording: string;
  isStale: boolean;
  /** From `retry --note`, oldest first. */
  notes: string[];
  /** The path of its latest prompt. */
  dispatched: string;
  /** The latest turn that did any work. */
  previous: { prompt: string; summary: string; isUnfinished: boolean } | null;
  /** Of a test task: why an implementer holds its tests to be wrong. */
  objection: string | null;
  /** Of an implementation: its tests have been back to their author. */
  hasDisputed: boolean;
}

/** All that the log says. It is a pure fold: the same events always give the same state. */
export interface State {
  events: number;
  plan: Plan | null;
  plannedAt: string;
  /** The hash of the spec that this one replaced. */
  supersedes: string | null;
  approval: EventOf<"plan_approved"> | null;
  progress: Map<string, Progress>;
  /** Of every plan so far. */
  judgements: Judgement[];
  /** Verified, and not yet known to be committed. */
  landing: EventOf<"task_verified"> | null;
  /** A run that has started and not ended. */
  openRun: string | null;
  lastRun: EventOf<"run_started"> | null;
  /** The rate limit that the open run is waiting out. */
  waiting: EventOf<"run_waiting"> | null;
  /** The branches that runs have built on. */
  branches: Set<string>;
  /** This plan's latest commit, and the branch of its own that it is on. */
  landed: { verified: EventOf<"task_verified">; commit: string; branch: string | null } | null;
  /** The review of the whole result, unless more work has landed since. */
  review: EventOf<"plan_reviewed"> | null;
  /** What the last such review proved, whatever has landed since. */
  proofs: Finding[];
  /** The plan's records get a commit of their own, without prompts and patches. */
  keepsRecordsApart: boolean;
  /** On this plan: the time of its runs, and what harnesses reported. */
  spent: { milliseconds: number; usd: number | null };
  lastEventAt: number;
}

export function emptyState(): State {
  return {
    events: 0,
    plan: null,
    plannedAt: "",
    supersedes: null,
    approval: null,
    progress: new Map(),
    judgements: [],
    landing: null,
    openRun: null,
    lastRun: null,
    waiting: null,
    branches: new Set(),
    landed: null,
    review: null,
    proofs: [],
    keepsRecordsApart: false,
    spent: { milliseconds: 0, usd: null },
    lastEventAt: 0,
  };
}

export function progressOf(state: State, id: string): Progress {
  return state.progress.get(id) ??
    {
      attempts: 0,
      claim: null,
      start: null,
      proved: [],
      proofs: [],
      judgements: [],
      verified: null,
      commit: null,
      escalation: null,
      reopened: false,
      isRedone: false,
      isSkipped: false,
      wording: "",
      isStale: false,
      notes: [],
      dispatched: "",
      previous: null,
      objection: null,
      hasDisputed: false,
    };
}

export function verifiedIds(state: State, { tasks }: Plan): string[] {
  return tasks.map(({ id }) => id).filter((id) => progressOf(state, id).verified);
}
