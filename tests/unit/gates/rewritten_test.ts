// Tests that follow a removal or a rename, or that are written in another way.
import { behaviour } from "../../../lib/verify/gates/behaviour.ts";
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
]);
