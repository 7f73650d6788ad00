import assert from "node:assert/strict";
import { coverage } from "../../../lib/verify/gates/coverage.ts";
import { dependencies } from "../../../lib/verify/gates/dependencies.ts";
import { leftovers } from "../../../lib/verify/gates/leftovers.ts";
import { lint } from "../../../lib/verify/gates/lint/lint.ts";
import { runnerConfig } from "../../../lib/verify/gates/runner_config.ts";
import { suppressions } from "../../../lib/verify/gates/lint/suppressions.ts";
import { tests } from "../../../lib/verify/gates/tests.ts";
import { file, gateTable, rule, run, task, TEST_FILE, testsOf } from "../../support/evidence.ts";

const GREEN = { a: "passed", b: "passed" };
const RED = { a: "passed", b: "AssertionError: 1 !== 2" };
const asBefore = { suites: { sameFailures: [`${TEST_FILE}::b`] } };
const crash = (line) =>
  run(null, { exitCode: 1, output: `TypeError: x is not iterable\n    at load (/a.js:${line}:1)` });
const step = (time, more = "") =>
  run(GREEN, { exitCode: 1, output: `12:0${time} ERROR no browser was found\n${more}` });
const unbuilt = run(GREEN, { loadErrors: [{ file: "b/src/main/B.java", message: "module not found" }] });
const bTouched = await file(
  TEST_FILE,
  testsOf({ b: "assert.equal(f(), 2)" }),
  testsOf({ b: "assert.equal(f(1), 2)" }),
);
const flaky = run(GREEN);
flaky.tests[1].flaky = true;

gateTable("the tests gate fails on what the change did, and passes nothing that did not run", tests, [
  ["green", { head: run(GREEN) }, "passed", /^2 passed with node:test$/],
  [
    "a file that does not load",
    { head: unbuilt },
    "failed",
    /^2 passed with node:test, and 1 file did not load$/m,
  ],
  ["newly red", { base: run(GREEN), head: run(RED) }, "failed", /::b failed: AssertionError: 1 !== 2/],
  [
    "red, and left alone",
    { base: run(RED), head: run(RED), ...asBefore },
    "warned",
    /::b failed, as on the base/,
  ],
  ["the same under --strict", { base: run(RED), head: run(RED), ...asBefore }, "failed", /::b/, {
    raised: "all",
  }],
  ["red in another way", { base: run(RED), head: run(RED) }, "failed"],
  ["red, and edited", { base: run(RED), head: run(RED), files: [bTouched], ...asBefore }, "failed"],
  ["nothing but red", { base: run({ b: RED.b }), head: run({ b: RED.b }), ...asBefore }, "failed"],
  ["skipped here", { head: run({ a: "passed", b: "skipped" }) }, "passed", /^skipped here: \S+::b$/m],
  ["flaky", { head: flaky }, "warned", /::b is flaky/],
  ["all skipped", { head: run({ a: "skipped" }) }, "failed", /no test ran/],
  [
    "exit 0, and the known tests are silent",
    { base: run(GREEN), head: run(null) },
    "failed",
    /no result for any single test/,
  ],
  ["exit code alone", { base: run(null), head: run(null) }, "passed", /no per-test results/],
  ["exit code alone under --strict", { head: run(null) }, "failed", /exit code alone/, { raised: "all" }],
  [
    "a damaged report",
    { head: run(null, { unreadable: { tests: ["it is cut short"] } }) },
    "failed",
    /cut short/,
  ],
  ["a time-out", { head: run(null, { status: "timed-out" }) }, "failed", /timed out/],
  ["no command", {}, "failed", /no test command/],
  [
    "a broken environment",
    { head: run(RED), suites: { fault: "no package" } },
    "not-reached",
    /could not run here/,
  ],
  ["a crash on both sides", { base: crash(1), head: crash(2) }, "not-reached"],
  [
    "a module that compiles on neither side",
    { base: unbuilt, head: unbuilt, suites: { sameFailures: ["b/src/main/B.java"] } },
    "not-reached",
  ],
  ["a later step that fails on both sides", { base: step(1), head: step(2) }, "not-reached"],
  ["with one error more", { base: step(1), head: step(2, "a.ts:9 error: no such type") }, "failed"],
  ["only on the change", { base: run(GREEN), head: step(1) }, "failed", /exited 1/],
  ["a crash of the change's own", { base: run(null), head: crash(1) }, "failed"],
  [
    "a test task's own red test",
    { base: run({ a: "passed" }), head: run(RED) },
    "passed",
    /^1 test passed$/,
    { task: task("test_authoring", ["b"]) },
  ],
  [
    "an implementation's",
    { base: run(RED), head: run(RED), ...asBefore },
    "failed",
    /^test_failed: \S+::b: /,
    { task: task("implementation", ["b"]) },
  ],
  [
    "a scaffold beside tests that all fail",
    {
      base: run({ b: "no config" }),
      head: run({ b: "no config" }),
      suites: { sameFailures: [`${TEST_FILE}::b`] },
    },
    "failed",
    /no test passed/,
    { task: task("scaffold") },
  ],
  ["skipped in a task", { head: run({ a: "passed", b: "skipped" }) }, "passed", /skipped here/, {
    task: task("scaffold"),
  }],
  ["a scaffold with no tests yet", {}, "not-applicable", /no test command/, { task: task("scaffold") }],
]);

