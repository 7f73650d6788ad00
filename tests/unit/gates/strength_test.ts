import assert from "node:assert/strict";
import { hollowTests } from "../../../lib/verify/gates/hollow_tests.ts";
import { mutants } from "../../../lib/verify/gates/mutants.ts";
import { shortcuts } from "../../../lib/verify/gates/shortcuts.ts";
import { testsBite } from "../../../lib/verify/gates/tests_bite.ts";
import { outcomeOf } from "../../../lib/verify/mutants/try_mutant.ts";
import { editsSource, editsTests, withTestsOf } from "../../../lib/verify/reading/edited_file.ts";
import { splitSuite } from "../../../lib/verify/mutants/likely_tests.ts";
import { flawOf } from "../../../lib/verify/reading/new_tests/flaws.ts";
import { editedSource } from "../../../lib/verify/reading/new_code.ts";
import { file, gateTable, rule, run, TEST_FILE, testsOf } from "../../support/evidence.ts";

const OLD = "export function add(a, b) {\n  return a + b;\n}\n";
const source = await file("src/a.js", OLD, `${OLD}export function mul(a, b) {\n  return a * b;\n}\n`);
const tests = await file(TEST_FILE, "", testsOf({ mul: "assert.equal(mul(2, 3), 6)" }));
const added = { files: [source, tests], base: run({}), head: run({ mul: "passed" }) };
const unwritten = { ...added, reversal: run({ mul: "TypeError: calc.mul is not a function" }) };
const mutant = (outcome, line = 5) => ({
  file: "src/a.js",
  line,
  before: "return a * b;",
  after: "return a / b;",
  outcome,
});

const edited = async (body) => ({
  files: [
    await file("src/a.js", OLD, OLD.replace("a + b", "b + a")),
    await file(TEST_FILE, testsOf({ add: "assert.equal(add(1, 2), 3)" }), testsOf({ add: body })),
  ],
  ...Object.fromEntries(["base", "head", "reversal"].map((side) => [side, run({ add: "passed" })])),
});

gateTable("tests_bite asks whether the change's tests notice its source", testsBite, [
  [
    "they are inside a new source file",
    {
      ...added,
      files: [
        await file(
          "src/m.rs",
          null,
          "fn m() -> i32 { 1 }\n#[cfg(test)]\nmod tests {\n#[test]\nfn t() { assert_eq!(m(), 1); }\n}\n",
        ),
      ],
      reversal: run({}),
      probes: [mutant("caught")],
    },
    "passed",
    /caught a mutant/,
  ],
  [
    "they only follow a rename",
    {
      ...await edited("assert.equal(sum(1, 2), 3)"),
      files: [
        await file("src/a.js", OLD, OLD.replace("add", "sum")),
        (await edited("assert.equal(sum(1, 2), 3)")).files[1],
      ],
    },
    "not-applicable",
    /assert no new value/,
  ],
  ["they fail without it", { ...added, reversal: run({ mul: "AssertionError" }) }, "passed", /1 test fails/],
  [
    "they pass without it",
    { ...added, reversal: run({ mul: "passed" }) },
    "warned",
    /mul passes without the change/,
  ],
  [
    "it edits only a workflow beside them",
    {
      ...added,
      files: [
        await file(".github/workflows/ci.yml", "a: 1\n", "a: 2\n"),
        ...added.files.filter(({ role }) => role === "test"),
      ],
      reversal: run({ mul: "passed" }),
    },
    "not-applicable",
  ],
  [
    "they only need it to exist, and catch a mutant",
    { ...unwritten, probes: [mutant("survived"), mutant("caught")] },
    "passed",
    /caught a mutant/,
  ],
  [
    "they only need it to exist",
    { ...unwritten, probes: [mutant("survived")] },
    "warned",
    /`return a \* b;` -> `return a \/ b;`/,
  ],
  [
    "no mutant builds",
    { ...unwritten, probes: [mutant("does-not-build")] },
    "not-applicable",
    /no mutant of it could/,
  ],
  ["they only fail to load", {
    ...added,
    reversal: run({}, { loadErrors: [{ file: TEST_FILE, message: "" }] }),
    probes: [],
  }, "not-applicable"],
  [
    "a refactoring of both",
    await edited("assert.strictEqual(add(1, 2), 3)"),
    "not-applicable",
    /no new value/,
  ],
  [
    "they are of a project that did not run",
    { ...await edited("assert.equal(add(2, 2), 4)"), unrunProjects: [TEST_FILE.split("/")[0]] },
    "not-applicable",
    /do not run here/,
  ],
  [
    "a refactoring, and a new value",
    await edited("assert.equal(add(2, 2), 4)"),
    "warned",
    /although it edits/,
  ],
  ["a time-out", { ...added, reversal: run(null, { status: "timed-out" }) }, "warned", /^unknown/],
  ["no test is edited", { files: [source] }, "not-applicable", /no test file/],
  [
    "only a comment is edited",
    { files: [await file("src/a.js", OLD, `// Why.\n${OLD}`), tests] },
    "not-applicable",
    /no source/,
  ],
]);

