import { buildFailure } from "../../checks/build_failure.ts";
import type { TestRun, WantedTest } from "../../checks/results.ts";
import { escapeName } from "../../core/plain_text.ts";
import type { Bench } from "../evidence/bench.ts";
import type { MutantResult } from "../evidence/evidence.ts";
import { writing } from "../evidence/mixed_trees.ts";
import { commandsOf } from "../evidence/suites/suites.ts";
import { failuresOf, printsAssertion } from "../reading/failures.ts";
import { underKnownNames } from "../reading/unsteady_names.ts";
import { nearTests } from "./likely_tests.ts";
import type { Mutant } from "./mutant.ts";

/** A mutant that loops for ever is stopped after this many plain runs, and some time to start. */
const PATIENCE = { runs: 3, seconds: 3 };
/** More tests than this do not fail together by chance. */
const MAX_BY_CHANCE = 2;

export async function treeWith({ store, change }: Bench, { version, text }: Mutant): Promise<string> {
  return await store.editTree(change.head.tree, [await writing(store, version, text)]);
}

/** Runs these tests, or all, on the change with the mutant in it. */
export async function runMutant(
  bench: Bench,
  mutant: Mutant,
  only?: readonly WantedTest[],
  { bail = false, fresh = false } = {},
): Promise<TestRun> {
  const { trials, get } = bench;
  const { head } = await get("suites");
  const run = await trials.tests(
    `a mutant of ${escapeName(mutant.version.path)}:${mutant.line}`,
    await treeWith(bench, mutant),
    await commandsOf(bench),
    {
      only,
      bail,
      fresh,
      // With only an exit code, a linter may be the test.
      testsAlone: Boolean(head?.tests?.length),
      isMeantToFail: true,
      seconds: PATIENCE.runs * (head?.seconds ?? 0) + PATIENCE.seconds,
    },
  );
  return head ? underKnownNames(run, head) : run;
}

/** Tries each set of tests in turn, and stops at the first failure. An undefined set is the whole suite. */
export async function tryMutant(
  bench: Bench,
  mutant: Mutant,
  sets: readonly (readonly WantedTest[] | undefined)[],
): Promise<MutantResult> {
  const { head } = await bench.get("suites");
  let outcome: MutantResult["outcome"] = "survived";
  for (const only of sets) {
    // A test that is red anyway, or now and then, would stop the run before the others.
    const bail = head?.status === "passed" && unreliableIn(head).size === 0;
    const first = await runMutant(bench, mutant, only, { bail });
    const run = await mayBeChance(bench, mutant, first)
      ? await runMutant(bench, mutant, only, { bail, fresh: true })
      : first;
    outcome = outcomeOf(run, head, mutant.version.path);
    if (outcome === "caught" && await failAlone(bench, only)) {
      return await tryMutant(bench, mutant, [undefined]);
    }
    const isWhole = run.tests === null ||
      (head?.tests?.every(({ status }, at) => run.tests?.[at]?.status === status) ?? false);
    if (outcome !== "survived" || isWhole) break;
  }
  const { version: { path: file }, line, before, after } = mutant;
  return { file, line, before: before.trim(), after: after.trim(), outcome };
}

/** Whether only tests failed that have nothing to do with the mutant's code, as far as names show. */
async function mayBeChance(bench: Bench, { version, line }: Mutant, run: TestRun): Promise<boolean> {
  const wasRed = unreliableIn((await bench.get("suites")).head);
  const failed = run.tests?.filter(({ id, status }) => status === "failed" && !wasRed.has(id)) ?? [];
  if (failed.length === 0 || failed.length > MAX_BY_CHANCE) return false;
  const near = new Set([version.path, ...(await nearTests(bench, version, line)).flat()]);
  return !failed.some(({ file }) => near.has(file));
}

/** Whether these files fail with no mutant too, because they need the rest of the suite to have run. */
export async function failAlone(bench: Bench, only: readonly WantedTest[] = []): Promise<boolean> {
  const { head } = await bench.get("suites");
  const wanted = new Set(only.map(({ file }) => file));
  if (only.length === 0 || !head?.tests || head.tests.every(({ file }) => wanted.has(file))) return false;
  const purpose = "those tests with no mutant";
  const run = await bench.trials.tests(purpose, bench.change.head.tree, await commandsOf(bench), { only });
  return outcomeOf(run, head, "") === "caught";
}

/** `plain` is the suite's run on the change as it is. */
export function outcomeOf(run: TestRun, plain: TestRun | null, path: string): MutantResult["outcome"] {
  if (run.status === "timed-out") return "timed-out";
  if (run.status === "passed") return "survived";
  if (run.status !== "failed") return "does-not-build";
  const wasRed = unreliableIn(plain);
  const failed = run.tests?.filter(({ id, status }) => status === "failed" && !wasRed.has(id)) ?? [];
  const didNotBuild = (text: string): boolean =>
    buildFailure(text, { edited: [path], passing: plain?.output }) !== undefined;
  if (failed.some(({ message }) => !didNotBuild(message))) return "caught";
  const unloaded = run.loadErrors.filter(({ file }) => !wasRed.has(file));
  // A script that asserts at its top level fails as a whole, and has noticed all the same.
  if (unloaded.some(({ message }) => /\bAssertion|panicked at/.test(message) && !didNotBuild(message))) {
    return "caught";
  }
  if (failed.length + unloaded.length > 0 || didNotBuild(run.output)) return "does-not-build";
  // No test failed anew, so the exit code comes from an old failure, or from a later step such as a threshold.
  const assertsLater = wasRed.size === 0 && printsAssertion(run);
  return run.tests?.length && !assertsLater ? "survived" : "caught";
}

/** The tests and files whose failure shows nothing of a mutant. */
function unreliableIn(run: TestRun | null): Set<string> {
  return new Set([
    ...failuresOf(run).keys(),
    ...run?.tests?.filter(({ flaky }) => flaky).map(({ id }) => id) ?? [],
  ]);
}