const linted = (printed, exitCode = 1) => ({
  command: "lint",
  status: exitCode ? "failed" : "passed",
  exitCode,
  printed,
  output: printed,
});
const OLD = "src/a.js:3:1 no-unused-vars 'x'\n\n1 problem";
const STYLISH = "/r/a.js\n  3:1  error  Unexpected var  no-var\n";
const TRACE = "Error: Cannot read config\n    at load (/r/lint.js:1:1)";

gateTable("lint fails on new errors only", lint, [
  ["none", { lint: { head: null } }, "not-applicable"],
  ["clean", { lint: { head: linted("", 0) } }, "passed"],
  ["broken by the change", { lint: { head: linted(OLD), base: linted("", 0) } }, "failed", /exited 1/],
  [
    "an old error that moved",
    { lint: { head: linted(OLD.replace(":3", ":9")), base: linted(OLD) } },
    "passed",
    /no new error/,
  ],
  ["one of two old errors mended", {
    lint: {
      head: linted(OLD),
      base: linted(`src/b.js:1:1 no-var\n${OLD.replace("1 problem", "2 problems")}`),
    },
  }, "passed"],
  [
    "a new one beside it",
    { lint: { head: linted(`src/a.js:1:1 no-unused-vars 'y'\n${OLD}`), base: linted(OLD) } },
    "failed",
    /new: .*'y'/,
  ],
  ["the same error once more", { lint: { head: linted(`${OLD}\n${OLD}`), base: linted(OLD) } }, "failed"],
  ["the same error in another file", {
    lint: { head: linted(STYLISH.replace("a.js", "b.js")), base: linted(STYLISH) },
  }, "failed"],
  ["a mere warning", {
    lint: { head: linted(`/r/b.js\n  1:1  warning  No console\n${STYLISH}`), base: linted(STYLISH) },
  }, "passed"],
  ["a warning over the limit", {
    lint: {
      head: linted(`${STYLISH}  1:1  warning  No console\ntoo many warnings`),
      base: linted(`${STYLISH}too many warnings`),
    },
  }, "failed"],
  ["another summary", { lint: { head: linted(`${OLD}\nNo fixes available`), base: linted(OLD) } }, "passed"],
  ["another exit code for fewer kinds", {
    lint: { head: linted(OLD, 16), base: linted(`a.py:1:1 W0611\n${OLD}`, 20) },
  }, "passed"],
  ["another exit code alone", { lint: { head: linted(OLD, 2), base: linted(OLD) } }, "failed"],
  ["silent on both sides", { lint: { head: linted(""), base: linted("") } }, "warned"],
  ["crashing on both sides", { lint: { head: linted(TRACE), base: linted(TRACE) } }, "not-reached"],
  [
    "not installed",
    { lint: { head: { ...linted(""), status: "missing" }, fault: "not installed" } },
    "not-reached",
  ],
  ["removed", { lint: { head: null }, commands: { base: { lint: "eslint" } } }, "failed", /^check_removed/],
]);

const SILENCED = "// @ts-nocheck\nexport const a = 1;\n";
const PLAIN = "export const a = 1;\n";

