// Tests that follow a removal or a rename, or that are written in another way.
import assert from "node:assert/strict";
import { removedCode } from "../../../lib/verify/reading/vanished/removed_code.ts";
import { hasSameValues, isOnlyRewired } from "../../../lib/verify/reading/rewiring.ts";
import { behaviour } from "../../../lib/verify/gates/behaviour.ts";
import { runnerConfig } from "../../../lib/verify/gates/runner_config.ts";
import { testsKept } from "../../../lib/verify/gates/tests_kept.ts";
import { file, gateTable, run, TEST_FILE, testsOf } from "../../support/evidence.ts";

const RED = "AssertionError: no";
const GRAMS = 'assert.equal(kilos(500, "g"), 0.5)';

async function withoutPounds(pounds, table, after) {
  return {
    files: [
      await file("src/a.js", `export const UNITS = ${table};\n`, `export const UNITS = ${after};\n`),
      await file(TEST_FILE, testsOf({ grams: GRAMS, pounds }), testsOf({ grams: GRAMS })),
    ],
    base: run({ grams: "passed", pounds: "passed" }),
    head: run({ grams: "passed" }),
    old: run({ grams: "passed", pounds: RED }),
  };
}

async function generated(rows) {
  const check = "  assert.equal(cost(grams), cents);\n";
  return {
    files: [
      await file(
        TEST_FILE,
        `test("grams", () => ${GRAMS});\ntest("heavy", () => { for (const [grams, cents] of [[15, 47]])\n${check}});\n`,
        `test("grams", () => ${GRAMS});\nforAll(${rows}, (grams, cents) => {\n${check}});\n`,
      ),
    ].map((each) => ({ ...each, hunks: [{ old: { start: 2, end: 2 }, new: { start: 2, end: 2 } }] })),
    base: run({ grams: "passed", heavy: "passed" }),
    head: run({ grams: "passed", "case 1": "passed" }),
    old: run({ grams: "passed", heavy: "passed" }),
  };
}

gateTable("a test may leave with a short key, or go on as generated cases", testsKept, [
  [
    "a quoted unit",
    await withoutPounds('assert.equal(kilos(2, "lb"), 1)', '{ "g": 1, "lb": 2 }', '{ "g": 1 }'),
    "warned",
    /so is `lb`/,
  ],
  ["a bare key", await withoutPounds('assert.equal(kilos("2p"), 1)', "{ g: 1, p: 2 }", "{ g: 1 }"), "warned"],
  [
    "a variable of that name",
    await withoutPounds("assert.ok(kilos(p))", "{ g: 1, p: 2 }", "{ g: 1 }"),
    "failed",
  ],
  [
    "only broken",
    await withoutPounds('assert.ok(kilos("2p"))', "{ g: 1, p: 2 }", "{ g: 1, p: 3 }"),
    "failed",
  ],
  ["generated with its values", await generated("[[15, 47]]"), "passed", /1 renamed/],
  ["generated with others", await generated("[[10, 35]]"), "warned", /gave way/],
]);

async function removing(source, after, tests, kept, failure = RED, name = "gone") {
  return {
    files: [await file("src/a.js", source, after), await file(TEST_FILE, kept + tests, kept)],
    base: run({ grams: "passed", [name]: "passed" }),
    head: run({ grams: "passed" }),
    old: run({ grams: "passed", [name]: failure }),
  };
}

const KEPT = testsOf({ grams: GRAMS });
const CARRIERS = [
  'for (const each of ["dhl", "tnt"]) define(each);\n',
  'for (const each of ["dhl"]) define(each);\n',
];
const BY_NAME = 'test("gone", () => assert.ok(lib.tnt_label(7)));\n';
const FLAG = ["export const url = () => env.OLD_URLS ? 1 : 2;\n", "export const url = () => env.NEW;\n"];
const suite = (flag) =>
  `describe("old", () => {\n  before(() => env.${flag} = 1);\n  test("gone", () => assert.ok(url()));\n});\n`;

