// What nox says on a pull request. Every block starts with nox's own words or is a quotation.
import { codeBlock } from "../../../lib/core/fence.ts";
import { counts, type Finding, isProven, type Observation, placeOf } from "../../../lib/core/finding.ts";
import { oneLine, tailOf } from "../../../lib/core/plain_text.ts";
import { count } from "../../../lib/core/wording.ts";
import { findingBlocks } from "../../../lib/report/markdown.ts";
import { code, inline, quote, quoteCode } from "../../../lib/report/markdown_text.ts";
import { headline, narrowedLine, targetLine, UNTRUSTED } from "../../../lib/report/review_wording.ts";
import { verdictOf } from "../../../lib/report/verify/text.ts";
import type { Report } from "../../../lib/review/report.ts";
import type { Verification } from "../../../lib/verify/verification.ts";
import type { Result } from "../results.ts";
import { fitted, withoutMentions } from "./markup.ts";
import { checkedFix } from "./patch.ts";
import type { Granted, Waivers } from "./waivers.ts";

const MAX_PROSE = 3000;
const MAX_OUTPUT = 1200;
const MAX_LINE_TEXT = 20_000;
const MAX_FOOTER = 4000;

/** Advice for a person at a shell, and what the comment says in its own way. */
const UNSHOWN_WARNING =
  /^self-review was not excluded|^f-\w+: Waived on the command line|^--waive f-\w+ names no|^nox\.toml waives/;

export interface Subject {
  command: Result["command"];
  /** The job, or the file of the report. */
  label: string;
  /** The address of the workflow's run. */
  log: string;
  /** Undefined when nox gave no report. */
  result?: Result;
  /** nox failed its step, as it may for a finding although the reviewer approves. */
  hasFailed?: boolean;
}

export function sectionText(
  { command, label, log, result, hasFailed }: Subject,
  granted: readonly Granted[],
): string {
  const source = `[${code(label)}](${log})`;
  if (result === undefined) {
    return `## nox ${command}: not checked\n\nnox gave no report. The log of ${source} says why.`;
  }
  const { target, detail, findings, warnings } = result.report;
  const outcome = result.command === "verify"
    ? verdictOf(result.report)
    : `${headline(result.report)}${hasFailed && result.report.status === "ok" ? "; this fails the job" : ""}`;
  const facts = [`From ${source}`, ...target ? [inline(targetLine(target))] : [], ...tally(findings)];
  return withoutMentions([
    `## nox ${command}: ${inline(oneLine(outcome, 300))}`,
    facts.join(" · "),
    ...detail ? [quote(startOf(detail))] : [],
    ...warnings.filter((text) => !UNSHOWN_WARNING.test(text)).slice(0, 10)
      .map((text) => `**Warning** · ${inline(oneLine(text, 500))}`),
    ...result.command === "verify" ? gateBlocks(result.report) : reviewBlocks(result.report),
    ...findings.filter(({ dismissed }) => dismissed).map((finding) => waivedLine(finding, granted)),
  ].join("\n\n"));
}

function tally(findings: readonly Finding[]): string[] {
  const open = findings.filter(counts);
  const [proven, waived] = [
    open.filter(isProven).length,
    findings.filter(({ dismissed }) => dismissed).length,
  ];
  return [
    ...findings.length > 0
      ? [`${count(open.length, "open finding")}${proven ? `, ${proven} proven` : ""}`]
      : [],
    ...waived ? [`${waived} waived`] : [],
  ];
}

/** Failed gates come first, so that a comment which is cut short still has them. */
function gateBlocks({ target, gates, findings }: Verification): string[] {
  if (target === null) return [];
  const told = (["failed", "not-reached", "warned"] as const).flatMap((wanted) =>
    gates.filter(({ status }) => status === wanted).flatMap(({ name, status, reasons, output }) => {
      const own = findings.filter((finding) => finding.stage === name && counts(finding));
      const items = Map.groupBy(own, ({ recommendation }) => recommendation ?? "");
      return [
        `**${inline(name)}**: ${status}`,
        ...own.length === 0 && reasons.length > 0 ? [quote(startOf(reasons.join("\n")))] : [],
        ...[...items].flatMap(([advice, alike]) => [
          ...alike.map((finding) => `- ${findingLine(finding)}`),
          ...advice ? [quote(startOf(advice))] : [],
        ]),
        ...output ? [quoteCode(tailOf(output, MAX_OUTPUT))] : [],
      ];
    })
  );
  const listed = ([["passed", "Passed"], ["not-applicable", "Not applicable"]] as const).flatMap(
    ([wanted, word]) => {
      const names = gates.filter(({ status }) => status === wanted).map(({ name }) => inline(name));
      return names.length > 0 ? [`${word}: ${names.join(", ")}.`] : [];
    },
  );
  return [...told, ...listed.length > 0 ? [listed.join(" ")] : []];
}

