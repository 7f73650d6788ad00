import type { Repository } from "../git/repository.ts";
import { findCommit, headRef } from "../git/revisions.ts";
import { reflogOf, writtenIn } from "../git/reflog.ts";

const MAX_COMMITS = 1000;

/** Where HEAD stood when a conversation began, and when that was, in seconds. The time is 0 if it is not known. */
export interface Beginning {
  start: string;
  began: number;
}

/** When the client began the conversation's transcript, or else now. */
export async function sessionStart(repository: Repository, transcript?: string | null): Promise<Beginning> {
  const born = transcript ? (await Deno.stat(transcript).catch(() => undefined))?.birthtime : undefined;
  const then = born &&
    await findCommit(repository, `HEAD@{${born.toISOString()}}`);
  return {
    start: then || await findCommit(repository, "HEAD") || "",
    began: Math.floor((born?.getTime() ?? Date.now()) / 1000),
  };
}

/** The commit beneath the latest ones that were made in this clone since `start`. What was pulled is others' work. */
export async function beneathOwnCommits(
  { git }: Repository,
  { start, began }: Beginning,
): Promise<string | undefined> {
  const list = async (...args: string[]): Promise<string[]> =>
    (await git.optional(["rev-list", `--max-count=${MAX_COMMITS}`, ...args, "--"]))?.split("\n") ?? [];
  const [log, since] = await Promise.all([
    reflogOf(git, "HEAD"),
    list("--first-parent", "--parents", "HEAD", `^${start}`),
  ]);
  const recent = log.split(start, 1)[0] ?? "";
  // The way from a side branch to its merge leads over `start` again, so only the time tells its commits.
  const hasMerged = began > 0 && /^\w+ (?:merge |commit \(merge\))/m.test(recent);
  const fresh = new Set(hasMerged ? await list(`--max-age=${began}`, "HEAD", `^${start}`) : []);
  const made = writtenIn(recent).union(writtenIn(log).intersection(fresh));
  let beneath: string | undefined;
  for (const [id = "", parent, merged] of since.map((line) => line.split(" "))) {
    const brought = merged ? await list("--no-merges", id, `^${parent}`) : [id];
    if (!brought.every((each) => made.has(each))) break;
    beneath = parent ?? beneath;
  }
  return beneath;
}

/** Whether the branch that is checked out has this commit, or once stood at it. */
export async function hasStoodAt({ git }: Repository, commit: string): Promise<boolean> {
  const branch = await headRef({ git });
  return await git.optional(["merge-base", "--is-ancestor", commit, "HEAD"]) !== undefined ||
    (branch !== undefined &&
      (await reflogOf(git, branch)).split("\n").some((line) => line.startsWith(commit)));
}

/** Whether the commits after `commit` that `base` lacks were all made in this clone. */
export async function isOwnWorkSince(
  { git }: Repository,
  commit: string,
  base: string | null,
): Promise<boolean> {
  const others = [commit, ...base ? [base] : []].map((each) => `^${each}`);
  const [log, since] = await Promise.all([
    reflogOf(git, "HEAD"),
    git.optional(["rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, "HEAD", ...others, "--"]),
  ]);
  return new Set(since?.match(/\w+/g)).isSubsetOf(writtenIn(log));
}