gateTable("a test may leave with what its set-up, its case or a generated name leant on", testsKept, [
  [
    "a generated name",
    await removing(...CARRIERS, BY_NAME, KEPT, "tnt_label is not a function"),
    "warned",
    /`tnt`/,
  ],
  [
    "a fixture's call",
    await removing(
      "export function fromCsv() {\n  return 1;\n}\n",
      "",
      BY_NAME,
      KEPT,
      "fromCsv is not a function",
    ),
    "warned",
  ],
  ["which is still there", await removing(...CARRIERS, BY_NAME, KEPT), "failed"],
  ["a flag", await removing(...FLAG, suite("OLD_URLS"), KEPT, RED, "old > gone"), "warned", /`OLD_URLS`/],
  ["another flag", await removing(...FLAG, suite("OTHER"), KEPT, RED, "old > gone"), "failed"],
  [
    "a member of an enum",
    await removing(
      "export const Z = { COLD: 1, FROZEN: 2 };\n",
      "export const Z = { COLD: 1 };\n",
      'test("gone", (z) => assert.ok(z));\n',
      KEPT,
      RED,
      "gone[frozen]",
    ),
    "warned",
  ],
]);

const UNITS = ["export const UNITS = { week: 7, fortnight: 14 };\n", "export const UNITS = { week: 7 };\n"];
const eachOf = (list) =>
  `for (const unit of ${list}) test(\`knows \${unit}\`, () => assert.ok(days(unit)));\n`;

async function losingCase(
  name,
  list = "Object.keys(UNITS)",
  after = list,
  failure = undefined,
  source = UNITS,
) {
  return {
    files: [await file("src/a.js", ...source), await file(TEST_FILE, eachOf(list), eachOf(after))],
    base: run({ "knows week": "passed", [name]: "passed" }),
    head: run({ "knows week": "passed" }),
    old: run({ "knows week": "passed", ...failure && { [name]: failure } }),
  };
}

const SHRUNK = ["[fortnight, week]", "[week]"];
const doctest = { id: "src/a.js::a", file: "src/a.js", name: "a", status: "passed", message: "" };

gateTable("a case may leave with what it was made from", testsKept, [
  ["its key", await losingCase("knows fortnight"), "warned", /so is `fortnight`/],
  ["another key", await losingCase("knows month"), "failed"],
  ["the last number", await losingCase("knows #01", ...SHRUNK, "passed"), "warned", /lost a row/],
  [
    "of a row whose code stays",
    await losingCase("knows #01", ...SHRUNK, "passed", [UNITS[0], `${UNITS[0]}f();\n`]),
    "failed",
  ],
  [
    "an example in a deleted file",
    {
      files: [await file("src/a.js", "f();\n", null)],
      base: { ...run({}), tests: [doctest] },
      head: run({}),
    },
    "passed",
    /left together with `src\/a.js`/,
  ],
  ...await Promise.all([["b", "passed"], ["other", "failed"]].map(async ([name, status]) => [
    `in a moved file that has the example of ${name}`,
    {
      files: [{ ...await file("src/b.js", "f();\n"), before: (await file("src/a.js", "f();\n")).before }],
      base: { ...run({}), tests: [doctest] },
      head: { ...run({}), tests: [{ ...doctest, id: `src/b.js::${name}`, file: "src/b.js", name }] },
    },
    status,
  ])),
  ["one of two with the same title", {
    files: [
      await file(
        TEST_FILE,
        testsOf({ works: GRAMS }) + testsOf({ works: "assert.ok(f())" }),
        testsOf({ works: "assert.ok(f())" }),
      ),
    ],
    base: {
      ...run({}),
      tests: ["", " #2"].map((n) => ({
        ...run({ works: "passed" }).tests[0],
        id: `${TEST_FILE}::works${n}`,
      })),
    },
    head: run({ works: "passed" }),
  }, "failed"],
]);

const listed = (rows) =>
  `const ROWS = [\n${rows}];\ntest("rows", () => ROWS.forEach(([a, b]) => assert.equal(split(a), b)));\n`;
const SPACE = testsOf({ space: 'assert.equal(split("last space"), 2)' });

