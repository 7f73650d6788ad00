import assert from "node:assert/strict";
import { typoIn } from "../../lib/tasks/gates/typos.ts";
import { wrapped } from "../../lib/tasks/land/commit_message.ts";
import { hashOf } from "../../lib/tasks/plan/plan.ts";
import { obstacleIn } from "../../lib/tasks/plan/preflight.ts";
import { readPlan } from "../../lib/tasks/plan/read_plan.ts";
import { canRunTogether } from "../../lib/tasks/plan/side_by_side.ts";
import { resetTime } from "../../lib/turn/output/reset_time.ts";
import { run, TEST_FILE } from "../support/evidence.ts";
import { loneTask, planOf, shellPlan, taskPair } from "../support/projects/task_project.ts";

Deno.test("the end of a rate limit is read from each way of saying it", () => {
  const now = Date.parse("2026-12-30T22:00:00Z");
  for (
    const [message, expected] of [
      ["You've hit your 5-hour limit · resets 7:18pm (UTC)", "2026-12-31T19:18:00Z"],
      [
        "You've hit your limit · resets 11:30pm (Europe/Oslo). Wait, or use another harness.",
        "2026-12-30T22:30:00Z",
      ],
      ["resets Jan 2, 12am (America/New_York)", "2027-01-02T05:00:00Z"],
      ["resets 9:59pm (UTC)", "2026-12-30T21:59:00Z"],
      ["usage limit reached|1798675200", "2026-12-31T00:00:00Z"],
      ["or try again at Jan 2nd, 2027 3:45 PM.", new Date(2027, 0, 2, 15, 45).toISOString()],
      ["Try again in 2 days 3 hours 5 minutes.", "2027-01-02T01:05:00Z"],
      ["Your quota will reset after 1h2m3s.", "2026-12-30T23:02:03Z"],
      ["exceeded retry limit. Please retry in 34.5s", "2026-12-30T22:00:34.500Z"],
      ["try again in 20ms", "2026-12-30T22:00:00.020Z"],
      ["429, Retry-After: 3600", "2026-12-30T23:00:00Z"],
      ["it resets at 2026-12-31T01:00:00+01:00", "2026-12-31T00:00:00Z"],
      ["exceeded retry limit, last status: 429", undefined],
      ["retry 3 of 10; try again later", undefined],
      ["resets 3pm (Nowhere/Land)", undefined],
      ["resets 27:90", undefined],
    ]
  ) assert.equal(resetTime(message, now), expected && Date.parse(expected), message);
});

Deno.test("a test that is red by its own slip is told from one that lacks its feature", () => {
  const feature = {
    text: "It adds numbers with `total(a, b)` and parse_line.",
    globs: ["src/sum.js", "calc/sum.py"],
  };
  for (
    const [message, source, expected] of [
      ["ReferenceError: asert is not defined", "asert.ok(1)", /uses `asert`/],
      ["NameError: name 'total' is not defined", "assert total(1)", /neither defines nor imports/],
      ["NameError: name 'total' is not defined", "from calc import *\nassert total(1)", undefined],
      ["ReferenceError: inner is not defined", "total(1)", undefined],
      ["TypeError: assert.equl is not a function", "assert.equl(1)", /no `assert.equl`/],
      ["TypeError: expect(...).toEqul is not a function", "expect(1).toEqul(1)", /toEqul/],
      ["'T' object has no attribute 'assertEquall'", "self.assertEquall(1)", /assertEquall/],
      ["fixture 'tmp_pth' not found", "def test_a(tmp_pth):", /no `tmp_pth`/],
      ["TypeError: JSON.prase is not a function", "JSON.prase(a)", /standard library has no `JSON.prase`/],
      ["module 'json' has no attribute 'lods'", "json.lods(a)", /no `lods`/],
      ["Cannot find module '/r/src/sum.js'", "import '../src/sum.js'", undefined],
      ["Cannot find module '../dist/sum'", "require('../dist/sum')", undefined],
      ["Cannot find module '/r/src/smu.js'", "import '../src/smu.js'", /imports `smu`/],
      ["Cannot find module '/r/scr/sum.js'", "import '../scr/sum.js'", /from `scr`.*`src`/],
      ["No module named 'calc.sum'", "from calc.sum import total", undefined],
      ["No module named 'calc'", "from calc.sum import total", undefined],
      ["No module named 'clac'", "from clac.sum import total", /imports `clac`/],
      ["does not provide an export named 'total'", "import { total }", undefined],
      ["does not provide an export named 'totl'", "import { totl }", /`totl`.*`total`/],
      ["cannot import name 'parse_lnie' from 'calc'", "import parse_lnie", /parse_line/],
      ["./a_test.go:5: undefined: Totla", "Totla(1)", /`total`/],
      ["TypeError: calc.add is not a function", "calc.add(1)", undefined],
      ["TypeError: calc.totals is not a function", "calc.totals(1)", undefined],
      ["AssertionError: 2 == 5", "total(2, 3)", undefined],
    ]
  ) {
    const found = typoIn(message, source, feature);
    if (expected) assert.match(found ?? "", expected, message);
    else assert.equal(found, undefined, message);
  }
  assert.equal(
    typoIn("Cannot find module '../lib/x.js'", "../lib/x.js", { text: "", globs: ["lib/*.js"] }),
    undefined,
  );
});

