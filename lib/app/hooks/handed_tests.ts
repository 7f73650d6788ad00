// The tests that an agent was given on its branch, which the default branch knows nothing of.
import { escapeName } from "../../core/plain_text.ts";
import type { TargetRequest } from "../../git/change.ts";
import { forkPoint } from "../../git/default_branch.ts";
import type { Repository } from "../../git/repository.ts";
import { findCommit, isAncestor, shortId } from "../../git/revisions.ts";
import type { Answer } from "../../hooks/answer.ts";
import type { HookMemory } from "../../hooks/hook_memory.ts";
import { hasStoodAt, isOwnWorkSince } from "../../hooks/session_commits.ts";
import { openWorkspace } from "../../workspace/workspace.ts";
import { type App, repositoryOf } from "../app.ts";
import type { ReviewContext } from "../review/run_review.ts";

/**
 * The commit at which the conversation began. None once a stop has passed, as the user may then ask for something else,
 * on another branch, or once a colleague has committed there.
 */
export async function handedCommit(
  repository: Repository,
  { start, hasPassed }: HookMemory,
  base: string | null,
): Promise<string | undefined> {
  if (start === "" || hasPassed) return undefined;
  return await hasStoodAt(repository, start) && await isOwnWorkSince(repository, start, base)
    ? start
    : undefined;
}

/** To delete a test that is all a branch has brought leaves no other change to check. */
export async function workSinceHanding(app: App, memory: HookMemory): Promise<TargetRequest | undefined> {
  const repository = await repositoryOf(app);
  const [handed, head] = [await handedCommit(repository, memory, null), await findCommit(repository, "HEAD")];
  if (!handed || !head) return undefined;
  await using workspace = await openWorkspace(app.host, repository);
  const fork = await forkPoint(workspace.store, handed);
  const isOfBranch = fork && fork.commit !== handed && await isAncestor(workspace.store, handed, head);
  return isOfBranch ? { target: "wip", base: shortId(handed) } : undefined;
}

/** What was done to a test before the conversation is no news of it. */
export async function withoutOldCautions(
  { workspace, change }: ReviewContext,
  start: string,
  answers: Answer[],
): Promise<Answer[]> {
  const { store } = workspace;
  if (!answers.some(({ cautions }) => cautions?.length) || !await store.readCommit(start)) return answers;
  const committed = await store.git.records([
    "log",
    "-z",
    "--format=",
    "--name-only",
    "--no-renames",
    change.tip ?? start,
    `^${start}`,
    "--",
  ]);
  const differing = (await store.changedFiles(start, change.head.tree)).map(({ path }) => path);
  const edited = new Set([...committed, ...differing].map(escapeName));
  return answers.map((answer) => ({
    ...answer,
    cautions: answer.cautions?.filter(({ file }) => edited.has(file ?? "")),
  }));
}
