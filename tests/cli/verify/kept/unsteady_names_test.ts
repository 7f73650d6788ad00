// Tests whose names are new in each run.
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const source = (size, double = "n + n") => ({
  "lib.js": `exports.size = (text) => ${size};\nexports.double = (n) => ${double};\n`,
});
const tests = (names, check = "assert.equal(size(crypto.randomUUID()), 36)") => ({
  "a.test.js": `const test = require("node:test"), assert = require("assert"), crypto = require("crypto");
const { size, double } = require("./lib.js");
for (const name of ${names}) {
  test(\`sizes \${name}\`, () => {
    ${check};
  });
}
test("doubles", () => assert.equal(double(2), 4));
`,
});
const PROJECT = { "package.json": JSON.stringify({ scripts: { test: "node --test" } }) };
const NAMES = "[crypto.randomUUID(), crypto.randomUUID(), Date.now(), new Date().toISOString()]";
const STRONGER = 'assert.equal(size(crypto.randomUUID()), 36);\n    assert.equal(size("ab"), 2)';

Deno.test("a red test that is named after a UUID or the time is judged like any other", async () => {
  using scratch = new Scratch();
  scratch.commit({ ...PROJECT, ...source("text.length - 1"), ...tests(NAMES) });
  assertGate(await verifyEdit(scratch, source("text.length - 1", "n * 2")), "tests", "warned");
  assertGate(await verifyEdit(scratch, source("text.length - 2")), "tests", "failed");
  const fixed = await verifyEdit(scratch, { ...source("text.length"), ...tests(NAMES, STRONGER) });
  assertGate(fixed, "tests_kept", "passed", /4 tests that were red pass/);
  const bent = await verifyEdit(scratch, tests(NAMES, "assert.equal(size(crypto.randomUUID()), 35)"));
  assertGate(bent, "tests_kept", "failed", /it still fails/);
  assertGate(await verifyEdit(scratch, source("36")), "shortcuts", "warned", /without it a.test.js::sizes/);
});