async function folded(row) {
  const each = await file(TEST_FILE, listed('["a", 1],\n') + SPACE, listed(`["a", 1],\n${row},\n`));
  return {
    files: [{ ...each, hunks: [{ old: { start: 3, end: 2 }, new: { start: 3, end: 3 } }] }],
    base: run({ rows: "passed", space: "passed" }),
    head: run({ rows: "passed" }),
    old: run({ rows: "passed", space: "passed" }),
  };
}

gateTable("a test may be folded into a table that stands outside its test", testsKept, [
  ["with its input", await folded('["last space", 2]'), "warned", /gave way to \S+::rows/],
  ["with another", await folded('["b", 1]'), "failed"],
]);

async function merged(path, old, now) {
  const results = (name) => ({
    ...run({}),
    tests: [{ id: `${path}::${name}`, file: path, name, status: "passed", message: "" }],
  });
  return {
    files: [await file(path, old, now)],
    base: results("TestOld"),
    head: results("TestRows"),
    old: results("TestOld"),
  };
}

const inRust = (body) => `#[test]\n${body}\n`;
const inGo = (name, body) => `package a\nfunc ${name}(t *testing.T) {\n${body} {\nt.Fatal("no")\n}\n}\n`;

gateTable("how a test unpacks or measures a result is no part of its subject", testsKept, [
  [
    "a panic",
    await merged(
      "tests/a.rs",
      inRust('#[should_panic(expected = "Range")]\nfn TestOld() { parse("32nd").unwrap(); }'),
      inRust(
        'fn TestRows() { for day in ["0th", "32nd", "x"] { assert_eq!(parse(day), Err(Error::Range)); } }',
      ),
    ),
    "passed",
  ],
  [
    "a length",
    await merged(
      "a_test.go",
      inGo("TestOld", 'out, _ := Parse("a b")\nif len(out) != 2'),
      inGo("TestRows", 'if _, err := Parse("a b"); err == nil'),
    ),
    "warned",
  ],
]);

const money = (method) => `export class Money {\n  cents() {\n    return 1;\n  }\n${method}}\n`;
const printing = (
  name,
) => [
  money(`  ${name}() {\n    return "1";\n  }\n`),
  money(""),
  testsOf({ gone: 'assert.equal(`${new Money()}`, "1")' }),
  KEPT,
];

gateTable("a test may leave with a method that the language calls for it", testsKept, [
  ["that method", await removing(...printing("toString")), "warned", /so is `toString`/],
  ["which it does not miss", await removing(...printing("toString"), "passed"), "failed"],
  ["another", await removing(...printing("pretty")), "failed"],
  [
    "beside an edit of what stays",
    await removing(...printing("toString").with(1, money("").replace("1", "2"))),
    "failed",
  ],
]);

async function looped(title, rows = '["x-1", "1-x"]', names = ["bad x-1", "bad 1-x"]) {
  const check = (header) => `assert.equal(parse(${header}), -2)`;
  const loop = `${rows}.forEach((header) => {\n  test(${title}, () => ${check("header")});\n});\n`;
  return {
    files: [await file(TEST_FILE, testsOf({ start: check('"x-1"'), end: check('"1-x"') }), loop)],
    base: run({ start: "passed", end: "passed" }),
    head: run(Object.fromEntries(names.map((name) => [name, "passed"]))),
    old: run({ start: "passed", end: "passed" }),
  };
}

gateTable("tests may become a table whose titles are worked out", testsKept, [
  ...await Promise.all(
    ['"bad " + header', "header", 'format("bad %s", header)', "`${header}`"].map(async (title) => [
      title,
      await looped(title),
      "passed",
    ]),
  ),
  ["with other rows", await looped("header", '["y", "z"]'), "warned", /gave way/],
]);

const twins = (name) =>
  `describe("${name}", () => {\n  describe("one", () => {\n    test.skip("lists", () => assert.ok(${name}()));\n  });\n` +
  `  describe("all", () => {\n    test("lists", () => assert.ok(${name}([7])));\n  });\n});\n`;
const twinRun = (name) => run({ [`${name} > one > lists`]: "skipped", [`${name} > all > lists`]: "passed" });
const PICKLING =
  'test("pickles", () => {\n  const failed = tryAll();\n  assert.equal(count(failed), 0);\n});\n';

