// What git alone shows to have become of a plan's commits. It needs no workspace, so `status` can ask.
import { isNoxRecord } from "../../git/nox_records.ts";
import type { Repository } from "../../git/repository.ts";
import { findCommit } from "../../git/revisions.ts";
import type { State } from "../log/state.ts";
import { searchFor } from "./commit_message.ts";
import { HEADS } from "./destination.ts";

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
  const tip = await tipOf(repository, landed);
  if (!landed || !tip) return null;
  if (await repository.git.optional(searchFor(landed.verified, [tip, "HEAD"])) !== "") return null;
  if (landed.branch !== null) return landed;
  // On their own branches people squash nox's commits, so there only its plain absence counts.
  const own = await editedBetween(repository, `${landed.commit}^`, landed.commit);
  const kept = await editedBetween(repository, `${landed.commit}^`, tip);
  return own.size > 0 && own.isDisjointFrom(kept) ? landed : null;
}

/** The verified tasks whose files a person has since put back as they were before the task. */
export async function revertedTasks(repository: Repository, { landed, progress }: State): Promise<string[]> {
  const tip = await tipOf(repository, landed);
  if (!landed || !tip) return [];
  // A file that has only moved is still its task's work.
  const since = await editedBetween(repository, landed.commit, tip, "--find-renames", "--diff-filter=r");
  if (since.size === 0) return [];
  const reverted: string[] = [];
  for (const [id, { verified, commit, escalation }] of progress) {
    if (!verified || !commit || escalation) continue;
    const own = await editedBetween(repository, `${commit}^`, commit);
    if (own.isDisjointFrom(since)) continue;
    if (own.isDisjointFrom(await editedBetween(repository, `${commit}^`, tip))) reverted.push(id);
  }
  return reverted;
}

/** Where the branch that the plan's latest commit went to stands now, if this clone has both. */
async function tipOf(repository: Repository, landed: State["landed"]): Promise<string | undefined> {
  if (!landed || !await findCommit(repository, landed.commit)) return undefined;
  return await findCommit(repository, landed.branch === null ? "HEAD" : HEADS + landed.branch);
}

async function editedBetween(
  { git }: Repository,
  from: string,
  to: string,
  ...options: string[]
): Promise<Set<string>> {
  const names = await git.optional(["diff-tree", "-r", "-z", "--name-only", ...options, from, to]);
  return new Set(names?.split("\0").filter((path) => path !== "" && !isNoxRecord(path)));
}