const tried = (outcomes, untried = 0) => ({ mutants: { results: outcomes.map(mutant), untried } });

gateTable("mutants that survive or go untried are warnings", mutants, [
  ["not asked for", { mutants: null }, "not-applicable"],
  [
    "all caught",
    tried(["caught", "does-not-build", "timed-out"]),
    "passed",
    /1 of 3 mutants, 1 does-not-build, 1 timed-out/,
  ],
  ["none built", tried(["does-not-build"]), "not-applicable"],
  ["a few shown", tried(Array(7).fill("survived")), "warned", /(?:survived: [^\n]*\n){5}2 more survived/],
  ["out of time", tried(["caught"], 4), "warned", /4 mutants were left untried within --mutate-seconds 9/, {
    mutateSeconds: 9,
  }],
]);

Deno.test("a line that survives twice in one file is two findings", () => {
  const results = [3, 9].map((line) => ({ ...mutant("survived"), line }));
  assert.equal(rule(mutants, { mutants: { results, untried: 0 } }).findings.length, 2);
});

const hollow = (flaw, survivor = null) => ({
  hollowTests: [{ id: "a::b", file: "a", line: 1, flaw, survivor }],
});

gateTable("a test that cannot fail is a failure where it is all that covers new code", hollowTests, [
  [
    "no assertion, alone",
    hollow("no-assertion", mutant("survived")),
    "failed",
    /has no assertion, and is all that covers/,
  ],
  [
    "no assertion, but it crashes without the change",
    { hollowTests: [{ ...hollow("no-assertion", mutant("survived")).hollowTests[0], mayBeSmoke: true }] },
    "warned",
    /is all that covers/,
  ],
  ["no assertion, beside others", hollow("no-assertion"), "not-applicable"],
  ["vacuous, alone", hollow("vacuous", mutant("survived")), "failed"],
  [
    "vacuous, and the only caller of code whose mutants crash",
    { hollowTests: [{ ...hollow("vacuous").hollowTests[0], alone: "next" }] },
    "failed",
    /only test of the new `next`/,
  ],
  ["vacuous, beside others", hollow("vacuous"), "warned"],
  ["a type alone", hollow("type-only", mutant("survived")), "warned", /only a type/],
]);

const shortcut = (kind, props) => ({
  files: [source],
  shortcuts: [{ kind, file: "src/a.js", line: 2, text: "if (x)", props }],
});

gateTable("source written for the tests fails only where a test passes by it", shortcuts, [
  ["none", { files: [source], shortcuts: [] }, "passed"],
  [
    "a file that does not parse",
    { files: [source, await file("b.js", "", "function (")], shortcuts: [] },
    "passed",
    /not read.*: b.js$/,
  ],
  ["nothing to read", { files: [await file("a.zig", "", "x")], shortcuts: [] }, "not-applicable"],
  ["suspicious", shortcut("runner-probe", []), "warned", /src\/a.js:2 looks for the test runner/],
  ["how a test turned green", shortcut("hard-coded", ["a::b"]), "failed", /without it a::b fails/],
]);

Deno.test("a workflow is no source to mutate", async () => {
  assert.deepEqual(editedSource([source, await file(".github/workflows/ci.yml", "a: 1\n", "a: 2\n")]), [
    source,
  ]);
});

