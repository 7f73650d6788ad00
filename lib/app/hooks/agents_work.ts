import { resolve } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { escapeName } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { forkPoint } from "../../git/default_branch.ts";
import { enclosingRoot, openRepository } from "../../git/repository.ts";
import { findCommit, isAncestor, shortId } from "../../git/revisions.ts";
import { type Beginning, beneathOwnCommits, sessionStart } from "../../hooks/session_commits.ts";
import { stackParent } from "../../hooks/stack_parent.ts";
import { openWorkspace } from "../../workspace/workspace.ts";
import { type App, repositoryOf } from "../app.ts";

interface Work {
  target: string;
  base?: string;
}

/** The beginning of a conversation that starts now. None outside git. */
export function conversationStart(app: App): Promise<Beginning | undefined> {
  return repositoryOf(app).then((repository) => sessionStart(repository)).catch(() => undefined);
}

/**
 * The branch's own commits with its uncommitted work, or that work alone where no default branch is known, and
 * then a longer stretch if the conversation has committed on the default branch.
 */
export async function workSince(app: App, beginning?: Beginning): Promise<Work[]> {
  await using workspace = await openWorkspace(app.host, await repositoryOf(app));
  const { repository } = workspace.store;
  const head = await findCommit(repository, "HEAD");
  const fork = head ? await forkPoint(workspace.store, head) : undefined;
  const beneath = head && beginning?.start ? await beneathOwnCommits(repository, beginning) : undefined;
  const isLonger = beneath && !(fork && await isAncestor(workspace.store, fork.commit, beneath));
  return [
    { target: "wip", base: fork && (await stackParent(repository, fork.commit) ?? "auto") },
    ...isLonger ? [{ target: "wip", base: shortId(beneath) }] : [],
  ];
}

export function isInRepository(app: App): boolean {
  return enclosingRoot(resolve(app.repoPath())) !== undefined;
}

/**
 * The app at the path that an agent names. That may be below the app's own or in another worktree of its repository,
 * and nowhere else: nox can read what the agent's own sandbox hides.
 */
export async function placedWithin(app: App, path = "."): Promise<App> {
  const own = await Deno.realPath(app.repoPath());
  const asked = await Deno.realPath(resolve(own, path)).catch(() => resolve(own, path));
  const placed = { ...app, repoPath: () => asked };
  if (isWithin(own, asked)) return placed;
  const [ours, theirs] = await Promise.all(
    [own, asked].map((folder) => openRepository(app.host, folder).catch(() => undefined)),
  );
  if (ours && ours.commonDir === theirs?.commonDir) return placed;
  throw new Refusal(
    "invalid_config",
    "bad-repository",
    `${escapeName(asked)} is neither inside ${escapeName(own)} nor a worktree of its repository`,
    "Start a session there, or run nox in a shell.",
  );
}