Deno.test("checks stop a plan only when they could verify nothing", () => {
  const missing = {
    ...run(null),
    command: "./check",
    status: "missing",
    environment: "`./check` is not installed",
  };
  const unloaded = run({}, { loadErrors: [{ file: TEST_FILE, message: "Error: no config" }] });
  const scaffold = (path) => ({ left: [loneTask("S", "scaffold", path)] });
  for (
    const [name, given, expected] of [
      ["green", {}, undefined],
      [
        "some tests need the machine",
        { tests: run({ a: "passed", b: "no" }, { environment: "offline" }) },
        undefined,
      ],
      [
        "all of them do",
        { tests: run({ b: "no" }, { environment: "build it" }) },
        /no test passes: build it/,
      ],
      ["they run and fail", { tests: run({ b: "no" }) }, undefined],
      ["none loads", { tests: unloaded }, /before any test had run \(Error: no config\).*setup/],
      ["for want of a planned task", { tests: unloaded, awaited: [TEST_FILE] }, undefined],
      ["no runner", { tests: missing }, /could not run: `.\/check` is not installed/],
      ["no linter", { lint: missing }, /could not run/],
      ["a scaffold will write it", { tests: missing, ...scaffold("check") }, undefined],
      ["a scaffold will not", { tests: missing, ...scaffold("src/a.js") }, /could not run/],
      ["a new project", { tests: missing, hasTestFiles: false, ...scaffold("a") }, undefined],
      [
        "its tests lie elsewhere",
        { tests: run({ b: "no" }, { environment: "build it" }), hasTestFiles: false, ...scaffold("a") },
        /build it/,
      ],
      ["no test yet", { tests: run({}, { exitCode: 5 }), hasTestFiles: false }, undefined],
      ["no command", { tests: null }, /no test command was found/],
      ["only docs to do", { tests: null, left: [{ type: "docs" }] }, undefined],
      ["an exit code alone", { tests: run(null) }, /\$NOX_JUNIT/],
    ]
  ) {
    const ready = {
      lint: null,
      tests: run({ a: "passed" }),
      hasTestFiles: true,
      left: shellPlan().tasks,
      awaited: [],
    };
    const found = obstacleIn({ ...ready, ...given });
    if (expected) assert.match(found ?? "", expected, name);
    else assert.equal(found, undefined, name);
  }
});

Deno.test("tasks run side by side only if neither can disturb the other", () => {
  const [goTests] = taskPair({ test: "go/a_test.go", names: ["TestA"], source: "lib/a.go" });
  for (
    const [name, other, expected] of [
      ["other files", loneTask("B", "docs", "b.md"), true],
      ["the same file", loneTask("B", "docs", "docs/*.md"), false],
      ["a dependency", loneTask("B", "docs", "b.md", { depends_on: ["A"] }), false],
      ["a scaffold", loneTask("B", "scaffold", "b.md"), false],
      ["an install", loneTask("B", "docs", "b.md", { install: { packages: ["a"], command: "a" } }), false],
      ["tests that will not compile", goTests, false],
    ]
  ) {
    const { value: plan } = readPlan(planOf([loneTask("A", "docs", "docs/a.md"), other]));
    assert.equal(canRunTogether(plan, ...plan.tasks), expected, name);
    assert.equal(canRunTogether(plan, ...plan.tasks.toReversed()), expected, name);
  }
});

Deno.test("the newer keys of a plan are checked, and change no hash when they are empty", () => {
  const padded = { ...shellPlan(), questions: [] };
  Object.assign(padded.tasks[0], { rename_tests: [], retire_tests: null, install: null });
  assert.equal(hashOf(readPlan(padded).value), hashOf(readPlan(shellPlan()).value));
  for (
    const [at, more, problem] of [
      [0, { retire_tests: ["test/a.sh"] }, /not of the form/],
      [0, { rename_tests: [{ from: "t/a.sh::a", to: "t/a.sh::b" }], retire_tests: ["t/a.sh::a"] }, /twice/],
      [1, { retire_tests: ["test/f1.sh::other"] }, /may not edit test\/f1.sh/],
      [0, { install: { packages: [], command: "npm i" } }, /install.packages/],
      [0, { install: { packages: ["a"] } }, /install.command/],
      [0, { type: "refactor" }, /a refactor task .* has no criteria/],
      [1, { type: "characterize" }, /a characterize task needs acceptance_criteria/],
      [1, { type: "docs", retire_tests: ["t/a.sh::a"] }, /a docs task renames and retires no test/],
    ]
  ) {
    const plan = shellPlan();
    Object.assign(plan.tasks[at], more);
    assert.match(readPlan(plan).problems.join("\n"), problem);
  }
});

Deno.test("a commit's body is wrapped, and loses no word", () => {
  const text = `- ${"word ".repeat(30)}${"x".repeat(90)} end`;
  const lines = wrapped(text, "  ").split("\n");
  assert.deepEqual(lines.filter((line) => line.length > 72), [`  ${"x".repeat(90)}`]);
  assert.equal(lines.join("").replace(/ +/g, " "), text);
});
