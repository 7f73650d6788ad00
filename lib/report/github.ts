import { counts, type Finding, placeOf } from "../core/finding.ts";
import { escapeName, oneLine, plainText, withoutLogCommands } from "../core/plain_text.ts";
import { count } from "../core/wording.ts";
import { runLabel } from "../review/assemble_report.ts";
import type { Report } from "../review/report.ts";
import { findingText } from "./finding_text.ts";
import { headline, marksOf, narrowedLine, stampFields, targetLine, whyUnanswered } from "./review_wording.ts";

const LEVELS = { block: "error", high: "error", warn: "warning", suggest: "notice" } as const;

type Level = typeof LEVELS[keyof typeof LEVELS];

/** GitHub Actions annotations, one on each line. GitHub shows only the first few, so the outcome comes first. */
export function renderGithub(report: Report): string {
  const { target, findings, runs, warnings } = report;
  const detail = whyUnanswered(report);
  const facts = [
    detail,
    target && `${target.label}: ${targetLine(target)}`,
    target?.narrowed && narrowedLine(target.narrowed),
    target && count(findings.filter(counts).length, "finding"),
    `containment: ${stampFields(report).map((field) => field.join("=")).join(" ")}`,
  ];
  const outcome = facts.flatMap((fact) => fact ? [oneLine(fact)] : []).join("\n");
  return [
    annotation(detail === undefined ? "notice" : "error", { title: `nox: ${headline(report)}` }, outcome),
    ...runs.filter((run) => run.status !== "ok").map((run) =>
      annotation(
        "error",
        { title: `nox: ${runLabel(run)} failed (${run.reason})` },
        oneLine(run.detail ?? ""),
      )
    ),
    ...findings.map(findingAnnotation),
    ...warnings.map((warning) => annotation("warning", { title: "nox" }, oneLine(warning))),
  ].join("\n");
}

export function findingAnnotation(finding: Finding): string {
  const { severity, file, line_start, line_end, located, proof } = finding;
  const labels = [severity, ...(proof ? [proof.status] : []), ...marksOf(finding)];
  const title = `[${labels.join(", ")}] ${oneLine(finding.title, 200)}`;
  // A name that had to be escaped is not that of any file GitHub could attach the annotation to.
  const isAttached = located && file !== null && withoutLogCommands(escapeName(file)) === file;
  const place = isAttached && { file, line: line_start, endLine: line_start && line_end };
  const cited = placeOf(finding);
  // The log shows only the message, so it repeats the title and the place.
  const message = `${title}${cited ? ` (${escapeName(cited)})` : ""}\n${findingText(finding)}`;
  return annotation(counts(finding) ? LEVELS[severity] : "notice", { ...place, title }, message);
}

export function annotation(
  level: Level,
  properties: Record<string, string | number | null>,
  message: string,
): string {
  const pairs = Object.entries(properties).filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}=${escaped(String(value), /[%\n:,]/g)}`);
  return `::${level} ${pairs.join(",")}::${escaped(message, /[%\n]/g)}`;
}

/** The runner decodes the message and writes it to the log, where `##[` would open a group or colour a line. */
function escaped(text: string, special: RegExp): string {
  return withoutLogCommands(plainText(text)).replace(special, encodeURIComponent);
}
