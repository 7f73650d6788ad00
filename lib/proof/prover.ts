import { dependencyEdits } from "../checks/dependency_files.ts";
import { openProject, type Project } from "../checks/project.ts";
import type { Mutation, MutationResult, Proof, Reproduction } from "../core/finding.ts";
import { limiter } from "../core/limiter.ts";
import { failureOf } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import { isCredentialFile } from "../git/credential_files.ts";
import { requireCodeCanRun } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { applyMutation } from "./mutation.ts";
import { replay, type Sides } from "./replay.ts";
import { isTestPath } from "../checks/test_paths.ts";

/** Reruns a reviewer's claims. Calls may overlap, and only a signal makes one throw. */
export interface Prover {
  replay(reproduction: Reproduction): Promise<Proof>;
  mutate(mutation: Mutation): Promise<MutationResult>;
}

/** Builds nothing until it is used. Its checkouts last as long as the workspace. */
export function openProver(context: Context, change: Change): Prover {
  const { store } = context.workspace;
  // One at a time: a command that is starved of CPU, or finds its port taken, would look like a defect.
  const inTurn = limiter(1);
  const open = async (tree: string): Promise<Project> => {
    const secrets = (await store.listTree(tree)).filter(({ path }) => isSecret(path));
    const without = await store.editTree(tree, secrets.map(({ path }) => ({ path, after: null })));
    return await openProject(context, without, { setup: context.config.checks.setup ?? null, git: false });
  };
  const sides: Sides = {
    change: once(() => open(change.head.tree)),
    base: once(() => open(change.base.tree)),
    caveat: once(() => dependencyCaveat(context, change)),
  };
  const attempt = <T>(purpose: string, work: () => Promise<T>, failed: (detail: string) => T): Promise<T> =>
    inTurn(async () => {
      try {
        if (change.kind === "plan") return failed("a plan has no code to run");
        requireCodeCanRun(context.sandbox, purpose);
        return await work();
      } catch (error) {
        context.host.signal.throwIfAborted();
        return failed(failureOf(error).detail);
      }
    });

  return {
    replay: (reproduction) =>
      attempt<Proof>(
        "a replay",
        () => replay(context, sides, reproduction),
        (detail) => ({ status: "could-not-run", command: reproduction.command, change: null, base: null, detail }),
      ),
    mutate: (mutation) =>
      attempt<MutationResult>(
        "a mutation",
        async () => ({ ...mutation, ...await applyMutation(store, await sides.change(), open, mutation) }),
        (detail) => ({ ...mutation, result: "could-not-run", detail }),
      ),
  };
}

/** A reviewer wrote the command and its output goes into the report, so only fixtures and templates stay. */
function isSecret(path: string): boolean {
  return isCredentialFile(path) && !isTestPath(path) && !/\.(?:example|sample|template|dist|test)$/i.test(path);
}

async function dependencyCaveat({ workspace }: Context, change: Change): Promise<string | null> {
  const edited = await dependencyEdits(workspace.store, change.files);
  if (edited.length === 0) return null;
  return `the change alters dependencies (${listNames(edited, 3)}), and both sides ran with those already installed`;
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => made ??= make();
}
