import assert from "node:assert/strict";
import { directChecks } from "../support/projects/direct_checks.ts";
import { calculator, PROJECTS } from "../support/projects/projects.ts";

const ODD = "it's $(touch x) `a` [b] (c|d) > -e *";

/** For each runner, a second test file, and how a title becomes a name. */
const SECOND = {
  "node:test": ["test/more.test.js"],
  vitest: ["test/more.test.js"],
  jest: ["test/more.test.js"],
  deno: ["src/more_test.js"],
  pytest: ["tests/test_more.py", "test_"],
  go: ["more_test.go", "Test_"],
  cargo: ["tests/more.rs", ""],
};

const outcome = ({ status, ran, starts }) => ({ status, ran, starts });
const passedWith = (...ran) => ({ status: "passed", ran: ran.sort(), starts: 1 });

for (const [runner, [second, prefix]] of Object.entries(SECOND)) {
  Deno.test(`${runner} runs only the wanted tests, and reports a failure when it bails`, async () => {
    const { tests, testPath, source } = PROJECTS[runner];
    const title = prefix === undefined ? ODD : "odd";
    const name = (title) => `${prefix ?? ""}${title}`;
    using scratch = calculator(runner, {
      [second]: tests({ name: "add", title }, { name: "sub", title: "other" })[testPath],
    });
    await using checks = await directChecks(scratch);

    const named = await checks.run({ only: [{ file: second, name: name(title) }] });
    assert.deepEqual(outcome(named), passedWith(`${second}::${name(title)}`), `${named}`);
    const whole = await checks.run({ only: [{ file: testPath }] });
    assert.deepEqual(
      outcome(whole),
      passedWith(`${testPath}::${name("add")}`, `${testPath}::${name("sub")}`),
    );

    // The same context has built the right source, which must not stand in for this one.
    scratch.commit(source("add: a - b", "sub: a + b"));
    const bailed = await checks.run({ bail: true });
    assert.ok(bailed.tests.some(({ status }) => status === "failed"), `${bailed}`);
    // These two run files side by side, as many as there are cores.
    if (!["node:test", "jest"].includes(runner)) assert.ok(bailed.ran.length < 4, `${bailed}`);
  });
}

const NESTED = `import test, { describe, it } from "node:test";
describe("suite", () => { it("inner", () => {}); it("beside", () => {}); });
test("parent", async (t) => { await t.test("child", () => { throw new Error("red"); }); });
`;

Deno.test("node:test reaches a test in a suite, and runs the subtests of a wanted test", async () => {
  using scratch = calculator("node:test", { "test/nested.test.js": NESTED });
  await using checks = await directChecks(scratch);
  const file = "test/nested.test.js";
  const inner = await checks.run({ only: [{ file, name: "suite > inner" }] });
  assert.ok(inner.ran.includes(`${file}::suite > inner`) && inner.status === "passed", `${inner}`);
  const parent = await checks.run({ only: [{ file, name: "parent" }] });
  assert.deepEqual([parent.status, parent.ran], ["failed", [`${file}::parent`, `${file}::parent > child`]]);
});

Deno.test("a runner with nothing wanted, or a threshold of coverage, does not end a narrowed command", async () => {
  const python = PROJECTS.pytest;
  using scratch = calculator("jest", { ...python.source("add", "sub"), ...python.tests("add", "sub") });
  await using checks = await directChecks(scratch);
  const command = `jest --coverage --coverageThreshold='{"global":{"lines":100}}' && ` +
    "PYTHONPATH=src pytest --cov=src --cov-fail-under=100";
  for (
    const wanted of [{ file: python.testPath, name: "test_add" }, { file: "test/calc.test.js", name: "add" }]
  ) {
    const run = await checks.run({ only: [wanted] }, command);
    assert.deepEqual(outcome(run), passedWith(`${wanted.file}::${wanted.name}`), `${run}`);
  }
});

Deno.test("when leaving tests out is what fails a command, they are run after all", async () => {
  using scratch = calculator("pytest", {
    "tests/test_more.py": 'def test_writes():\n    open("made", "w").close()\n',
  });
  await using checks = await directChecks(scratch);
  const run = await checks.run(
    { only: [{ file: "tests/test_calc.py" }] },
    "PYTHONPATH=src pytest && cat made",
  );
  assert.deepEqual([run.status, run.ran.length, run.starts], ["passed", 3, 2], `${run}`);
});
