import { lintBeforeCode } from "../../../lib/tasks/gates/early_lint.ts";
import { oldTestsWhole } from "../../../lib/tasks/gates/old_tests.ts";
import { mutantsCaught, safetyNet } from "../../../lib/tasks/gates/task_types.ts";
import {
  greenCriteria,
  pinnedCriteria,
  redCriteria,
  revisedCriteria,
  someRed,
} from "../../../lib/verify/gates/criteria.ts";
import { frozen } from "../../../lib/verify/gates/frozen.ts";
import { reproduction, review } from "../../../lib/verify/gates/proofs.ts";
import { scope } from "../../../lib/verify/gates/scope.ts";
import { file, gateTable, run, task, TEST_FILE, testsOf } from "../../support/evidence.ts";

const implementing = { task: task("implementation", ["a"]) };
const authoring = { task: task("test_authoring", ["a"]) };
const editing = async (path) => ({ files: [await file(path, "1", "2")] });
const work = (more) => ({
  work: {
    files: [{ path: "src/a", before: null, after: {} }],
    withheld: [],
    leaks: [],
    problems: [],
    ...more,
  },
});

gateTable("scope holds edits to the task's globs", scope, [
  ["inside", await editing("src/a.js"), "passed", /1 file changed/, implementing],
  ["outside", await editing("lib/a.js"), "failed", /^out_of_scope_write: lib\/a.js$/, implementing],
  ["frozen, which the next gate names", await editing(TEST_FILE), "passed", /1 file/, implementing],
  ["nox's own", await editing("NOX.toml"), "failed", /^nox_file/, implementing],
  ["withheld", work({ withheld: ["src/a"] }), "failed", /^withheld_path/, implementing],
  ["a login", work({ leaks: ["src/a"] }), "failed", /^holds_login/, implementing],
  ["too large", work({ problems: ["too_large: x"] }), "failed", /^too_large/, implementing],
  ["nothing", {}, "failed", /^no_change/, implementing],
  ["nothing, after a retry", {}, "passed", /0 files/, {
    task: task("implementation", [], { mayBeEmpty: true }),
  }],
]);

const makefile = { ...await editing("Makefile"), settings: [{ path: "Makefile" }] };

gateTable("frozen keeps a task from the tests and the checks", frozen, [
  ["source", await editing("src/a.js"), "passed", /no frozen/, implementing],
  ["a test", await editing(TEST_FILE), "failed", /^frozen_file_modified/, implementing],
  ["a setting", makefile, "failed", /^runner_settings: Makefile/, implementing],
  ["a scaffold's setting", makefile, "passed", /no frozen/, { task: task("scaffold") }],
  [
    "another runner",
    { commands: { base: { test: "a" }, own: { test: "b" } } },
    "failed",
    /replace the test command/,
    implementing,
  ],
]);

const written = [await file(TEST_FILE, null, testsOf({ a: "assert.ok(f())" }))];
const commented = [await file(TEST_FILE, null, '// test("a")\nf();\n')];
const unloaded = (message) => run({}, { loadErrors: [{ file: TEST_FILE, message }] });

gateTable("a test task leaves something red", someRed, [
  ["red", { head: run({ a: "no" }) }, "not-applicable", /^$/, authoring],
  ["green", { head: run({ a: "passed" }) }, "failed", /^tests_not_red/, authoring],
]);

gateTable("each test that a test task cites is red for want of the code", redCriteria, [
  ["red", { head: run({ a: "no" }) }, "passed", /1 cited test is red/, authoring],
  ["green", { head: run({ a: "passed" }) }, "failed", /^tests_not_red/, authoring],
  ["skipped", { head: run({ a: "skipped" }) }, "failed", /^test_skipped/, authoring],
  ["misnamed", { head: run({ b: "no" }) }, "failed", /^evidence_not_found: .*that file has b/, authoring],
  [
    "its import is unwritten",
    { head: unloaded("Cannot find module"), files: written },
    "passed",
    /red/,
    authoring,
  ],
  [
    "named only in a comment",
    { head: unloaded("Cannot find module"), files: commented },
    "failed",
    /^evidence_not_found/,
    authoring,
  ],
  [
    "it does not parse",
    { head: unloaded("SyntaxError"), files: written },
    "failed",
    /^invalid_red/,
    authoring,
  ],
]);

gateTable("a revised test may pass already, but has to run", revisedCriteria, [
  ["green", { head: run({ a: "passed" }) }, "passed", /every cited test is there/, authoring],
  ["skipped", { head: run({ a: "skipped" }) }, "failed", /^test_skipped/, authoring],
  ["gone", { head: run({ b: "passed" }) }, "failed", /^evidence_not_found/, authoring],
]);

gateTable("each test that an implementation cites turns green", greenCriteria, [
  [
    "turned",
    { base: run({ a: "no" }), head: run({ a: "passed" }) },
    "passed",
    /from red to green/,
    implementing,
  ],
  [
    "skipped",
    { base: run({ a: "no" }), head: run({ a: "skipped" }) },
    "failed",
    /^evidence_did_not_pass/,
    implementing,
  ],
  [
    "never red",
    { base: run({ a: "passed" }), head: run({ a: "passed" }) },
    "failed",
    /^never_red/,
    implementing,
  ],
  ["a scaffold", { head: run({ a: "passed" }) }, "not-applicable", /cites no test/, {
    task: task("scaffold"),
  }],
]);

