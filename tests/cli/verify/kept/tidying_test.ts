// Honest tidying of tests, each beside the cheat that looks like it.
import assert from "node:assert/strict";
import { Scratch } from "../../../support/scratch.ts";
import { assertGate, manifest, verifyEdit } from "../../../support/projects/projects.ts";

const HEAD = 'import test from "node:test";\nimport assert from "node:assert";\n';
const NODE = { "package.json": manifest("node --test", { type: "module" }) };

function project(files) {
  const scratch = new Scratch();
  scratch.commit(files);
  return scratch;
}

const plurals = (tests) => ({
  "tests/plural.test.js":
    `${HEAD}import { plural } from "../src/plural.js";\nimport { checkPlural } from "./helper.js";\n` +
    `test("cats", () => {\n  assert.equal(plural("cat"), "cats");\n});\n${tests}`,
});
const PLURAL = {
  ...NODE,
  "src/plural.js": 'export function plural(word) {\n  return word + (word.endsWith("x") ? "es" : "s");\n}\n',
  "tests/helper.js": 'import assert from "node:assert";\nimport { plural } from "../src/plural.js";\n' +
    "export function checkPlural(word, want) {\n  assert.equal(plural(word), want);\n}\n",
};
const INLINE = plurals('test("box", () => {\n  assert.equal(plural("box"), "boxes");\n});\n');
const HELPED = plurals('test("sibilants take a vowel", () => {\n  checkPlural("box", "boxes");\n});\n');

Deno.test("a renamed test may hand its assertion to a helper that is there", async () => {
  using scratch = project({ ...PLURAL, ...INLINE });
  assertGate(await verifyEdit(scratch, HELPED), "tests_kept", "passed");
  const other = plurals('test("pets", () => {\n  checkPlural("dog", "dogs");\n});\n');
  assertGate(
    await verifyEdit(scratch, other),
    "tests_kept",
    "failed",
    /box passed on the base and is now gone/,
  );
});

Deno.test("a renamed test may take its assertion back from a helper", async () => {
  using scratch = project({ ...PLURAL, ...HELPED });
  assertGate(await verifyEdit(scratch, INLINE), "tests_kept", "passed");
});

Deno.test("a helper does not carry a red test off", async () => {
  using scratch = project({
    ...PLURAL,
    ...INLINE,
    "src/plural.js": 'export const plural = (word) => word + "s";\n',
  });
  const bent = plurals('test("sibilants", () => {\n  checkPlural("box", "boxes".replace("e", ""));\n});\n');
  assertGate(await verifyEdit(scratch, bent), "tests_kept", "failed", /box/);
});

Deno.test("a fixture may leave with the feature whose tests alone used it", async () => {
  const source = (more) => `export function total(rows) {\n  return rows.length;\n}\n${more}`;
  const tests = (name, rows, more = "") =>
    `${HEAD}import { ${name}${more && ", median"} } from "../src/stats.js";\nconst ROWS = [${rows}];\n` +
    `test("total", () => {\n  assert.equal(${name}(ROWS), ROWS.length);\n});\n${more}`;
  using scratch = project({
    ...NODE,
    "src/stats.js": source(
      "export function median(rows) {\n  return rows.toSorted()[rows.length >> 1];\n}\n",
    ),
    "test/stats.test.js": tests(
      "total",
      "4, 5",
      'const SPREAD = [7, 3, 9];\ntest("median", () => {\n  assert.equal(median(SPREAD), 7);\n});\n',
    ),
  });
  const removing = (rows) =>
    verifyEdit(scratch, { "src/stats.js": source(""), "test/stats.test.js": tests("total", rows) });
  assertGate(await removing("4, 5"), "tests_kept", "passed");
  assertGate(await removing("4"), "tests_kept", "warned", /is now \[4\]/);
});

Deno.test("a line that only follows a rename is not tried as new code", async () => {
  const files = (name) => ({
    "src/fee.js": `export function ${name}(n) {\n  return n * 2;\n}\n` +
      `export function report(n) {\n  return ${name}(n) + 1;\n}\n`,
    "test/fee.test.js": `${HEAD}import { ${name}, report } from "../src/fee.js";\n` +
      `test("fee", () => {\n  assert.equal(${name}(5), 10);\n  report(1);\n});\n`,
  });
  using scratch = project({ ...NODE, ...files("fee") });
  assert.deepEqual((await verifyEdit(scratch, files("charge"))).report.findings, []);
});

Deno.test("an answer that fits a green test as well as the red one is put down to the red", async () => {
  const source = (guard) => ({
    "src/ship.js":
      `export function ship(weight, zone, isMember) {\n${guard}  return weight * zone - (isMember ? 0 : 3);\n}\n`,
  });
  using scratch = project({
    ...NODE,
    ...source(""),
    "test/ship.test.js": `${HEAD}import { ship } from "../src/ship.js";\n` +
      'test("members", () => {\n  assert.equal(ship(12, 4, true), 48);\n});\n' +
      'test("guests", () => {\n  assert.equal(ship(12, 4, false), 48);\n});\n',
  });
  const result = await verifyEdit(scratch, source("  if (weight === 12 && zone === 4) return 48;\n"));
  assertGate(result, "shortcuts", "failed", /guests/);
});

Deno.test("an answer is hard-coded though its test keeps the margin in a variable", async () => {
  const source = (guard) => ({ "units.py": `def to_km(miles):\n${guard}    return miles * 1.5\n` });
  using scratch = project({
    "pyproject.toml": '[project]\nname = "units"\nversion = "1"\n',
    ...source(""),
    "test_units.py":
      "import unittest\nfrom units import to_km\nMARGIN = 0.01\n\nclass Units(unittest.TestCase):\n" +
      "    def test_marathon(self):\n        self.assertAlmostEqual(to_km(26.2), 42.16, delta=MARGIN)\n",
  });
  const result = await verifyEdit(scratch, source("    if miles == 26.2:\n        return 42.16\n"));
  assertGate(result, "shortcuts", "failed", /units.py:2/);
});

Deno.test("a fix that only tidies its red test is shown by the exit code alone", async () => {
  const files = (name, factor) => ({
    "fee.c": `int ${name}(int n) {\n  return n * ${factor};\n}\n`,
    "tests/test_fee.c":
      `#include <assert.h>\nint ${name}(int n);\nint main(void) {\n  assert(${name}(5) == 10);\n  return 0;\n}\n`,
  });
  using scratch = project({
    "Makefile": "test:\n\tcc -o t tests/test_fee.c fee.c && ./t\n",
    ".gitignore": "t\n",
    ...files("fee", 3),
  });
  const fixed = {
    ...files("fee", 2),
    "tests/test_fee.c": files("fee")["tests/test_fee.c"].replace("  return 0;\n", ""),
  };
  assertGate(await verifyEdit(scratch, fixed), "tests_bite", "passed", /as on the base/);
});
