import { resolve } from "node:path";
import { isWithin } from "../../core/paths.ts";
import { escapeName } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { forkPoint } from "../../git/default_branch.ts";
import { enclosingRoot, openRepository } from "../../git/repository.ts";
import { findCommit, isAncestor, sharedCommit, shortId } from "../../git/revisions.ts";
import { type Beginning, beneathOwnCommits, sessionStart } from "../../hooks/session_commits.ts";
import { stackParent } from "../../hooks/stack_parent.ts";
import { openWorkspace } from "../../workspace/workspace.ts";
import { type App, repositoryOf } from "../app.ts";

export interface Work {
  target: string;
  base?: string;
}

/** The beginning of a conversation that starts now. None outside git. */
export function conversationStart(app: App): Promise<Beginning | undefined> {
  return repositoryOf(app).then((repository) => sessionStart(repository)).catch(() => undefined);
}

/** The stretches of history that an agent answers for. Each ends at the working tree. */
export interface AgentsWork<T = Work> {
  /** The branch's own commits, or none where no default branch is known. */
  branch: T;
  /** A longer one, if the conversation has committed on the default branch. */
  longer?: T;
  /** The last parts of the branch. A test that the branch brought can be lost or bent only in these. */
  parts: T[];
}

export async function workSince(app: App, beginning?: Beginning): Promise<AgentsWork> {
  await using workspace = await openWorkspace(app.host, await repositoryOf(app));
  const { store, store: { repository } } = workspace;
  const since = (base?: string): Work => ({ target: "wip", base });
  const head = await findCommit(repository, "HEAD");
  if (!head) return { branch: since(), parts: [] };
  const fork = await forkPoint(store, head);
  const parent = fork && await stackParent(repository, fork.commit);
  const beneath = beginning?.start ? await beneathOwnCommits(repository, beginning) : undefined;
  const isLonger = beneath && !(fork && await isAncestor(store, fork.commit, beneath));
  // During a merge the files hold others' work too.
  const start = await findCommit(repository, "MERGE_HEAD")
    ? undefined
    : parent
    ? await sharedCommit(store, parent, head)
    : fork?.commit;
  const parts: Work[] = [];
  for (const commit of [beneath, head]) {
    if (start && commit && commit !== start && await isAncestor(store, start, commit)) {
      parts.push(since(shortId(commit)));
    }
  }
  return {
    branch: since(fork && (parent ?? "auto")),
    longer: isLonger ? since(shortId(beneath)) : undefined,
    parts,
  };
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