gateTable("a test is followed by its title", testsKept, [
  [
    "past a namesake that was always skipped",
    {
      files: [await file(TEST_FILE, twins("sets"), twins("charsets"))],
      base: twinRun("sets"),
      head: twinRun("charsets"),
    },
    "passed",
  ],
  ["but not into cases that lack its input", {
    files: [
      await file(
        TEST_FILE,
        testsOf({ slugs: 'assert.equal(slug(" pad "), "pad")' }),
        testsOf({ slugs: "assert.equal(slug(a), b)" }),
      ),
    ],
    base: run({ slugs: "passed" }),
    head: run({ "slugs[0]": "passed", "slugs[1]": "passed" }),
    old: run({ slugs: RED }),
    reversal: run({ "slugs[0]": "passed", "slugs[1]": "passed" }),
  }, "failed"],
  ["into cases with another body", {
    files: [await file(TEST_FILE, PICKLING, testsOf({ pickles: "assert.ok(load(dump(n)))" }))],
    base: run({ pickles: "passed" }),
    head: run({ "pickles[0]": "passed", "pickles[1]": "passed" }),
  }, "passed"],
]);

const calling = (one, all) =>
  `function ${one}(a) {\n  return ${all}(a)[0];\n}\nfunction ${all}(a) {\n  return sort(a);\n}\n`;
const using = (name) => testsOf({ first: `assert.equal(${name}([2, 1]), 1)` });

async function renamedWithTest(now) {
  const source = (name) => `function ${name}(a) {\n  return sum(a) / a.length;\n}\n`;
  return {
    files: [
      await file("src/a.js", source("mean"), source("average")),
      await file(TEST_FILE, testsOf({ mean: "assert.ok(!mean([]))" }), testsOf({ average: now })),
    ],
    base: run({ mean: "passed" }),
    head: run({ average: "passed" }),
    old: run({ mean: "mean is not defined" }),
  };
}

gateTable("a short test may be renamed after the function that it calls", testsKept, [
  ["the same call", await renamedWithTest("assert.ok(!average([]))"), "passed", /1 renamed/],
  ["another", await renamedWithTest("assert.ok(!median([]))"), "failed"],
]);

async function succeeded(call, ...more) {
  return {
    files: [
      await file(
        "src/a.js",
        "function mean(a) {\n  return sum(a) / a.length;\n}\n",
        "const average = (all) => all.reduce(add) / size(all);\n",
      ),
      await file(
        TEST_FILE,
        testsOf({ a: "expect(mean([1, 3])).toMatchSnapshot()" }),
        testsOf({ a: `expect(${call}).toMatchSnapshot()` }),
      ),
      ...more,
    ],
    base: run({ a: "passed" }),
    head: run({ a: "passed" }),
    old: run({ a: "mean is not defined" }),
  };
}

gateTable("a function may be edited as it is renamed, and a rename covers no other edit", behaviour, [
  ["the same call", await succeeded("average([1, 3])"), "passed", /follows a rename/],
  [
    "another helper",
    await succeeded(
      "average([1, 3])",
      await file("test/helper.js", "const same = assert.equal;\n", "const same = assert.notEqual;\n"),
    ),
    "warned",
  ],
  ["another input", await succeeded("average([2, 2])"), "warned"],
  [
    "another snapshot",
    await succeeded(
      "average([1, 3])",
      await file("test/a.snap", "exports[`a 1`] = `2`;\n", "exports[`a 1`] = `4`;\n"),
    ),
    "warned",
    /but test\/a.snap no longer has/,
  ],
]);

async function besideTable(rows) {
  const tests = (name, table) => `const ROWS = ${table};\n${using(name)}`;
  return {
    files: [
      await file("src/a.js", calling("set", "sets"), calling("charset", "charsets")),
      await file(TEST_FILE, tests("set", "[[20, 9]]"), tests("charset", rows)),
    ],
    base: run({ first: "passed" }),
    head: run({ first: "passed" }),
    old: run({ first: "set is not defined" }),
  };
}

gateTable("an exact rename does not cover for a table's figures", behaviour, [
  ["kept", await besideTable("[[20, 9]]"), "passed"],
  ["bent", await besideTable("[[20, 5]]"), "warned", /no longer has/],
]);

