import type { LoadError, TestResult, TestRun } from "../../checks/results.ts";
import { once } from "../../core/once.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { type Selector, selects } from "../selector.ts";
import type { TaskTerms } from "../terms.ts";
import { failuresOf, hidesFailures, isSameFailure } from "./failures.ts";
import { wasLeftAlone } from "./old_failures.ts";
import { removedCode, withNewNames } from "./vanished/removed_code.ts";

export type Failure = TestResult | LoadError;

/** `old` is a failure that the change left as it was, and `expected` one that a task is there to write. */
export function standingOf(
  run: TestRun,
  { suites: { base, sameFailures }, testFiles, files }: Pick<Evidence, "suites" | "testFiles" | "files">,
  task: TaskTerms | null,
): (failure: Failure) => "blocks" | "old" | "expected" {
  const [wasRed, same, before] = [redOn(base), new Set(sameFailures), failuresOf(base)];
  const isUntouched = once(() => wasLeftAlone(testFiles, removedCode(files)));
  const isSameButForNames = (failure: Failure): boolean => {
    const old = before.get(nameOf(failure)) ?? "";
    const respelled = old && withNewNames(removedCode(files), old);
    return respelled !== old && isSameFailure(failure.message, respelled);
  };
  const isLeftAlone = (failure: Failure): boolean =>
    (same.has(nameOf(failure)) || isSameButForNames(failure)) && isUntouched()(failure);
  if (!task) {
    const isTolerable = run.tests?.some(({ status }) => status === "passed") && !hidesFailures(run, base);
    return (failure) => isTolerable && isLeftAlone(failure) ? "old" : "blocks";
  }
  const isCited = (file: string): boolean => task.cited.some((cited) => cited.file === file);
  return (failure) => {
    const isAmong = (selectors: readonly Selector[]): boolean =>
      "id" in failure && selectors.some((selector) => selects(selector, failure));
    if (task.type === "test_authoring") {
      if (!wasRed(failure) && isAmong(task.held) && !isAmong(task.cited)) return "blocks";
      // A compiler reports one error against every test file of the package.
      const sharesError = !("id" in failure) &&
        run.loadErrors.some(({ file, message }) => isCited(file) && message === failure.message);
      return isCited(failure.file)
        ? "expected"
        : wasRed(failure)
        ? "old"
        : sharesError
        ? "expected"
        : "blocks";
    }
    const isAwaited = "id" in failure
      ? isAmong(task.awaited)
      : task.awaited.some(({ file }) => file === failure.file) && !isCited(failure.file);
    const isItsOwn = task.wasRejectedFor(nameOf(failure)) ||
      (isCited(failure.file) && (isAmong(task.cited) || !task.redBefore.includes(nameOf(failure))));
    const wasUnloaded = base?.loadErrors.some(({ file }) => file === failure.file);
    return wasRed(failure) && (isAwaited || (!isItsOwn && (wasUnloaded || isLeftAlone(failure))))
      ? "old"
      : "blocks";
  };
}

export function redOn(run: TestRun | null): (failure: Failure) => boolean {
  const failures = failuresOf(run);
  return (failure) => failures.has(failure.file) || failures.has(nameOf(failure));
}

export function nameOf(failure: Failure): string {
  return "id" in failure ? failure.id : failure.file;
}
