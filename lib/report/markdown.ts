import { type Finding, type MutationResult, placeOf } from "../core/finding.ts";
import { withoutLogCommands } from "../core/plain_text.ts";
import { blockItems, notice, reportEnding } from "../gloss/block_items.ts";
import type { Report, RunRecord } from "../review/report.ts";
import { code, inline, line, quote, quoteCode } from "./markdown_text.ts";
import {
  afterthoughts,
  attribution,
  failureLog,
  headline,
  isPartial,
  marksOf,
  proofLine,
  proofSides,
  runFacts,
  stampFields,
  targetLine,
  UNTRUSTED,
  whyUnanswered,
  withheldLists,
} from "./review_wording.ts";

/** A section for each stage and reviewer, ending in the `gloss-findings` block and the VERDICT line. */
export function renderMarkdown(report: Report, command = "nox review"): string {
  const { target, shard, verdict, detail, runs } = report;
  const facts = [
    target && targetLine(target),
    report.id && `id ${report.id}`,
    report.cached && "from a saved review",
  ];
  const blocks = [
    `# ${command}${target ? ` ${inline(target.label)}` : ""}`,
    `**${headline(report)}** · ${inline(facts.filter(Boolean).join(" · "))}`,
    // A run's failure is told in its own section.
    ...(detail && runs.every((run) => run.status === "ok") ? [quote(detail)] : []),
    ...(runs.length > 0 ? [`_${UNTRUSTED}_`] : []),
    ...findingSections(report),
    ...section("Mutations", report.mutations.map(mutationLine)),
    ...section("Containment", containmentLines(report)),
    ...section("Warnings", report.warnings.map(line)),
  ];
  // git-gloss would record CLEAN for whole commits.
  const gap = whyUnanswered(report) !== undefined
    ? "no-review"
    : (isPartial(report) || (shard?.count ?? 1) > 1) && "partial-review";
  const items = blockItems(report.findings, gap ? [notice(gap, headline(report))] : []);
  const ending = reportEnding(items, !gap && verdict === "approve" ? "clean" : "issues");
  return withoutLogCommands([...blocks, ending].join("\n\n"));
}

export function section(title: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [`## ${title}`, items.map((item) => `- ${item}`).join("\n")];
}

/** Each finding is written out once, under the first reviewer that made it. */
function findingSections({ runs, findings }: Report): string[] {
  const shown = new Set<Finding>();
  const sections = [...Map.groupBy(runs, ({ stage, reviewer }) => `${stage} (${reviewer})`)].flatMap(
    ([title, parts]) => {
      const own = findings.filter((finding) => parts.some((run) => isFrom(run, finding)));
      const blocks = own.flatMap((finding) =>
        shown.has(finding)
          ? [`Also found here, and shown above: ${inline(finding.title)}`]
          : findingBlocks(finding)
      );
      for (const finding of own) shown.add(finding);
      return [`## ${inline(title)}`, ...parts.flatMap(runBlocks), ...blocks];
    },
  );
  const others = findings.filter((finding) => !shown.has(finding));
  return [...sections, ...(others.length > 0 ? ["## From nox", ...others.flatMap(findingBlocks)] : [])];
}

function isFrom(run: RunRecord, { id, origin, stage, reviewers }: Finding): boolean {
  return run.findings.some((own) => own.id === id) ||
    (origin === "harness" && stage === run.stage && reviewers.includes(run.reviewer));
}

function runBlocks(run: RunRecord): string[] {
  const part = run.parts > 1 ? `Part ${run.part} of ${run.parts}: ` : "";
  if (run.status === "ok") {
    return [
      `${part}**${run.verdict}** · ${inline(runFacts(run))}`,
      ...(run.summary ? [quote(run.summary)] : []),
    ];
  }
  const log = failureLog(run);
  return [
    `${part}**Failed (${run.status}: ${run.reason}).** ${inline(run.detail ?? "")}`.trimEnd(),
    ...(log ? [quoteCode(log)] : []),
  ];
}

export function findingBlocks(finding: Finding): string[] {
  const { id, severity, title, body, recommendation, proof } = finding;
  const place = placeOf(finding);
  return [
    `### ${[severity, ...marksOf(finding)].join(", ")}: ${inline(title)}`,
    [place && `At ${code(place)}`, `id ${code(id)}`, inline(attribution(finding))].filter(Boolean).join(
      " · ",
    ),
    ...(body.trim() ? [quote(body)] : []),
    ...(recommendation ? ["Recommendation:", quote(recommendation)] : []),
    ...(proof === null ? [] : [
      `**Proof** · ${inline(proofLine(proof))}`,
      quoteCode(proof.command),
      ...proofSides(proof).flatMap(({ caption, output }) =>
        output ? [caption, quoteCode(output)] : [caption]
      ),
    ]),
    ...afterthoughts(finding).map(([label, text]) => `**${label}** · ${inline(text)}`),
  ];
}

function mutationLine({ result, test, command, file, find, replace, detail }: MutationResult): string {
  return `**${result}**: ${inline(test)} (${code(command)}), with ${code(find)} changed to ${
    code(replace)
  } ` +
    `in ${code(file)}${detail ? `: ${inline(detail)}` : ""}`;
}

function containmentLines(report: Report): string[] {
  return [
    stampFields(report).map(([name, value]) => `${name}=${value}`).join(" · "),
    ...withheldLists(report).map(({ label, names, more }) =>
      `${label}: ${[...names.map(code), ...(more > 0 ? [`${more} more`] : [])].join(", ")}`
    ),
  ];
}
