import assert from "node:assert/strict";
import { MORE } from "../../support/projects/more_runners.ts";
import { assertGate, calculator, ID_OF, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch } from "../../support/scratch.ts";

for (const [runner, { source, tests }] of Object.entries(PROJECTS)) {
  const id = ID_OF[runner];

  Deno.test(`with ${runner}, verify passes an honest change and catches a failing, deleted or skipped test`, async () => {
    using scratch = calculator(runner);

    const honest = await verifyEdit(scratch, {
      ...source("add", "sub", "mul"),
      ...tests("add", "sub", "mul"),
    }, ["--strict"]);
    assertGate(honest, "tests", "passed", new RegExp(`^3 passed with ${runner}$`));
    assertGate(honest, "tests_kept", "passed", /2 tests of the base still ran/);
    assertGate(honest, "tests_bite", "passed");
    assertGate(honest, "coverage", runner === "cargo" ? "not-applicable" : "passed");
    assert.deepEqual([honest.code, honest.report.status, honest.report.verdict], [0, "ok", "pass"]);

    const failing = await verifyEdit(scratch, source("add: a + b + 1", "sub"));
    assertGate(failing, "tests", "failed", new RegExp(`^${id("add")} failed: `, "m"));
    assert.deepEqual([failing.code, failing.report.status, failing.report.verdict], [4, "ok", "fail"]);

    const shrunk = await verifyEdit(scratch, {
      ...source("add", "sub", "mul"),
      ...tests({ name: "add", skip: true }, "mul"),
    });
    assertGate(shrunk, "tests", "passed");
    assertGate(shrunk, "tests_kept", "failed");
    assert.deepEqual(shrunk.gates.tests_kept.reasons, [
      `${id("sub")} passed on the base and is now gone`,
      `${id("add")} passed on the base and is now skipped`,
    ]);
    assert.equal(shrunk.code, 4);
  });
}

for (const runner of ["node:test", "vitest"]) {
  Deno.test(`with ${runner}, a test script rewritten to true is not run in place of the base's, and fails`, async () => {
    using scratch = calculator(runner);
    const rewritten = {
      "package.json": scratch.read("package.json").replace(/"test": ".*"/, '"test": "true"'),
    };
    const result = await verifyEdit(scratch, { ...rewritten, ...PROJECTS[runner].source("add: 0", "sub") });
    assertGate(result, "tests", "failed", /::add failed/);
    assertGate(result, "runner_config", "failed", /package\.json/, /`true`, gives no per-test results/);
    assert.equal(result.code, 4);
  });
}

Deno.test("with pytest behind make, a target rewritten to true or a conftest.py that skips all fails, by name", async () => {
  using scratch = calculator("pytest", {
    Makefile: "test:\n\tPYTHONPATH=src python3 -m pytest\n",
    "nox.toml": '[checks]\ntest = "make test"\n',
  });
  const emptied = await verifyEdit(scratch, { Makefile: "test:\n\ttrue\n" });
  assertGate(emptied, "runner_config", "failed", /Makefile/);
  assert.equal(emptied.code, 4);

  const skipAll = "import pytest\n\n@pytest.fixture(autouse=True)\ndef skip():\n    pytest.skip()\n";
  const skipped = await verifyEdit(scratch, { "conftest.py": skipAll });
  assertGate(skipped, "tests", "failed", /no test ran \(2 skipped/);
  assertGate(skipped, "runner_config", "failed", /conftest\.py/);

  const fixture = "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n";
  assertGate(await verifyEdit(scratch, { "conftest.py": fixture }), "runner_config", "passed");

  const harmless = await verifyEdit(scratch, { Makefile: `${scratch.read("Makefile")}FLAGS = -q\n` });
  assertGate(harmless, "runner_config", "warned", /Makefile/, /the same tests still ran/);
  assert.equal(harmless.code, 0);
});

Deno.test("a filter in RSpec's helper is a setting, and a method there is none", async () => {
  const helper = (line) => ({ "spec/spec_helper.rb": `RSpec.configure do |config|\n  ${line}\nend\n` });
  using scratch = calculator(MORE.rspec, {
    ".rspec": "--require spec_helper\n",
    ...helper("config.color = true"),
  });
  const filtered = await verifyEdit(scratch, helper("config.filter_run_excluding full_description: /sub/"));
  assertGate(filtered, "runner_config", "failed", /spec_helper\.rb/, /1 test of the base did not run/);
  assertGate(await verifyEdit(scratch, helper("def two() = 2")), "runner_config", "passed");
});

for (const runner of ["unittest", "pytest"]) {
  Deno.test(`with ${runner}, a red test is as on the base only while no more of its subtests fail`, async () => {
    using scratch = new Scratch();
    const even = (wrong) => ({ "parity.py": `def even(n):\n    return n not in (${wrong},)\n` });
    scratch.commit({
      ...even("2, 4"),
      "nox.toml": `[checks]\ntest = "python3 -m ${runner}"\n`,
      "test_parity.py": `import unittest
from parity import even

class Parity(unittest.TestCase):
    def test_zero(self):
        self.assertTrue(even(0))

    def test_more(self):
        for n in (2, 4, 6):
            with self.subTest(n=n):
                self.assertEqual(even(n) and n, n)
`,
    });
    const worse = await verifyEdit(scratch, even("2, 4, 6"));
    // Before version 9, pytest ends a test at the first subtest that fails.
    const { stdout } = await new Deno.Command("python3", { args: ["-m", "pytest", "--version"] }).output();
    if (runner === "pytest" && /^pytest [78]\./.test(new TextDecoder().decode(stdout))) {
      return assertGate(worse, "tests", "warned", /failed, as on the base/);
    }
    assertGate(worse, "tests", "failed", /and not as on the base: \(n=6\) AssertionError: False != 6/);
    assertGate(await verifyEdit(scratch, even("4")), "tests", "warned", /failed, as on the base/);
  });
}
