// A project may ask its runner to stop at the first failure. nox needs a result for every test.
import assert from "node:assert/strict";
import { directChecks } from "../support/projects/direct_checks.ts";
import { MORE } from "../support/projects/more_runners.ts";
import { calculator, PROJECTS } from "../support/projects/projects.ts";

const CTEST = "cmake -B b -DCALC_BUILD_TESTS=ON && cmake --build b && ctest --test-dir b --stop-on-failure";
const ROWS = [
  ["mocha", "mocha --bail"],
  ["mocha", "mocha", { ".mocharc.json": '{"bail": true}' }],
  ["jest", "jest --bail 1 --runInBand"],
  ["jest", "jest --runInBand", { "jest.config.json": '{"bail": 1}' }],
  ["vitest", "vitest run --bail 1"],
  ["vitest", "vitest run", { "vitest.config.js": "export default { test: { bail: 1 } };\n" }],
  ["ava", "ava --fail-fast"],
  ["ava", "ava", { "ava.config.js": "export default { failFast: true };\n" }],
  ["tap", "tap --bail --allow-incomplete-coverage"],
  ["deno", "deno test --no-check --fail-fast"],
  ["pytest", "PYTHONPATH=src pytest -x"],
  ["pytest", "PYTHONPATH=src pytest", { "pytest.ini": "[pytest]\naddopts = --maxfail=1\n" }],
  ["unittest", "PYTHONPATH=src python3 -m unittest discover -f -s tests"],
  ["go", "go test -failfast ./..."],
  ["rspec", "rspec --fail-fast"],
  ["ctest", CTEST],
];

Deno.test("a later step runs although the first names its own folder, unless time is up", async () => {
  const { source, tests, testPath } = PROJECTS.vitest;
  using scratch = calculator("vitest", {
    ...source("add: a", "sub"),
    "slow/sub.test.js": tests("sub")[testPath],
  });
  {
    await using checks = await directChecks(scratch);
    const run = await checks.run({}, "vitest run test/ && vitest run slow/");
    assert.deepEqual([run.status, run.ran.length, run.starts], ["failed", 3, 2], `${run}`);
  }
  scratch.commit({ "nox.toml": "[checks]\ntimeout = 15\n" });
  await using checks = await directChecks(scratch);
  const run = await checks.run({}, "vitest run test/ && sleep 60");
  assert.deepEqual([run.status, run.tests.at(-1).file, run.tests.at(-1).status], [
    "failed",
    "slow/sub.test.js",
    "skipped",
  ]);
});

for (const [runner, command, settings = {}] of ROWS) {
  Deno.test(`\`${command}\` ${Object.keys(settings)} goes on after a failure`, async () => {
    const { source, tests, testPath } = PROJECTS[runner] ?? MORE[runner];
    // jest stops only between files.
    const second = runner === "jest" ? { "test/more.test.js": tests("add", "sub")[testPath] } : {};
    const files = { ...source("add: a - b", "sub: a + b"), ...second, ...settings };
    using scratch = calculator(runner in PROJECTS ? runner : MORE[runner], files);
    await using checks = await directChecks(scratch);
    const run = await checks.run({}, command);
    const failed = run.tests?.filter(({ status }) => status === "failed").length;
    assert.deepEqual([run.status, failed, run.starts], ["failed", runner === "jest" ? 4 : 2, 1], `${run}`);
  });
}