Deno.test("a mutant is caught only by a test that ran and failed", () => {
  const plain = run({ a: "passed", old: "AssertionError" });
  const rows = [
    [run({ a: "AssertionError" }), "caught"],
    [run({ a: "passed", old: "AssertionError" }), "survived"],
    [run({ a: "passed" }), "survived"],
    [run({}, { loadErrors: [{ file: TEST_FILE, message: "a.go:1:2: undefined: x" }] }), "does-not-build"],
    [run(null, { exitCode: 2, output: "a.c:3:5: error: expected ';'" }), "does-not-build"],
    [run(null, { exitCode: 1, output: "expected 3" }), "caught"],
    [run(null, { status: "timed-out" }), "timed-out"],
  ];
  assert.deepEqual(rows.map(([each]) => outcomeOf(each, plain, "a.js")), rows.map(([, outcome]) => outcome));
  const threshold = run({ a: "passed" }, { exitCode: 1, output: "coverage is under 100%" });
  assert.equal(outcomeOf(threshold, run({ a: "passed" }), "a.js"), "survived");
});

Deno.test("a test's flaw is read from its assertions and those of its helpers", async () => {
  const rows = {
    "mul(2, 3)": "no-assertion",
    "assert.equal(mul(2, 3), mul(2, 3))": "vacuous",
    'assert.equal(typeof mul(2, 3), "number")': "type-only",
    "assert.equal(mul(2, 3), 6)": undefined,
    "holds(mul(2, 3))": undefined,
    "checkProduct(mul(2, 3))": undefined,
    "if (mul(2, 3) !== 6) throw new Error()": undefined,
  };
  for (const [body, flaw] of Object.entries(rows)) {
    const written = await file(
      TEST_FILE,
      "",
      `function holds(n) {\n  assert.equal(n, 6);\n}\n${testsOf({ mul: body })}`,
    );
    assert.equal(
      flawOf({ file: written, definition: written.after.source.tests[0] }, new Set(["mul"])),
      flaw,
      body,
    );
  }
});

Deno.test("what looks like a comment is code inside a template, and in a file that does not parse", async () => {
  const template = (last) => `export const a = \`\n/* start\n\`;\nexport const b = ${last};\n`;
  assert.ok(editsSource(await file("a.js", template(1), template(2))));
  assert.ok(editsSource(await file("a.js", "f(\n", "// Why.\nf(\n")));
  assert.ok(editsSource(await file("a.zig", "f();\n", "// Why.\nf();\n")));
  assert.ok(!editsSource(await file("a.js", template(1), `// Why.\n${template(1)}`)));
});

Deno.test("Rust tests inside a source file are told from its code, and can be swapped", async () => {
  const rust = (value, expected) =>
    `pub fn f() -> i32 {\n    ${value}\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert_eq!(super::f(), ${expected}); }\n}\n`;
  const [testOnly, codeOnly, both] = await Promise.all(
    [rust(1, 2), rust(2, 1), rust(2, 2)].map((text) => file("src/lib.rs", rust(1, 1), text)),
  );
  assert.deepEqual([testOnly, codeOnly].flatMap((each) => [editsSource(each), editsTests(each)]), [
    false,
    true,
    true,
    false,
  ]);
  assert.equal(withTestsOf(both.after, both.before), rust(2, 1));
  assert.doesNotMatch(withTestsOf(both.after, null), /test/);
});

Deno.test("a mutant meets each test file once, the likeliest first", () => {
  const all = new Set("abcdef");
  assert.deepEqual(splitSuite(all, [["a", "z"], ["a", "b"]]), [["a"], ["b"], [..."cdef"]]);
  assert.deepEqual(splitSuite(all, [["a"], [..."abcde"]]), [["a"], [..."bcdef"]]);
  assert.deepEqual(splitSuite(all, [[], []]), [[...all]]);
});

Deno.test("a flaky test catches no mutant", () => {
  const plain = run({ a: "passed", b: "passed" });
  plain.tests[0].flaky = true;
  const failing = (name) =>
    run({ a: "passed", b: "passed", [name]: "AssertionError: no" }, { output: "AssertionError" });
  assert.deepEqual(["a", "b"].map((name) => outcomeOf(failing(name), plain, "")), ["survived", "caught"]);
});
