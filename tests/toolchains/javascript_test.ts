import assert from "node:assert/strict";
import { join } from "node:path";
import { directChecks } from "../support/projects/direct_checks.ts";
import { assertGate, calculator, manifest, testTools, verifyEdit } from "../support/projects/projects.ts";
import { MORE } from "../support/projects/more_runners.ts";
import { runnerContract } from "../support/projects/runner_contract.ts";

const scripted = (script) => ({ "package.json": manifest(script, { type: "module" }) });

runnerContract("jasmine");
runnerContract("mocha", {
  label: "mocha 11",
  prepare(scratch) {
    Deno.removeSync(join(scratch.repo, "node_modules"));
    scratch.write({ node_modules: { link: join(testTools(), "node_modules") } });
  },
});
runnerContract("tap", { picks: false });
runnerContract("mocha", { label: "mocha under c8", files: scripted("c8 --check-coverage --lines=30 mocha") });
runnerContract("mocha", {
  label: "mocha in parallel",
  files: scripted("mocha --parallel --jobs=2"),
  picks: false,
});

Deno.test("a mocha whose tests have no titlePath, as before version 4, is read test by test", async () => {
  using scratch = calculator(MORE.mocha, {
    ...scripted("mocha --reporter dot --require ./old.cjs"),
    "old.cjs":
      'Object.assign(require("mocha").Runnable.prototype, { titlePath: undefined, fullTitle: () => "" });\n',
  });
  assertGate(
    await verifyEdit(scratch, { "README.md": "A calculator.\n" }),
    "tests",
    "passed",
    /2 passed with mocha/,
  );
});

Deno.test("jasmine names a file that does not load, and a suite whose own hook fails", async () => {
  using scratch = calculator(MORE.jasmine, {
    "test/hook.test.js":
      'describe("db", () => {\n  afterAll(() => fail("late"));\n  it("opens", () => {});\n});\n',
    "test/gone.test.js": 'import "../src/gone.js";\n',
  });
  await using checks = await directChecks(scratch);
  const { tests } = await checks.run({}, "jasmine test/calc.test.js test/hook.test.js");
  assert.deepEqual(tests.filter(({ status }) => status === "failed").map(({ id }) => id), [
    "test/hook.test.js::db",
  ]);
  const { loadErrors } = await checks.run({}, "jasmine test/*.js");
  assert.deepEqual(loadErrors.map(({ file }) => file), ["test/gone.test.js"]);
});

Deno.test("jasmine gives its exit code in parallel, and before version 4", async () => {
  using scratch = calculator(MORE.jasmine, {
    "old/jasmine/package.json": '{"version": "3.5.0"}',
    "old/jasmine/bin/jasmine.js": "",
  });
  await using checks = await directChecks(scratch);
  for (const command of ["jasmine --parallel=2 test/calc.test.js", "node old/jasmine/bin/jasmine.js"]) {
    const { status, tests, unreadable } = await checks.run({}, command);
    assert.deepEqual([status, tests, unreadable.tests], ["passed", null, []], command);
  }
});

Deno.test("a runner that gives no report on either side is not checked, and the remedy works", async () => {
  const { source, tests, testPath } = MORE.mocha;
  using scratch = calculator(MORE.mocha, {
    [testPath]: `${tests("add", "sub")[testPath]}after(() => process.exit(0));\n`,
  });
  const edit = source("add: b + a", "sub");
  const { code, report } = await verifyEdit(scratch, edit);
  assert.deepEqual([code, /on the base too.*env -u NOX_REPORTS/.test(report.detail)], [1, true]);
  scratch.commit({ "nox.toml": '[checks]\ntest = "env -u NOX_REPORTS mocha"\n' });
  assertGate(await verifyEdit(scratch, edit), "tests", "passed", /no per-test results/);
});

Deno.test("programs that hand their arguments to a runner are read as that runner", async () => {
  const handing = (program, skipped) =>
    `require("child_process").spawnSync(process.execPath, ["node_modules/.bin/${program}", ...process.argv.slice(${skipped})]);`;
  for (
    const [kind, path, verb, code] of [
      ["jest", "bin/react-scripts.js", "test", handing("jest", 3)],
      [MORE.mocha, "bin/ts-mocha", "", handing("mocha", 2)],
    ]
  ) {
    using scratch = calculator(kind, { [`wrap/${path}`]: code, "wrap/package.json": "{}" });
    await using checks = await directChecks(scratch);
    const run = await checks.run({}, `node wrap/${path} ${verb}`);
    assert.equal(run.ran?.length, 2, `${run}`);
    if (verb) assert.deepEqual((await checks.run({}, `node wrap/${path} build`)).runners, []);
  }
});
