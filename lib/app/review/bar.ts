import type { Severity } from "../../core/finding.ts";
import { UsageError } from "../../core/refusal.ts";
import { whyInconclusive } from "../../review/assemble_report.ts";
import { meetsThreshold, type Threshold } from "../../review/findings/fail_on.ts";
import type { Report } from "../../review/report.ts";

/** What a report is failed on. */
export type Bar = {
  failOn?: Threshold;
  minSeverity?: Severity;
};

export function barOf({ failOn, minSeverity }: Bar): Bar {
  if (minSeverity && !failOn) throw new UsageError("--min-severity narrows --fail-on, so give that too");
  return { failOn, minSeverity };
}

/** Why `meetsBar` could not say. */
export function whyUnjudged(report: Report): string {
  return whyInconclusive(report) ??
    "reproductions were not replayed to a result. Mend the cause, or fail on a severity.";
}

export function meetsBar(report: Report, { failOn, minSeverity }: Bar): ReturnType<typeof meetsThreshold> {
  return failOn ? meetsThreshold(report, failOn, minSeverity) : "not-met";
}
