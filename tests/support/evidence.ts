// Evidence made by hand, so that a gate can be judged with no git and no test runner.
import assert from "node:assert/strict";
import { isTestPath } from "../../lib/languages/paths.ts";
import { readSource } from "../../lib/languages/read_source.ts";
import { compareTests } from "../../lib/verify/reading/fates.ts";
import { removedCode } from "../../lib/verify/reading/vanished/removed_code.ts";
import { settle } from "../../lib/verify/ruling.ts";

async function version(path, text) {
  if (text === null) return null;
  return {
    path,
    mode: "100644",
    id: text,
    lines: text.split(/(?<=\n)/),
    source: await readSource(path, text),
  };
}

/** One hunk, from the first line that differs to the last. */
function hunksOf(old = [], now = []) {
  let [start, end] = [0, 0];
  while (start < Math.min(old.length, now.length) && old[start] === now[start]) start++;
  while (end < Math.min(old.length, now.length) - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const span = (lines) => ({ start: start + 1, end: lines.length - end });
  return start === old.length && start === now.length ? [] : [{ old: span(old), new: span(now) }];
}

/** A file with this text on each side; null where it is absent. With one text, the change leaves it alone. */
export async function file(path, old, now = old) {
  const before = await version(path, old);
  const after = now === old ? before : await version(path, now);
  return {
    path,
    role: isTestPath(path) ? "test" : "source",
    before,
    after,
    hunks: hunksOf(before?.lines, after?.lines),
  };
}

export const TEST_FILE = "test/a.test.js";

/** A run with `{name: result}` in TEST_FILE. A result is "passed", "skipped", or else the message of a failure. */
export function run(results, more = {}) {
  const tests = results && Object.entries(results).map(([name, result]) => {
    const isFailed = result !== "passed" && result !== "skipped";
    return {
      id: `${TEST_FILE}::${name}`,
      file: TEST_FILE,
      name,
      status: isFailed ? "failed" : result,
      message: isFailed ? result : "",
    };
  });
  const isRed = tests?.some(({ status }) => status === "failed") || more.loadErrors || more.exitCode > 0;
  return {
    ...{
      command: "check",
      status: isRed ? "failed" : "passed",
      exitCode: isRed ? 1 : 0,
      output: "",
      environment: null,
      seconds: 1,
    },
    ...{ runners: tests ? ["node:test"] : [], tests, loadErrors: [], coverage: null, wrote: [] },
    unreadable: { tests: [], coverage: [] },
    ...more,
  };
}

/** The evidence that follows from two runs and the changed files. `more` adds to it or replaces some. */
export function evidence(
  { base = null, head = null, files = [], old, reversal = null, suites = {}, ...more },
) {
  const testFiles = files.filter(({ role }) => role === "test");
  const checks = { setup: null, lint: null, test: "check" };
  const comparison = base && head &&
    (base.tests
      ? { ...compareTests(base.tests, head, testFiles, removedCode(files)), isDeclared: false }
      : { fates: [], added: [], isDeclared: true });
  return {
    work: {
      files: files.map(({ path, before, after }) => ({ path, before, after })),
      withheld: [],
      leaks: [],
      problems: [],
    },
    commands: { base: checks, own: checks, inForce: checks },
    chained: { lint: false, test: false },
    suites: { head, base, sameFailures: [], machineFailures: [], ...suites },
    oldForm: head && { run: old ?? head, reversal },
    ...{
      files,
      testFiles,
      comparison,
      reversal,
      settings: [],
      dependencies: [],
      installed: [],
      replaced: [],
      takenBack: [],
      repeated: [],
      unrunProjects: [],
      ownRun: null,
      tripped: null,
      probes: null,
    },
    ...more,
  };
}

export function task(type, cited = [], more = {}) {
  return {
    ...{
      type,
      writable: ["src/**"],
      creatable: ["src/**"],
      planned: [],
      isFrozen: ({ path }) => isTestPath(path),
    },
    cited: cited.map((name) => ({ text: `${TEST_FILE}::${name}`, file: TEST_FILE, name })),
    ...{
      awaited: [],
      suspended: [],
      held: [],
      proved: [],
      redBefore: [],
      wasRejectedFor: () => false,
      mayBeEmpty: false,
      reproduction: null,
    },
    ...more,
  };
}

/** Rules on one gate, which is shown only the evidence that it says it needs. */
export function rule(gate, given, terms = {}) {
  const policy = {
    commands: "base",
    coverageFloor: 0.85,
    mutateSeconds: null,
    raised: [],
    task: null,
    waivers: [],
    ...terms,
  };
  const all = evidence(given);
  return settle(
    "gate",
    [gate.judge(Object.fromEntries(gate.needs.map((kind) => [kind, all[kind]])), policy)],
    policy,
  );
}

/** Each row is `[name, evidence, status, pattern for the reasons, terms]`. */
export function gateTable(title, gate, rows) {
  Deno.test(title, () => {
    for (const [name, given, status, pattern = /(?:)/, terms] of rows) {
      const { gate: result } = rule(gate, given, terms);
      assert.equal(result.status, status, `${name}: ${JSON.stringify(result)}`);
      assert.match(result.reasons.join("\n"), pattern, name);
    }
  });
}

/** A node:test file with `{title: body}`. */
export function testsOf(bodies) {
  return Object.entries(bodies).map(([title, body]) =>
    `test("${title}", () => {\n  ${body.replaceAll("; ", ";\n  ")};\n});\n`
  ).join("");
}
