import { join } from "node:path";
import { escapeName } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { byteSize } from "../core/wording.ts";
import { unlessMissing } from "../process/files.ts";
import type { Commit } from "./change.ts";
import type { Repository } from "./repository.ts";
import type { CommitLinks, Store } from "./store.ts";

const MAX_MESSAGES_BYTES = 64 * 1024 ** 2;

const DEEPEN = "Run `git fetch --unshallow` (in GitHub Actions, check out with fetch-depth: 0).";

export async function findCommit({ git }: Repository, revision: string): Promise<string | undefined> {
  // In two steps for `:/text`, which would take a suffix as part of its pattern.
  const name = revision.startsWith(":")
    ? await git.optional(["rev-parse", "--verify", "--quiet", "--end-of-options", revision])
    : revision;
  const id = name &&
    await git.optional(["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]);
  return id && /^[0-9a-f]+$/.test(id) ? id : undefined;
}

export async function requireCommit(repository: Repository, revision: string): Promise<string> {
  const commit = await findCommit(repository, revision);
  if (commit) return commit;
  const name = escapeName(revision);
  const branch = name.replace(/^origin\//, "");
  const hint = revision === "HEAD"
    ? "Make a first commit, or name the working tree with `wip`."
    : await findCommit(repository, `origin/${revision}`)
    ? `Did you mean origin/${name}?`
    : await Promise.any([revision, join(repository.root, revision)].map((path) => Deno.lstat(path))).catch(
        () => false,
      )
    ? "That is a path, and a target is a commit, a range or `wip`."
    : (await shallowCommits(repository)).length === 0
    ? "Check its spelling, or fetch it."
    : /[~^]/.test(revision)
    ? `This clone is shallow. ${DEEPEN}`
    : `This clone is shallow. Run \`git fetch --unshallow origin +${branch}:refs/remotes/origin/${branch}\` ` +
      `and name origin/${branch}.`;
  throw new Refusal("invalid_config", "bad-target", `"${name}" names no commit`, hint);
}

/** Where `head` left `other`. `label` names the pair in a refusal. */
export async function mergeBase(store: Store, other: string, head: string, label: string): Promise<string> {
  const base = await sharedCommit(store, other, head);
  if (base) return base;
  const isShallow = (await shallowCommits(store.repository)).length > 0;
  const hint = isShallow
    ? `This clone is shallow. ${DEEPEN}`
    : "Name a base that shares history with the change.";
  throw new Refusal(
    "invalid_config",
    isShallow ? "shallow-clone" : "bad-target",
    `${escapeName(label)} has no merge base`,
    hint,
  );
}

/** Null for a true root commit. A shallow boundary only looks like one, and is refused. */
export async function firstParent(store: Store, commit: string): Promise<string | null> {
  const [parent] = (await linksOf(store, commit)).parents;
  if (parent === undefined) return null;
  if (await store.readCommit(parent)) return parent;
  throw new Refusal(
    "invalid_config",
    "shallow-clone",
    `the parent of ${shortId(commit)} is not in this shallow clone`,
    DEEPEN,
  );
}

export async function treeOf(store: Store, commit: string | null): Promise<string> {
  return commit === null ? store.repository.emptyTree : (await linksOf(store, commit)).tree;
}

async function linksOf(store: Store, commit: string): Promise<CommitLinks> {
  const links = await store.readCommit(commit);
  if (links) return links;
  throw new Refusal(
    "isolation_failed",
    "git-failed",
    `commit ${shortId(commit)} cannot be read`,
    "Run `git fsck`.",
  );
}

/** Undefined if they share no history. */
export async function sharedCommit(store: Store, one: string, other: string): Promise<string | undefined> {
  return one === other ? one : await store.git.optional(["merge-base", one, other]);
}

/** The commits that `head` has and `base` lacks, oldest first, without merges. */
export async function commitsBetween(store: Store, base: string | null, head: string): Promise<Commit[]> {
  const format = ["-z", "--no-merges", "--reverse", "--topo-order", "--format=%H%n%B"];
  const range = [head, ...(base ? [`^${base}`] : [])];
  const log = await store.git.upTo(MAX_MESSAGES_BYTES, ["log", ...format, ...range, "--"]);
  if (log.length > MAX_MESSAGES_BYTES) {
    throw new Refusal(
      "invalid_config",
      "change-too-large",
      `the commits' messages are over the limit of ${byteSize(MAX_MESSAGES_BYTES)}`,
      "Name a target with fewer commits.",
    );
  }
  return log.toString().split("\0").filter(Boolean).map((record) => {
    const [id = "", ...message] = record.split("\n");
    return { id, message: message.join("\n").trim() };
  });
}

export async function countCommits(store: Store, base: string, head: string): Promise<number> {
  return base === head ? 0 : Number(await store.git.text(["rev-list", "--count", head, `^${base}`]));
}

export async function isAncestor(store: Store, ancestor: string, commit: string): Promise<boolean> {
  return await store.git.optional(["merge-base", "--is-ancestor", ancestor, commit]) !== undefined;
}

/** The ref of the branch that is checked out; undefined when HEAD is detached. */
export function headRef({ git }: Pick<Repository, "git">): Promise<string | undefined> {
  return git.optional(["symbolic-ref", "--quiet", "HEAD"]);
}

/** The branch that is checked out, if it is at `tip`. */
export async function currentBranch({ git }: Repository, tip: string | null): Promise<string | null> {
  const [commit, ref] =
    (await git.optional(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]))?.split("\n") ?? [];
  return commit === tip && ref?.startsWith("refs/") ? ref : null;
}

export function shortId(id: string): string {
  return id.slice(0, 12);
}

async function shallowCommits({ commonDir }: Repository): Promise<string[]> {
  return (await unlessMissing(Deno.readTextFile(join(commonDir, "shallow"))))?.split("\n").filter(Boolean) ??
    [];
}