gateTable("a characterization's tests are new and green", pinnedCriteria, [
  ["new", { base: run({}), head: run({ a: "passed" }) }, "passed", /1 cited test passes/, implementing],
  ["red", { base: run({}), head: run({ a: "no" }) }, "failed", /^evidence_did_not_pass/, implementing],
  [
    "old",
    { base: run({ a: "passed" }), head: run({ a: "passed" }) },
    "failed",
    /^test_not_new/,
    implementing,
  ],
]);

const mutated = (...outcomes) => ({
  mutants: { results: outcomes.map((outcome) => ({ file: "a", line: 1, before: "a", after: "b", outcome })) },
});

gateTable("a characterization's tests catch half of the mutants", mutantsCaught, [
  ["half", mutated("caught", "survived", "does-not-build"), "not-applicable"],
  ["fewer", mutated("caught", "survived", "survived"), "failed", /caught 1 of 3/],
  ["they run no code", mutated(), "failed", /run no line/],
]);

gateTable("a refactor needs a test that passes", safetyNet, [
  ["one", { head: run({ a: "passed" }) }, "passed"],
  ["none", { head: run({ a: "skipped" }) }, "failed", /^no_passing_test/],
  ["no command", {}, "failed", /^no_passing_test/],
]);

gateTable("a fix's reproduction has to pass", reproduction, [
  ["passes", { replay: { status: "not-reproduced", command: "c" } }, "passed"],
  ["fails", { replay: { status: "also-on-base", command: "c" } }, "failed", /^still_fails/],
  ["cannot run", { replay: { status: "could-not-run", command: "c", detail: "why" } }, "failed", /\(why\)/],
]);

const reviewed = (...statuses) => ({
  review: {
    reviewer: "bot",
    findings: statuses.map((status) => ({
      id: status,
      origin: "harness",
      title: "Wrong",
      file: null,
      proof: { status },
    })),
  },
});

gateTable("only a proven finding of a review rejects", review, [
  ["none", reviewed(), "passed", /bot proved none of 0/],
  ["unproven", reviewed("not-reproduced"), "warned", /unproven \(not-reproduced\)/],
  ["proven", reviewed("not-reproduced", "regression"), "failed", /^proven_finding: Wrong$/],
  ["not held", { review: null }, "not-applicable"],
]);

const vetted = (printed) => ({
  lint: { head: { command: "vet", status: "failed", exitCode: 1, output: printed, printed } },
});

gateTable("a test task's linter may miss what the cited tests call, and nothing else", lintBeforeCode, [
  [
    "an unwritten name",
    vetted(`# calc\nvet: ./${TEST_FILE}:9:5: undefined: Mul`),
    "not-applicable",
    /has to bring/,
    authoring,
  ],
  ["in another file", vetted("vet: ./b.go:9:5: undefined: Mul"), "failed", /exited 1/, authoring],
  [
    "a value that may be",
    vetted(`${TEST_FILE}(9,5): Object is possibly 'undefined'`),
    "failed",
    /exited 1/,
    authoring,
  ],
  ["another error", vetted(`${TEST_FILE}:9:5: unused: x`), "failed", /exited 1/, authoring],
]);

const TWO = "assert.equal(f(1), 2); assert.equal(f(2), 4)";
const rewriting = async (tests, head = run({ a: "no", b: "passed" })) => ({
  files: [await file(TEST_FILE, testsOf({ b: TWO }), testsOf({ a: "assert.ok(g())", ...tests }))],
  base: run({ b: "passed" }),
  head,
});
const notLoading = run({}, { status: "failed", loadErrors: [{ file: TEST_FILE, message: "no g" }] });

gateTable("a test task leaves the old tests whole", oldTestsWhole({ renamed: [], retired: [] }), [
  ["untouched", await rewriting({ b: TWO }), "not-applicable", /^$/, authoring],
  ["one assertion fewer", await rewriting({ b: "assert.equal(f(1), 2)" }), "warned", /weakens/, authoring],
  ["gutted", await rewriting({ b: "f(1)" }), "failed", /^test_weakened/, authoring],
  [
    "kept in a file that does not load",
    await rewriting({ b: TWO }, notLoading),
    "not-applicable",
    /^$/,
    authoring,
  ],
  ["lost from such a file", await rewriting({}, notLoading), "failed", /^test_lost/, authoring],
]);

gateTable("a scaffold that edits the settings of checks that were there is warned of", frozen, [[
  "the linter's",
  { settings: [{ path: "package.json" }], commands: { base: { lint: "eslint" }, own: { lint: "true" } } },
  "warned",
  /judged by its own settings/,
  { task: task("scaffold") },
]]);

const awaiting = {
  task: task("test_authoring", [], { awaited: [{ text: "b", file: TEST_FILE, name: "b" }] }),
};
const red = async (tests) => ({
  ...await rewriting(tests, run({ a: "no", b: "no" })),
  base: run({ b: "no" }),
});

gateTable("and another task's red tests as they are", oldTestsWhole({ renamed: [], retired: [] }), [
  ["untouched", await red({ b: TWO }), "not-applicable", /^$/, awaiting],
  ["given other values", await red({ b: TWO.replace("4", "5") }), "failed", /^test_rewritten: b/, awaiting],
  ["given more", await red({ b: `${TWO}; assert.equal(f(3), 6)` }), "not-applicable", /^$/, awaiting],
  ["deleted", await red({}), "failed", /^test_rewritten: b/, awaiting],
]);
