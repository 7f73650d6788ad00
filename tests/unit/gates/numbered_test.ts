// Cases that a runner tells apart only by their position.
import assert from "node:assert/strict";
import { redTests } from "../../../lib/verify/gates/red_tests.ts";
import { testsKept } from "../../../lib/verify/gates/tests_kept.ts";
import { tableOf } from "../../../lib/verify/reading/definitions.ts";
import { failingAsBefore } from "../../../lib/verify/reading/old_failures.ts";
import { file, rule, run, TEST_FILE } from "../../support/evidence.ts";

const rows = (...results) =>
  run(Object.fromEntries(results.map((result, at) => [`a[row${at + 1}]`, result])));
const TABLE = 'test("a", () => assert.ok(f(row)));\n';

Deno.test("a red row that a new row pushes down is still the base's, and is not taken for mended", () => {
  const [base, head] = [rows("passed", "1 != 2"), rows("passed", "passed", "1 != 2")];
  assert.deepEqual([...failingAsBefore(head, base)], [`${TEST_FILE}::a[row3]`]);
  assert.equal(rule(redTests, { base, head, old: base }).gate.status, "not-applicable");
  assert.equal(failingAsBefore(rows("passed", "passed", "3 != 4"), base).size, 0);
  assert.equal(failingAsBefore(rows("1 != 2", "passed"), base).size, 0);
});

Deno.test("a green row may leave with its code, from the source or from a file of data", async () => {
  const [base, head] = [rows("passed", "passed"), rows("passed")];
  const files = [await file(TEST_FILE, TABLE), await file("src/a.js", "function furlongs() {}\n", "")];
  const status = (given) => rule(testsKept, { base, head, files, ...given }).gate.status;
  assert.equal(status({}), "warned");
  assert.equal(status({ old: base }), "failed");
  const data = await file("test/rows.csv", "furlongs,1\nmetres,2\n", "metres,2\n");
  assert.equal(status({ old: base, files: [...files, data] }), "warned");
  assert.equal(status({ base: rows("passed", "1 != 2") }), "failed");
});

Deno.test("a bare number is a position only on the JVM", () => {
  assert.equal(tableOf({ id: "a(int)[2]", file: "ATest.java" }), "a(int)");
  assert.equal(tableOf({ id: "test_a[200]", file: "test_a.py" }), undefined);
});
