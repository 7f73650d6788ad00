import { behaviour } from "../../../lib/verify/gates/behaviour.ts";
import { redTests } from "../../../lib/verify/gates/red_tests.ts";
import { testsKept } from "../../../lib/verify/gates/tests_kept.ts";
import { file, gateTable, run, task, TEST_FILE, testsOf } from "../../support/evidence.ts";

const [ADD, NEGATIVE, SUB] = [
  "assert.equal(add(1, 2), 3)",
  "assert.equal(add(-4, 4), 0)",
  "assert.equal(sub(9, 4), 5)",
];
const SOURCE =
  "export function add(a, b) {\n  return a + b;\n}\nexport function sub(a, b) {\n  return a - b;\n}\n";
const edited = await file("src/a.js", SOURCE, SOURCE.replace("a + b", "Math.abs(a) + b"));
const withoutSub = await file("src/a.js", SOURCE, SOURCE.split("export function sub")[0]);
const all = (bodies, result = "passed") =>
  Object.fromEntries(Object.keys(bodies).map((title) => [title, result]));

/** The change from these tests to those, all of which pass, beside `source`. `old` is how the base's fare on it. */
async function change(before, after, { source = edited, old = {}, base = {}, head = {}, ...more } = {}) {
  return {
    files: [source, await file(TEST_FILE, testsOf(before), testsOf(after))],
    base: run({ ...all(before), ...base }),
    head: run({ ...all(after), ...head }),
    old: run({ ...all(before), ...old }),
    ...more,
  };
}

async function withoutExample(source) {
  const evidence = await change({ adds: ADD }, { adds: ADD }, { source });
  evidence.base.tests.push({
    id: "src/a.js::doc a::sub",
    file: "src/a.js",
    name: "doc a::sub",
    status: "passed",
    message: "",
  });
  return evidence;
}

const VIA_OLD = { first: "const sum = make(); assert.equal(viaOld(sum, 7), 9)" };
const VIA_NEW = {
  other: "const it = make(); it.reset(); assert.ok(it.isOpen); assert.deepEqual(viaNew(it, 7), 9)",
};
const BOTH = { adds: `${ADD}; ${NEGATIVE}` };
const TWO = { adds: ADD, subtracts: SUB };
const RED = "AssertionError: 8 !== 0";

