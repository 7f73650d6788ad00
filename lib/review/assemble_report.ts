import { weakest } from "../core/containment.ts";
import { counts, type Finding, isProven } from "../core/finding.ts";
import type { Failure } from "../core/outcome.ts";
import { oneLine } from "../core/plain_text.ts";
import { maskFinding } from "./findings/mask_finding.ts";
import { mergeFindings } from "./findings/merge_findings.ts";
import { type Report, REPORT_VERSION, type RunRecord, type Verdict, type Withheld } from "./report.ts";
import { withheldOf } from "./prompt/material.ts";

/** What a report is made from. All the rest of it is derived, so that shards and saved reviews derive it alike. */
export interface ReportParts
  extends Pick<Report, "id" | "created_at" | "target" | "replayed" | "shard" | "cached" | "duration_s"> {
  runs: RunRecord[];
  /** Findings that no run made: nox's own, and proven ones carried over from earlier reviews. */
  otherFindings: Finding[];
  withheld: Withheld;
  warnings: string[];
  /** Why the review as a whole did not happen. */
  failure?: Failure;
}

export function newReviewId(): string {
  return `r-${crypto.randomUUID().replaceAll("-", "").slice(0, 10)}`;
}

export function blankParts(id: string | null): ReportParts {
  return {
    id,
    created_at: new Date().toISOString(),
    target: null,
    replayed: false,
    shard: null,
    cached: false,
    duration_s: 0,
    runs: [],
    otherFindings: [],
    withheld: withheldOf(),
    warnings: [],
  };
}

/** The findings of all runs as one list, with their exact reproductions. */
export function findingsOf({ runs, otherFindings }: ReportParts): Finding[] {
  return mergeFindings([...runs.map((run) => run.findings), otherFindings]);
}

/** A report is for showing and saving, so all of it is masked. */
export function assembleReport(parts: ReportParts): Report {
  const runs = parts.runs.map((run) => ({ ...run, findings: run.findings.map(maskFinding) }));
  const failure = parts.failure ?? failureAmong(runs);
  const findings = findingsOf(parts).map(maskFinding);
  const distinct = (pick: (run: RunRecord) => string | null): string | null =>
    [...new Set(runs.map(pick))].filter((value) => value !== null).join(", ") || null;
  const containment = weakest(runs.map((run) => run.containment));
  const costs = runs.map(({ usage }) => usage.cost_usd);
  return {
    version: REPORT_VERSION,
    id: parts.id,
    created_at: parts.created_at,
    status: failure?.status ?? "ok",
    verdict: failure || runs.length === 0 ? null : verdictOf(runs, findings),
    reason: failure?.reason ?? null,
    cause: failure?.cause ?? null,
    detail: failure?.detail ?? null,
    summary: perRun(runs, (run) => run.summary).join("\n") || null,
    target: parts.target,
    findings,
    mutations: runs.flatMap((run) => run.mutations),
    runs,
    harness: distinct((run) => run.harness),
    harness_version: distinct((run) => run.harness_version),
    verified_against: distinct((run) => run.verified_against),
    model: distinct((run) => run.model),
    model_class: distinct((run) => run.model_class),
    heartbeat: distinct((run) => run.heartbeat),
    raw: runs.length === 1 ? runs[0]?.raw ?? "" : "",
    truncated: containment.truncated,
    containment: { ...containment, ...parts.withheld },
    replayed: parts.replayed,
    shard: parts.shard,
    cached: parts.cached,
    duration_s: parts.duration_s,
    cost_usd: costs.length === 0
      ? null
      : costs.reduce((sum, cost) => sum === null || cost === null ? null : sum + cost),
    warnings: [
      ...new Set([...parts.warnings, ...runs.flatMap((run) => run.warnings)].map((text) => oneLine(text))),
    ],
  };
}

/** The inverse of `assembleReport`, for joining shards and for bringing a saved report up to date. */
export function partsOf(report: Report): ReportParts {
  const { neutralized, neutralized_total, omitted, omitted_total, filtered, filtered_total } =
    report.containment;
  const { runs, status, reason, cause, detail } = report;
  const fromRuns = new Set(mergeFindings(runs.map((run) => run.findings)).map(({ id }) => id));
  const runWarnings = new Set(runs.flatMap((run) => run.warnings).map((text) => oneLine(text)));
  const failedAlone = status !== "ok" && runs.every((run) => run.status === "ok");
  return {
    ...report,
    otherFindings: report.findings.filter(({ id }) => !fromRuns.has(id)),
    withheld: { neutralized, neutralized_total, omitted, omitted_total, filtered, filtered_total },
    warnings: report.warnings.filter((text) => !runWarnings.has(text)),
    failure: failedAlone
      ? { status, reason: reason ?? "malformed_output", cause: cause ?? "unknown", detail: detail ?? "" }
      : undefined,
  };
}

export function runLabel(
  { stage, reviewer, part, parts }: Pick<RunRecord, "stage" | "reviewer" | "part" | "parts">,
): string {
  return `${stage} (${reviewer})${parts > 1 ? ` part ${part}/${parts}` : ""}`;
}

export function verdictOf(runs: readonly RunRecord[], findings: readonly Finding[]): Verdict {
  const isSerious = (finding: Finding): boolean =>
    counts(finding) && (isProven(finding) || finding.severity === "block" || finding.severity === "high");
  return runs.every((run) => run.verdict === "approve") && !findings.some(isSerious)
    ? "approve"
    : "needs-attention";
}

/** A reviewer that neither approves nor finds anything is saying that it could not examine the change. */
export function whyInconclusive({ runs }: Pick<Report, "runs">): string | undefined {
  const run = runs.find(({ verdict, findings, mutations }) =>
    verdict === "needs-attention" && findings.length + mutations.length === 0
  );
  return run && `${runLabel(run)} neither approved nor gave a finding: ${oneLine(run.summary ?? "", 300)}`;
}

function failureAmong(runs: readonly RunRecord[]): Failure | undefined {
  const failed = runs.find(({ status }) => status === "error") ?? runs.find(({ status }) => status !== "ok");
  if (failed === undefined || failed.status === "ok") return undefined;
  const detail = oneLine(perRun(runs, (run) => run.detail).join(" "), 1024);
  return {
    status: failed.status,
    reason: failed.reason ?? "malformed_output",
    cause: failed.cause ?? "unknown",
    detail,
  };
}

/** What the runs said, under their names when there are several. Runs that said the same share a line. */
function perRun(runs: readonly RunRecord[], pick: (run: RunRecord) => string | null): string[] {
  return [...Map.groupBy(runs, pick)].flatMap(([text, alike]) =>
    text ? [runs.length > 1 ? `${alike.map(runLabel).join(", ")}: ${text}` : text] : []
  );
}
