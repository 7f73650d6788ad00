import { posix } from "node:path";
import { dependencyEdits, withoutOwnName } from "../checks/dependency_files.ts";
import { missingNames } from "../checks/environment_problem.ts";
import { openProject, type Project } from "../checks/project.ts";
import { isManifest } from "../languages/manifests.ts";
import { isTestPath } from "../languages/paths.ts";
import { TreeFiles } from "../checks/tree_files.ts";
import { maskCredentials } from "../core/credentials.ts";
import {
  type Edit,
  type Mutation,
  type MutationResult,
  type Proof,
  type Reproduction,
  showsDefect,
} from "../core/finding.ts";
import { limiter } from "../core/limiter.ts";
import { once } from "../core/once.ts";
import { plainText } from "../core/plain_text.ts";
import { failureOf } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import { isCredentialFile } from "../git/credential_files.ts";
import { hasExpired, PAST_DEADLINE } from "../process/deadline.ts";
import { requireCodeCanRun } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { checkFix, type FixOutcome, untriedFix } from "./check_fix.ts";
import { applyMutation } from "./mutation.ts";
import { type Origin, replay, type Replayed, type Sides } from "./replay.ts";

export interface Tried {
  proof: Proof;
  /** It passed, or could not run for a reason that its author could mend. The machine's faults are not those. */
  isOwnFault: boolean;
}

/** Reruns a reviewer's claims. Calls may overlap, and only a signal makes one throw. */
export interface Prover {
  /** Of a saved reproduction. */
  replay(reproduction: Reproduction): Promise<Proof>;
  /** A replay, and then a check of the fix if there is one. */
  prove(reproduction: Reproduction, fix: readonly Edit[] | null, origin?: Origin): Promise<Tried>;
  mutate(mutation: Mutation): Promise<MutationResult>;
  /** Set once a claim could not be tried through no fault of its own, so that "nothing proven" means nothing. */
  problem(): string | undefined;
}

/** Builds nothing until it is used. Its checkouts last as long as the workspace. */
export function openProver(context: Context, change: Change): Prover {
  const { signal } = context.host;
  let problem: string | undefined;
  const open = (tree: string): Promise<Project> => openWithoutSecrets(context, tree);
  const side = (tree: string): () => Promise<Project> =>
    once(async () => {
      const project = await open(tree);
      problem ??= project.problem ?? undefined;
      return project;
    });
  const sides: Sides = {
    change: side(change.head.tree),
    base: side(change.base.tree),
    movedBase: once(async () => {
      const moved = await withNewPaths(context, change);
      return moved && { ...moved, project: await open(moved.tree) };
    }),
    caveat: once(() => dependencyCaveat(context, change)),
  };
  // One at a time: a command that is starved of CPU, or finds its port taken, would look like a defect.
  const inTurn = limiter(1);
  const attempt = <T>(purpose: string, work: () => Promise<T>, failed: (detail: string) => T): Promise<T> =>
    inTurn(async () => {
      try {
        if (change.kind === "plan") return failed("a plan has no code to run");
        requireCodeCanRun(context.sandbox, purpose);
        signal.throwIfAborted();
        const result = await work();
        // A command that was cut short has shown nothing.
        signal.throwIfAborted();
        return result;
      } catch (error) {
        if (!hasExpired(signal)) signal.throwIfAborted();
        const { detail } = signal.aborted ? PAST_DEADLINE : failureOf(error);
        problem ??= detail;
        return failed(detail);
      }
    });

  const prove: Prover["prove"] = async (reproduction, fix, origin = "fresh") => {
    const { environment: _, isOwnFault, status, ...seen } = await attempt(
      "a replay",
      async () => {
        const seen = await replay(context, sides, reproduction, origin);
        const isLacking = await lacksProjectNeed(context, sides, reproduction, seen);
        if (isLacking) problem ??= seen.detail ?? undefined;
        return { ...seen, isOwnFault: !isLacking && await isMendable(sides, seen) };
      },
      (detail) => ({
        status: "could-not-run" as const,
        change: null,
        base: null,
        detail,
        environment: null,
        isOwnFault: false,
      }),
    );
    const command = maskCredentials(plainText(reproduction.command));
    return { proof: { status, command, ...seen, ...await tryFix(reproduction, fix, status) }, isOwnFault };
  };
  const tryFix = async (
    reproduction: Reproduction,
    fix: readonly Edit[] | null,
    status: Proof["status"],
  ): Promise<FixOutcome> => {
    if (fix === null) return { fix: null, fix_detail: null };
    if (!showsDefect({ status })) return untriedFix("the reproduction does not show the defect without it");
    const { store } = context.workspace;
    return await attempt(
      "a fix",
      async () => checkFix(store, (await sides.change()).checkout.tree, open, reproduction, fix),
      untriedFix,
    );
  };

  return {
    problem: () => problem,
    prove,
    replay: async (reproduction) => (await prove(reproduction, null, "saved")).proof,
    mutate: (mutation) =>
      attempt<MutationResult>(
        "a mutation",
        async () => ({
          ...mutation,
          ...await applyMutation(context.workspace.store, await sides.change(), open, mutation),
        }),
        (detail) => ({ ...mutation, result: "could-not-run", detail }),
      ),
  };
}