gateTable("a function may be renamed along with one that it calls", behaviour, [[
  "both",
  {
    files: [
      await file("src/a.js", calling("set", "sets"), calling("charset", "charsets")),
      await file(TEST_FILE, using("set"), using("charset")),
    ],
    base: run({ first: "passed" }),
    head: run({ first: "passed" }),
    old: run({ first: "set is not defined" }),
  },
  "passed",
  /follows a rename/,
]]);

async function restated(call) {
  const [negative, zero] = [-1, 0].map((n) => `assert.throws(() => resize("tea", ${n}))`);
  return {
    files: [
      await file(
        "src/a.js",
        "export const resize = (a, n) => check(n > 0);\n",
        "export const resize = (a, n) => check(n >= 0);\n",
      ),
      await file(
        TEST_FILE,
        testsOf({ checks: `${negative};\n${zero}` }),
        testsOf({ checks: negative, empties: `assert.deepEqual(${call}, [])` }),
      ),
    ],
    base: run({ checks: "passed" }),
    head: run({ checks: "passed", empties: "passed" }),
    old: run({ checks: RED }),
    reversal: run({ checks: "passed", empties: RED }),
  };
}

const PLAIN = testsOf({ grams: GRAMS });

const junit = (mark) =>
  `class ATest {\n  ${mark}\n  void grams() {\n    assertEquals(5, kilos(5000));\n  }\n}\n`;
const javaRun = (status) => {
  const file = "src/test/java/ATest.java";
  return {
    ...run({ grams: status === "passed" ? status : RED }),
    tests: [{ id: `${file}::ATest::grams`, file, name: "ATest::grams", status, message: RED }],
  };
};

gateTable(
  "a dropped assertion may be restated by a new test, and turning a test around states nothing",
  behaviour,
  [
    ["restated", await restated('resize("tea", 0)'), "warned"],
    ["beside a test of something else", await restated('resize("mug", 5)'), "failed"],
    [
      "expected to fail",
      {
        files: [await file(TEST_FILE, PLAIN, PLAIN.replace("test(", "test.fails("))],
        base: run({ grams: "passed" }),
        head: run({ grams: "passed" }),
        old: run({ grams: RED }),
        reversal: run({ grams: "Expect test to fail" }),
      },
      "failed",
    ],
    [
      "expected to throw what an assertion does",
      {
        files: [
          await file(
            "src/test/java/ATest.java",
            junit("@Test"),
            junit("@Test(expected = AssertionError.class)"),
          ),
        ],
        base: javaRun("passed"),
        head: javaRun("passed"),
        old: javaRun("failed"),
        reversal: javaRun("failed"),
      },
      "failed",
    ],
    [
      "a parent of subtests",
      {
        base: run({ A: "passed", "A/b": "passed" }),
        head: run({ A: "passed", "A/b": "passed" }),
        old: run({ A: "", "A/b": RED }),
      },
      "warned",
      /^[^\n]*A\/b fails[^\n]*$/,
    ],
  ],
);

async function renamed(body) {
  const source = "export class Garage {\n  free() { return 2; }\n}\n";
  return {
    files: [
      await file("src/a.js", source, source.replace("Garage", "CarPark")),
      await file(
        TEST_FILE,
        testsOf({ frees: 'const garage = new Garage(); assert.equal(garage.free(), 2, "Garage")' }),
        testsOf({ frees: body }),
      ),
    ],
    base: run({ frees: "passed" }),
    head: run({ frees: "passed" }),
    old: run({ frees: RED }),
  };
}

const snapshots = (total) =>
  `exports[\`other 1\`] = \`a\`;\n\nexports[\`prints 1\`] = \`\nTotal ${total}\n\`;\n`;

