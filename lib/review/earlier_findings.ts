import { type Finding, isProven } from "../core/finding.ts";
import type { Change } from "../git/change.ts";
import { currentBranch, isAncestor } from "../git/revisions.ts";
import type { Prover } from "../proof/prover.ts";
import type { Context } from "../workspace/context.ts";
import type { ReportParts } from "./assemble_report.ts";
import { restates } from "./finding_identity.ts";
import { isOpenProof, type LedgerEntry, updateLedger } from "./ledger.ts";
import type { Report } from "./report.ts";

/** Gives findings the ids and dismissals that earlier reviews gave the same defects. */
export function withEarlierIds(parts: ReportParts, ledger: readonly LedgerEntry[]): ReportParts {
  const byId = new Map(ledger.map((entry) => [entry.finding.id, entry]));
  const recall = (findings: readonly Finding[]): Finding[] => {
    const taken = new Set(findings.map(({ id }) => id));
    const isRestated = (claim: Finding, { finding }: LedgerEntry): boolean =>
      claim.origin === "harness" && finding.origin === "harness" && !taken.has(finding.id) &&
      restates(claim, finding);
    return findings.map((finding) => {
      const entry = byId.get(finding.id) ?? ledger.find((entry) => isRestated(finding, entry));
      if (entry === undefined) return finding;
      taken.add(entry.finding.id);
      return { ...finding, id: entry.finding.id, dismissed: entry.state === "dismissed" };
    });
  };
  const runs = parts.runs.map((run) => ({ ...run, findings: recall(run.findings) }));
  return { ...parts, runs, otherFindings: recall(parts.otherFindings) };
}

/** Whether an entry was found on the line of work that ends at `tip`. The branch's name outlasts a rebase. */
export async function isOnLine(
  { workspace }: Context,
  entry: LedgerEntry,
  tip: string | null,
  branch: string | null,
): Promise<boolean> {
  if (entry.tip === null || (branch !== null && entry.branch === branch)) return true;
  return tip !== null && await isAncestor(workspace.store, entry.tip, tip);
}

/**
 * Adds the proven findings of earlier reviews that no reviewer proved again this time. Each is replayed, and
 * only a pass lets it go: `fixed` lists those.
 */
export async function withOpenProofs(
  context: Context,
  change: Change,
  parts: ReportParts,
  ledger: readonly LedgerEntry[],
  prover: Prover | undefined,
): Promise<{ parts: ReportParts; fixed: string[] }> {
  const provenNow = new Set(parts.runs.flatMap((run) => run.findings).filter(isProven).map(({ id }) => id));
  const open = ledger.filter((entry) => isOpenProof(entry) && !provenNow.has(entry.finding.id));
  if (open.length === 0 || change.kind === "plan" || parts.failure) return { parts, fixed: [] };

  const branch = await currentBranch(context.repository, change.tip);
  const result = { parts: { ...parts }, fixed: [] as string[] };
  for (const entry of open) {
    const { finding } = entry;
    if (!finding.reproduction || !await isOnLine(context, entry, change.tip, branch)) continue;
    const proof = await prover?.replay(finding.reproduction);
    const passes = proof?.status === "not-reproduced";
    const stillFails = proof !== undefined && (isProven({ proof }) || proof.status === "also-on-base");
    const news = passes
      ? "now passes"
      : stillFails
      ? "still fails"
      : "was not replayed, so its earlier proof stands";
    result.parts.warnings = [
      ...result.parts.warnings,
      `${finding.id}, proven in review ${entry.review}, ${news}`,
    ];
    if (passes) result.fixed.push(finding.id);
    else result.parts = carry(result.parts, stillFails ? { ...finding, proof } : finding);
  }
  return result;
}

/** A reviewer's unproven repeat of the finding takes on its proof; otherwise it is listed by itself. */
function carry(parts: ReportParts, carried: Finding): ReportParts {
  const { id, reproduction, proof } = carried;
  if (!parts.runs.some((run) => run.findings.some((finding) => finding.id === id))) {
    return { ...parts, otherFindings: [...parts.otherFindings, carried] };
  }
  const prove = (finding: Finding): Finding =>
    finding.id === id ? { ...finding, reproduction, proof } : finding;
  return { ...parts, runs: parts.runs.map((run) => ({ ...run, findings: run.findings.map(prove) })) };
}

/** Enters a report's findings in the ledger. A claim with no proof never replaces an open one that has. */
export async function rememberFindings(
  context: Context,
  change: Change,
  report: Report,
  fixed: readonly string[],
): Promise<void> {
  if (report.findings.length === 0 && fixed.length === 0) return;
  const branch = await currentBranch(context.repository, change.tip);
  const seen = {
    review: report.id,
    updated_at: report.created_at,
    base: change.base.commit,
    tip: change.tip,
    branch,
  };
  await updateLedger(context, (entries) => {
    const byId = new Map(entries.map((entry) => [entry.finding.id, entry]));
    const found = report.findings.filter(({ id }) => !fixed.includes(id)).flatMap(
      (finding): LedgerEntry[] => {
        const earlier = byId.get(finding.id);
        if (earlier && isOpenProof(earlier) && !isProven(finding)) return [];
        const state = earlier?.state === "dismissed" ? "dismissed" : "open";
        return [{ finding: { ...finding, dismissed: false }, state, why: earlier?.why ?? null, ...seen }];
      },
    );
    const closed = entries.filter((entry) => isOpenProof(entry) && fixed.includes(entry.finding.id));
    return [...found, ...closed.map((entry): LedgerEntry => ({ ...entry, state: "fixed" }))];
  });
}
