// Whether an earlier proof is about the code at hand.
import { type Finding, isProven } from "../../core/finding.ts";
import { isAncestor, treeOf } from "../../git/revisions.ts";
import type { Store } from "../../git/store.ts";
import type { LedgerEntry } from "./ledger.ts";

const MAX_SOURCE_BYTES = 8 * 1024 ** 2;

export interface Work {
  tip: string | null;
  branch: string | null;
  tree: string;
}

/**
 * Only `own` work closes a proof by passing. A failure also counts in a `descendant` of the commit on which another
 * branch's uncommitted work had it, and in work that is `akin` by having its very line, as after an amend.
 */
export async function relationTo(
  store: Store,
  entry: LedgerEntry,
  work: Work,
): Promise<"own" | "descendant" | "akin" | "unrelated"> {
  if (!await isOnLine(store, entry, work)) {
    return await hasItsLine(store, entry, work.tree) ? "akin" : "unrelated";
  }
  return entry.uncommitted && entry.branch !== null && !wasSeenOn(entry, work.branch) ? "descendant" : "own";
}

/** The open proofs, those whose fix was not yet seen in a commit, and those that have their line back. */
export async function dueProofs(
  store: Store,
  ledger: readonly LedgerEntry[],
  work: Work,
): Promise<LedgerEntry[]> {
  const mayBeBack = async (entry: LedgerEntry): Promise<boolean | undefined> =>
    (entry.fix_uncommitted && await isOnLine(store, entry, work)) ||
    (entry.line_left && await hasItsLine(store, entry, work.tree));
  const due: LedgerEntry[] = [];
  for (const entry of ledger.filter(({ finding }) => isProven(finding))) {
    if (entry.state === "open" || (entry.state === "fixed" && await mayBeBack(entry))) due.push(entry);
  }
  return due;
}

/** The fields of an entry whose proof passes on this work. */
export async function closedOn(
  store: Store,
  { finding }: LedgerEntry,
  { tip, tree }: Omit<Work, "branch">,
): Promise<Pick<LedgerEntry, "state" | "line_left" | "fix_uncommitted">> {
  return {
    state: "fixed",
    line_left: !await holdsQuote(store, tree, finding) || undefined,
    fix_uncommitted: tree !== await treeOf(store, tip) || undefined,
  };
}

/** Whether an entry was found on the line of work that ends at `tip`. The branch's name outlasts a rebase. */
export async function isOnLine(
  store: Store,
  entry: LedgerEntry,
  { tip, branch }: Omit<Work, "tree">,
): Promise<boolean> {
  if (entry.tip === null || wasSeenOn(entry, branch)) return true;
  return tip !== null && await isAncestor(store, entry.tip, tip);
}

/** Whether the line that a finding quotes is still in its file. True if it quotes none. */
export async function holdsQuote(store: Store, tree: string, { file, quote }: Finding): Promise<boolean> {
  if (file === null || quote === null) return true;
  const text = new TextDecoder().decode(await store.readFile(tree, file, MAX_SOURCE_BYTES));
  return text.includes(quote.trim().split("\n")[0] ?? "");
}

function wasSeenOn(entry: LedgerEntry, branch: string | null): boolean {
  return branch !== null && (entry.branch === branch || (entry.also_on?.includes(branch) ?? false));
}

/** A line that the entry's base had too is in all other work. That base may have been collected since. */
async function hasItsLine(store: Store, { base, finding }: LedgerEntry, tree: string): Promise<boolean> {
  return await holdsQuote(store, tree, finding) &&
    !await holdsQuote(store, base ?? store.repository.emptyTree, finding).catch(() => true);
}