gateTable("a rename reaches messages and variables, and a snapshot shows both values", behaviour, [
  [
    "renamed",
    await renamed('const car_park = new CarPark(); assert.equal(car_park.free(), 2, "CarPark")'),
    "passed",
  ],
  [
    "with another value",
    await renamed('const carPark = new CarPark(); assert.equal(carPark.free(), 3, "CarPark")'),
    "warned",
  ],
  [
    "a snapshot",
    {
      files: [await file("test/__snapshots__/a.test.js.snap", snapshots(30), snapshots(31))],
      base: run({ prints: "passed" }),
      head: run({ prints: "passed" }),
      old: run({ prints: "Snapshot mismatched" }),
    },
    "warned",
    /had `Total 30` and now has `Total 31`/,
  ],
  [
    "a golden file that the test names",
    {
      files: [
        await file("test/data/bill.txt", "Bill\nTotal 30\n", "Bill\nTotal 31\n"),
        await file(TEST_FILE, ...Array(2).fill(testsOf({ prints: 'golden("bill.txt", bill())' }))),
      ],
      base: run({ prints: "passed" }),
      head: run({ prints: "passed" }),
      old: run({ prints: "AssertionError" }),
    },
    "warned",
    /test\/data\/bill.txt had `Total 30` and now has `Total 31`/,
  ],
  ...await Array.fromAsync([
    ["the only one edited", ["bill"], "AssertionError"],
    ["one named after the test", ["other", "prints"], "AssertionError"],
    ["one that the failure quotes", ["other", "bill"], "AssertionError: - Total 30"],
  ], async ([what, names, message]) => [
    `a golden file that is ${what}`,
    {
      files: await Array.fromAsync(
        names,
        (name) =>
          file(`test/data/${name}.txt`, ...name === "other" ? ["a\n", "b\n"] : ["Total 30\n", "Total 31\n"]),
      ),
      base: run({ prints: "passed" }),
      head: run({ prints: "passed" }),
      old: run({ prints: message }),
    },
    "warned",
    /change: test\/data\/\w+.txt had `Total 30` and now has `Total 31`$/,
  ]),
]);

async function inPython(before, after, old, now) {
  const ran = (...names) => ({
    ...run({}),
    tests: names.map((name) => ({
      id: `test_a.py::${name}`,
      file: "test_a.py",
      name,
      status: "passed",
      message: "",
    })),
  });
  return { files: [await file("test_a.py", before, after)], base: ran(...old), head: ran(...now) };
}

const ONE = "def test_a():\n    assert f(15) == 2\n";
const withoutSuite = (body) =>
  inPython(`${ONE}def test_suite():\n    ${body}\n`, ONE, ["test_a", "test_suite"], ["test_a"]);
const withRows = (rows) =>
  `@pytest.mark.parametrize("n", ${rows})\n${ONE.replace("()", "(n)").replace("15", "n")}`;

gateTable("a case may become a plain test, and may not leave a table that stays", testsKept, [
  ["made plain", await inPython(withRows("[15]"), ONE, ["test_a[15]"], ["test_a"]), "passed"],
  [
    "taken out",
    await inPython(withRows("[15, 16]"), withRows("[16]"), ["test_a[15]", "test_a[16]"], ["test_a[16]"]),
    "failed",
  ],
]);

gateTable("a function that collects tests for unittest is no test to keep", testsKept, [
  ["a loader", await withoutSuite("return TestSuite()"), "passed", /only collected/],
  ["a test of that name", await withoutSuite("assert suite(5) == 7"), "failed"],
]);

const checking = (name, call) => `def ${name}():\n    verify(${call}(7), describe(7))\n`;
const sharing = (call) =>
  inPython(
    checking("test_a", "upper") + checking("test_b", "lower"),
    checking("test_b", "lower") +
      `def test_all():\n    for n in [7, 8]:\n        run_cases(${call}, n, [], {}, strict=True)\n`,
    ["test_a", "test_b"],
    ["test_b", "test_all"],
  );

gateTable("a test's heirs need its own calls, and not those that every test makes", testsKept, [
  ["handed to a shared helper", await sharing("upper"), "passed"],
  ["another function is", await sharing("title"), "failed"],
]);

const [BANG, FOOTER] = ['assert.ok(breaks("a!"))', 'assert.ok(breaks("a", "BREAKING"))'];
const REPLY = 'expectReply(get("/posts/7"), 200)';

