import type { Finding } from "../../core/finding.ts";
import { unusedWaivers, waivedWords, type Waiver } from "../../core/waiver.ts";
import type { Context } from "../../workspace/context.ts";
import { assembleReport, findingsOf, partsOf, type ReportParts } from "../assemble_report.ts";
import type { Report } from "../report.ts";
import { dismissedIds, type LedgerEntry } from "./ledger.ts";

/** Waived findings stay in the report, and count as little as dismissed ones. */
export function withWaivers(parts: ReportParts, waivers: readonly Waiver[]): ReportParts {
  const ids = new Set(waivers.map(({ id }) => id));
  const waived = withDismissals(parts, ({ id, dismissed }) => dismissed || ids.has(id));
  const findings = findingsOf(waived);
  const used = waivers.filter(({ id }) => findings.some((finding) => finding.id === id));
  const notes = used.map((waiver) => `${waiver.id}: ${waivedWords(waiver)}`);
  return { ...waived, warnings: [...parts.warnings, ...notes, ...unusedWaivers(waivers, findings)] };
}

/** The findings that a dismissal or a waiver holds for here. */
export async function waivedIds(context: Context): Promise<Set<string>> {
  return (await dismissedIds(context)).union(new Set(context.waivers.map(({ id }) => id)));
}

/** A saved report, with what has been dismissed or reopened since. Its own waivers stand. */
export function asDecided<Saved extends Report>(report: Saved, ledger: readonly LedgerEntry[]): Saved {
  const states = new Map(ledger.map(({ finding, state }) => [finding.id, state]));
  const isDismissed = ({ id, dismissed }: Finding): boolean =>
    states.get(id) === "dismissed" ||
    (dismissed && (!states.has(id) || report.warnings.some((text) => text.startsWith(`${id}: Waived`))));
  if (report.findings.every((finding) => isDismissed(finding) === finding.dismissed)) return report;
  const { verdict, findings, runs } = assembleReport(withDismissals(partsOf(report), isDismissed));
  return { ...report, verdict, findings, runs };
}

export function withDismissals(parts: ReportParts, isDismissed: (finding: Finding) => boolean): ReportParts {
  const mark = (finding: Finding): Finding => ({ ...finding, dismissed: isDismissed(finding) });
  const runs = parts.runs.map((run) => ({ ...run, findings: run.findings.map(mark) }));
  return { ...parts, runs, otherFindings: parts.otherFindings.map(mark) };
}
