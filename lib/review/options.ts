import { DEFAULT_TIMEOUT_S, type StageName } from "../config/schema.ts";
import type { Agent } from "../turn/agent.ts";
import type { Unreviewed } from "./narrow/selection.ts";

/** What one review is asked to do. Every switch is off unless it says otherwise. */
export interface ReviewOptions {
  agents: readonly Agent[];
  stages: readonly StageName[];
  /** These two narrow what reviewers are asked about. */
  only?: readonly string[];
  unreviewed?: Unreviewed;
  execute?: boolean;
  history?: boolean;
  showAgentFiles?: boolean;
  /** False keeps the task loop's records out of what `showAgentFiles` quotes. */
  quoteRecords?: boolean;
  focus?: string;
  /** Paths of files that the user named. */
  claims?: string;
  evidence?: readonly string[];
  evidenceStages?: readonly StageName[];
  /** How many suggestions `improve` may make. */
  max?: number;
  /** These two are on unless false. */
  replay?: boolean;
  secondTry?: boolean;
  jobs?: number;
  /** In place of each harness's own `timeout`. */
  timeoutMs?: number;
  /** The setting that it comes from, where that is not `--timeout`. */
  clockSetting?: string;
  /** Stops every turn and replay. What was finished by then is still reported. */
  deadline?: AbortSignal;
  shard?: { index: number; count: number };
  authoredBy?: string;
  /** Outside the sandbox, run each harness with the user's own settings and these arguments. */
  ownArgs?(harness: string): readonly string[];
}

export const DEFAULT_MAX_SUGGESTIONS = 5;
export const DEFAULT_JOBS = 6;
export function wallClockMs({ timeoutMs }: ReviewOptions, agent: Agent): number {
  return timeoutMs ?? (agent.settings.timeout ?? DEFAULT_TIMEOUT_S) * 1000;
}

export function longestClockMs(options: ReviewOptions): number {
  return Math.max(...options.agents.map((agent) => wallClockMs(options, agent)));
}