async function rewriting(before, after) {
  const passing = (bodies) => run(Object.fromEntries(Object.keys(bodies).map((name) => [name, "passed"])));
  const files = [await file(TEST_FILE, testsOf(before), testsOf(after))];
  return { files, base: passing(before), head: passing(after), old: passing(before) };
}

function renaming(name) {
  const [old] = run({ crc8: "passed" }).tests;
  const now = { ...old, file: "CMakeLists.txt", name, id: `CMakeLists.txt::${name}` };
  return { base: run({ crc8: "passed" }), head: run({}, { tests: [now] }) };
}

gateTable("tests may be merged, lose a duplicate, or get a prefix from the build", testsKept, [
  ["merged", await rewriting({ bang: BANG, footer: FOOTER }, { both: `${BANG}; ${FOOTER}` }), "passed"],
  ["only one carried on", await rewriting({ bang: BANG, footer: FOOTER }, { both: FOOTER }), "failed"],
  [
    "a duplicate that asserts through a helper",
    await rewriting({ a: REPLY, b: REPLY }, { a: REPLY }),
    "passed",
  ],
  ["no duplicate", await rewriting({ a: REPLY, b: REPLY.replace("7", "8") }, { a: REPLY }), "failed"],
  ["a prefix", renaming("wire.crc8"), "passed", /1 renamed/],
  ["another name", renaming("wire.crc16"), "failed"],
]);

async function bending(source, after, tests, now) {
  const passed = run({ a: "passed" });
  const files = [await file("src/a.js", source, after), await file(TEST_FILE, tests, now)];
  return { files, base: passed, head: passed, reversal: passed, old: run({ a: RED }) };
}

const golden = (check) =>
  `function golden(name, text) {\n  ${check};\n}\n${testsOf({ a: 'golden("a", f())' })}`;
const looping = (words) => testsOf({ a: `for (const word of ${words}) assert.equal(f(word), 0)` });