function reviewBlocks({ findings, summary, target }: Report): string[] {
  const open = findings.filter(counts);
  return [
    ...target?.narrowed ? [inline(narrowedLine(target.narrowed))] : [],
    ...summary ? [quote(startOf(summary))] : [],
    ...open.length > 0 ? [`_${UNTRUSTED}_`] : [],
    ...open.flatMap((finding) => [...findingBlocks(shortened(finding)), ...fixBlocks(finding)]),
  ];
}

function findingLine(finding: Finding): string {
  const place = placeOf(finding);
  return [code(finding.id), ...place ? [code(place)] : [], inline(oneLine(finding.title, 500))].join(" · ");
}

function waivedLine(finding: Finding, granted: readonly Granted[]): string {
  const waiver = granted.find(({ id }) => id === finding.id);
  const who = waiver ? ` by ${inline(waiver.by)}` : "";
  return `**Waived${who}** · ${findingLine(finding)}${waiver?.why ? `\n${quote(waiver.why)}` : ""}`;
}

/** A comment on a finding's lines. A checked fix that is no suggestion is shown as edits. */
export function lineText(finding: Finding, suggestion: readonly string[] | undefined): string {
  const blocks = [...findingBlocks(shortened(finding)), ...suggestion ? [] : fixBlocks(finding)];
  return [
    fitted(withoutMentions(blocks.join("\n\n")), MAX_LINE_TEXT),
    ...suggestion ? [suggestionBlock(suggestion)] : [],
    "<sub>If this is intended, someone with write access can reply `/nox waive` with the reason, " +
    "and run the job again.</sub>",
  ].join("\n\n");
}

function suggestionBlock(lines: readonly string[]): string {
  return lines.length === 0 ? "```suggestion\n```" : codeBlock(`${lines.join("\n")}\n`, "suggestion");
}

function fixBlocks(finding: Finding): string[] {
  const signed = (sign: string, text: string): string =>
    text.replace(/\r?\n$/, "").replace(/^/gm, `${sign} `);
  return checkedFix(finding).map(({ file, find, replace }) =>
    `The fix, in ${code(file)}:\n${quoteCode(startOf(`${signed("-", find)}\n${signed("+", replace)}`))}`
  );
}

/** What the whole comment ends with. `shown` is the rest of it. */
export function footerText({ granted, ignored }: Waivers, shown: string): string {
  const idle = granted.filter(({ id }) => !shown.includes(id))
    .map(({ id, by }) => `${by} has waived ${id}, which is not among the findings above.`);
  const advice = "<sub>Someone with write access can waive a finding: comment `/nox waive ID reason`, " +
    "and run the job again.</sub>";
  const blocks = [
    ...[...ignored, ...idle].map((text) => `Note: ${inline(text)}`),
    .../`f-\w+`/.test(shown) ? [advice] : [],
  ];
  return fitted(withoutMentions(blocks.join("\n\n")), MAX_FOOTER);
}

function shortened(finding: Finding): Finding {
  const { title, body, recommendation, proof } = finding;
  const ending = (seen: Observation | null): Observation | null =>
    seen && { ...seen, output: tailOf(seen.output, MAX_OUTPUT) };
  return {
    ...finding,
    title: oneLine(title, 300),
    body: startOf(body),
    recommendation: recommendation && startOf(recommendation),
    proof: proof &&
      { ...proof, command: startOf(proof.command), change: ending(proof.change), base: ending(proof.base) },
  };
}

function startOf(text: string): string {
  return text.length > MAX_PROSE ? `${text.slice(0, MAX_PROSE).toWellFormed()}…` : text;
}
