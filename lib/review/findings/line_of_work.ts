// Whether an earlier proof is about the code at hand.
import { sha256 } from "../../core/digest.ts";
import { type Finding, isProven } from "../../core/finding.ts";
import { grewFrom, wasCalled } from "../../git/reflog.ts";
import { isAncestor, treeOf } from "../../git/revisions.ts";
import type { Store } from "../../git/store.ts";
import type { LedgerEntry } from "./ledger.ts";

const MAX_SOURCE_BYTES = 8 * 1024 ** 2;
/** How many lines from a defect its fix is looked for. */
const NEAR = 20;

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

/** The open proofs, those whose fix was not yet seen in a commit, and those that have their line back or lack their fix. */
export async function dueProofs(
  store: Store,
  ledger: readonly LedgerEntry[],
  work: Work,
): Promise<LedgerEntry[]> {
  const mayBeBack = async (entry: LedgerEntry): Promise<boolean | undefined> =>
    (entry.fix_uncommitted && await isOnLine(store, entry, work)) ||
    (entry.line_left && await hasItsLine(store, entry, work.tree)) || await lacksItsFix(store, entry, work);
  const due: LedgerEntry[] = [];
  for (const entry of ledger.filter(({ finding }) => isProven(finding))) {
    if (entry.state === "open" || (entry.state === "fixed" && await mayBeBack(entry))) due.push(entry);
  }
  return due;
}

/** The fields of an entry whose proof passes on this work. */
export async function closedOn(
  store: Store,
  entry: LedgerEntry,
  { tip, tree }: Omit<Work, "branch">,
): Promise<Pick<LedgerEntry, "state" | "line_left" | "fix_lines" | "fix_uncommitted">> {
  const hasLine = await holdsQuote(store, tree, entry.finding);
  return {
    state: "fixed",
    line_left: !hasLine || undefined,
    fix_lines: hasLine ? await linesAddedNear(store, entry, tree) : undefined,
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
  if (tip === null) return false;
  if (await isAncestor(store, entry.tip, tip)) return true;
  const { git } = store.repository;
  return entry.branch === null
    ? branch === null && await grewFrom(git, entry.tip, tip)
    : branch !== null && await wasCalled(git, branch, entry.branch, entry.tip);
}

/** Whether the line that a finding quotes is still in its file. True if it quotes none. */
export async function holdsQuote(store: Store, tree: string, { file, quote }: Finding): Promise<boolean> {
  if (file === null || quote === null) return true;
  return (await textOf(store, tree, file)).includes(firstLine(quote));
}

async function textOf(store: Store, tree: string, file: string): Promise<string> {
  return new TextDecoder().decode(await store.readFile(tree, file, MAX_SOURCE_BYTES));
}

function firstLine(quote: string): string {
  return quote.trim().split("\n")[0] ?? "";
}

/** Digests of the lines around a finding's own that its file lacked when it was found, as a guard would be. That commit may have been collected since. */
async function linesAddedNear(
  store: Store,
  { tip, finding: { file, quote } }: LedgerEntry,
  tree: string,
): Promise<string[] | undefined> {
  if (file === null || quote === null || tip === null) return undefined;
  const old = await textOf(store, tip, file).catch(() => "");
  const lines = (await textOf(store, tree, file)).split("\n").map((line) => line.trim());
  const at = lines.findIndex((line) => line.includes(firstLine(quote).trim()));
  return lines.slice(Math.max(0, at - NEAR), at + NEAR).filter((line) => !old.includes(line)).map((line) =>
    sha256(line).slice(0, 12)
  );
}

/** As after a revert, or on the branch beneath the one that has the fix. Where other lines took its place, the code has moved on. */
async function lacksItsFix(store: Store, entry: LedgerEntry, work: Work): Promise<boolean> {
  const fix = new Set(entry.fix_lines);
  if (fix.size === 0 || !await holdsQuote(store, work.tree, entry.finding)) return false;
  const now = new Set(await linesAddedNear(store, entry, work.tree));
  return now.size < fix.size && now.isSubsetOf(fix) && await relationTo(store, entry, work) !== "unrelated";
}

function wasSeenOn(entry: LedgerEntry, branch: string | null): boolean {
  return branch !== null && (entry.branch === branch || (entry.also_on?.includes(branch) ?? false));
}

/** A line that the entry's base had too is in all other work. That base may have been collected since. */
async function hasItsLine(store: Store, { base, finding }: LedgerEntry, tree: string): Promise<boolean> {
  return await holdsQuote(store, tree, finding) &&
    !await holdsQuote(store, base ?? store.repository.emptyTree, finding).catch(() => true);
}
