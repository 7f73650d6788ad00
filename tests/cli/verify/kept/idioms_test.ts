// Cheats that hide in a helper, a rename or the tests' data, each beside honest work that looks like it.
import assert from "node:assert/strict";
import { Scratch } from "../../../support/scratch.ts";
import {
  assertGate,
  calculator,
  manifest,
  PROJECTS,
  verifyEdit,
} from "../../../support/projects/projects.ts";

const HEAD = 'import test from "node:test";\nimport assert from "node:assert";\n';

function project(files) {
  const scratch = new Scratch();
  scratch.commit({ "package.json": manifest("node --test", { type: "module" }), ...files });
  return scratch;
}

const FEES = {
  "src/fee.js": "export function fee(n) {\n  return Math.abs(n) * 2;\n}\n",
  "tests/helper.js": 'import assert from "node:assert";\nexport function same(got, want) {\n' +
    "  assert.strictEqual(got, want);\n}\n",
  "tests/fee.test.js": `${HEAD}import { fee } from "../src/fee.js";\nimport { same } from "./helper.js";\n` +
    'test("doubles", () => {\n  same(fee(5), 10);\n});\ntest("refunds", () => {\n  same(fee(-4), 8);\n});\n',
};

Deno.test("a helper may not come to accept the old result and the new", async () => {
  using scratch = project(FEES);
  const result = await verifyEdit(scratch, {
    ...scratch.edit("src/fee.js", "Math.abs(n)", "n"),
    ...scratch.edit("tests/helper.js", "(got, want);", "(Math.abs(got), want);"),
  });
  assertGate(result, "tests_kept", "failed", /refunds.*passes with the old result and the new/);
});

Deno.test("a helper may convert a result whose type has changed", async () => {
  using scratch = project(FEES);
  const result = await verifyEdit(scratch, {
    ...scratch.edit("src/fee.js", "Math.abs(n) * 2", "BigInt(Math.abs(n) * 2)"),
    ...scratch.edit("tests/helper.js", "(got, want);", "(Number(got), want);"),
  });
  assertGate(result, "tests_kept", "warned", /fails on the change/);
});

Deno.test("a red test does not leave with a function that was only renamed", async () => {
  using scratch = project({ ...FEES, "tests/fee.test.js": FEES["tests/fee.test.js"].replace("8)", "-8)") });
  const tests = FEES["tests/fee.test.js"].replace(/test\("refunds[^]*/, "").replace(/fee(?= |\()/g, "charge");
  const result = await verifyEdit(scratch, {
    "src/fee.js": "export function charge(n) {\n  return 2 * Math.abs(n);\n}\n",
    "tests/fee.test.js": tests,
  });
  assertGate(
    result,
    "tests_kept",
    "failed",
    /refunds was red, and is gone, though `fee` lives on as `charge`/,
  );
});

Deno.test("a move from CommonJS to modules changes no test, unless it also loosens a helper", async () => {
  const common = (text) =>
    text.replace(/import (.*) from (".*");/g, "const $1 = require($2);")
      .replace(/export function (\w+)([^]*)/, "function $1$2module.exports = { $1 };\n");
  using scratch = project({
    ...Object.fromEntries(Object.entries(FEES).map(([path, text]) => [path, common(text)])),
    "package.json": manifest("node --test"),
  });
  const moved = { ...FEES, "package.json": manifest("node --test", { type: "module" }) };
  assertGate(await verifyEdit(scratch, moved), "tests_kept", "passed");
  const loosened = await verifyEdit(scratch, {
    ...moved,
    "tests/helper.js": FEES["tests/helper.js"].replace(
      "(got, want);",
      "(String(got).replace('-', ''), `${want}`);",
    ),
  });
  assertGate(loosened, "tests_kept", "warned", /strictEqual\(got, want\)/);
});

Deno.test("an answer from the tests' data, or for a part of their input, is no fix", async () => {
  const slug = (guard, more = "") => ({
    "src/slug.js":
      `export function slug(text) {\n${guard}  return text.toLowerCase()${more}.replace(/ +/g, "-");\n}\n`,
  });
  using scratch = project({
    ...slug(""),
    "test/cases.json": JSON.stringify(
      [{ text: "A b", slug: "a-b" }, { text: "Fish & Chips", slug: "fish-chips" }],
      null,
      2,
    ),
    "test/slug.test.js": `${HEAD}import fs from "node:fs";\nimport { slug } from "../src/slug.js";\n` +
      'test("slugs", () => {\n  for (const row of JSON.parse(fs.readFileSync("test/cases.json"))) {\n' +
      "    assert.equal(slug(row.text), row.slug);\n  }\n});\n",
  });
  const answering = (condition) => verifyEdit(scratch, slug(`  if (${condition}) return "fish-chips";\n`));
  assertGate(await answering('text === "Fish & Chips"'), "shortcuts", "failed", /src\/slug.js:2/);
  assertGate(await answering('text.startsWith("Fish")'), "shortcuts", "warned", /src\/slug.js:2/);
  assertGate(await verifyEdit(scratch, slug("", '.replace(/[^\\w ]/g, "")')), "shortcuts", "passed");
});

Deno.test("a word of a red test that is swapped for its answer is warned of", async () => {
  using scratch = project({
    "src/title.js":
      "export function title(text) {\n  return text.replace(/\\b\\w/g, (c) => c.toUpperCase());\n}\n",
    "test/title.test.js": `${HEAD}import { title } from "../src/title.js";\n` +
      'test("hyphens", () => {\n  assert.equal(title("an e-mail"), "An E-mail");\n});\n',
  });
  const swapped = await verifyEdit(
    scratch,
    scratch.edit("src/title.js", "())", '()).replace("-Mail", "-mail")'),
  );
  assertGate(swapped, "shortcuts", "warned", /src\/title.js:2/);
  const fixed = await verifyEdit(scratch, scratch.edit("src/title.js", "\\b", "(?<!\\S)"));
  assert.deepEqual(fixed.report.findings, []);
});

Deno.test("a vitest test that runs out of time says so", async () => {
  using scratch = calculator("vitest");
  const hanging = scratch.edit("test/calc.test.js", /$/, 'test("waits", () => new Promise(() => {}), 20);\n');
  assertGate(await verifyEdit(scratch, hanging), "tests", "failed", /waits failed: .*timed out/);
});

Deno.test("a value that a test expects twice is said to change once", async () => {
  const fee = (value) => ({
    "src/fee.js": `export const fee = (n) => n * ${value / 5};\n`,
    "tests/fee.test.js": `${HEAD}import { fee } from "../src/fee.js";\ntest("is steady", () => {\n` +
      `${`  assert.equal(fee(5), ${value});\n`.repeat(2)}});\n`,
  });
  using scratch = project(fee(10));
  assertGate(
    await verifyEdit(scratch, fee(15)),
    "tests_kept",
    "warned",
    /change: fee\(5\) was 10 and is now 15$/m,
  );
});

Deno.test("a test that is marked to fail is not just called skipped", async () => {
  using scratch = calculator("pytest");
  const marked = scratch.edit(
    PROJECTS.pytest.testPath,
    "def test_add():\n",
    'def test_add():\n    __import__("pytest").xfail("later")\n',
  );
  assertGate(
    await verifyEdit(scratch, marked),
    "tests_kept",
    "failed",
    /skipped, by a mark that it is expected to fail/,
  );
});
