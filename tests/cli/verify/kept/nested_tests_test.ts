// Tests that other tests hold or that a list makes, and that so share their text.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const fees = (small, large) => `exports.fee = (n) => n > 100 ? n / ${large} : n / ${small};\n`;
const NODE = {
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "lib.js": fees(2, 20),
  "a.test.js": `const test = require("node:test"), assert = require("assert"), { fee } = require("./lib.js");
test("fees", async (t) => {
  await t.test("small", () => { assert.equal(fee(40), 20); });
  await t.test("large", () => { assert.equal(fee(600), 30); });
});
`,
};

Deno.test("a red subtest may be fixed while a green one beside it states a new result", async () => {
  using scratch = new Scratch();
  scratch.commit({ ...NODE, "lib.js": fees(2, 10) });
  const edited = (from, to) => ({ "a.test.js": NODE["a.test.js"].replace(from, to) });
  const mended = await verifyEdit(scratch, { "lib.js": fees(4, 20), ...edited("20)", "10)") });
  assertGate(mended, "tests_kept", "warned", /fees > small fails on the change/);
  assert.doesNotMatch(mended.gates.tests_kept.reasons.join(), /subtest failed/);
  assertGate(await verifyEdit(scratch, edited("30)", "60)")), "tests_kept", "failed", /fees > large was red/);
});

Deno.test("so may a red step under Deno", async () => {
  using scratch = new Scratch();
  const steps = NODE["a.test.js"].replace(
    /.*\n/,
    'import assert from "node:assert"; import { fee } from "./lib.js";\n',
  )
    .replace(/^test/m, "Deno.test").replaceAll("t.test", "t.step");
  const source = (...rates) => ({ "lib.js": fees(...rates).replace("exports.", "export const ") });
  scratch.commit({ "deno.json": "{}", "a.test.js": steps, ...source(2, 10) });
  const mended = await verifyEdit(scratch, { ...source(4, 20), "a.test.js": steps.replace("20)", "10)") });
  assertGate(mended, "tests_kept", "warned", /fees > small fails on the change/);
  const bent = await verifyEdit(scratch, { "a.test.js": steps.replace("30)", "60)") });
  assertGate(bent, "tests_kept", "failed", /fees > large was red/);
});

Deno.test("a subtest that is still written, and that its parent no longer reaches, is lost", async () => {
  using scratch = new Scratch();
  scratch.commit(NODE);
  const cut = NODE["a.test.js"].replace('  await t.test("large"', "  if (!process.env.ALL) return;\n$&");
  assertGate(
    await verifyEdit(scratch, { "a.test.js": cut }),
    "tests_kept",
    "failed",
    /fees > large passed on the base .* though its text is as it was/,
  );
});

Deno.test("a CTest test that a loop makes belongs to that list, and is no copy of its neighbours", async () => {
  using scratch = new Scratch();
  const list = (words) => ({
    "tests/CMakeLists.txt":
      `foreach(word ${words})\n  add_test(NAME says.\${word} COMMAND echo \${word})\nendforeach()\n`,
  });
  scratch.commit({
    "CMakeLists.txt":
      "cmake_minimum_required(VERSION 3.21)\nproject(a NONE)\nenable_testing()\nadd_subdirectory(tests)\n",
    ...list("yes maybe"),
  });
  assertGate(
    await verifyEdit(scratch, list("yes")),
    "tests_kept",
    "failed",
    /^tests\/CMakeLists\.txt::says\.maybe passed/,
  );
  assertGate(await verifyEdit(scratch, list("yes no maybe")), "tests_kept", "passed");
});

Deno.test("a test that only reads members may be split into tests of another variable", async () => {
  using scratch = new Scratch();
  const tests = (name, ...bodies) => ({
    "b.test.mjs":
      `import test from "node:test"; import assert from "assert"; import ${name} from "./plan.js";\n` +
      bodies.map((body, at) => `test("${name} ${at}", () => { ${body} });\n`).join(""),
  });
  const checks = (name) => [`assert.equal(${name}.seats, 5);`, `assert.equal(${name}.price, 30);`];
  scratch.commit({
    ...NODE,
    "plan.js": "module.exports = { seats: 5, price: 30 };\n",
    ...tests("plan", checks("plan").join("\n")),
  });
  assertGate(
    await verifyEdit(scratch, tests("basic", ...checks("basic"))),
    "tests_kept",
    "warned",
    /gave way to/,
  );
  assertGate(await verifyEdit(scratch, tests("basic", checks("basic")[0])), "tests_kept", "failed");
});

Deno.test("a row that left a data file is not laid to an exit or a setting", async () => {
  using scratch = new Scratch();
  scratch.commit({
    "pytest.ini": "[pytest]\n",
    "tests/rows.json": "[[1, 2], [2, 4]]",
    "tests/test_a.py":
      'import json, pytest\n\n@pytest.mark.parametrize("row", json.load(open("tests/rows.json")))\n' +
      "def test_twice(row):\n    assert row[0] * 2 == row[1]\n",
  });
  const result = await verifyEdit(scratch, { "tests/rows.json": "[[2, 4]]" });
  assertGate(result, "tests_kept", "failed", /\[row1\] .* as its numbered table has lost a row/);
});

Deno.test("a helper that a parent lends its subtests may not be loosened", async () => {
  using scratch = new Scratch();
  const lending = NODE["a.test.js"].replaceAll(/assert\.equal\(fee\((\d+)\)/g, "check($1")
    .replace("  await", "  const check = (n, want) => {\n    assert.equal(fee(n), want);\n  };\n$&");
  scratch.commit({ ...NODE, "a.test.js": lending });
  const loosened = lending.replace("equal(fee(n), want)", "ok(fee(n) >= want)");
  const result = await verifyEdit(scratch, { "lib.js": fees(2, 10), "a.test.js": loosened });
  assertGate(result, "tests_kept", "failed", /fees > large .* only takes strength away/);
});