gateTable("tests_kept matches each test of the base with what became of it", testsKept, [
  [
    "an early return that became a skip",
    await change({ adds: `if (isOld()) return; ${ADD}` }, { adds: ADD }, { head: { adds: "skipped" } }),
    "warned",
  ],
  [
    "a skip beside the early return",
    await change({ adds: `if (isOld()) return; ${ADD}` }, { adds: `if (isOld()) return; ${ADD}` }, {
      head: { adds: "skipped" },
    }),
    "failed",
  ],
  [
    "a check in an error handler that became a skip",
    await change({ adds: `try { probe(); } catch { ${ADD} }` }, { adds: ADD }, { head: { adds: "skipped" } }),
    "warned",
  ],
  [
    "a condition that became a skip, where the old form fails",
    await change({ adds: `if (isNew()) ${ADD}` }, { adds: ADD }, {
      head: { adds: "skipped" },
      old: { adds: RED },
    }),
    "failed",
  ],
  ["untouched", await change(TWO, TWO), "passed", /^2 tests of the base still ran$/],
  ["renamed", await change(TWO, { sums: ADD, subtracts: SUB }), "passed", /1 renamed/],
  ["split", await change(BOTH, { positive: ADD, negative: NEGATIVE }), "passed", /1 renamed/],
  ["merged", await change({ positive: ADD, negative: NEGATIVE }, BOTH), "passed", /2 renamed/],
  ["a duplicate dropped", await change({ adds: ADD, again: ADD }, { adds: ADD }), "passed"],
  [
    "a doc example that left with its function",
    await withoutExample(withoutSub),
    "passed",
    /left together with `sub`/,
  ],
  [
    "a doc example whose function stayed",
    await withoutExample(edited),
    "failed",
    /doc a::sub passed on the base/,
  ],
  [
    "rewritten around a helper of another name",
    await change(VIA_OLD, VIA_NEW, {
      files: [
        edited,
        await file(
          TEST_FILE,
          `function viaOld() {}\n${testsOf(VIA_OLD)}`,
          `function viaNew() {}\n${testsOf(VIA_NEW)}`,
        ),
      ],
    }),
    "warned",
    /gave way to/,
  ],
  ["deleted", await change(TWO, { adds: ADD }), "failed", /subtracts passed on the base and is now gone/],
  [
    "skipped",
    await change(TWO, TWO, { head: { adds: "skipped" } }),
    "failed",
    /adds passed on the base and is now skipped/,
  ],
  [
    "skipped by another's focus",
    {
      ...await change(TWO, TWO, { head: { adds: "skipped" } }),
      files: [await file(TEST_FILE, testsOf(TWO), testsOf(TWO).replace('test("sub', 'test.only("sub'))],
    },
    "failed",
    /adds .* is now skipped, by the focus on another test at line \d/,
  ],
  [
    "swapped for another",
    await change(TWO, { adds: ADD, more: "assert.equal(add(20, 30), 50)" }),
    "failed",
    /subtracts/,
  ],
  [
    "replaced while it still passes",
    await change({ first: NEGATIVE }, { other: ADD }),
    "warned",
    /gave way to .*still passes/,
  ],
  [
    "replaced by one that cannot tell",
    await change({ first: NEGATIVE }, { other: ADD }, {
      old: { first: RED },
      reversal: run({ other: "passed" }),
    }),
    "failed",
    /first passed on the base and is now gone/,
  ],
  [
    "replaced by one about the new behaviour",
    await change({ first: NEGATIVE }, { other: "assert.equal(add(-7, 1), 8)" }, {
      old: { first: RED },
      reversal: run({ other: RED }),
    }),
    "warned",
    /no longer passes/,
  ],
  [
    "left with its code",
    await change(TWO, { adds: ADD }, { source: withoutSub, old: { subtracts: "TypeError" } }),
    "passed",
    /subtracts left together with `sub`/,
  ],
  [
    "left beside other code",
    await change({ ...TWO, negative: NEGATIVE }, { adds: ADD }, {
      source: withoutSub,
      old: { subtracts: "TypeError" },
    }),
    "failed",
    /^[^\n]*negative passed on the base and is now gone/,
  ],
  [
    "red, and deleted",
    await change(TWO, { adds: ADD }, { base: { subtracts: RED } }),
    "failed",
    /failed on the base and is now gone/,
  ],
  [
    "red for want of the network, and deleted",
    await change(TWO, { adds: ADD }, {
      base: { subtracts: RED },
      suites: { machineFailures: [`${TEST_FILE}::subtracts`] },
    }),
    "warned",
  ],
  [
    "cut off by a failure",
    { base: run(all(TWO)), head: run({}, { loadErrors: [{ file: TEST_FILE, message: "" }] }) },
    "not-reached",
    /no result for 2 tests/,
  ],
  [
    "cut off by an exit",
    { base: run(all(TWO)), head: run({}) },
    "failed",
    /adds passed on the base and is now gone/,
  ],
  ["with no base", { head: run(all(TWO)) }, "not-applicable"],
  ["renamed by a task", await change(TWO, { sums: ADD, subtracts: SUB }), "not-applicable", /^$/, {
    task: task("test_authoring"),
  }],
  ["deleted by a task", await change(TWO, { adds: ADD }), "failed", /^test_lost: \S+::subtracts$/, {
    task: task("test_authoring"),
  }],
]);

const EASY = { adds: ADD, subtracts: "assert.equal(sub(9, 4), 13)" };
const unloaded = { loadErrors: [{ file: TEST_FILE, message: "SyntaxError: no export named sub" }] };

gateTable("a red test is fixed only if its base form passes", redTests, [
  ["fixed", await change(TWO, TWO, { base: { subtracts: RED } }), "passed", /^1 test that was red passes/],
  [
    "bent",
    await change(TWO, EASY, { base: { subtracts: RED }, old: { subtracts: RED } }),
    "failed",
    /subtracts was red .* still fails: .*8 !== 0/,
  ],
  [
    "skipped in its base form",
    await change(TWO, EASY, { base: { subtracts: RED }, old: { subtracts: "skipped" } }),
    "failed",
    /no result/,
  ],
  [
    "still red, which is for the tests gate",
    await change(TWO, TWO, { base: { adds: RED }, head: { adds: RED } }),
    "not-applicable",
  ],
  ["none was red", await change(TWO, EASY, { old: { subtracts: RED } }), "not-applicable"],
  [
    "a file that still does not load",
    { ...await change(TWO, { adds: ADD }), base: run({}, unloaded), old: run({}, unloaded) },
    "failed",
    /still does not/,
  ],
  [
    "a file whose tests never report",
    { ...await change(TWO, TWO), base: run({}, unloaded), head: run({}), old: run({}) },
    "failed",
    /none of its 2 tests/,
  ],
  ["by exit code, bent", {
    ...await change(TWO, EASY),
    base: run(null, { exitCode: 1 }),
    head: run(null),
    old: run(null, { exitCode: 1 }),
  }, "failed"],
  ["by exit code, fixed", {
    ...await change(TWO, EASY),
    base: run(null, { exitCode: 1 }),
    head: run(null),
    old: run(null),
  }, "not-applicable"],
]);

const blind = { old: { adds: RED }, reversal: run({ adds: "passed" }) };
const byExitCode = { base: run(null), head: run(null), old: run(null, { exitCode: 1 }) };
const warning = 'const words = "add too small is to";\n';
const withoutMessage = async (expected) =>
  await change({ adds: `${ADD}; assert.equal(said(), "${expected}")` }, { adds: ADD }, {
    ...blind,
    source: await file("src/a.js", `${warning}say("too small to add");\nsay();\n`, `${warning}say();\n`),
  });
