import { buildFailure } from "../../../checks/build_failure.ts";
import type { TestResult, TestRun } from "../../../checks/results.ts";
import { isManifest } from "../../../languages/manifests.ts";
import { isDocument } from "../../../languages/paths.ts";
import { isCmakeList } from "../build_scripts.ts";
import { type EditedFile, editsCode, editsTests, type Version } from "../edited_file.ts";
import { failuresOf } from "../failures.ts";
import { editedSource, lacksNewCode, lacksNewParameters, namesOnBase } from "../new_code.ts";
import { needsOnlyNewNames, onlyReadsSource } from "./empty_failures.ts";
import { definitionsOf, removedCode } from "../vanished/removed_code.ts";
import { onlyRemoves } from "../test_edits.ts";

export interface Bites {
  /** Tests that run without the source edits, and fail. */
  biting: TestResult[];
  /** Tests that fail without them too, but only read the source and never run it. */
  reading: TestResult[];
  /** Whether some test or file fails only because the new code is not there to be called. */
  needsNewCode: boolean;
}

/** What the change's tests say of the base's source. `base` is given where its failures are to be left out. */
export function bitesIn(reversal: TestRun, files: readonly EditedFile[], base: TestRun | null): Bites {
  const [wasRed, isUnwritten] = [failuresOf(base), lacksNewCode(files)];
  const failed = reversal.tests?.filter(({ id, status }) => status === "failed" && !wasRed.has(id)) ?? [];
  const [isMiscalled, needsOnlyNames] = [lacksNewParameters(files), needsOnlyNewNames(files)];
  const noticing = failed.filter((test) =>
    !isUnwritten(test.message) && !isMiscalled(test.message) && !needsOnlyNames(test)
  );
  const reading = noticing.filter(onlyReadsSource(files));
  const hasNoResults = reversal.status === "failed" && !reversal.tests?.length;
  // Tests inside a new source file go when it does.
  const wentWithSource = files.some((file) =>
    file.role === "source" && editsTests(file) && file.after !== null && file.before?.path !== file.after.path
  );
  return {
    biting: noticing.filter((test) => !reading.includes(test)),
    reading,
    needsNewCode: wentWithSource || noticing.length < failed.length || reversal.loadErrors.length > 0 ||
      (hasNoResults && (isUnwritten(reversal.output) || buildFailure(reversal.output) !== undefined)),
  };
}

/** The seconds after which the change's tests are taken to hang without its source. `head` is their run with it. */
export function patienceAfter(head: TestRun): number {
  return 5 * head.seconds + 15;
}

/** Whether a change gives its tests something to notice: a new value asserted, or a new function that nothing else calls. */
export function promisesSomething(files: readonly EditedFile[]): boolean {
  const source = editedSource(files);
  const isRemoval = source.every(onlyRemoves);
  // CTest's results name the list that makes a test, which is mostly about building.
  const tests = files.filter((file) =>
    editsTests(file) && !isDocument(file.path) && !isManifest(file.path) &&
    !isCmakeList(file)
  );
  const values = (version: Version | null): string[] =>
    version?.source?.assertions.map(({ inputs, answer }) => JSON.stringify([...inputs, ...answer].sort())) ??
      [];
  const asserted = new Set(tests.flatMap(({ before }) => values(before)));
  if (
    tests.some(({ before, after }) =>
      after && after.id !== before?.id &&
      (after.source ? values(after).some((each) => !asserted.has(each)) : !isRemoval)
    )
  ) return true;

  const old = namesOnBase(source);
  const now = source.flatMap(({ after }) => definitionsOf(after));
  const used = new Set([...now.flatMap(({ tokens }) => tokens), ...removedCode(files).renamed.values()]);
  return tests.some(editsCode) && now.some(({ name }) => !old.has(name) && !used.has(name));
}
