import { counts, type Finding, isProven } from "../../core/finding.ts";
import { count } from "../../core/wording.ts";
import type { Change } from "../../git/change.ts";
import { defaultBranches, forkPoint } from "../../git/default_branch.ts";
import { currentBranch, isAncestor } from "../../git/revisions.ts";
import type { FileChange, Store, TreeObject } from "../../git/store.ts";
import { holdsQuote } from "../findings/line_of_work.ts";
import { dismissedAmong, type LedgerEntry } from "../findings/ledger.ts";
import type { ReviewOptions } from "../options.ts";
import type { SavedReviews } from "../saved/saved_reviews.ts";
import type { Seen } from "../saved/seen.ts";
import type { Unreviewed } from "./selection.ts";

interface Earlier extends Seen {
  id: string;
  /** The serious claims that it made and nox cannot replay. */
  claims: Finding[];
  /** The review that it built on. */
  since: string | null;
  isStaged: boolean;
}

/** Where a change starts when nothing else says: null is before the first commit, and undefined is as usual. */
export async function startOfLast(
  store: Store,
  saved: SavedReviews,
  tip: string | undefined,
): Promise<string | null | undefined> {
  if (tip === undefined) return undefined;
  const [reviews, fork] = await Promise.all([reviewsOfBranch(store, saved, tip), forkPoint(store, tip)]);
  // A review of what was staged vouches for nothing that was committed before it.
  const whole = reviews.filter(({ isStaged }) => !isStaged);
  const last = whole[0] ??
    (fork === undefined || fork.commit === tip ? reviews.at(-1) : undefined);
  if (last === undefined) return fork?.commit === tip ? undefined : fork?.commit;
  const isEndless = fork === undefined || await isDefaultBranch(store, tip);
  // Commits may lie unseen between two reviews, so a branch that has a beginning starts at the earliest.
  const bases = new Set([last, ...isEndless ? [] : whole].flatMap(({ base }) => base ?? []));
  const start = last.base && await store.git.optional(["merge-base", "--octopus", ...bases, tip]);
  if (isEndless) return start;
  // After a rebase or a merge, the commits between the two are the default branch's own.
  return !start || await isAncestor(store, start, fork.commit) ? fork.commit : start;
}

/** What no `ok` review of this branch has shown for all of `stages`. Undefined if none has shown anything. */
export async function unreviewedIn(
  store: Store,
  saved: SavedReviews,
  change: Change,
  { stages, claims }: Pick<ReviewOptions, "stages" | "claims">,
  ledger: readonly LedgerEntry[],
): Promise<Unreviewed | undefined> {
  const reviews = (await reviewsOfBranch(store, saved, change.tip)).filter((review) =>
    stages.every((stage) =>
      review.stages.includes(stage) && (claims === undefined || !review.skipped?.includes(stage))
    )
  );
  const base = new Map(
    (await store.listTree(change.base.tree)).map(({ path, mode, id }) => [path, { mode, id }]),
  );
  const reached = lastSeen(reviews.toReversed(), base);
  const used = new Set([...reached.values()].map(({ review }) => review));
  const grounds = reviews.filter(({ id }) => used.has(id));
  const since = grounds[0]?.id;
  if (since === undefined) return undefined;

  const whole = new Map(change.files.map((file) => [file.path, file]));
  const files: FileChange[] = change.files.filter(({ path }) => !reached.has(path));
  const texts = new Map<string, Record<string, string>>();
  for (const [path, { version, review }] of reached) {
    const file = whole.get(path);
    const after = file ? file.after : base.get(path) ?? null;
    if (keyOf(version) === keyOf(after)) continue;
    if (!texts.has(review)) texts.set(review, await saved.texts(review));
    if (await isAtHand(store, version, texts.get(review))) files.push({ path, before: version, after });
    else if (file) files.push(file);
  }
  return { since, files, warnings: await unsettledClaims(store, change, reviews, used, ledger) };
}

