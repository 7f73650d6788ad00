import { testResult } from "../../checks/results.ts";
import { RUNNERS } from "../../checks/runners/registry.ts";
import { allFinished } from "../../core/limiter.ts";
import { until } from "../../workspace/context.ts";
import { declaredTests } from "../reading/definitions.ts";
import type { EditedFile } from "../reading/edited_file.ts";
import { hasFinished } from "../reading/failures.ts";
import type { Bench, Gathered, Setting } from "./bench.ts";
import type { Suites } from "./evidence.ts";
import { evidenceOn } from "./gather.ts";
import { Trials } from "./trials.ts";

/**
 * Starts the runs that would follow the change's own while that is still going, on the guess that it will pass. No gate
 * sees the guess: one that asks for the very same run finds it under way. Disposing stops the runs that none asked for.
 */
export function runAhead(setting: Setting, get: Gathered): AsyncDisposable | null {
  if (setting.trials.width === 1 || setting.terms.task) return null;
  const stop = new AbortController();
  const context = until(setting.context, AbortSignal.any([setting.context.host.signal, stop.signal]));
  const early = { ...setting, context, trials: new Trials(context, setting.trials) };
  const shared = {
    commands: () => get("commands"),
    settings: () => get("settings"),
    dependencies: () => get("dependencies"),
  };
  const asBase = evidenceOn(early, { ...shared, suites: likeBase });
  const guess = evidenceOn(early, {
    ...shared,
    files: () => asBase("files"),
    suites: () => withNewTests(asBase),
  });
  const start = async (): Promise<void> => {
    if ((await asBase("suites")).head === null) return;
    const files = await asBase("files");
    await allFinished([guess("oldForm"), files.some(addsCases) ? null : guess("reversal")]);
  };
  // Whatever goes wrong here goes wrong again for the gate that needs it.
  const done = start().catch(() => {});
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      stop.abort();
      await done;
    },
  };
}

/** Only the runner knows the names of a new test's cases, and a run that asks for wrong ones is repeated with more. */
function addsCases({ before, after }: EditedFile): boolean {
  const old = new Set(before?.source?.routines.map(({ name }) => name));
  return after?.source?.routines.some(({ kind, name, tables }) =>
    kind === "test" && !old.has(name) && tables.length > 0
  ) ?? false;
}

async function likeBase({ trials, change, get }: Bench): Promise<Suites> {
  const { base: checks, inForce: { test: command } } = await get("commands");
  const none = { head: null, base: null, sameFailures: [], machineFailures: [] };
  if (checks.test === null || command === null) return none;
  const base = await trials.tests("the base", change.base.tree, checks);
  if (!hasFinished(base) || base.tests === null) return none;
  // A compiled project's later runs are quicker for what the change's own run has built.
  const used = RUNNERS.filter(({ name }) => base.runners.includes(name));
  if (used.some(({ ecosystem: { buildCache } }) => buildCache && !buildCache.isMinor)) return none;
  return { ...none, base, head: { ...base, command } };
}

async function withNewTests(asBase: Gathered): Promise<Suites> {
  const [suites, files] = await allFinished([asBase("suites"), asBase("files")]);
  if (!suites.head?.tests) return suites;
  const known = suites.head.tests;
  const old = new Set(declaredTests(files, "before").map(({ id }) => id));
  const joint = known.some(({ name }) => /^\w+::\w/.test(name)) ? "::" : " > ";
  const added = declaredTests(files.filter(({ role }) => role === "test"), "after")
    .filter((test) => !old.has(test.id))
    .map(({ file, name, status }) => testResult(file, name.replaceAll(" > ", joint), status));
  return { ...suites, head: { ...suites.head, tests: [...known, ...added] } };
}
