import { escapeName } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { isNoxRecord } from "../../git/nox_records.ts";
import type { Repository } from "../../git/repository.ts";
import { findCommit, isAncestor } from "../../git/revisions.ts";
import type { Context } from "../../workspace/context.ts";
import { listIgnored } from "../../workspace/ignored_files.ts";
import type { State } from "../log/state.ts";
import { commitToRef, commitTree, fastForward } from "./commit.ts";
import { readUserTree, requireHead, type UserTree } from "./user_tree.ts";
import { searchFor } from "./commit_message.ts";

const HEADS = "refs/heads/";

/** Where verified tasks go: the user's HEAD and files, or a branch that nobody has checked out. */
export interface Destination {
  branch: string | null;
  read(): Promise<UserTree>;
  commit(now: UserTree, tree: string, message: string): Promise<string>;
}

/** A branch that does not exist yet stands at `start`, and its first commit makes it. */
export function destinationOf(context: Context, branch: string | null, start: string): Destination {
  if (branch === null) {
    return {
      branch,
      read: () => readUserTree(context.workspace.store),
      commit: (now, tree, message) => commitTree(context, now, tree, message),
    };
  }
  return {
    branch,
    async read(): Promise<UserTree> {
      const [found, ignored] = await Promise.all([
        freeBranch(context.repository, branch),
        listIgnored(context),
      ]);
      const head = found ?? start;
      return { head, snapshot: head, branch: found && HEADS + branch, dirty: [], ignored };
    },
    commit: (now, tree, message) => commitToRef(context, HEADS + branch, now, tree, message),
  };
}

/**
 * Refuses a bad name, and a branch with someone else's work or an earlier plan's. For one that was merged, gives the
 * step that begins it again at HEAD.
 */
export async function claimBranch(
  context: Context,
  state: State,
  name: string,
): Promise<(() => Promise<unknown>) | undefined> {
  const { repository } = context;
  const isValid = !/^(?:-|refs\/|HEAD$|@$)/.test(name) &&
    await repository.git.optional(["check-ref-format", HEADS + name]) !== undefined;
  if (!isValid) refuse(name, "is not a valid name for a branch", "Give one such as nox/night.");
  const [tip, head] = await Promise.all([freeBranch(repository, name), requireHead(repository)]);
  if (tip === undefined || tip === head) return undefined;
  if (!state.branches.has(name)) {
    refuse(
      name,
      "exists, and nox did not make it",
      "Name a new branch, or check that one out and leave out --branch.",
    );
  }
  if (state.landed || state.landing || state.lastRun?.branch === name) return undefined;
  if (!await isAncestor(context.workspace.store, tip, head)) {
    refuse(
      name,
      "holds an earlier plan's work, which HEAD lacks",
      "Merge or delete it, or name a new branch.",
    );
  }
  return () => fastForward(context, HEADS + name, tip, head);
}

/** The branch that holds the plan's latest commit, unless HEAD has that too or the branch is gone. */
export async function unmergedBranch(
  repository: Repository,
  { landed }: State,
): Promise<{ name: string; tip: string } | undefined> {
  const tip = landed?.branch ? await findCommit(repository, HEADS + landed.branch) : undefined;
  if (!landed?.branch || tip === undefined) return undefined;
  const isMerged = await repository.git.optional(["merge-base", "--is-ancestor", tip, "HEAD"]) !== undefined;
  return isMerged ? undefined : { name: landed.branch, tip };
}

/** The plan's latest commit, if its branch was deleted and no other has it. Squashed or rebased work looks the same. */
export async function strandedWork(
  repository: Repository,
  { landed }: State,
): Promise<{ branch: string; commit: string } | undefined> {
  if (!landed?.branch || await findCommit(repository, HEADS + landed.branch)) return undefined;
  const { branch, commit } = landed;
  const holder = await repository.git.optional(["for-each-ref", "--count=1", "--contains", commit]);
  return holder === "" ? { branch, commit } : undefined;
}

/** The plan's latest commit, if the branch that it went to has lost it, and HEAD does not have it either. */
export async function droppedWork(repository: Repository, { landed }: State): Promise<State["landed"]> {
  const tip = landed && await findCommit(repository, landed.branch === null ? "HEAD" : HEADS + landed.branch);
  if (!landed || !tip || !await findCommit(repository, landed.commit)) return null;
  if (await repository.git.optional(searchFor(landed.verified, [tip, "HEAD"])) !== "") return null;
  if (landed.branch !== null) return landed;
  // On their own branches people squash nox's commits, so there only its plain absence counts.
  const editedIn = async (commit: string): Promise<Set<string>> => {
    const names = await repository.git.optional([
      "diff-tree",
      "-r",
      "-z",
      "--name-only",
      `${landed.commit}^`,
      commit,
    ]);
    return new Set(names?.split("\0").filter((path) => path !== "" && !isNoxRecord(path)));
  };
  const own = await editedIn(landed.commit);
  return own.size > 0 && own.isDisjointFrom(await editedIn(tip)) ? landed : null;
}

/** A branch's commit, if it exists. Moving one that is checked out would leave its files behind. */
async function freeBranch({ git }: Repository, name: string): Promise<string | undefined> {
  const format = "--format=%(refname:lstrip=2) %(objectname) %(if)%(worktreepath)%(symref)%(then)used%(end)";
  const branches = (await git.text(["for-each-ref", format, HEADS])).split("\n").map((line) =>
    line.split(" ")
  );
  const [clash] = branches.find(([other]) => other?.startsWith(`${name}/`) || name.startsWith(`${other}/`)) ??
    [];
  if (clash) refuse(name, `cannot exist beside the branch ${escapeName(clash)}`, "Choose another name.");
  const [, commit, used] = branches.find(([other]) => other === name) ?? [];
  if (used) refuse(name, "is checked out", "Check out another branch there, or run on it without --branch.");
  return commit;
}

function refuse(name: string, cause: string, hint: string): never {
  throw new Refusal("invalid_config", "bad-option", `--branch "${escapeName(name)}" ${cause}`, hint);
}
