import { sha256 } from "./digest.ts";

/** Most severe first. */
export const SEVERITIES = ["block", "high", "warn", "suggest"] as const;
export type Severity = typeof SEVERITIES[number];

export const KINDS = ["defect", "mismatch", "missing-risk", "simplification"] as const;
export const CONFIDENCES = ["high", "medium", "low"] as const;

export const PROOF_STATUSES = [
  "regression",
  "new-code",
  "also-on-base",
  "not-reproduced",
  "flaky",
  "could-not-run",
] as const;

export const FIX_RESULTS = ["turns-green", "stays-red", "could-not-run"] as const;

/** In `file`, the one occurrence of `find` becomes `replace`. */
export interface Edit {
  file: string;
  find: string;
  replace: string;
}

/** A reviewer's recipe for making a defect happen. */
export interface Reproduction {
  files: { path: string; content: string }[];
  command: string;
  /** Text that the failure prints. */
  expect: string;
}

/** What one side of the change did when nox ran a command there. */
export interface Observation {
  /** Null when it was stopped. */
  exit_code: number | null;
  /** The end of its output, as plain text. */
  output: string;
}

/** What nox saw when it replayed a reproduction. A side that was not run is null. */
export interface Proof {
  status: typeof PROOF_STATUSES[number];
  command: string;
  change: Observation | null;
  base: Observation | null;
  /** Why it could not run, or what limits the result. */
  detail: string | null;
  /** What the reproduction did once the finding's fix was applied. Null if no fix was offered. */
  fix: typeof FIX_RESULTS[number] | null;
  /** Why the fix did not turn it green. */
  fix_detail: string | null;
}

/** What came of sending a reproduction back to its reviewer. */
export interface SecondTry {
  /** The status that the first reproduction had. */
  first: Proof["status"];
  result: "replaced" | "withdrawn" | "unchanged";
  /** The reviewer's reason for withdrawing, or why its new reproduction was not taken. */
  detail: string | null;
}

/**
 * Field names are those of the JSON report. Prose is plain and masked. In the ledger, and until a report is
 * assembled, `reproduction` and `fix` hold the reviewer's exact bytes: show them only through `maskFinding`.
 */
export interface Finding {
  id: string;
  /** `harness` is a model's claim; `nox` is nox's own account. */
  origin: "harness" | "nox";
  stage: string | null;
  reviewers: string[];
  severity: Severity;
  kind: typeof KINDS[number];
  confidence: typeof CONFIDENCES[number];
  title: string;
  body: string;
  file: string | null;
  line_start: number | null;
  line_end: number | null;
  /** False when the cited file or line is not in the change's tree. */
  located: boolean;
  /** The function or class that the cited line is in, as far as nox can tell. */
  scope: string | null;
  quote: string | null;
  recommendation: string | null;
  reproduction: Reproduction | null;
  /** The edits with which the reviewer would mend the defect. */
  fix: Edit[] | null;
  proof: Proof | null;
  second_try: SecondTry | null;
  /** By its own reviewer, on the second try. */
  withdrawn: boolean;
  dismissed: boolean;
  /** Of a gate's finding that no waiver lifts. */
  binding?: true;
}

/** A reviewer's claim that `command` fails once the edit is made. */
export interface Mutation extends Edit {
  test: string;
  command: string;
}

export interface MutationResult extends Mutation {
  result: "red" | "stayed-green" | "could-not-run";
  detail: string | null;
}

export function findingId(parts: readonly string[]): string {
  return `f-${sha256(JSON.stringify(parts)).slice(0, 10)}`;
}

export function isProven(finding: Pick<Finding, "proof">): boolean {
  return finding.proof?.status === "regression" || finding.proof?.status === "new-code";
}

/** Whether nox saw the reproduction fail as it said it would, whatever the base does. */
export function showsDefect(proof: Pick<Proof, "status"> | null | undefined): boolean {
  return proof?.status === "regression" || proof?.status === "new-code" || proof?.status === "also-on-base";
}

/** Whether a finding has a say in verdicts and exit codes. */
export function counts({ dismissed, withdrawn }: Pick<Finding, "dismissed" | "withdrawn">): boolean {
  return !dismissed && !withdrawn;
}

/** `file:line`, as far as the finding gives them. */
export function placeOf({ file, line_start }: Pick<Finding, "file" | "line_start">): string | null {
  return file === null || line_start === null ? file : `${file}:${line_start}`;
}
