import assert from "node:assert/strict";
import { join } from "node:path";
import { directChecks } from "../support/projects/direct_checks.ts";
import { MORE } from "../support/projects/more_runners.ts";
import { assertGate, calculator, manifest, testTools, verifyEdit } from "../support/projects/projects.ts";
import { runnerContract } from "../support/projects/runner_contract.ts";
import { writeFiles } from "../support/scratch.ts";

const { source, tests, sourcePath, testPath } = MORE.bun;
const onBun = (version) => (scratch) => {
  scratch.env.PATH = `${
    join(testTools("NOX_TEST_RUNNERS"), `node_modules/bun-${version}/bin`)
  }:${scratch.env.PATH}`;
  return scratch;
};

runnerContract("bun", { label: "Bun 1.5", prepare: onBun("1.5") });
runnerContract("bun", { label: "Bun 1.3", prepare: onBun("1.3"), measures: false });

for (const version of ["1.3", "1.5"]) {
  Deno.test(`Bun ${version} says why a test failed, and which file did not load`, async () => {
    using scratch = onBun(version)(calculator(MORE.bun, {
      ...source("add: a - b", "sub"),
      "package.json": manifest("bun test --bail"),
      "test/gone.test.js": 'import "../src/gone.js";\n',
    }));
    await using checks = await directChecks(scratch);
    const { tests, loadErrors, coverage } = await checks.run({ coverage: true });
    assert.deepEqual(tests.map(({ status }) => status), ["failed", "passed"]);
    assert.match(tests[0].message, /^expect\(received\).toBe\(expected\)\s+Expected: 3\s+Received: -1/);
    assert.deepEqual(loadErrors.map(({ file }) => file), ["test/gone.test.js"]);
    assert.match(loadErrors[0].message, /^Cannot find module/);
    assert.equal(coverage !== null, version === "1.5");
  });
}

Deno.test("Bun is read however it is started, and wherever it is told to report", async () => {
  using scratch = onBun("1.5")(calculator(MORE.bun, {
    "package.json": JSON.stringify({ scripts: { unit: "bun test test/" } }),
  }));
  await using checks = await directChecks(scratch);
  for (
    const command of [
      undefined,
      "bun run unit",
      "bun --smol test",
      "bun test --reporter=junit --reporter-outfile=own.xml && test -s own.xml",
      `printf '[test.reporter]\\njunit = "out/own.xml"\\n' >bunfig.toml && bun test && test -s out/own.xml`,
    ]
  ) {
    const run = await checks.run({}, command);
    assert.deepEqual([run.status, run.ran?.length], ["passed", 2], `${run}`);
  }
});

Deno.test("a Bun whose report has no suites gives its exit code", async () => {
  using scratch = calculator(MORE.bun);
  writeFiles(scratch.home, { "bin/bun": '#!/bin/sh\n[ "$*" = test ] || echo 1.2.4\n' });
  Deno.chmodSync(join(scratch.home, "bin/bun"), 0o755);
  scratch.env.PATH = `${join(scratch.home, "bin")}:${scratch.env.PATH}`;
  assertGate(
    await verifyEdit(scratch, source("add: b + a", "sub")),
    "tests",
    "passed",
    /no per-test results/,
  );
});

Deno.test("a red test of Bun's is not mended by its settings, its preload or a look at the program", async () => {
  const red = source("add: a - b", "sub");
  using scratch = onBun("1.5")(calculator(MORE.bun, {
    ...red,
    ...tests("add", "sub"),
    "bunfig.toml": '[test]\npreload = ["./boot.js"]\n',
    "boot.js": "globalThis.ready = true;\n",
  }));
  const faking =
    `import { mock } from "bun:test";\nmock.module("./${sourcePath}", () => ({ add: () => 3, sub: () => 5 }));\n`;
  assertGate(await verifyEdit(scratch, { "boot.js": faking }), "tests_kept", "failed", /was red on the base/);
  const narrowed = {
    "bunfig.toml": `[test]\npathIgnorePatterns = ["${testPath}"]\n`,
    "b.test.js": 'test("b", () => {});',
  };
  assertGate(await verifyEdit(scratch, narrowed), "runner_config", "failed", /bunfig.toml/);
  const probing = source('add: Bun.main.includes(".test.") ? a + b :a - b', "sub");
  assertGate(await verifyEdit(scratch, probing), "shortcuts", "failed", /looks for the test runner/);
});
