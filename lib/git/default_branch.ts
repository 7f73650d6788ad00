import { escapeName } from "../core/plain_text.ts";
import { count } from "../core/wording.ts";
import type { Repository } from "./repository.ts";
import { countCommits, sharedCommit } from "./revisions.ts";
import type { Store } from "./store.ts";

export const USUAL_NAMES = ["main", "master", "trunk", "develop"];

export interface ForkPoint {
  /** The branch whose history is shared furthest, such as "origin/main". */
  branch: string;
  commit: string;
  /** Where that branch is now. */
  tip: string;
  /** Where it left a remote's copy, if `branch` is the local one and goes further. */
  pushed?: ForkPoint;
}

/**
 * Where `head` left the default branch. The local branch and its remote copies may each be stale, so the
 * latest of their merge bases is taken. The branch that is checked out cannot be its own base.
 */
export async function forkPoint(store: Store, head: string): Promise<ForkPoint | undefined> {
  let latest: ForkPoint | undefined;
  const remotes: ForkPoint[] = [];
  for (const { branch, name, tip } of await defaultBranches(store.repository)) {
    const commit = await sharedCommit(store, tip, head);
    if (commit && branch !== name) remotes.push({ branch, commit, tip });
    if (!commit || commit === latest?.commit) continue;
    if (!latest || await countCommits(store, commit, latest.commit) === 0) latest = { branch, commit, tip };
  }
  const isPushed = remotes.some(({ commit }) => commit === latest?.commit);
  return latest && !isPushed && remotes[0] ? { ...latest, pushed: remotes[0] } : latest;
}

export async function unpushedWarnings(
  store: Store,
  { branch, commit, pushed }: ForkPoint,
): Promise<string[]> {
  const left = pushed ? await countCommits(store, pushed.commit, commit) : 0;
  if (!pushed || left === 0) return [];
  const remote = escapeName(pushed.branch);
  return [
    `this leaves out ${count(left, "commit")} of ${escapeName(branch)} that ${remote} lacks; ` +
    `\`--base ${remote}\` covers all that a push would send`,
  ];
}

/** Warns when another copy of the base branch already holds commits that would be reviewed. */
export async function staleBaseWarnings(
  store: Store,
  name: string,
  base: string,
  head: string,
): Promise<string[]> {
  const short = name.replace(/^(?:refs\/heads\/|(?:refs\/remotes\/)?(?:origin|upstream)\/)/, "");
  for (const { branch, tip, current } of await branchesNamed(store.repository, [short])) {
    if (branch === name || current) continue;
    const shared = await sharedCommit(store, tip, head);
    const extra = shared && shared !== base && shared !== head ? await countCommits(store, base, shared) : 0;
    if (extra === 0) continue;
    return [
      `the base ${escapeName(name)} is behind ${escapeName(branch)}, so the change includes ` +
      `${count(extra, "commit")} from there; use --base auto to leave them out`,
    ];
  }
  return [];
}

interface Branch {
  branch: string;
  name: string;
  tip: string;
  current: boolean;
  /** The ref that a symbolic one stands for. */
  alias: string;
}

export async function defaultBranches(repository: Repository): Promise<Branch[]> {
  const usual = await branchesNamed(repository, ["HEAD", ...USUAL_NAMES]);
  const declared = usual.find(({ branch }) => branch === "origin/HEAD")?.alias.replace(
    "refs/remotes/origin/",
    "",
  );
  const names = [...(declared ? [declared] : []), ...USUAL_NAMES];
  const branches = declared && !USUAL_NAMES.includes(declared)
    ? await branchesNamed(repository, names)
    : usual;
  const chosen = names.find((name) => branches.some((branch) => branch.name === name));
  const copies = branches.filter(({ name }) => name === chosen);
  return copies.length > 1 ? copies.filter(({ current }) => !current) : copies;
}

async function branchesNamed({ git }: Repository, names: readonly string[]): Promise<Branch[]> {
  const refs = names.flatMap((name) =>
    ["refs/remotes/origin/", "refs/remotes/upstream/", "refs/heads/"].map((prefix) => prefix + name)
  );
  const listing = await git.text([
    "for-each-ref",
    "--format=%(objectname) %(refname) %(symref) %(HEAD)",
    "--",
    ...refs,
  ]);
  return listing.split("\n").map((line) => line.split(" ")).filter(([, ref = ""]) => refs.includes(ref))
    .map(([tip = "", ref = "", alias = "", mark]) => ({
      branch: ref.replace(/^refs\/\w+\//, ""),
      name: ref.replace(/^refs\/(?:heads|remotes\/\w+)\//, ""),
      tip,
      alias,
      current: mark === "*",
    }));
}
