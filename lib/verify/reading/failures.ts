import { placesIn } from "../../checks/reports/places.ts";
import type { CommandRun, TestResult, TestRun } from "../../checks/results.ts";
import { oneLine } from "../../core/plain_text.ts";
import type { EditedFile } from "./edited_file.ts";

/** What differs between two runs of the same failure: places in files, addresses and durations. */
const INCIDENTAL =
  /(?<=\.\w{1,4}"?)(?::|, line )\d+(?::\d+)?|(?:\b0x|(?<=[\w;])@)[0-9a-f]{6,}\b|\b\d+(?:\.\d+)? ?m?s\b|(?<=thread '[^']*') \(\d+\)/g;

/** Where pytest goes on from the cause to the test's arguments and text. */
const LISTING = /\n(?:\w+ = (?:<|.*\n\n? {4}(?:@|def ))|(?: {4})?(?:def test|async def test|@pytest))/;
/** It follows a listing of the document. */
const DOCTEST =
  />>> .{0,200}\n(?:Expected(?::| nothing)|Differences \(|UNEXPECTED EXCEPTION:)(?:.{0,200}\n(?!\n|Traceback)){0,8}.{0,200}/;
/** The last line of that listing without its number, and all that pytest says of it. */
const DOCTEST_VERDICT =
  /(?<=^\d{3,} +)(?:>>>|\.\.\.) .*\n(?:Expected(?::| nothing)|Differences \(|UNEXPECTED EXCEPTION:).*(?:\n(?!Traceback).+)*/m;
/** The same from unittest, which until Python 3.15 goes on to every later example that fails. */
const FAILED_EXAMPLES = /(?<=^(?:AssertionError: )?)Failed example:\n[^]*/m;
const PYTHON_FRAME = /^ *File ".*\n(?: {8,}.*\n)*|^-{70}$/gm;
const GO_EXAMPLE = /^got:\n[^]*\nwant:\n/;
const GO_STACK = /(?: \[recovered.*)?\n\s*(?:\[signal .*\s*)?goroutine \d+ \[[^]*/;
/** What Go puts around a compiler's errors, Rust around a panic's message, and Node.js and pytest after a crash. */
const FRAMING =
  /^(?:# \S+(?=\n\S+\.go:)|Node\.js v[\d.]+|(?<=.\n)ImportError while importing test module [^]*| *\+ +where <function .*|# \S+ \[\S+\]|FAIL\s.*\[build failed\]|thread '.*' (?:\(\d+\) )?panicked at \S+:|note: run with `RUST_BACKTRACE.*)$/gm;
/** The place and the test's name, which testify puts around what went wrong. */
const TESTIFY = /(?:\S+_test\.go:\d+:\s+)?Error Trace:(?:\s+\S+\.(?:go|s):\d+)+|^\s+Test: +\t.*/gm;
/** Temporary paths, pytest's account of where a value came from, and how many of a test's subtests failed. */
const BY_THE_WAY = /\/tmp\/\S+|^E? *\+ +(?:where|and) .*|\d+ subtests? failed|^AssertionError: (?=assert )/gm;
/** What Go, node:test and Deno say of a test that has no failure of its own. */
const ONLY_SUBTESTS = /^(?:\d+ (?:subtest|test step)s? failed\.?\s*)*$/;
/** A JUnit report has the message, and then the error's class with that message again. */
const RESTATED =
  /^(?:Uncaught )?(?<message>.{1,500})\n(?:[\w.$]+\.(?:\w*Assert|Comparison)\w*: )?\k<message>(?=\n|$)/;
/** It marks a place in the line above, which means nothing once they are joined. */
const POINTER = /^[\s|]*~*\^[~^\s]*$/;
const OPENING_LINES = 5;
const CUT_LENGTH = 1900;
const DIFF_LEGEND = /^[-+] (?:Snapshot|Received|Expected)\b/;

/** Whether a command came to an end of its own, so that its results mean something. */
export function hasFinished<Run extends CommandRun>(
  run: Run | null | undefined,
): run is Run & { status: "passed" | "failed" } {
  return run?.status === "passed" || run?.status === "failed";
}

/** Whether a command was stopped only after most of the seconds that it was due. */
export function hangs({ status, seconds }: CommandRun, due: number): boolean {
  return status === "timed-out" && seconds >= 0.6 * due;
}

/** The message of each failed test by its id, and of each file that did not load by its path. */
export function failuresOf(run: TestRun | null | undefined): Map<string, string> {
  return new Map([
    ...(run?.loadErrors ?? []).map(({ file, message }) => [file, message] as const),
    ...(run?.tests ?? []).filter(({ status }) => status === "failed").map(({ id, message }) =>
      [id, message] as const
    ),
  ]);
}

/** For each test of a run that fails only through its subtests, those of them that fail by themselves. */
export function failedSubtests({ tests }: TestRun): Map<string, TestResult[]> {
  const failed = tests?.filter(({ status }) => status === "failed") ?? [];
  const mute = new Set(failed.filter(({ message }) => ONLY_SUBTESTS.test(message)).map(({ id }) => id));
  const pairs = failed.flatMap((test) =>
    [...test.id.matchAll(/\/| > /g)].map(({ index }) => ({ parent: test.id.slice(0, index), test }))
  ).filter(({ parent }) => mute.has(parent));
  const byParent = Map.groupBy(pairs, ({ parent }) => parent);
  return new Map(
    byParent.entries().map((
      [id, all],
    ) => [id, all.map(({ test }) => test).filter((test) => !byParent.has(test.id))]),
  );
}

/** The part of a failure's message that says what went wrong. */
export function gist(message: string): string {
  const example = DOCTEST.exec(message)?.[0] ?? failedExamples(message);
  if (example) return oneLine(example, 160);
  const [said = ""] = message.replace(GO_STACK, "").replace(FRAMING, "").replace(TESTIFY, "").split(LISTING);
  if (GO_EXAMPLE.test(said)) return oneLine(said, 160);
  const lines = said.replace(RESTATED, "$<message>").split("\n");
  // A compiler says the same of each place.
  const isNews = (line: string, at: number): boolean =>
    line !== "" && !POINTER.test(line) &&
    !(/^(?:error\b|undefined reference\b|\S+:\d+:\d+: )/.test(line) && lines.indexOf(line) < at);
  const differing = lines.filter((line) => /^[-+] /.test(line) && !DIFF_LEGEND.test(line));
  const legend = lines.find((line) => DIFF_LEGEND.test(line));
  if (legend && differing.length > 0) {
    return oneLine(
      `the ${/snapshot/i.test(said) ? "snapshot" : "value"} differs: ${differing.join(" ")}`,
      160,
    );
  }
  const first = opening(lines.filter(isNews).join("\n"));
  // A diff with no legend may come after the opening.
  const diff = lines.filter((line) =>
    /^\s*[-+] /.test(line) && !/^\s*\+ +(?:where|and|actual|expected) /.test(line)
  );
  const isCutOff = new Set(diff.map((line) => line.trim()[0])).size === 2 &&
    diff.some((line) => !first.includes(oneLine(line)));
  return isCutOff ? `${oneLine(first, 60)} ${oneLine(diff.join(" "), 160)}` : first;
}

function failedExamples(message: string): string | undefined {
  return FAILED_EXAMPLES.exec(message)?.[0].replace(PYTHON_FRAME, "");
}

/** Findings take their ids from this, so that it must stay as it is. */
export function steadyGist(message: string): string {
  return opening(message.replace(INCIDENTAL, ""));
}

function opening(message: string): string {
  return oneLine(openingLines(message.split("\n")).join(" "), 160) || "no message";
}

/** The first few from the error's own line on, without the stack. */
function openingLines(all: readonly string[]): string[] {
  const lines = all.filter((line) => !/^\s+at /.test(line));
  const start = Math.max(0, lines.findIndex((line) => /^\s*\w*Error\b/.test(line)));
  return lines.slice(start, start + OPENING_LINES);
}

/** The first line of an edited file that a message names, as a compiler or a stack does. */
export function placeNamed(
  message: string,
  files: readonly EditedFile[],
): { file: string; line: number } | undefined {
  for (const { named, line } of placesIn(message)) {
    const file = files.find(({ path, after }) => after && `/${named}`.endsWith(`/${path}`))?.path;
    if (file) return { file, line };
  }
  return undefined;
}

export function isSameFailure(a = "", b = ""): boolean {
  return isNoWorse(a, b) && isNoWorse(b, a);
}

/** Whether a failure complains of nothing that an `old` one did not. */
export function isNoWorse(now: string, old: string): boolean {
  const [before, after] = [complaintsIn(old), complaintsIn(now)];
  return after.size > 0 ? after.isSubsetOf(before) : before.size === 0;
}

/** Whether a message is so long that its end may be missing. */
export function isCut(message: string): boolean {
  return message.length > CUT_LENGTH;
}

/**
 * All of a failed example. Else a message's opening, the lines of its diff, the values that it sets side by side, each
 * row that Go reports, each check that a C++ test does, and the statement that pytest marks.
 */
function complaintsIn(message: string): Set<string> {
  const example = DOCTEST_VERDICT.exec(message)?.[0] ?? failedExamples(message);
  const [said = ""] = message.replace(GO_STACK, "").split(LISTING);
  const lines = (example ?? said).replace(INCIDENTAL, "").replace(BY_THE_WAY, "").split("\n")
    .slice(0, isCut(said) ? -1 : undefined);
  if (example || GO_EXAMPLE.test(said)) return new Set(lines.map((line) => oneLine(line, 160)));
  const rows = lines.filter((line) =>
    /^\s*(?:[-+] |\w+_test\.go: |\S+: ERROR: |values: |Which is: |(?:left|right|expected|actual *): )/.test(
      line,
    )
  );
  const statement = /^> +(.*)/m.exec(message)?.[1]?.replace(/["'\s]/g, "") ?? "";
  return new Set(
    [...openingLines(lines), ...rows, statement].filter((line) => !DIFF_LEGEND.test(line)).map((line) =>
      oneLine(line, 160)
    )
      .filter(Boolean),
  );
}

export function printsAssertion({ output }: CommandRun): boolean {
  return /\bAssertion/.test(output);
}

/** Whether a run that names no failed test failed at an assertion all the same, as in a plain script or a stray promise. */
export function assertsOutsideTests(run: TestRun): boolean {
  return run.status === "failed" && failuresOf(run).size === 0 &&
    (printsAssertion(run) || unhandledErrors(run) > 0);
}

/** Those that vitest counts beside its tests. */
export function unhandledErrors(run: TestRun | null): number {
  return Number(/^ +Errors {2,}(\d+) errors?$/m.exec(run?.output ?? "")?.[1] ?? 0);
}

/** An error of `tsc` in a run that has more of its kind than the base's. Names and places may have changed. */
export function newTypeError(run: TestRun, base: TestRun): string | undefined {
  const errorsOf = ({ output }: TestRun): string[] => output.match(/\S+\(\d+,\d+\): error TS\d+: .*/g) ?? [];
  const [now, old] = [run, base].map((each) =>
    Map.groupBy(errorsOf(each), (line) => /TS\d+/.exec(line)?.[0])
  );
  return [...now ?? []].find(([code, lines]) => lines.length > (old?.get(code)?.length ?? 0))?.[1].at(-1);
}

/** Whether a command exits 0 over failed tests, where the base's did not. */
export function hidesFailures(run: TestRun, base: TestRun | null): boolean {
  return run.exitCode === 0 && failuresOf(run).size > 0 && base?.status === "failed" && base.exitCode !== 0;
}

/** How a command that did not pass ended. */
export function ending({ command, status, exitCode, environment }: CommandRun): string {
  const shown = `\`${oneLine(command, 80)}\``;
  if (status === "timed-out") {
    return `${shown} timed out; to give it longer, raise \`timeout\` under [checks]`;
  }
  return status === "failed" || status === "passed"
    ? `${shown} exited ${exitCode}`
    : `${shown} could not run: ${environment}`;
}