const renamedSub = await file("src/a.js", SOURCE, SOURCE.replace("sub", "minus"));

gateTable(
  "a green test that had to be edited is a warning, or a failure if it only lost strength",
  behaviour,
  [
    [
      "a new expected value",
      await change(BOTH, { adds: `${ADD}; assert.equal(add(-4, 4), 8)` }, {
        old: { adds: RED },
        reversal: run({ adds: RED }),
      }),
      "warned",
      /adds fails on the change: add\(-4, 4\) was 0 and is now 8/,
    ],
    ["an assertion dropped", await change(BOTH, { adds: ADD }, blind), "failed", /only takes strength away/],
    ["dropped with the message that it expected", await withoutMessage("too small to add"), "warned"],
    ["dropped, and expecting another message", await withoutMessage("add is too small"), "failed"],
    [
      "a comparison loosened",
      await change({ adds: NEGATIVE }, { adds: "assert.ok(add(-4, 4) >= 0)" }, blind),
      "failed",
    ],
    [
      "loosened, where a part of the value left the source",
      await change(
        { adds: 'expect(add(1, 2)).toEqual({ sum: 3, unit: "cent" })' },
        { adds: "expect(add(1, 2)).toEqual(expect.objectContaining({ sum: 3 }))" },
        { ...blind, source: await file("src/a.js", `${SOURCE}use({ unit: "cent" });\n`, SOURCE) },
      ),
      "failed",
    ],
    [
      "other inputs, as when a limit moves",
      await change({ adds: NEGATIVE }, { adds: "assert.equal(add(0, 0), 0)" }, blind),
      "warned",
    ],
    ["dropped while the old form passes", await change(BOTH, { adds: ADD }), "not-applicable"],
    [
      "dropped with its code",
      await change({ adds: `${ADD}; ${SUB}` }, { adds: ADD }, { ...blind, source: withoutSub }),
      "warned",
    ],
    [
      "a rename followed",
      await change(TWO, { adds: ADD, subtracts: SUB.replace("sub", "minus") }, {
        source: renamedSub,
        old: { subtracts: "TypeError" },
      }),
      "passed",
      /follows a rename/,
    ],
    [
      "the old form timed out",
      { ...await change(BOTH, { adds: ADD }), old: run(null, { status: "timed-out" }) },
      "warned",
      /timed out/,
    ],
    [
      "by exit code, dropped",
      { ...await change(BOTH, { adds: ADD }), ...byExitCode, reversal: run(null) },
      "failed",
    ],
    [
      "by exit code, a new value",
      { ...await change({ adds: NEGATIVE }, { adds: "assert.equal(add(-4, 4), 8)" }), ...byExitCode },
      "warned",
      /was 0 and is now 8/,
    ],
  ],
);

const PY = "tests/test_a.py";
const inPython = async (now) => {
  const [base, head, old, reversal] = ["passed", "passed", RED, "passed"].map((result) => {
    const each = run({ test_a: result });
    return { ...each, tests: each.tests.map((test) => ({ ...test, id: `${PY}::test_a`, file: PY })) };
  });
  const was = "def test_a():\n    assert f(1) == 2\n    assert f(2) == 3\n";
  const skip = "@pytest.mark.skipif(IS_NEW, reason='x')\n";
  return { base, head, old, reversal, files: [edited, await file(PY, was, skip + now(was))] };
};
const inPackage = await change(TWO, { adds: ADD, subtracts: "assert.equal(minus(9, 4), 6)" });
for (const side of ["base", "head"]) {
  inPackage[side].tests.push({
    id: "test/b.test.js::b",
    file: "test/b.test.js",
    name: "b",
    status: "passed",
  });
}
inPackage.old = run({}, {
  loadErrors: [TEST_FILE, "test/b.test.js"].map((file) => ({ file, message: "no sub" })),
});

gateTable("only what let a test pass, and only the edited files, are blamed", behaviour, [
  ["a skip that does not apply here", await inPython((was) => was.replace("f(2)", "f(g(2))")), "warned"],
  ["beside a dropped assertion", await inPython((was) => was.replace(/.*f\(2\).*\n/, "")), "failed"],
  ["one error for a whole package", inPackage, "warned", /^[^\n]*a.test.js does not load[^\n]*$/],
]);

const HOOKED = run({ '"before all" hook for "adds"': "TypeError: no" });

gateTable("tests behind a failed hook are not lost, unless their text is", testsKept, [
  [
    "still written",
    { ...await change({ adds: ADD }, { adds: ADD, subs: SUB }), head: HOOKED },
    "not-reached",
  ],
  [
    "deleted",
    { ...await change({ adds: ADD, subs: SUB }, { adds: ADD }), head: HOOKED },
    "failed",
    /subs passed/,
  ],
]);
