import { type Finding, isProven, showsDefect } from "../../core/finding.ts";
import { escapeName } from "../../core/plain_text.ts";
import type { Change } from "../../git/change.ts";
import { currentBranch } from "../../git/revisions.ts";
import type { Store } from "../../git/store.ts";
import type { Prover } from "../../replay/prover.ts";
import type { Context } from "../../workspace/context.ts";
import type { ReportParts } from "../assemble_report.ts";
import { locator } from "../run/locate.ts";
import { isSameDefect } from "./finding_identity.ts";
import { replayEntry } from "./joined_proofs.ts";
import type { LedgerEntry } from "./ledger.ts";
import { dueProofs, holdsQuote, relationTo } from "./line_of_work.ts";

const MAX_NEW_FILES = 200;
const MIN_TELLING_QUOTE = 12;

/** What became of an earlier proof: the finding to list again, if any, and a word on why. */
interface Revisit {
  /** With `unknown`, neither the old proof nor a new one holds. With `unchanged` there is nothing to list or close. */
  outcome: "fixed" | "fails" | "stands" | "unknown" | "unchanged";
  carried?: Finding;
  news: string;
}

/** Adds the open proven findings of earlier reviews that no reviewer proved again. Each is replayed first. */
export async function withOpenProofs(
  context: Context,
  change: Change,
  found: ReportParts,
  ledger: readonly LedgerEntry[],
  prover: Prover | undefined,
): Promise<{ parts: ReportParts; fixed: string[] }> {
  const provenNow = new Set(found.runs.flatMap((run) => run.findings).filter(isProven).map(({ id }) => id));
  const earlier = ledger.filter(({ finding }) => isProven(finding) && !provenNow.has(finding.id));
  if (earlier.length === 0 || change.kind === "plan" || found.failure) return { parts: found, fixed: [] };

  const { store } = context.workspace;
  const work = {
    tip: change.tip,
    branch: await currentBranch(context.repository, change.tip),
    tree: change.head.tree,
  };
  const fixed: string[] = [];
  let parts = found;
  for (const entry of await dueProofs(store, earlier, work)) {
    const relation = entry.state === "open" ? await relationTo(store, entry, work) : "akin";
    if (relation === "unrelated") continue;
    let result = await revisit(context, change, entry, prover);
    if (entry.state === "fixed" && result.outcome === "fixed") fixed.push(entry.finding.id);
    // Once the base has the defect, it is no more this work's than any other's.
    if (relation === "akin" && !(result.outcome === "fails" && result.carried && isProven(result.carried))) {
      continue;
    }
    if (relation === "descendant" && result.outcome !== "fails") {
      if (result.outcome !== "stands") continue;
      // Only its quoted line, or an edit of its file, suggests that this branch has the code.
      const { quote, file } = entry.finding;
      if (quote === null && !change.files.some(({ path }) => path === file)) {
        result = { outcome: "unchanged", news: "is still open, and could not be replayed here" };
      }
    }
    const warning = `${entry.finding.id}, proven in review ${entry.review}, ${result.news}`;
    parts = {
      ...result.carried ? carry(parts, result.carried) : parts,
      replayed: parts.replayed && result.outcome !== "unknown",
      warnings: [...parts.warnings, warning],
    };
    if (result.outcome === "fixed") fixed.push(entry.finding.id);
  }
  return { parts, fixed };
}

async function revisit(
  { workspace }: Context,
  change: Change,
  entry: LedgerEntry,
  prover: Prover | undefined,
): Promise<Revisit> {
  const { tip } = entry;
  const { finding, proof } = await replayEntry(
    entry,
    async ({ reproduction, fix }) =>
      reproduction && ((await prover?.prove(reproduction, fix, "saved"))?.proof ?? null),
  );
  if (proof?.status === "not-reproduced") {
    // Uncommitted work may never land, and the commit that it was found on top of never held the fix.
    return change.kind === "commits" && change.tip !== tip ? { outcome: "fixed", news: "now passes" } : {
      outcome: "unchanged",
      news: "passes here; it stays open until a later commit passes, or `nox findings recheck` does",
    };
  }
  if (showsDefect(proof)) {
    const place = finding.located && await locator(workspace.store, change.head.tree, [])(finding);
    return { outcome: "fails", carried: { ...finding, ...place, proof }, news: "still fails" };
  }
  const path = finding.located ? finding.file : null;
  const { store } = workspace;
  const stands: Revisit = {
    outcome: "stands",
    carried: finding,
    news: "could not be replayed, so its earlier proof stands",
  };
  const unknown = (cause: string): Revisit => ({
    outcome: "unknown",
    carried: { ...finding, located: false, proof },
    news: `could not be replayed, and ${cause}; if the defect is gone, dismiss it`,
  });
  if (proof?.change?.exit_code === 0 && proof.detail) return unknown(proof.detail);
  if (finding !== entry.finding) return unknown("another proof of it passes");
  if (path === null) return stands;
  if ((await store.listTree(change.head.tree, [path])).length === 0) {
    if (
      tip && (await store.movedFiles(tip, change.head.tree).catch(() => [])).some(({ from }) => from === path)
    ) {
      return unknown(`${path} has another name now`);
    }
    const home = await newHomeOf(store, change, entry);
    return home
      ? unknown(`its line is now in ${home}`)
      : { outcome: "unchanged", news: `is still open, but ${path} is not in this tree` };
  }
  const lostItsLine = proof?.status === "could-not-run" &&
    !await holdsQuote(store, change.head.tree, finding);
  return lostItsLine ? unknown(`its line has left ${path}`) : stands;
}

/** A new file that has a finding's line, as when its own was split, or renamed before it was committed. */
async function newHomeOf(
  store: Store,
  { files, head }: Change,
  { finding, tip }: LedgerEntry,
): Promise<string | undefined> {
  if ((finding.quote?.trim().length ?? 0) < MIN_TELLING_QUOTE) return undefined;
  for (const { path } of files.filter(({ before }) => before === null).slice(0, MAX_NEW_FILES)) {
    const holds = (tree: string): Promise<boolean> => holdsQuote(store, tree, { ...finding, file: path });
    if (await holds(head.tree) && !(tip && await holds(tip).catch(() => false))) return escapeName(path);
  }
  return undefined;
}

/** A reviewer's unproven repeat of the finding takes on its proof; otherwise it is listed by itself. */
function carry(parts: ReportParts, carried: Finding): ReportParts {
  const { id, reproduction, fix, proof } = carried;
  if (!parts.runs.some((run) => run.findings.some((finding) => finding.id === id))) {
    // The two will be joined, and the old id is the one that a hook remembers.
    const known = (finding: Finding): Finding =>
      !finding.dismissed && isSameDefect(finding, carried) ? { ...finding, id } : finding;
    const runs = parts.runs.map((run) => ({ ...run, findings: run.findings.map(known) }));
    return { ...parts, runs, otherFindings: [...parts.otherFindings, carried] };
  }
  const prove = (finding: Finding): Finding =>
    finding.id === id && proof !== null
      ? { ...finding, reproduction, fix, proof, second_try: null, withdrawn: false }
      : finding;
  return { ...parts, runs: parts.runs.map((run) => ({ ...run, findings: run.findings.map(prove) })) };
}