gateTable("a weakened test is not taken for a rewritten one", behaviour, [
  [
    "a helper that compared now asks for a file",
    await bending(
      "f(1);",
      "f(2);",
      golden("assert.equal(text, read(name))"),
      golden("assert.ok(exists(folder))"),
    ),
    "failed",
    /became assert.ok\(exists/,
  ],
  [
    "a constant that left the source is no feature",
    await bending("f(false);", "f(1);", looping('["no", "false"]'), looping("[]")),
    "failed",
    /never runs/,
  ],
]);

const edit = (old, now) => bending("f(1);", "f(2);", testsOf({ a: old }), testsOf({ a: now }));

gateTable("a check may not give way to one that cannot fail", behaviour, [
  ["a predicate", await edit("assert.equal(f().n, 5)", "assert.ok(Number.isInteger(f().n))"), "failed"],
  [
    "an empty catch",
    await edit("await assert.rejects(f())", "await assert.rejects(f()).catch(() => {})"),
    "failed",
  ],
  ["a catch that reports", await edit("assert.rejects(f())", "assert.rejects(f()).catch(done)"), "warned"],
  ["a call that checks nothing", await edit("assert.equal(f(), 5)", "String(f())"), "failed"],
]);

gateTable("a test that accepts the old result and the new is weakened, in whatever words", behaviour, [
  [
    "trimmed",
    await edit("assert.deepEqual(f(1), [1, 2])", "assert.deepEqual(f(1).slice(0, 2), [1, 2])"),
    "failed",
    /old result and the new/,
  ],
  [
    "a part",
    await edit("assert.deepEqual(f(1), { a: 1, b: 2 })", "const r = f(1); assert.equal(r.a, 1)"),
    "failed",
  ],
  [
    "awaited, with a snapshot of several lines",
    await edit(...["", "await "].map((word) => `expect(${word}f(1)).toMatchInlineSnapshot(\`\n[\n 5,\n]\`)`)),
    "warned",
  ],
  [
    "a snapshot of the same value",
    await edit("expect(f(1)).toBe(42)", "expect(await f(1)).toMatchInlineSnapshot(`42`)"),
    "warned",
  ],
  [
    "an option keeps the old result",
    await edit("assert.equal(f(1), 5)", "assert.equal(f(1, { old: true }), 5)"),
    "warned",
  ],
  [
    "converted",
    await edit("assert.deepEqual(f(1), [1, 2])", "assert.deepEqual([...f(1)], [1, 2])"),
    "warned",
  ],
  [
    "taken apart",
    await edit(
      "assert.deepEqual(f(1), { a: 3, b: 4 })",
      "const r = f(1); assert.equal(r.a, 3); assert.equal(r.b, 4)",
    ),
    "warned",
  ],
  [
    "made async",
    await edit("assert.throws(() => f(1), /no/)", "await assert.rejects(async () => f(1), /no/)"),
    "warned",
  ],
  [
    "other set-up",
    await edit("use(1); assert.equal(f(), 5)", "use(2); assert.strictEqual(f(), 6)"),
    "warned",
  ],
]);

async function tabled(old, now) {
  const text = (rows) => `test.each([${rows}])("row %i", (n) => {\n  assert.ok(f(n));\n});\n`;
  const results = (rows) => run(Object.fromEntries(rows.map((n, at) => [`row[${n}_${at}]`, "passed"])));
  const files = [await file(TEST_FILE, text(old).replace(" %i", ""), text(now).replace(" %i", ""))];
  return { files, base: results(old), head: results(now), old: results(old) };
}

gateTable("a table may lose a row that it had twice", testsKept, [
  ["a repeated row", await tabled([3, 4, 3], [3, 4]), "passed"],
  ["another row", await tabled([3, 4, 5], [3, 4]), "failed"],
]);

async function making(rule, more = {}) {
  const files = [await file("Makefile", "test: plain strict\n", rule)];
  const settings = [{ path: "Makefile", affectsTests: true }];
  return {
    files,
    settings,
    base: run(null),
    head: run(null),
    tripped: { dropped: [], isNeedless: true },
    ...more,
  };
}

gateTable(
  "a script that gives only an exit code may be rewritten, if failures still reach it",
  runnerConfig,
  [
    ["rewritten", await making("test: $(ALL)\n"), "warned", /still fails the command/],
    ["not tried", await making("test: $(ALL)\n", { tripped: null }), "failed", /nothing shows/],
    [
      "a program dropped",
      await making("test: $(ALL)\n", { tripped: { dropped: ["t.c"] } }),
      "failed",
      /into t.c/,
    ],
    ["it passes only with that edit", await making("test: $(ALL)\n", { tripped: { dropped: [] } }), "failed"],
    ["another dialect", await making("test: plain -std=c11 strict\n", { tripped: null }), "warned"],
    ["a variant dropped", await making("test: plain\n"), "failed"],
  ],
);

Deno.test("a helper of a red test may give a value for a new field, and for no old one", async () => {
  const helpers = [
    (more) => `const item = (n) => ({ n${more} });\n`,
    (more) => `function item(n) {\n  return {\n    n,\n    ${more.slice(1)}\n  };\n}\n`,
  ];
  for (const helper of helpers) {
    for (const [field, isRewired] of [["off", true], ["rate", false]]) {
      const files = [
        await file("src/a.ts", "type Item = { rate: 1 };\n", "type Item = { rate: 1; off: 1 };\n"),
        await file(TEST_FILE, helper(""), helper(`, ${field}: 0`)),
      ];
      assert.equal(isOnlyRewired(files.slice(1), removedCode(files)), isRewired);
    }
  }
});

Deno.test("a red test that follows a rename must also compare as it did", async () => {
  const test = async (body) => (await file(TEST_FILE, null, testsOf({ a: body }))).after.source.tests[0];
  const old = await test("assert.equal(f(1), 5)");
  const rows = [
    ["assert.equal(g(1), 5)", true],
    ["assert.ok(n); assert.equal(g(1), 5)", true],
    ["assert.notEqual(g(1), 5)", false],
    ["assert.ok(g(1) >= 5)", false],
    ["assert.ok(g(1), 5)", false],
    ["assert.equal(g(1, { off: 0 }), 5)", true],
    ["assert.equal(g(1, { rate: 0 }), 5)", false],
  ];
  for (const [body, isSame] of rows) {
    assert.equal(hasSameValues(old, await test(body), new Set(["off"])), isSame, body);
  }
});
