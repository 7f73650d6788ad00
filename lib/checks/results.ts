import { maskCredentials } from "../core/credentials.ts";
import { plainText } from "../core/plain_text.ts";
import { linesNamed } from "./reports/places.ts";

/** A project's own shell commands. Null where it has none. */
export interface Checks {
  setup: string | null;
  lint: string | null;
  test: string | null;
}

/** What one command did in a checkout. */
export interface CommandRun {
  command: string;
  /** `missing`: a program it names is not installed. `broken`: `setup` failed, so it never started. */
  status: "passed" | "failed" | "timed-out" | "missing" | "broken";
  exitCode: number | null;
  /** The end of its output, as plain text with credential shapes masked. */
  output: string;
  /** Set when a failure looks like the machine's and not the code's: the cause and the next step. */
  environment: string | null;
  seconds: number;
}

export interface LintRun extends CommandRun {
  /** All of its output, up to a few megabytes, so that it can be compared with another run's. */
  printed: string;
}

export interface TestResult {
  /** `file::name`, unique in a run. A repeated name gets ` #2`, ` #3` and so on. */
  id: string;
  /** Relative to the repository. A runner that names no file gives its class or package. */
  file: string;
  /** Suites and the test's own name, joined by ` > `; pytest and cargo keep their `::`, and go its `/`. */
  name: string;
  status: "passed" | "failed" | "skipped";
  /** Why it failed, or else empty. */
  message: string;
  /** The lines of its file that it failed in, where the runner keeps its stack out of the message. */
  lines?: number[];
  /** Each failure of a test that went on after one, as Python's subtests let it. */
  rows?: FailedRow[];
  /** It passed only when the runner tried it again. */
  flaky?: true;
  /** It stands for a test that the base's run did not get to. */
  unreached?: true;
}

export interface FailedRow {
  label: string;
  message: string;
}

/** The name of the one test in a file that declares none. */
export const WHOLE_FILE = "(the file itself)";

/** A test as `TestResult` names it. With no `name`, every test of the file. */
export interface WantedTest {
  file: string;
  name?: string;
}

/** How to run the tests. The command stays the project's own. */
export interface TestOptions {
  coverage?: boolean;
  /** With `coverage`, the only files whose lines matter. A runner may then measure less, and so run faster. */
  measured?: readonly string[];
  /**
   * Runs at least these tests, and as little else as the runner allows: one that cannot narrow runs them all, as
   * does an empty list. Other tests may then be absent or `skipped`, so only these results mean anything.
   * A test that needs another to have run first can fail when it is wanted by name.
   */
  only?: readonly WantedTest[];
  /**
   * Stops at the first failure where the runner can, so that later tests may be absent or `skipped`. Without this it
   * goes on, whatever the project asks.
   */
  bail?: boolean;
  /** No further run is made for the tests that a failure cuts off. */
  mayEndEarly?: boolean;
  /** Each runner exits 0, so that the command gets to its later steps. */
  goOn?: boolean;
  /** Leaves out the linters that the command also starts. `only` implies it. */
  testsAlone?: boolean;
}

/** What of a change's run is measured. */
export type Measuring = Pick<TestOptions, "coverage" | "measured">;

/** A test file or package that did not import, compile or collect, so its tests have no result. */
export interface LoadError {
  file: string;
  message: string;
}

/** For each file, its executable lines and whether each ran. */
export type Coverage = Map<string, Map<number, boolean>>;

/** What a runner reported. */
export interface TestReport {
  tests: TestResult[];
  loadErrors: LoadError[];
  /** Why these results are not about the checkout, with the next step. */
  environment?: string;
}

/** `status` is `passed` only if the command exited 0 and reported no failure. */
export interface TestRun extends CommandRun {
  /** The runners that recognised a runner, and `junit` for a report at `$NOX_JUNIT`. */
  runners: string[];
  /** Null when there is only the exit code to go by. */
  tests: TestResult[] | null;
  loadErrors: LoadError[];
  coverage: Coverage | null;
  /** Reports that were written and could not be read, each with the cause. */
  unreadable: { tests: string[]; coverage: string[] };
  /** Paths that the tests added, edited or removed in the checkout, ignored ones and tool caches aside. */
  wrote: string[];
  /** It is from the cache, and the date, the network or the files around may have changed since. */
  mayBeStale?: true;
}

const MAX_MESSAGE = 2000;

export function testResult(
  file: string,
  name: string,
  status: TestResult["status"],
  message = "",
  wasRetried = false,
): TestResult {
  return {
    id: `${file}::${name}`,
    file,
    name,
    status,
    message: status === "failed" ? cleanMessage(message) : "",
    ...wasRetried && status === "passed" ? { flaky: true } : {},
  };
}

export function withStack(test: TestResult, stack: string): TestResult {
  const lines = test.status === "failed" ? linesNamed(stack, test.file) : [];
  return lines.length > 0 ? { ...test, lines } : test;
}

/** The start of what a runner said about a failure, safe to print. */
export function cleanMessage(message: string): string {
  return maskCredentials(plainText(message.slice(0, 4 * MAX_MESSAGE))).trim().slice(0, MAX_MESSAGE)
    .toWellFormed();
}