/** Warns of the claims of the `used` reviews, and of those that they built on while the quoted line is still there. */
async function unsettledClaims(
  store: Store,
  change: Change,
  reviews: readonly Earlier[],
  used: ReadonlySet<string>,
  ledger: readonly LedgerEntry[],
): Promise<string[]> {
  // The ledger's proofs are replayed, whatever a later review made of them.
  const done = dismissedAmong(ledger).union(
    new Set(ledger.flatMap(({ finding }) => isProven(finding) ? finding.id : [])),
  );
  const chain = new Set<string | null>(used);
  const warnings: string[] = [];
  for (const { id, since, claims } of reviews) {
    if (!chain.has(id)) continue;
    chain.add(since);
    let open = 0;
    for (const claim of claims) {
      if (!done.has(claim.id) && (used.has(id) || await holdsQuote(store, change.head.tree, claim))) open++;
      done.add(claim.id);
    }
    if (open === 0) continue;
    warnings.push(
      `review ${id} had ${
        count(open, "serious finding")
      } with no proof to replay, which this review does not settle; ` +
        `\`nox reviews show ${id}\` has them`,
    );
  }
  return warnings;
}

/**
 * The last version of each file that reviews, oldest first, have led to from the base without a gap. An edit that
 * starts from a version that nobody saw counts for nothing, so neither a rebase nor a skipped commit hides a line.
 */
export function lastSeen(
  reviews: readonly Pick<Earlier, "id" | "files">[],
  base: ReadonlyMap<string, TreeObject>,
): Map<string, { version: TreeObject | null; review: string }> {
  const last = new Map<string, { version: TreeObject | null; review: string }>();
  const known = new Set<string>();
  for (const { id, files } of reviews) {
    for (const { path, before, after } of files) {
      if (keyOf(before) !== keyOf(base.get(path)) && !known.has(`${keyOf(before)} ${path}`)) continue;
      known.add(`${keyOf(after)} ${path}`);
      last.set(path, { version: after, review: id });
    }
  }
  return last;
}

function keyOf(version: TreeObject | null | undefined): string {
  return version ? `${version.mode}:${version.id}` : "none";
}

/** Whether the store has a version, or can be given it. git drops that of an amended commit in time. */
async function isAtHand(
  store: Store,
  version: TreeObject | null,
  texts: Record<string, string> = {},
): Promise<boolean> {
  if (version === null) return true;
  const text = texts[version.id];
  if (text !== undefined && await store.writeBlob(text) === version.id) return true;
  return await store.git.optional(["cat-file", "-e", version.id]) !== undefined;
}

/** Newest first. Where either has no branch, as in a detached checkout, ancestry decides. */
async function reviewsOfBranch(store: Store, saved: SavedReviews, tip: string | null): Promise<Earlier[]> {
  const { repository } = store;
  const [{ reviews }, branch] = await Promise.all([
    saved.list(repository.commonDir),
    currentBranch(repository, tip),
  ]);
  const found: Earlier[] = [];
  for (const { seen, report: { id, findings, target } } of reviews) {
    if (seen === null) continue;
    const isOwn = branch !== null && seen.branch !== null
      ? seen.branch === branch
      : seen.tip === null || (tip !== null && await isAncestor(store, seen.tip, tip));
    const isStaged = target?.narrowed?.by.includes("--staged") ?? false;
    const since = target?.narrowed?.since ?? null;
    if (isOwn) found.push({ ...seen, id, since, isStaged, claims: findings.filter(isSeriousClaim) });
  }
  return found;
}

function isSeriousClaim(finding: Finding): boolean {
  return finding.origin === "harness" && counts(finding) && !isProven(finding) &&
    /block|high/.test(finding.severity);
}

async function isDefaultBranch({ repository }: Store, tip: string): Promise<boolean> {
  const [branch, [main]] = await Promise.all([currentBranch(repository, tip), defaultBranches(repository)]);
  return branch === `refs/heads/${main?.name}`;
}
