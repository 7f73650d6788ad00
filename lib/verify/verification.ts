import type { Checks } from "../checks/results.ts";
import type { Finding } from "../core/finding.ts";
import type { Cause, Reason, Status } from "../core/outcome.ts";
import type { MutantResult } from "./evidence/evidence.ts";
import type { TrialRecord } from "./evidence/trials.ts";
import { type GateResult, unreachedRow } from "./ruling.ts";
import { VERIFY_ROWS } from "./verify_policy.ts";

export const VERIFICATION_VERSION = 1;

/** The result of `verify`. This is its JSON report. */
export interface Verification {
  version: typeof VERIFICATION_VERSION;
  /** Not `ok` when nox could not check the change: the verdict is then `fail`, and says nothing about the code. */
  status: Status;
  verdict: "pass" | "fail";
  reason: Reason | null;
  cause: Cause | null;
  detail: string | null;
  target: { label: string; base: string; head: string; files: number } | null;
  checks: Checks | null;
  gates: GateResult[];
  /** Each complaint of a gate, with the gate as its `stage`. A waived one is `dismissed`. */
  findings: Finding[];
  /** The id of every test that was skipped on the change. */
  skipped: string[];
  /** Null without `--mutate`. */
  mutants: { results: MutantResult[]; untried: number } | null;
  runs: TrialRecord[];
  sandboxed: boolean;
  duration_s: number;
  warnings: string[];
}

/** The report of a `verify` that got as far as this failure and no further. */
export function unverified(
  failure: Pick<Verification, "status" | "reason" | "cause" | "detail">,
): Verification {
  return {
    version: VERIFICATION_VERSION,
    status: failure.status,
    verdict: "fail",
    reason: failure.reason,
    cause: failure.cause,
    detail: failure.detail,
    target: null,
    checks: null,
    gates: VERIFY_ROWS.map(({ name }) => unreachedRow(name).gate),
    findings: [],
    skipped: [],
    mutants: null,
    runs: [],
    sandboxed: false,
    duration_s: 0,
    warnings: [],
  };
}
