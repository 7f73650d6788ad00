// A file of tests that did not load on the base may load now, and still have no result under its own name.
import { posix } from "node:path";
import { type TestResult, WHOLE_FILE } from "../../../checks/results.ts";
import { EXAMPLE_OUTPUT } from "../../../languages/each/go.ts";
import { isCmakeList } from "../build_scripts.ts";
import { locator } from "../definitions.ts";
import type { EditedFile, Version } from "../edited_file.ts";

/** What lets a runner's settings, the platform or another class decide whether tests run. */
const CONDITION =
  /^\s*(?:#!?\[cfg\((?!test\))|@pytest\.mark\.(?!parametrize)|pytestmark\b|@(?:Tag|Category)\()|^(?:if\b|#\s*if|(?:public )?abstract class )/;

/** Whether its tests were run: as a module of a crate, by a class that inherits them, or as one program. */
export function isReportedIn(
  results: readonly TestResult[],
  version: Version,
  testFiles: readonly EditedFile[],
  files: readonly EditedFile[],
): boolean {
  const { path, source } = version;
  const locate = locator(testFiles, "before");
  const isOwn = (test: TestResult): boolean =>
    test.name === WHOLE_FILE
      // node:test passes a file that registers nothing with it, which is all that a script does.
      ? test.file === path && test.status === "passed" && !source?.imports.includes("node:test")
      : test.file === path || locate(test)?.file.before === version;
  if (results.some(isOwn)) return true;
  const lists = (side: Version | null): boolean =>
    side?.lines.some((line) => line.includes(posix.basename(path))) ?? false;
  const programs = results.filter(({ file }) => isCmakeList({ path: file }));
  return programs.length > 0 && programs.every(({ status }) => status === "passed") &&
    !files.some((file) => isCmakeList(file) && lists(file.before) && !lists(file.after));
}

/** A package that does not build takes all its files with it, also those for other platforms and examples with no output. */
export function isLeftOutByGo(results: readonly TestResult[], { path, lines, source }: Version): boolean {
  if (!path.endsWith(".go")) return false;
  const isOnlyCompiled = source?.tests.every(({ title }) => title.startsWith("Example")) &&
    !lines.some((line) => EXAMPLE_OUTPUT.test(line));
  return isOnlyCompiled || lines.some((line) => /^\/\/(?:go:| *\+)build /.test(line)) ||
    results.some(({ file }) => posix.dirname(file) === posix.dirname(path));
}

/** Whether its own text may be why it was passed over in a run that went on. Source that skips it leaves a result. */
export function mayBeLeftOut(results: readonly TestResult[], { path, lines }: Version): boolean {
  return results.some(({ file }) => file !== path) &&
    !results.some(({ file, status }) => file === path && status === "skipped") &&
    lines.some((line) => CONDITION.test(line));
}
