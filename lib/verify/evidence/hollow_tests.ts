import { allFinished } from "../../core/limiter.ts";
import type { Definition, TestDefinition } from "../../languages/source.ts";
import { spread } from "../mutants/gather_mutants.ts";
import { testFilesNaming } from "../mutants/likely_tests.ts";
import { mutantsIn } from "../mutants/mutant.ts";
import { tryMutant } from "../mutants/try_mutant.ts";
import { bitesIn } from "../reading/new_tests/bites.ts";
import { declaredTests, locator, type Written } from "../reading/definitions.ts";
import { type EditedFile, isWithinSpans } from "../reading/edited_file.ts";
import { failuresOf } from "../reading/failures.ts";
import { flawOf, isTestMacro, MATCHER } from "../reading/new_tests/flaws.ts";
import { coveredLines, editedSource, namesOnBase, reachedFrom } from "../reading/new_code.ts";
import { definitionsOf } from "../reading/vanished/removed_code.ts";
import { allCalledBy, calledBy } from "../reading/words.ts";
import type { Bench } from "./bench.ts";
import type { HollowTest, MutantResult } from "./evidence.ts";
import { filesOf } from "./mixed_trees.ts";
import { readUnchanged } from "./versions.ts";

const MAX_MUTANTS = 3;
const MAX_TRIED_TESTS = 5;
const MAX_HELPERS = 50;

export async function gatherHollowTests(bench: Bench): Promise<HollowTest[]> {
  const { get } = bench;
  const [comparison, { head }, files, testFiles] = await allFinished([
    get("comparison"),
    get("suites"),
    get("files"),
    get("testFiles"),
  ]);
  const source = editedSource(files);
  const definitions = source.flatMap(({ after }) => definitionsOf(after));
  const subjects = new Set(definitions.map(({ name }) => name));
  const locate = locator(testFiles, "after");
  const all = head?.tests ?? declaredTests(testFiles, "after");
  const read = (tests: typeof all): { id: string; written: Written; flaw: ReturnType<typeof flawOf> }[] =>
    [
      ...Map.groupBy(tests.filter(({ status }) => status === "passed"), (test) => locate(test)?.definition)
        .values(),
    ].flatMap(([test]) => {
      const written = test && locate(test);
      return written ? [{ id: test.id, written, flaw: flawOf(written, subjects) }] : [];
    });
  const suspect = read(comparison?.added ?? all).flatMap(({ flaw, ...rest }) =>
    flaw ? [{ ...rest, flaw }] : []
  );
  const called = suspect.flatMap(({ flaw, written }) =>
    flaw === "no-assertion" ? helpersOf(written.definition) : []
  );
  const checkers = await checkersAmong(bench, called.filter((name) => !subjects.has(name)));
  const flawed = suspect.filter(({ flaw, written }) =>
    flaw !== "no-assertion" || !helpersOf(written.definition).some((name) => checkers.has(name))
  );
  if (flawed.length === 0) return [];

  // An old test that names an edited function says nothing of its new lines; one that came with them does.
  const sound = read(all).filter(({ flaw, written }) =>
    (flaw ?? "type-only") === "type-only" && isEdited(written)
  );
  const asserted = reachedFrom(sound.flatMap(({ written }) => written.definition.names), definitions);
  const reversal = await get("reversal");
  const hasTurned = comparison?.fates.some(({ test }) => test.status === "failed");
  const isUntested = sound.length === 0 && !hasTurned && source.length === 1;
  const needing = failuresOf(reversal);
  const biting = new Set(reversal ? bitesIn(reversal, files, null).biting.map(({ id }) => id) : []);
  const old = namesOnBase(files);
  const results: HollowTest[] = [];
  for (const [at, { id, written: { file, definition }, flaw }] of flawed.entries()) {
    const named = [...reachedFrom(definition.names, definitions)];
    // It may get there through a fixture, a route or a process.
    const isOnlyWay = named.length === 0 && isUntested && (needing.has(id) || needing.has(file.path));
    const own = named.filter((each) => !asserted.has(each));
    const isTried = at < MAX_TRIED_TESTS && flaw !== "type-only";
    const survivor = isTried ? await survivorIn(bench, source, isOnlyWay ? undefined : own) : null;
    const alone = own.find(({ name }) =>
      definition.names.includes(name) && !old.has(name) && !isUsed(name, source)
    )?.name ?? null;
    results.push({
      id,
      file: file.path,
      line: definition.start,
      flaw,
      survivor,
      alone,
      mayBeSmoke: isOnlyWay || biting.has(id),
    });
  }
  return results;
}

/** Whether other source calls a function, or names a method at all, which may be read as a field. Its class does neither by having it. */
function isUsed(name: string, source: readonly EditedFile[]): boolean {
  const lists = source.map(({ after }) => definitionsOf(after));
  const holders = lists.flatMap((all) => {
    const own = all.filter((each) => each.name === name);
    return all.filter((outer) => own.some((each) => each !== outer && isWithinSpans(each.start, [outer])));
  });
  return lists.flat().some((each) =>
    !holders.includes(each) &&
    each.tokens.some((token, at) => token === name && (holders.length > 0 || each.tokens[at + 1] === "("))
  );
}

/** A project's own helper may have a name that frameworks use too. */
function helpersOf(test: TestDefinition): string[] {
  return [...calledBy(test), ...allCalledBy(test).filter((name) => MATCHER.test(name))]
    .filter((name) => !isTestMacro(name));
}

/** Those of these names that some test file defines as a helper that asserts. */
async function checkersAmong(bench: Bench, names: readonly string[]): Promise<Set<string>> {
  const naming = await testFilesNaming(bench, names.slice(0, MAX_HELPERS), new Set());
  const reported = filesOf((await bench.get("suites")).head);
  const helpersFirst = naming.toSorted((a, b) => Number(reported.has(a)) - Number(reported.has(b)));
  const read = await readUnchanged(
    bench.store,
    bench.change.head.tree,
    new Set(helpersFirst.slice(0, MAX_HELPERS)),
  );
  return new Set(
    read.flatMap(({ after }) =>
      after?.source?.definitions.filter((definition) =>
        after.source?.assertions.some(({ line, vacuous }) => !vacuous && isWithinSpans(line, [definition]))
      ).map(({ name }) => name) ?? []
    ),
  );
}

function isEdited({ file, definition: { start, end } }: Written): boolean {
  return file.hunks.some((hunk) => hunk.new.start <= end && start <= hunk.new.end);
}

/** Among the changed lines of `own`, or of all the source. */
async function survivorIn(
  bench: Bench,
  source: readonly EditedFile[],
  own: readonly Definition[] | undefined,
): Promise<MutantResult | null> {
  const { head } = await bench.get("suites");
  const lists = await allFinished(source.map((file) => {
    const spans = definitionsOf(file.after).filter((definition) => own?.includes(definition));
    return mutantsIn(
      file,
      coveredLines(file, head?.coverage ?? null).filter((line) => !own || isWithinSpans(line, spans)),
    );
  }));
  for (const mutant of spread(lists.flat(), MAX_MUTANTS)) {
    const result = await tryMutant(bench, mutant, [undefined]);
    if (result.outcome === "survived") return result;
  }
  return null;
}
