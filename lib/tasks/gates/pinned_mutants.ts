import { posix } from "node:path";
import type { TestRun } from "../../checks/results.ts";
import { matcher } from "../../core/globs.ts";
import { allFinished } from "../../core/limiter.ts";
import { isTestPath, languageOf } from "../../languages/paths.ts";
import type { Bench } from "../../verify/evidence/bench.ts";
import type { Evidence, MutantResult } from "../../verify/evidence/evidence.ts";
import { readUnchanged } from "../../verify/evidence/versions.ts";
import { reachedFrom } from "../../verify/reading/new_code.ts";
import { commandsOf } from "../../verify/evidence/suites/suites.ts";
import { resultsOf } from "../../verify/gates/criteria.ts";
import { spread } from "../../verify/mutants/gather_mutants.ts";
import { type Mutant, mutantsIn } from "../../verify/mutants/mutant.ts";
import { outcomeOf, runMutant } from "../../verify/mutants/try_mutant.ts";
import { linesOf } from "../../verify/reading/edited_file.ts";
import { definitionsOf } from "../../verify/reading/vanished/removed_code.ts";

const MAX_MUTANTS = 8;
const MAX_FILES = 200;

/**
 * Puts faults into the frozen code that the cited tests run, and shows them to those tests alone. Null when nox can
 * parse none of that code.
 */
export async function pinnedMutants(bench: Bench, frozen: readonly string[]): Promise<Evidence["mutants"]> {
  const { store, change, trials, terms, get } = bench;
  const [cited, isFrozen] = [terms.task?.cited ?? [], matcher(frozen)];
  const code = (await store.listTree(change.head.tree)).map(({ path }) => path)
    .filter((path) => isFrozen(path) && !isTestPath(path) && languageOf(path));
  if (code.length === 0) return null;
  const { head } = await get("suites");
  const only = cited.flatMap((selector) => resultsOf(selector, head)).map(({ file, name }) => ({
    file,
    name,
  }));
  const options = { only, coverage: true, fresh: true };
  const [{ coverage }, tests] = await allFinished([
    trials.tests("the cited tests alone", change.head.tree, await commandsOf(bench), options),
    readUnchanged(store, change.head.tree, new Set(cited.map(({ file }) => file))),
  ]);
  const words = new Set(tests.flatMap(({ after }) => after?.lines.join("").match(/[\p{L}\p{N}_$]+/gu) ?? []));
  const isNear = (path: string): boolean =>
    words.has(posix.parse(path).name) || words.has(posix.basename(posix.dirname(path)));
  const paths = code.filter((path) =>
    coverage ? coverage.has(path) : code.length <= MAX_FILES || isNear(path)
  );
  const files = await readUnchanged(store, change.head.tree, new Set(paths.slice(0, MAX_FILES)));
  // Lines that run only because their module is loaded are not what the tests are about.
  const reached = reachedFrom([...words], files.flatMap(({ after }) => definitionsOf(after)));
  const lists = await allFinished(files.map((file) => {
    const called = definitionsOf(file.after).filter((definition) => reached.has(definition)).flatMap(linesOf);
    const report = coverage?.get(file.path);
    return mutantsIn(
      file,
      (reached.size > 0 ? called : [...report?.keys() ?? []]).filter((line) => report?.get(line) !== false),
    );
  }));

  const notices = (run: TestRun): boolean =>
    !run.tests?.length || cited.some((selector) => {
      const results = resultsOf(selector, run);
      return results.length === 0 || results.some(({ status }) => status === "failed");
    });
  const tryOn = async (mutant: Mutant): Promise<MutantResult> => {
    const { version: { path: file }, line, before, after } = mutant;
    const run = await runMutant(bench, mutant, only);
    const seen = outcomeOf(run, head, file);
    // A runner that cannot narrow also runs the old tests, whose catches are not this task's.
    const outcome = seen === "caught" && !notices(run) ? "survived" : seen;
    return { file, line, before: before.trim(), after: after.trim(), outcome };
  };
  return { results: await allFinished(spread(lists.flat(), MAX_MUTANTS).map(tryOn)), untried: 0 };
}
