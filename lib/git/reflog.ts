import type { Git } from "./git.ts";

const MAX_ENTRIES = 1000;

/** The latest moves of a ref, newest first: a line for each, with the commit and what moved it there. */
export async function reflogOf(git: Git, ref: string): Promise<string> {
  const options = ["--walk-reflogs", "--no-show-signature", `--max-count=${MAX_ENTRIES}`, "--format=%H %gs"];
  return await git.optional(["log", ...options, ref, "--"]) ?? "";
}

/** The commits that were made there, and not fetched or merged. */
export function committedIn(reflog: string): Set<string> {
  return new Set(reflog.match(/^\w+(?= commit(?: \(amend\))?:)/gm));
}

/** Those, and the commits that a revert, a cherry-pick or a rebase made there. */
export function writtenIn(reflog: string): Set<string> {
  const rewritten = reflog.match(
    /^\w+(?= (?:revert|cherry-pick|(?:rebase|pull)[^:]* \((?:pick|reword|squash|fixup|continue)\)):)/gm,
  );
  return committedIn(reflog).union(new Set(rewritten));
}

/** The remote-tracking branches, as `remote/name`, that were last moved by a push from here and not by a fetch. */
export async function pushedFromHere(git: Git): Promise<string[]> {
  const moves = await movesOf(git, "--remotes", "%gD");
  return moves.match(/^\S+(?=@\{0\} update by push)/gm)?.map((ref) => ref.replace("refs/remotes/", "")) ?? [];
}

/** The commits that were fetched from a request's ref straight into a branch, as `gh pr checkout` does. */
export async function fetchedRequests(git: Git): Promise<string[]> {
  const moves = await movesOf(git, "--branches", "%H");
  return moves.match(/^\w+(?= fetch .*\b(?:pull|merge-requests)\/\d+\/head:)/gm) ?? [];
}

async function movesOf(git: Git, refs: string, format: string): Promise<string> {
  const options = ["--walk-reflogs", "--no-show-signature", `--format=${format} %gs`];
  return await git.optional(["log", ...options, refs, "--"]) ?? "";
}

/** Whether a branch stood at `commit` under this other name. */
export async function wasCalled(git: Git, branch: string, name: string, commit: string): Promise<boolean> {
  const moves = (await reflogOf(git, branch)).split("\n");
  const renamed = moves.findIndex((move) => move.includes(` Branch: renamed ${name} to `));
  return renamed !== -1 && moves.slice(renamed).some((move) => move.startsWith(commit));
}

/** Whether HEAD is at `tip`, and came there from `commit` with no checkout or reset between. */
export async function grewFrom(git: Git, commit: string, tip: string): Promise<boolean> {
  const [since = "", rest] = (await reflogOf(git, "HEAD")).split(commit, 2);
  return rest !== undefined && since.startsWith(tip) && !/^\w+ (?:checkout|reset):/m.test(since);
}
