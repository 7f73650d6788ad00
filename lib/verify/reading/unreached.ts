import { posix } from "node:path";
import type { TestResult, TestRun } from "../../checks/results.ts";
import { locator } from "./definitions.ts";
import type { EditedFile } from "./edited_file.ts";
import { isCut } from "./failures.ts";

/**
 * The tests of a red base, with those that only their old form reports. The tests of a file that does not load count
 * as red. Those that a failed hook, a crash or another file kept from running were never seen red, and count as green.
 */
export function withUnreached(
  base: TestRun,
  oldForm: readonly TestResult[],
  files: readonly EditedFile[],
): TestResult[] {
  const unloaded = filesAtFault(base);
  const tests = new Map(base.tests?.map((test) => [test.id, test]));
  const locate = locator(files, "before");
  // Some runners call a test skipped until it starts.
  const ran = base.tests?.filter(({ status }) => status !== "skipped") ?? [];
  const reached = new Set(ran.flatMap((test) => [test.id, test.file, locate(test)?.definition]));
  for (const test of oldForm) {
    // Another case of a test that did run comes from the new source, or from the time.
    const { file, definition } = locate(test) ?? {};
    if (test.status === "skipped" || reached.has(test.id) || reached.has(definition ?? test.file)) continue;
    if (tests.has(test.id) && definition?.skipped) continue;
    const isRed = unloaded.has(test.file) || unloaded.has(file?.before?.path ?? test.file);
    tests.set(
      test.id,
      isRed ? { ...test, status: "failed" } : { ...test, status: "passed", unreached: true },
    );
  }
  return [...tests.values()];
}

/** A compiler reports one file's error against all the test files of its package. */
export function filesAtFault({ loadErrors }: TestRun): Set<string> {
  return new Set(
    Map.groupBy(loadErrors, ({ message }) => message).entries().flatMap(([message, errors]) => {
      const all = errors.map(({ file }) => file);
      const named = all.filter((file) => message.includes(`${posix.basename(file)}:`));
      return named.length > 0 && !isCut(message) && !message.includes("too many errors") ? named : all;
    }),
  );
}