async function withNewPaths(
  { workspace: { store } }: Context,
  { base, head, files }: Change,
): Promise<{ tree: string; keepsFolders: boolean } | undefined> {
  const old = new Map(files.map(({ path, before }) => [path, before]));
  // A credential would pass for another file under its new name.
  const moved = (await store.movedFiles(base.tree, head.tree)).filter(({ from }) => !isCredentialFile(from));
  if (moved.length === 0) return undefined;
  return {
    tree: await store.editTree(
      base.tree,
      moved.map(({ from, to }) => ({ path: to, after: old.get(from) ?? null })),
    ),
    keepsFolders: moved.every(({ from, to }) => posix.dirname(from) === posix.dirname(to)),
  };
}

/** A reviewer wrote the command and its output goes into the report, so of credential files only fixtures stay. */
async function openWithoutSecrets(context: Context, tree: string): Promise<Project> {
  const { store } = context.workspace;
  const secrets = (await store.listTree(tree)).filter(({ path }) =>
    isCredentialFile(path) && !isTestPath(path) && !/\.test$/i.test(path)
  );
  const without = await store.editTree(tree, secrets.map(({ path }) => ({ path, after: null })));
  return await openProject(context, without, { setup: context.config.checks.setup ?? null, git: false });
}

/** Of the machine's limits, an author can do without the network and without a package of its own choosing. */
async function isMendable(sides: Sides, { status, change, base, environment }: Replayed): Promise<boolean> {
  if (status !== "could-not-run") return status === "not-reproduced";
  if (environment === null) return true;
  if ((await sides.change()).problem !== null || base?.exit_code === null) return false;
  if (base !== null && (await sides.base()).problem !== null) return false;
  return missingNames(change?.output ?? "").length > 0 || /network|sandbox refused/.test(environment);
}

/** Whether what a replay found missing is something the project needs, and not only its reviewer. */
async function lacksProjectNeed(
  { workspace }: Context,
  sides: Sides,
  { command, files }: Reproduction,
  { status, change }: Replayed,
): Promise<boolean> {
  if (status !== "could-not-run" || change === null) return false;
  const { tree, entries, emptySubmodules } = (await sides.change()).checkout;
  const project = new TreeFiles(workspace.store, tree, entries);
  const manifests = project.paths.filter((path) => !path.includes("/") && isManifest(path));
  const declared = (await Promise.all(manifests.map((path) => project.text(path)))).map(withoutOwnName).join(
    "\n",
  );
  const asked = [command, ...files.map(({ content }) => content)].join("\n");
  const isOwn = (name: string): boolean =>
    entries.some(({ path }) => path.startsWith(name) || path.startsWith(`src/${name}`));
  return emptySubmodules.length > 0 ||
    missingNames(change.output).some((name) =>
      !isOwn(name) && (declared.includes(name) || !asked.includes(name))
    );
}

async function dependencyCaveat({ workspace }: Context, change: Change): Promise<string | null> {
  const edited = await dependencyEdits(workspace.store, change.files);
  if (edited.length === 0) return null;
  return `the change alters dependencies (${
    listNames(edited, 3)
  }), and both sides ran with those already installed`;
}
