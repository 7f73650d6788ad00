import type { Checks, TestRun } from "../checks/results.ts";
import { isTestPath } from "../checks/test_paths.ts";
import type { Change } from "../git/change.ts";
import type { FileChange, Store } from "../git/store.ts";
import type { TestComparison } from "./compare_tests.ts";

/** A change whose tests have run, as the gates of `verify` that make further runs see it. */
export interface Subject {
  store: Store;
  change: Change;
  checks: Checks;
  head: TestRun;
  /** Null when the base has no tests to run. */
  comparison: TestComparison | null;
  /** The changed files by what they are. Settings and documents are neither. */
  tests: FileChange[];
  source: FileChange[];
  /** Runs the tests on a variant of the change. `purpose` is shown to the user. */
  run(purpose: string, tree: string, checks?: Checks): Promise<TestRun>;
}

/** The change's tree with these files as the base has them. */
export function reverting({ store, change }: Subject, files: readonly FileChange[]): Promise<string> {
  return store.editTree(change.head.tree, files.map(({ path, before }) => ({ path, after: before })));
}

const DOCUMENT =
  /\.(?:md|mdx|rst|adoc)$|(?:^|\/)(?:(?:LICEN[CS]E|NOTICE|AUTHORS|CHANGE(?:S|LOG)|README)[^/]*|\.(?:git\w+|editorconfig))$|^\.(?:github|nox)\//;

/** A file that a runner found tests in is a test whatever its name, except in Rust, where tests live in the source. */
export function sortFiles(
  files: readonly FileChange[],
  runs: readonly (TestRun | null)[],
  settings: readonly string[],
): Pick<Subject, "tests" | "source"> {
  const reported = new Set(runs.flatMap((run) => run?.tests ?? []).map(({ file }) => file));
  const isTest = ({ path }: FileChange): boolean =>
    isTestPath(path) || (reported.has(path) && !path.endsWith(".rs"));
  return {
    tests: files.filter(isTest),
    source: files.filter((file) =>
      !isTest(file) && !settings.includes(file.path) && !DOCUMENT.test(file.path)
    ),
  };
}
