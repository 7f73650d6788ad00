import type { Outcome } from "../core/outcome.ts";
import type { Agent } from "./agent.ts";
import type { Access, Role } from "./role.ts";

/** Pieces that are sent one after another. Bytes are not copied, so a large diff is held only once. */
export type Prompt = readonly (string | Uint8Array)[];

export type Reading<T> = { value: T } | { problems: string[] };

/** How an answer is asked for, read and, when it does not validate, asked for again. */
export interface ReplyFormat<T> {
  /** JSON Schema in the strict subset that every harness accepts. */
  schema: Record<string, unknown>;
  /** Given the final answer, in which login values and credential shapes are already masked, and the one that it corrects. */
  read(answer: string, refused?: string): Reading<T>;
  /** `read` gets the answer with login values alone masked, and must mask whatever of it is shown. */
  exact?: boolean;
  repairs: number;
  /** The rules that a repair prompt repeats. */
  reminder: string;
}

/** One request to one agent. Reviewing, planning, implementing and fixing are all turns. */
export interface Turn<T> {
  agent: Agent;
  role: Role;
  stage: string;
  /** Names the turn in progress lines. */
  label: string;
  access: Access;
  /** From `buildAgentCheckout`. Several `read` and `execute` turns may share one. */
  checkout: string;
  /** From `findDependencies`; empty unless the agent runs commands. */
  dependencies: readonly string[];
  /** Folders that the prompt refers to by their host paths. */
  attachments: readonly string[];
  prompt: Prompt;
  reply: ReplyFormat<T>;
  /** What is left of the wall clock, repairs included. `Infinity` for none. */
  timeoutMs: number;
  /** The setting that gives it longer, where that is not `--timeout`. */
  clockSetting?: string;
  maxTurns?: number;
  maxCostUsd?: number;
  /** Outside the sandbox only: run with the user's own settings and these arguments in place of nox's limits. */
  ownSettings?: { args: readonly string[] };
}

export type TurnOutcome<T> = Outcome<T> & {
  /** As the harness reported it, or else as nox asked for it. */
  model: string | null;
  harnessVersion: string | null;
  heartbeat: "events" | "bytes";
  /** The final answer; after a failure, the end of what there was, and of stderr. Masked, plain and bounded. */
  raw: string;
  /** The exact login values that the agent could read. Nothing that holds one may be printed or committed. */
  loginValues: readonly string[];
};