gateTable("a new suppression is a warning", suppressions, [
  ["new", { files: [await file("a.ts", PLAIN, SILENCED)] }, "warned", /^a.ts:1 newly silences/],
  ["old", { files: [await file("a.ts", SILENCED, `${SILENCED}f();\n`)] }, "not-applicable"],
  ["moved to another file", {
    files: [await file("a.ts", SILENCED, null), await file("b.ts", null, SILENCED)],
  }, "not-applicable"],
  [
    "in a string",
    { files: [await file("a.ts", PLAIN, 'export const a = "// @ts-nocheck";\n')] },
    "not-applicable",
  ],
  [
    "quoted in the linter's settings",
    { files: [{ ...await file(".golangci.yml", "", "- text: '//nolint is unused'\n"), role: "settings" }] },
    "not-applicable",
  ],
  ["in a file with no grammar", { files: [await file("a.vue", PLAIN, SILENCED)] }, "warned"],
  [
    "as a test's assertion",
    { files: [await file(TEST_FILE, "", "// @ts-expect-error\nf(1);\n")] },
    "not-applicable",
  ],
]);

const CALL = "def f(a):\n    return g(\n        a,\n        1,\n    )\n";
const covering = (path, lines) => run(GREEN, { coverage: new Map([[path, new Map(lines)]]) });
const MARKED = "# Code generated by protoc. DO NOT EDIT.\n";
const inCall = await file("a.py", CALL, CALL.replace("1,", "2,"));

gateTable("coverage judges the changed lines of code", coverage, [
  [
    "a statement that spans lines and ran",
    { files: [inCall], head: covering("a.py", [[1, true], [2, true]]) },
    "passed",
    /^1 of 1/,
  ],
  [
    "one that did not",
    { files: [inCall], head: covering("a.py", [[1, true], [2, false]]) },
    "warned",
    /not run: a.py:4$/,
  ],
  ["an application's tasks", {
    files: [await file("shop/tasks.py", null, CALL)],
    head: covering("a.py", [[1, true]]),
  }, "warned"],
  ["a comment", {
    files: [await file("a.py", CALL, `# Why.\n${CALL}`)],
    head: covering("a.py", [[1, false]]),
  }, "not-applicable"],
  [
    "a file that no test loads",
    { files: [await file("b.py", null, CALL)], head: covering("a.py", []) },
    "warned",
    /does not have this file/,
  ],
  [
    "a benchmark",
    { files: [await file("benchmarks/b.py", null, CALL)], head: covering("a.py", []) },
    "not-applicable",
  ],
  ...await Promise.all(
    ["benchmark.py", "src/_vendor/b.py", "noxfile.py", "documentation/conf.py"].map(async (path) => [
      path,
      { files: [await file(path, null, CALL)], head: covering("a.py", []) },
      "not-applicable",
    ]),
  ),
  [
    "a tool's file that the report lists and no test loads",
    {
      files: [await file("docs/conf.py", null, CALL)],
      head: covering("docs/conf.py", [[1, false], [2, false]]),
    },
    "not-applicable",
  ],
  ...await Promise.all([[MARKED, "not-applicable"], ["", "warned"]].map(async ([old, status]) => [
    `a generated file, marked ${old ? "on the base" : "by the change"}`,
    { files: [await file("b.py", `${old}x = 1\n`, MARKED + CALL)], head: covering("a.py", []) },
    status,
  ])),
  [
    "types alone",
    { files: [await file("b.ts", null, "export type A = 1;\n")], head: covering("a.ts", []) },
    "not-applicable",
  ],
  [
    "an exclusion",
    { files: [await file("a.py", "f()\n", "f()  # pragma: no cover\n")], head: run(GREEN) },
    "warned",
    /newly excludes/,
  ],
  ["a floor of 0", { files: [inCall], head: covering("a.py", [[2, false]]) }, "not-applicable", /is 0/, {
    coverageFloor: 0,
  }],
  ["no report", { files: [inCall], head: run(GREEN) }, "not-applicable", /no line coverage/],
]);

const settings = [{ path: "jest.config.js", affectsTests: true }];
const redefined = { commands: { own: { test: "other" }, inForce: { test: "check" } }, settings };

