import { MASK } from "../../core/credentials.ts";
import { type Finding, isProven } from "../../core/finding.ts";
import type { Change } from "../../git/change.ts";
import { currentBranch, findCommit, isAncestor } from "../../git/revisions.ts";
import type { Store } from "../../git/store.ts";
import type { Context } from "../../workspace/context.ts";
import { findingsOf, type ReportParts } from "../assemble_report.ts";
import { joinedTo } from "./joined_proofs.ts";
import { isOpenProof, type LedgerEntry, readLedger, updateLedger } from "./ledger.ts";
import { closedOn, isOnLine, type Work } from "./line_of_work.ts";

/** Enters a review's findings in the ledger. A claim with no proof never replaces an open one that has. */
export async function rememberFindings(
  context: Context,
  change: Change,
  parts: ReportParts,
  fixed: readonly string[],
): Promise<void> {
  // A saved answer is masked, and must not replace the exact reproduction that the ledger was given at the time.
  const isExact = ({ reproduction, fix }: Finding): boolean =>
    !parts.cached || !JSON.stringify([reproduction, fix]).includes(MASK);
  const findings = findingsOf(parts).filter(isExact);
  const claims = parts.runs.flatMap((run) => run.findings).filter(isExact);
  if (findings.length === 0 && fixed.length === 0) return;
  const branch = await currentBranch(context.repository, change.tip);
  const seen = {
    review: parts.id ?? "unsaved",
    updated_at: parts.created_at,
    base: change.base.commit,
    tip: change.tip,
    branch,
    ...change.kind === "wip" && { uncommitted: true as const },
  };
  const carried = new Set(findings.map(({ id }) => id)).difference(new Set(claims.map(({ id }) => id)));
  const { store } = context.workspace;
  const work = { tip: change.tip, branch, tree: change.head.tree };
  const [inherited, untouched] = [new Set<string>(), new Set<string>()];
  const closed = new Map<string, Partial<LedgerEntry>>();
  for (const entry of (await readLedger(context)).filter(({ finding }) => isProven(finding))) {
    const { id } = entry.finding;
    if (fixed.includes(id)) closed.set(id, await closedOn(store, entry, work));
    if (carried.has(id) && await isElsewhere(store, entry, change, work)) untouched.add(id);
    // A branch that is stacked on another does not take a proof away from it.
    const isOthers = entry.state === "open" && entry.branch !== null && entry.branch !== branch;
    if (isOthers && await isOnLine(store, entry, work)) inherited.add(id);
  }
  await updateLedger(context, (entries) => {
    const byId = new Map(entries.map((entry) => [entry.finding.id, entry]));
    const found = findings.filter(({ id }) => !fixed.includes(id) && !untouched.has(id)).flatMap(
      (finding): LedgerEntry[] => {
        const earlier = byId.get(finding.id);
        if (earlier && isOpenProof(earlier) && !isProven(finding)) return [];
        if (earlier && inherited.has(finding.id)) {
          return [{
            ...earlier,
            also_on: [...new Set([...earlier.also_on ?? [], ...branch ? [branch] : []])],
          }];
        }
        const state = earlier?.state === "dismissed" ? "dismissed" : finding.withdrawn ? "withdrawn" : "open";
        return [{
          finding: { ...finding, dismissed: false },
          state,
          why: earlier?.why ?? null,
          joined: joinedTo(finding, { claims, listed: findings }, earlier),
          also_on: earlier?.also_on,
          ...seen,
        }];
      },
    );
    const passed = entries.filter(({ state, finding }) => /open|fixed/.test(state) && closed.has(finding.id));
    return [...found, ...passed.map((entry) => ({ ...entry, ...closed.get(entry.finding.id) }))];
  });
}

/** A failure in a copy of the work, or in a commit from before the fix, says nothing of where an entry stands. */
async function isElsewhere(store: Store, entry: LedgerEntry, { kind }: Change, work: Work): Promise<boolean> {
  if (entry.state === "fixed") {
    return work.branch === null && kind !== "wip" && await isAncestor(store, work.tip ?? "", entry.tip ?? "");
  }
  return entry.branch !== null && await findCommit(store.repository, entry.branch) !== undefined &&
    !await isOnLine(store, entry, work);
}
