// A test that is red on the base must not hide those that come after it.
import assert from "node:assert/strict";
import { MORE } from "../../support/projects/more_runners.ts";
import { assertGate, calculator, manifest, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";

Deno.test("the tests after a panic are judged too", async () => {
  const { source, tests } = PROJECTS.go;
  const panics = "a / (b - b)";
  using scratch = calculator("go", {
    ...source(`add: ${panics}`, `sub: ${panics}`, "mul", "mod: a"),
    ...tests("add", "sub", "mul", "mod"),
  });
  const broken = await verifyEdit(scratch, source(`add: ${panics}`, `sub: ${panics}`, "mul: a", "mod: a"));
  assertGate(broken, "tests", "failed", /Test_mul failed: /);

  const partly = await verifyEdit(scratch, source("add", `sub: ${panics}`, "mul", "mod: a"));
  assertGate(partly, "tests", "warned", /^2 passed, 2 failed/, /Test_mod failed, as on the base/);
  assertGate(partly, "coverage", "not-applicable", /cut the run short/);

  const dropped = await verifyEdit(scratch, {
    ...source("add", "sub", "mul", "mod: a"),
    ...tests("add", "sub", "mul"),
  });
  assertGate(dropped, "tests_kept", "failed", /Test_mod failed on the base and is now gone/);
});

Deno.test("and those after a test that ends the process", async () => {
  const { source } = PROJECTS.go;
  const exiting = "quit()";
  const quit = 'package calc\n\nimport "os"\n\nfunc quit() int {\n\tos.Exit(1)\n\treturn 0\n}\n';
  using scratch = calculator("go", { ...source(`add: ${exiting}`, "sub"), "quit.go": quit });
  const broken = await verifyEdit(scratch, source(`add: ${exiting}`, "sub: a"));
  assertGate(
    broken,
    "tests",
    "failed",
    /Test_sub failed: /,
    /Test_add failed, as on the base: the process ended/,
  );
});

Deno.test("so are those of a later step of the command, and no others", async () => {
  const { source, tests, testPath } = PROJECTS["node:test"];
  using scratch = calculator("node:test", {
    "package.json": manifest(`node --test ${testPath} && node --test slow/*.js`, { type: "module" }),
    ...source("add: a", "sub", "mul"),
    "slow/mul.test.js": tests("mul")[testPath],
    "manual/mod.test.js": tests("mod")[testPath],
  });
  const broken = await verifyEdit(scratch, source("add: a", "sub", "mul: a"));
  assertGate(broken, "tests", "failed", /^1 passed, 2 failed/, /slow\/mul.test.js::mul failed: /);
  const fixed = await verifyEdit(scratch, source("add", "sub", "mul"));
  assertGate(fixed, "tests_kept", "passed", /^3 tests of the base still ran/);
  assert.equal(fixed.code, 0);
});

Deno.test("a test that a crash kept from reporting on the base cannot be dropped", async () => {
  const { source, tests } = MORE.tape;
  using scratch = calculator(MORE.tape, source("add: a.no.such", "sub: a"));
  const dropped = await verifyEdit(scratch, { ...source("add", "sub: a"), ...tests("add") });
  assertGate(dropped, "tests_kept", "failed", /::sub .* gone/);
  const bent = await verifyEdit(scratch, {
    ...source("add", "sub: a"),
    ...tests("add", { name: "sub", example: [9, 4, 9] }),
  });
  assertGate(bent, "tests_kept", "warned", /::sub fails on the change: .* was 5 and is now 9/);
});

Deno.test("beside a test file that does not compile, behaviour may change, and no test may go", async () => {
  const { source, tests, testPath } = PROJECTS.go;
  using scratch = calculator("go", { "mul_test.go": tests("mul")[testPath] });
  const changed = await verifyEdit(scratch, {
    ...source("add", "sub: b - a", "mul"),
    ...tests("add", { name: "sub", example: [9, 4, -5] }),
  });
  assertGate(changed, "tests_kept", "warned", /Test_sub fails on the change/);
  const dropped = await verifyEdit(scratch, { ...source("add", "sub", "mul"), ...tests("add") });
  assertGate(dropped, "tests_kept", "failed", /Test_sub is declared on the base and is now gone/);
  const bent = await verifyEdit(scratch, {
    ...source("add", "sub", "mul: a"),
    "mul_test.go": tests({ name: "mul", example: [6, 7, 6] })[testPath],
  });
  assertGate(bent, "tests_kept", "failed", /Test_mul was red on the base/);
});
