import { counts, type Finding, isProven, SEVERITIES, type Severity } from "../../core/finding.ts";
import { whyInconclusive } from "../assemble_report.ts";
import type { Report } from "../report.ts";

export const THRESHOLDS = [...SEVERITIES, "proven", "regression"] as const;
export type Threshold = typeof THRESHOLDS[number];

/** Whether a report meets `--fail-on` with a finding of at least `least`. It is `unknown` where a reviewer was inconclusive, or the answer needed replays and there were none. */
export function meetsThreshold(
  report: Report,
  threshold: Threshold,
  least: Severity = "suggest",
): "met" | "not-met" | "unknown" {
  if (
    report.findings.some((finding) => counts(finding) && meets(finding, threshold) && meets(finding, least))
  ) return "met";
  if (whyInconclusive(report)) return "unknown";
  return (threshold === "proven" || threshold === "regression") && !report.replayed ? "unknown" : "not-met";
}

function meets(finding: Finding, threshold: Threshold): boolean {
  if (threshold === "proven") return isProven(finding);
  if (threshold === "regression") return finding.proof?.status === "regression";
  return SEVERITIES.indexOf(finding.severity) <= SEVERITIES.indexOf(threshold);
}
