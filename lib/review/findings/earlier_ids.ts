import { isDeepStrictEqual } from "node:util";
import { type Finding, findingId, isProven } from "../../core/finding.ts";
import type { ReportParts } from "../assemble_report.ts";
import { restates } from "./finding_identity.ts";
import type { LedgerEntry } from "./ledger.ts";
import { maskFinding } from "./mask_finding.ts";

/** Gives findings the ids and dismissals that earlier reviews gave the same defects. */
export function withEarlierIds(parts: ReportParts, ledger: readonly LedgerEntry[]): ReportParts {
  const runs = parts.runs.map((run) => ({ ...run, findings: recall(run.findings, ledger) }));
  return { ...parts, runs, otherFindings: recall(parts.otherFindings, ledger) };
}

function recall(findings: readonly Finding[], ledger: readonly LedgerEntry[]): Finding[] {
  const byId = new Map(ledger.map((entry) => [entry.finding.id, entry]));
  const exact = findings.map((finding) => {
    const entry = byId.get(finding.id);
    return entry && (finding.origin === "nox" || mayBeSame(finding, entry)) ? entry : undefined;
  });
  const taken = new Set(exact);
  const used = new Set([...byId.keys(), ...findings.map(({ id }) => id)]);
  const isRestated = (claim: Finding, entry: LedgerEntry): boolean =>
    claim.origin === "harness" && entry.finding.origin === "harness" && !taken.has(entry) &&
    restates(claim, entry.finding) && mayBeSame(claim, entry);

  return findings.map((finding, at) => {
    const entry = exact[at] ?? ledger.find((entry) => isRestated(finding, entry));
    taken.add(entry);
    if (entry) return { ...finding, id: entry.finding.id, dismissed: entry.state === "dismissed" };
    if (!byId.has(finding.id)) return finding;
    let { id } = finding;
    while (used.has(id)) id = findingId([id, finding.scope ?? ""]);
    used.add(id);
    return { ...finding, id, dismissed: false };
  });
}

/** A class may have been renamed. */
function innermost(scope: string): string {
  return scope.slice(scope.lastIndexOf(".") + 1);
}

/** Like words are not enough in another function. A dismissal silences a proof only on some sign that it is the same. */
function mayBeSame(claim: Finding, { finding, state }: LedgerEntry): boolean {
  const [ours, theirs] = [claim, finding].map((one) => one.reproduction && maskFinding(one).reproduction);
  if (claim.scope !== null && finding.scope !== null && innermost(claim.scope) !== innermost(finding.scope)) {
    return state !== "dismissed" && ours !== null && isDeepStrictEqual(ours, theirs);
  }
  return state !== "dismissed" || !isProven(claim) || isDeepStrictEqual(ours, theirs) ||
    (claim.scope !== null && claim.scope === finding.scope) ||
    (claim.quote !== null && claim.quote === finding.quote) ||
    // The first release stored no function, and no line's text unless the reviewer quoted it.
    ((finding.scope ?? finding.quote) === null && claim.line_start !== null &&
      claim.line_start === finding.line_start);
}
