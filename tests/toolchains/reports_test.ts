// What verify makes of each runner's coverage, load errors and own JUnit.
import assert from "node:assert/strict";
import { assertGate, calculator, ID_OF, PROJECTS, verifyEdit } from "../support/projects/projects.ts";

for (const [runner, { source, tests, sourcePath }] of Object.entries(PROJECTS)) {
  const id = ID_OF[runner];

  Deno.test(`with ${runner}, verify catches a new test that passes without the change, and lines that never ran`, async () => {
    using scratch = calculator(runner);
    const idle = { name: "add", title: "more", example: [20, 30, 50] };
    const result = await verifyEdit(scratch, {
      ...source("add", "sub", "mul"),
      ...tests("add", "sub", idle),
    });
    assertGate(result, "tests_bite", "warned", new RegExp(`^${id("more")} passes without the change$`));
    if (runner !== "cargo") {
      assertGate(
        result,
        "coverage",
        "warned",
        /under the floor of 85%/,
        new RegExp(`not run: ${sourcePath}:\\d+`),
      );
    }
    assert.equal(result.code, 0);
  });

  Deno.test(`with ${runner}, source that does not load fails the tests and loses none`, async () => {
    using scratch = calculator(runner);
    const result = await verifyEdit(scratch, source("add: a +* (", "sub"));
    assertGate(result, "tests", "failed", runner === "deno" ? /exited 1|did not load/ : /did not load: /);
    assertGate(result, "tests_kept", "not-reached");
    assert.equal(result.code, 4);
  });
}

const OWN_JUNIT = {
  "node:test": "node --test --test-reporter=junit --test-reporter-destination=$NOX_JUNIT",
  vitest: "vitest run --reporter=junit --outputFile=$NOX_JUNIT",
  pytest: "PYTHONPATH=src pytest --junitxml=$NOX_JUNIT --cov=src --cov-report=lcov:$NOX_LCOV",
  deno: "deno test --no-check --junit-path=$NOX_JUNIT",
};

for (const [runner, command] of Object.entries(OWN_JUNIT)) {
  Deno.test(`the JUnit that ${runner} itself writes gives each test once, under its file`, async () => {
    const { source, tests } = PROJECTS[runner];
    using scratch = calculator(runner, { "nox.toml": `[checks]\ntest = "${command}"\n` });
    const result = await verifyEdit(scratch, { ...source("add: b + a", "sub"), ...tests("add") });
    assertGate(result, "tests", "passed", /^1 passed with /);
    assertGate(
      result,
      "tests_kept",
      "failed",
      new RegExp(`^${ID_OF[runner]("sub")} passed on the base and is now gone$`),
    );
    assertGate(result, "coverage", "passed");
  });
}
