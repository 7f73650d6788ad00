import { unrun, unrunLost } from "../../../lib/verify/gates/unrun.ts";
import { file, gateTable, run, TEST_FILE, testsOf } from "../../support/evidence.ts";

const CHECK = "assert.equal(add(1, 2), 3)";
const OTHER = "assert.equal(add(-1, 2), 1)";
const source = await file(
  "src/a.js",
  "export const add = (a, b) => a + b;\n",
  "export const add = (a, b) => b + a;\n",
);
const stray = await file("add.spec.js", null, testsOf({ negative: OTHER }));
const grown = await file(
  TEST_FILE,
  testsOf({ adds: CHECK }),
  testsOf({ adds: CHECK, more: "assert.ok(add(0, 1))" }),
);
const method = (value) => `def test_sign():\n    assert f() == ${value}\n`;
const python = async (old, now) => ({
  files: [await file("test_a.py", old, now)],
  head: run({ test_sign: "passed" }),
});

gateTable("what the test command leaves out is named", unrun, [
  [
    "a new test that ran",
    { files: [grown], head: run({ adds: "passed", more: "passed" }) },
    "not-applicable",
  ],
  ["or was skipped", { files: [grown], head: run({ adds: "passed", more: "skipped" }) }, "not-applicable"],
  ["the only new one", { files: [stray], head: run({ adds: "passed" }) }, "warned", /add.spec.js::negative/],
  [
    "one of two",
    { files: [stray, grown], head: run({ adds: "passed", more: "passed" }) },
    "passed",
    /gave no result: add.spec.js::negative$/,
  ],
  ...await Promise.all(
    [["a.test.js", testsOf({ "splits on \\t": CHECK })], ["a_test.go", "package a\nfunc ExampleA() {}\n"]]
      .map(
        async (
          [path, text],
        ) => [
          path,
          { files: [await file(path, null, text)], head: run({ "splits on \t": "passed" }) },
          "not-applicable",
        ],
      ),
  ),
  ["with only an exit code", { files: [stray], head: run(null) }, "not-applicable"],
  [
    "a sample that is data",
    {
      files: [await file("test/fixtures/a.test.js", null, testsOf({ sample: CHECK }))],
      head: run({ adds: "passed" }),
    },
    "not-applicable",
  ],
  ["a project", { unrunProjects: ["backend"], head: run({ adds: "passed" }) }, "warned", /edits backend\//],
  ["a second method", await python(method(1), method(1) + method(2)), "warned", /test_sign no longer runs/],
  ["which the base has", await python(method(1) + method(2), method(1) + method(3)), "not-applicable"],
]);

async function losing(kept, ...files) {
  return {
    files: [
      await file(TEST_FILE, testsOf({ adds: CHECK, negative: OTHER }), testsOf({ adds: CHECK, ...kept })),
      ...files,
    ],
    base: run({ adds: "passed", negative: "skipped" }),
    head: run({ adds: "passed" }),
  };
}

gateTable("a test that does not run here is missed too", unrunLost, [
  [
    "beside an edit of the source",
    await losing({}, source),
    "warned",
    /did not run here on the base: \S+::negative/,
  ],
  ["by itself", await losing({}), "not-applicable"],
  ["renamed", await losing({ below: OTHER }, source), "not-applicable"],
  [
    "with its subject",
    await losing({}, await file("src/a.js", "export function add() {}\n", null)),
    "not-applicable",
  ],
]);
