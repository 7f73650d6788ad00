// nox measures coverage on the change alone, and some tests can tell.
import assert from "node:assert/strict";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../../support/projects/projects.ts";

const { source } = PROJECTS.go;
const testing = (body) => ({
  "cover_test.go": `package calc\n\nimport "testing"\n\nfunc TestQuick(t *testing.T) {\n${body}}\n`,
});
const ifMeasured = (call) => `\tif testing.CoverMode() != "" {\n\t\t${call}\n\t}\n`;
const LARGE = '\tif add(100, 1) != 101 {\n\t\tt.Fatal("wrong")\n\t}\n';

Deno.test("a test that skips itself under coverage is run without it, and can still fail", async () => {
  using scratch = calculator("go", testing(ifMeasured("t.Skip()") + LARGE));
  assert.deepEqual((await verifyEdit(scratch, source("add: b + a", "sub"))).report.findings, []);
  assertGate(
    await verifyEdit(scratch, source("add: a%100 + b", "sub")),
    "tests",
    "failed",
    /TestQuick failed/,
  );
  const skipped = await verifyEdit(scratch, {
    ...source("add: b + a", "sub"),
    ...testing(`\tt.Skip()\n${LARGE}`),
  });
  assertGate(skipped, "tests_kept", "failed", /is now skipped/);
});

Deno.test("a test that fails only under coverage is not called flaky", async () => {
  using scratch = calculator("go", testing(ifMeasured('t.Fatal("allocates")')));
  assertGate(await verifyEdit(scratch, source("add: b + a", "sub")), "tests", "passed");
});
