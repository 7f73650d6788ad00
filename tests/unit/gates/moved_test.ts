// The gates of the task types that move tests or write documents.
import { testResult } from "../../../lib/checks/results.ts";
import { movedAsPlanned } from "../../../lib/tasks/gates/moved_tests.ts";
import { onlyDocumentation } from "../../../lib/tasks/gates/task_types.ts";
import { redCriteria } from "../../../lib/verify/gates/criteria.ts";
import { file, gateTable, run, task, TEST_FILE, testsOf } from "../../support/evidence.ts";

const named = (name) => ({ text: `${TEST_FILE}::${name}`, file: TEST_FILE, name });
const [OLD, NEW] = [{ old: "assert.equal(fee(10), 20)" }, { new: "assert.equal(charge(10), 20)" }];
const TRADED = { new: "assert.equal(fee(7), 20)" };
const UNLOADED = run({}, { loadErrors: [{ file: TEST_FILE, message: "undefined: charge" }] });
const terms = { task: task("implementation") };

async function becoming(
  tests,
  head = run(Object.fromEntries(Object.keys(tests).map((name) => [name, "passed"]))),
) {
  return { base: run({ old: "passed" }), head, files: [await file(TEST_FILE, testsOf(OLD), testsOf(tests))] };
}

const renaming = movedAsPlanned(
  { renamed: [{ from: named("old"), to: named("new") }], retired: [] },
  () => false,
  true,
);
gateTable("a refactor's renamed test is there, and expects what it did", renaming, [
  ["renamed", await becoming(NEW), "passed", /1 test renamed/, terms],
  ["in a file that cannot load yet", await becoming(NEW, UNLOADED), "passed", /1 test renamed/, terms],
  [
    "returns early",
    await becoming({ new: `return; ${OLD.old}` }),
    "failed",
    /^test_weakened.*before its checks/,
    terms,
  ],
  ["asserts a constant", await becoming({ new: "assert.ok(true)" }), "failed", /^test_weakened/, terms],
  ["loosened", await becoming({ new: "assert.ok(fee(10) >= 20)" }), "failed", /^test_weakened/, terms],
  ["skipped as it runs", await becoming(NEW, run({ new: "skipped" })), "failed", /now skipped/, terms],
  ["other inputs, to no end", await becoming(TRADED), "passed", /1 test renamed/, terms],
  [
    "other inputs, which it needs",
    { ...await becoming(TRADED), old: run({ old: "30 != 20" }) },
    "failed",
    /other inputs/,
    terms,
  ],
  [
    "one more input",
    { ...await becoming({ new: "assert.equal(fee(10, 2), 20)" }), old: run({ old: "NaN != 20" }) },
    "passed",
    /renamed/,
    terms,
  ],
  ["revalued", await becoming({ new: NEW.new.replace("20", "30") }), "failed", /expects other values/, terms],
]);

const retiring = (name) => movedAsPlanned({ renamed: [], retired: [named(name)] }, () => false, false);
gateTable("a retired test has gone", retiring("old"), [
  ["gone", await becoming(NEW, UNLOADED), "passed", /1 retired/, terms],
  ["that never ran here", { ...await becoming(NEW), base: run({}) }, "passed", /1 retired/, terms],
  ["only not loaded", await becoming({ ...OLD, ...NEW }, UNLOADED), "failed", /is still there/, terms],
]);
gateTable("a retired test was there", retiring("odl"), [
  ["misspelt", await becoming(OLD), "failed", /no such test/, terms],
]);