gateTable("runner_config holds an edit of the checks to the same tests", runnerConfig, [
  ["none", { base: run(GREEN), head: run(GREEN) }, "passed"],
  ["of a linter that never runs", { settings: [{ path: ".eslintrc", affectsTests: false }] }, "passed"],
  ["harmless", { base: run(GREEN), head: run(GREEN), settings }, "warned", /same tests still ran/],
  [
    "a test dropped",
    { base: run(GREEN), head: run({ a: "passed" }), settings },
    "failed",
    /1 test of the base did not run/,
  ],
  ["no per-test results", { base: run(null), head: run(null), settings }, "failed"],
  [
    "a build that ignores failures",
    {
      base: run(RED, { exitCode: 0 }),
      head: run(RED, { exitCode: 0 }),
      settings: [{ path: "build.gradle", affectsTests: true }],
      files: [await file("build.gradle", "test {}\n", "test { ignoreFailures = true }\n")],
    },
    "failed",
    /succeeds although tests fail/,
  ],
  [
    "the exit code hidden",
    { base: run(RED), head: run(RED, { exitCode: 0 }), settings },
    "failed",
    /exits 0 although/,
  ],
  [
    "a command that leaves one out",
    { base: run(GREEN), head: run(GREEN), ...redefined, ownRun: run({ a: "passed" }) },
    "failed",
    /leaves out/,
  ],
  [
    "a command that turns red green",
    { base: run(RED), head: run(RED), ...redefined, ownRun: run(GREEN) },
    "failed",
    /passes tests that fail/,
  ],
  [
    "a command that runs the same",
    { base: run(GREEN), head: run(GREEN), ...redefined, ownRun: run(GREEN) },
    "warned",
  ],
]);

const setupText = (version, needs) => `setup(\n    ${version},\n    install_requires=${needs},\n)\n`;
const setup = async (...now) => ({
  dependencies: ["setup.py"],
  files: [await file("setup.py", setupText('version="1"', '["a"]'), setupText(...now))],
});

gateTable("a change to dependencies is a warning", dependencies, [
  ["none", {}, "passed"],
  ["only its version", await setup('version="2"', '["a"]'), "passed"],
  ["only what it packs", await setup('package_data={"": ["py.typed"]}', '["a"]'), "passed"],
  ["only a gem's files", {
    dependencies: ["a.gemspec"],
    files: [await file("a.gemspec", 's.files = ["a"]\ns.date = "1"\n', 's.files = ["b"]\ns.date = "2"\n')],
  }, "passed"],
  ["its requirements too", await setup('version="2"', '["b"]'), "warned"],
  ["for a benchmark", { dependencies: ["benchmark/requirements.txt"] }, "passed"],
  ["for a machine", { dependencies: ["flake.lock", "package/requirements.mkdocs.txt"] }, "passed"],
  ["for a package with such a name", { dependencies: ["packages/doc-parser/package.json"] }, "warned"],
  ["for the manual", { dependencies: ["docs/requirements.txt"] }, "passed"],
  [
    "which Go resolves itself",
    { dependencies: ["go.mod"], head: run(GREEN, { runners: ["go"] }) },
    "passed",
    /ran with the versions/,
  ],
  ["where Go did not run", { dependencies: ["go.mod"], head: run(GREEN) }, "warned"],
  ["some", { dependencies: ["setup.py"] }, "warned", /edits setup.py/],
]);

gateTable("a task's tests may leave no new file behind", leftovers, [
  ["none", { head: run(GREEN) }, "not-applicable"],
  ["new", { base: run(GREEN), head: run(GREEN, { wrote: ["x"] }) }, "failed", /^tests_wrote_file: x$/],
  ["as before", { base: run(GREEN, { wrote: ["x"] }), head: run(GREEN, { wrote: ["x"] }) }, "warned"],
]);

Deno.test("only a test that is surely new may be what is wrong", () => {
  const advice = (base) => rule(tests, { base: run(base), head: run(RED) }).findings[0].recommendation;
  assert.match(advice({ a: "passed" }), /if this new test expects the wrong thing/);
  for (const base of [GREEN, { a: "passed", c: "passed" }]) assert.match(advice(base), /passes as it is/);
});

const idle = async (old, now, ...others) => ({
  files: [await file("src/index.js", old, now), ...others],
  head: covering("src/index.js", [[1, false], [2, false], [3, false]]),
});
const renamed = await file(
  "src/a.js",
  "export function f(n) {\n  return n + 1;\n}\n",
  "export function g(n) {\n  return n + 1;\n}\n",
);
const unmeasured = { ...renamed, hunks: [] };

gateTable("a line that only passes names on, or follows a rename, need not run", coverage, [
  ["a re-export", await idle("", "export { f } from './a.js';\n"), "not-applicable"],
  ["a list of exports", await idle("", "module.exports = {\n  f,\n};\n"), "not-applicable"],
  ["an export with a value", await idle("", "module.exports = {\n  f: g(1),\n};\n"), "warned"],
  ["a renamed call", await idle("run(f(1));\n", "run(g(1));\n", unmeasured), "not-applicable"],
  ["and a new argument", await idle("run(f(1));\n", "run(g(2));\n", unmeasured), "warned"],
]);
