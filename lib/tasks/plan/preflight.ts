import type { Checks, CommandRun, TestRun } from "../../checks/results.ts";
import { matcher } from "../../core/globs.ts";
import { allFinished } from "../../core/limiter.ts";
import { oneLine } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { isTestPath } from "../../languages/paths.ts";
import type { Trials } from "../../verify/evidence/trials.ts";
import { ending, failuresOf, gist, hasFinished } from "../../verify/reading/failures.ts";
import { neverLinted } from "../../verify/reading/lint/errors.ts";
import type { Context } from "../../workspace/context.ts";
import { withoutRecords } from "../attempt/edits.ts";
import { isSettled } from "../log/queue.ts";
import { progressOf, type State } from "../log/state.ts";
import { type Plan, selectorsOf, type Task, writeGlobs } from "./plan.ts";

/** What the checks did on the commit that a plan starts from. */
export interface Readiness {
  lint: (CommandRun & { printed: string }) | null;
  tests: TestRun | null;
  hasTestFiles: boolean;
  /** The tasks that are still to be done. */
  left: readonly Task[];
  /** The files of tests that the plan has written, and that may be red until their implementation lands. */
  awaited: readonly string[];
}

/**
 * Runs the checks on `tip`, and refuses if they could verify nothing. With `awaitsPackages`, the plan may be about to
 * install what they lack, so that only draws a warning.
 */
export async function requireWorkingChecks(
  { workspace: { store }, host }: Context,
  trials: Trials,
  { state, plan, tip, checks, awaitsPackages }: {
    state: State;
    plan: Plan;
    tip: string;
    checks: Checks;
    awaitsPackages: boolean;
  },
): Promise<void> {
  const tree = await withoutRecords(store, tip);
  const [lint, tests, entries] = await allFinished([
    checks.lint === null ? null : trials.lint("lint on the base", tree, checks),
    checks.test === null ? null : trials.tests("the base", tree, checks),
    store.listTree(tree),
  ]);
  const written = plan.tasks.filter(({ id, type }) =>
    type === "test_authoring" &&
    progressOf(state, id).judgements.some(({ event }) => event === "task_verified")
  );
  const obstacle = obstacleIn({
    lint,
    tests,
    hasTestFiles: entries.some(({ path }) =>
      isTestPath(path) && !/(?:^|\/)(?:\.[^/]*|__init__\.py)$/.test(path)
    ),
    left: plan.tasks.filter(({ id }) => !isSettled(state, id)),
    awaited: selectorsOf(written.flatMap((task) => task.acceptance_criteria)).map(({ file }) => file),
  });
  if (obstacle === undefined) return;
  const cause = `the checks cannot run on the last commit: ${oneLine(obstacle, 900)}`;
  if (awaitsPackages) return host.note(`warning: ${cause}. The plan's install may mend that.`);
  throw new Refusal(
    "absent",
    "broken-environment",
    cause,
    "No agent was called; try again when that is mended.",
  );
}

/** Why these checks could verify no task, with the remedy. */
export function obstacleIn({ lint, tests, hasTestFiles, left, awaited }: Readiness): string | undefined {
  const scaffolds = left.filter(({ type }) => type === "scaffold");
  if (scaffolds.length > 0 && !hasTestFiles && failuresOf(tests).size === 0) return undefined;
  const isPlanned = matcher(scaffolds.flatMap(writeGlobs));
  const willBeWritten = ({ status, command }: CommandRun): boolean =>
    status === "missing" && command.split(/\s+/).some((word) => isPlanned(word.replace(/^\.\//, "")));
  for (const run of [tests, lint]) {
    if (run && !hasFinished(run) && !willBeWritten(run)) return ending(run);
  }
  if (lint?.status === "failed" && neverLinted(lint.printed)) {
    return `${ending(lint)} before it had read any file; ${lint.environment ?? "make it run by hand first"}`;
  }

  const needsResults = scaffolds.length === 0 && left.some(({ type }) => type !== "docs");
  if (tests === null) {
    return needsResults
      ? "no test command was found; set `test` under [checks] in nox.toml, or plan a scaffold"
      : undefined;
  }
  if (!hasFinished(tests) || tests.tests?.some(({ status }) => status === "passed")) return undefined;
  if (tests.status === "passed") {
    return tests.tests === null && hasTestFiles && needsResults
      ? `${ending(tests)} with no result for any single test; have it write JUnit XML to $NOX_JUNIT`
      : undefined;
  }
  if ([...tests.tests ?? [], ...tests.loadErrors].some(({ file }) => awaited.includes(file))) {
    return undefined;
  }
  if (tests.environment) return `no test passes: ${tests.environment}`;
  // Tests that run and fail can still be turned green, and a runner may fail for finding none.
  if (!hasTestFiles || tests.tests?.some(({ status }) => status === "failed")) return undefined;
  if (tests.tests?.length === 0 && tests.loadErrors.length === 0 && scaffolds.length > 0) return undefined;
  const [message = tests.output] = failuresOf(tests).values();
  return `${ending(tests)} before any test had run (${gist(message)}); make it run in a fresh clone, ` +
    "with `setup` under [checks] in nox.toml if it needs a step first";
}