const SUITE = `describe("S", () => {\n${testsOf({ ...OLD, other: "assert.ok(fee(1))" })}});\n`;
const IN_SUITE = { "S > old": "passed", "S > other": "passed" };
async function editing(old, now, base, head) {
  return { base: run(base), head: run(head), files: [await file(TEST_FILE, old, now)] };
}
const both = (now, head) => editing(testsOf(OLD) + SUITE, now, { old: "passed", ...IN_SUITE }, head);
const refactoring = (moves) => movedAsPlanned({ renamed: [], retired: [], ...moves }, () => true, true);
gateTable("a selector means the test of that very name", refactoring({ retired: [named("old")] }), [
  ["its namesake stays", await both(SUITE, IN_SUITE), "passed", /1 retired/, terms],
  [
    "its namesake goes too",
    await both(SUITE.replace(testsOf(OLD), ""), { "S > other": "passed" }),
    "failed",
    /^frozen_test_changed.*S > old/,
    terms,
  ],
]);
gateTable("a selector may name a suite", refactoring({ retired: [named("S")] }), [
  ["gone", await both(testsOf(OLD), { old: "passed" }), "passed", /1 retired/, terms],
  [
    "half gone",
    await both(testsOf(OLD) + SUITE, { old: "passed", "S > old": "passed" }),
    "failed",
    /still there/,
    terms,
  ],
]);
const IN_OTHER = { "T > old": "passed", "T > other": "passed" };
const retitled = (edit, head = IN_OTHER) => editing(SUITE, edit(SUITE.replace('"S"', '"T"')), IN_SUITE, head);
gateTable(
  "a renamed suite keeps each test",
  refactoring({ renamed: [{ from: named("S"), to: named("T") }] }),
  [
    ["whole", await retitled(String), "passed", /renamed/, terms],
    [
      "one short",
      await retitled((text) => text.replace(testsOf(OLD), ""), { "T > other": "passed" }),
      "failed",
      /lacks old/,
      terms,
    ],
    ["one revalued", await retitled((text) => text.replace("20", "30")), "failed", /other values/, terms],
  ],
);

async function inPython(now, rows) {
  const table = '@pytest.mark.parametrize("n", [1, 2])\ndef test_a(n):\n    assert fee(n) == n * 2\n';
  const results = (numbers) =>
    run({}, { tests: numbers.map((n) => testResult("test_a.py", `test_a[${n}]`, "passed")) });
  return { base: results([1, 2]), head: results(rows), files: [await file("test_a.py", table, now(table))] };
}
const withoutRow = (text) => text.replace("1, 2", "1");
const ROW = { text: "test_a.py::test_a[2]", file: "test_a.py", name: "test_a[2]" };
gateTable("a retired row leaves the others frozen", refactoring({ retired: [ROW] }), [
  ["gone alone", await inPython(withoutRow, [1]), "passed", /1 retired/, terms],
  [
    "with a part of the check",
    await inPython((text) => withoutRow(text).replace(" == n * 2", ""), [1]),
    "failed",
    /^frozen_test_changed/,
    terms,
  ],
  [
    "and the file is expected to fail",
    await inPython((text) => `pytestmark = pytest.mark.xfail\n${withoutRow(text)}`, [1]),
    "failed",
    /^frozen_test_changed/,
    terms,
  ],
]);

async function compiling(message) {
  const files = [await file("a_test.go", null, "package a\n\nfunc TestA(t *testing.T) {}\n")];
  return { files, head: run({}, { loadErrors: [{ file: "a_test.go", message }] }) };
}
const authoring = {
  task: task("test_authoring", [], { cited: [{ text: "", file: "a_test.go", name: "TestA" }] }),
};
gateTable("what Go calls unused is the test's own slip", redCriteria, [
  ["missing code", await compiling("declared and not used: x\nundefined: New"), "passed", /red/, authoring],
  ["a variable", await compiling("declared and not used: x"), "failed", /^invalid_red/, authoring],
  ["an import", await compiling('"fmt" imported and not used'), "failed", /^invalid_red/, authoring],
]);

const edit = async (...version) => ({ files: [await file(...version)] });
const python = (doc, value = "1") =>
  `${doc && `"""${doc}"""\n`}def f(a) -> int:\n${
    doc && `    """${doc}\n\n    More.\n    """\n`
  }    return ${value}\n`;
gateTable("a docs task may write comments and docstrings", onlyDocumentation, [
  ["new docstrings", await edit("a.py", python(""), python("It gives one.")), "passed"],
  ["and code", await edit("a.py", python(""), python("It gives two.", "2")), "failed"],
  [
    "a string that is no docstring",
    await edit("a.py", python("", '"""a"""'), python("", '"""b"""')),
    "failed",
  ],
  ["a comment in a test", await edit(TEST_FILE, testsOf(OLD), `// Why.\n${testsOf(OLD)}`), "passed"],
  ["a package's comment", await edit("doc.go", null, "// Package a adds.\npackage a\n"), "passed"],
  ["a new file of code", await edit("doc.go", null, "package a\n\nvar B = 1\n"), "failed"],
  ["no grammar", await edit("a.yaml", "a: 1\n", "# Why.\na: 1\n"), "failed", /cannot tell its comments/],
]);
