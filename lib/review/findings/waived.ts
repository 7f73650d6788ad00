import type { Finding } from "../../core/finding.ts";
import { unusedWaivers, waivedWords, type Waiver } from "../../core/waiver.ts";
import type { Context } from "../../workspace/context.ts";
import { findingsOf, type ReportParts } from "../assemble_report.ts";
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

/** What has been dismissed or reopened since a report was saved. Its own waivers stand. */
export function decidedSince({ findings, warnings }: Report, ledger: readonly LedgerEntry[]): string[] {
  const states = new Map(ledger.map(({ finding, state }) => [finding.id, state]));
  return findings.flatMap(({ id, dismissed }) => {
    if (!dismissed) return states.get(id) === "dismissed" ? `${id} was dismissed` : [];
    const isWaived = warnings.some((text) => text.startsWith(`${id}: Waived`));
    return states.get(id) === "open" && !isWaived ? `${id} was reopened` : [];
  });
}

export function withDismissals(parts: ReportParts, isDismissed: (finding: Finding) => boolean): ReportParts {
  const mark = (finding: Finding): Finding => ({ ...finding, dismissed: isDismissed(finding) });
  const runs = parts.runs.map((run) => ({ ...run, findings: run.findings.map(mark) }));
  return { ...parts, runs, otherFindings: parts.otherFindings.map(mark) };
}
