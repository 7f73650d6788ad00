import { oneLine } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { defaultBranches } from "../git/default_branch.ts";
import type { Repository } from "../git/repository.ts";
import { findCommit, shortId } from "../git/revisions.ts";
import { fetchedRequests, pushedFromHere, reflogOf } from "../git/reflog.ts";

export interface RefUpdate {
  /** Its name on the remote. */
  ref: string;
  local: string;
  remote: string;
}

/** The updates that git lists for a pre-push hook, without deletions and notes, which bring no code. */
export function readRefUpdates(input: string): RefUpdate[] {
  return input.split("\n").filter(Boolean).flatMap((line) => {
    // Read from the right: the first field is what the user typed, and may hold spaces.
    const [local = "", ref = "", remote = ""] = line.split(" ").slice(1).slice(-3);
    if (![local, remote].every((id) => /^[0-9a-f]{40,64}$/.test(id))) {
      throw new Refusal(
        "invalid_config",
        "bad-input",
        `"${oneLine(line, 100)}" is not a ref update`,
        "Let git run this hook.",
      );
    }
    return /^0+$/.test(local) || ref.startsWith("refs/notes/") ? [] : [{ ref, local, remote }];
  });
}

/**
 * For each update, the targets that together cover its own commits, newest first. No commit is covered twice: a branch
 * comes before those that are stacked on it.
 */
export async function pushedChanges(
  repository: Repository,
  remoteName: string,
  updates: readonly RefUpdate[],
): Promise<{ ref: string; targets: string[] }[]> {
  const { git } = repository;
  const isNamed = (await git.text(["remote"])).split("\n").includes(remoteName);
  // A default branch holds everyone's work, whoever moved it last.
  const shared = (await defaultBranches(repository)).map(({ branch }) => branch);
  const own = (await pushedFromHere(git)).filter((branch) => !shared.includes(branch));
  const requested = await fetchedRequests(git);
  const pushed = [];
  for (const { ref, local, remote } of updates) {
    const [tip, replaced] = await Promise.all([local, remote].map((id) => findCommit(repository, id)));
    if (tip === undefined) continue;
    const known = [
      ...published(isNamed ? remoteName : undefined, ref, own),
      ...requested,
      ...await fetchedDefault(repository, ref),
      ...replaced ? [replaced] : [],
    ];
    pushed.push({ ref, tip, known, size: await countCommits(repository, tip, "--not", ...known) });
  }
  const covered: string[] = [];
  const changes = [];
  for (const { ref, tip, known, size } of pushed.sort((a, b) => a.size - b.size)) {
    changes.push({
      ref,
      targets: size === 0 ? [] : await targetsOf(repository, tip, [...known, ...covered]),
    });
    if (size > 0) covered.push(tip);
  }
  return changes;
}

/**
 * What is not this push's to answer for, as arguments of rev-list: what the remote has, and others' work that came
 * from another remote or a request's ref. The same branch on another remote is only a copy, unless that is `upstream`,
 * and so is one that was pushed there from this clone: those are `own`.
 */
function published(remote: string | undefined, ref: string, own: readonly string[]): string[] {
  const requests = ["--glob=refs/pull/*", "--glob=refs/merge-requests/*"];
  if (remote === undefined) return ["--remotes", ...requests];
  const copies = [
    "*/HEAD",
    ref.replace("refs/heads/", "*/"),
    ...own.filter((name) => !name.startsWith(`${remote}/`)),
  ]
    .map((name) => `--exclude=${name}`);
  return [`--remotes=${remote}`, "--remotes=upstream", ...copies, "--remotes", ...requests];
}

/** The default branch as it was fetched from another remote is no mere copy, as when a fork is brought up to date. */
async function fetchedDefault(repository: Repository, ref: string): Promise<string[]> {
  const fetched: string[] = [];
  for (const { branch, name, tip } of await defaultBranches(repository)) {
    if (branch === name || ref !== `refs/heads/${name}`) continue;
    if (!/^\w+ update by push/.test(await reflogOf(repository.git, `refs/remotes/${branch}`))) {
      fetched.push(tip);
    }
  }
  return fetched;
}

async function targetsOf(repository: Repository, tip: string, known: readonly string[]): Promise<string[]> {
  const walk = (await repository.git.text(["rev-list", "--topo-order", "--boundary", tip, "--not", ...known]))
    .split("\n");
  const edges = walk.filter((line) => line.startsWith("-")).map((line) => line.slice(1));
  const root = walk.at(-1);
  if (!root) return [];
  if (edges.length === 0) return root === tip ? [shortId(root)] : [range(root, tip), shortId(root)];
  return (edges.length === 1 ? edges : await bestFirst(repository, tip, edges)).slice(0, 1)
    .map((edge) => range(edge, tip));
}

/**
 * After a merge there are several edges, and any one covers the new commits. The best brings in the least of the
 * default branch, then of any branch that was merged in, and then of this one.
 */
async function bestFirst(repository: Repository, tip: string, edges: readonly string[]): Promise<string[]> {
  const defaults = (await defaultBranches(repository)).map((branch) => branch.tip).filter((id) => id !== tip);
  const spans = [];
  for (const edge of edges) {
    const [all, offDefault, own] = await Promise.all([
      countCommits(repository, tip, "--not", edge),
      countCommits(repository, tip, "--not", edge, ...defaults),
      countCommits(repository, "--first-parent", tip, "--not", edge),
    ]);
    spans.push({ edge, all, ofDefault: all - offDefault, merged: all - own });
  }
  return spans.sort((a, b) => a.ofDefault - b.ofDefault || a.merged - b.merged || a.all - b.all)
    .map(({ edge }) => edge);
}

async function countCommits({ git }: Repository, ...args: string[]): Promise<number> {
  return Number(await git.text(["rev-list", "--count", ...args]));
}

function range(from: string, to: string): string {
  return `${shortId(from)}..${shortId(to)}`;
}
