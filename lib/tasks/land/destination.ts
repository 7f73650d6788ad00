import { escapeName } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Repository } from "../../git/repository.ts";
import { findCommit, isAncestor } from "../../git/revisions.ts";
import type { Context } from "../../workspace/context.ts";
import { listIgnored } from "../../workspace/ignored_files.ts";
import type { State } from "../log/state.ts";
import { commitToRef, commitTree, fastForward } from "./commit.ts";
import { readUserTree, requireHead, type UserTree } from "./user_tree.ts";

export const HEADS = "refs/heads/";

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
