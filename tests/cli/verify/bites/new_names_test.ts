// New tests that fail on the base only because a name or a text is not there yet.
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../../support/projects/projects.ts";

const { source, sourcePath, tests, testPath } = PROJECTS.pytest;
const WITH_MUL = source("add", "sub", "mul");
const testing = (more) => ({
  [testPath]: `${tests("add", "sub")[testPath]}\nfrom unittest import mock\n\ndef test_mul():\n    ${more}\n`,
});

Deno.test("a new test that looks for new code, or fakes it, has not noticed what it does", async () => {
  using scratch = calculator("pytest");
  const unrun = /need the new code in order to run, and no line of it that ran/;
  const faking = (assertion) => `with mock.patch("calc.mul", return_value=6):\n        assert ${assertion}`;
  for (
    const [body, status, reason] of [
      ['assert hasattr(calc, "mul")', "not-applicable", unrun],
      ['assert hasattr(calc, "mul")\n    calc.mul(2, 3)', "warned", /but pass with it broken/],
      [faking("calc.add(1, 2) == 3"), "not-applicable", unrun],
      [faking("calc.mul(2, 3) == 6"), "failed", /test_mul asserts only what its own fake gives/],
      ['assert hasattr(calc, "mul")\n    assert calc.mul(2, 3) == 6', "passed", /caught a mutant/],
    ]
  ) assertGate(await verifyEdit(scratch, { ...WITH_MUL, ...testing(body) }), "tests_bite", status, reason);
});

Deno.test("a comment in a test does not promise that it covers an unused new function", async () => {
  using scratch = calculator("pytest");
  const commented = { [testPath]: `# Sums.\n${tests("add", "sub")[testPath]}` };
  assertGate(await verifyEdit(scratch, { ...WITH_MUL, ...commented }), "tests_bite", "not-applicable");
});

Deno.test("a new test that only reads the edited source is a warning, unless another runs it", async () => {
  using scratch = calculator("pytest");
  const reads = 'assert "b + a" in open("src/calc.py").read()';
  const swapped = { ...source("add: b + a", "sub"), ...testing(reads) };
  assertGate(
    await verifyEdit(scratch, swapped),
    "tests_bite",
    "warned",
    /test_mul only reads the edited source/,
  );
  const both = testing(`${reads}\n\ndef test_order():\n    assert calc.add("a", "b") == "ba"`);
  assertGate(await verifyEdit(scratch, { ...swapped, ...both }), "tests_bite", "passed", /1 test fails/);
});

Deno.test("a new test of a stub is a warning", async () => {
  using scratch = calculator("pytest");
  const stub = `${source("add", "sub")[sourcePath]}\ndef mul(a, b):\n    return 0  # TODO\n`;
  const change = { [sourcePath]: stub, ...testing("assert calc.mul(0, 3) == 0") };
  assertGate(await verifyEdit(scratch, change), "tests_bite", "warned", /the new `mul` is only a stub/);
});

Deno.test("a new test need not try the boundary of a new comparison in order to notice it", async () => {
  using scratch = calculator("pytest");
  const change = { ...source("add", "sub", "mul: a > b"), ...testing("assert calc.mul(5, 1) is not None") };
  change[sourcePath] = change[sourcePath].replace("result = a > b\n    return result", "return a > b");
  assertGate(await verifyEdit(scratch, change), "tests_bite", "warned", /-> `return a <= b`/);
  const strong = { ...change, ...testing("assert calc.mul(5, 1)") };
  assertGate(await verifyEdit(scratch, strong), "tests_bite", "passed", /caught a mutant/);
});
