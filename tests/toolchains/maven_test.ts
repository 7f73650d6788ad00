import assert from "node:assert/strict";
import { directChecks } from "../support/projects/direct_checks.ts";
import { buildFile, MORE } from "../support/projects/more_runners.ts";
import { calculator } from "../support/projects/projects.ts";
import { runnerContract } from "../support/projects/runner_contract.ts";
import { useJava } from "./installed.ts";

runnerContract("maven", { prepare: useJava });

const testClass = (body) => ({
  [MORE.maven.testPath]: `package org.demo;\nimport org.junit.jupiter.api.*;\nclass CalcTest {\n${body}\n}\n`,
});

Deno.test("Maven's own retry is a flaky pass, a JVM that exits is no pass, and what does not compile is named", async () => {
  using scratch = calculator(
    MORE.maven,
    testClass(
      "static int tries; @Nested class Inner { @Test void again() { Assertions.assertTrue(tries++ > 0); } }",
    ),
  );
  useJava(scratch);
  await using checks = await directChecks(scratch);
  const retried = await checks.run({}, "mvn -B test -Dsurefire.rerunFailingTestsCount=1");
  assert.deepEqual(
    retried.tests.map(({ id, status, flaky }) => [id, status, flaky]),
    [[`${MORE.maven.testPath}::CalcTest > Inner > again`, "passed", true]],
    `${retried}`,
  );

  scratch.commit(testClass("@Test void leaves() { System.exit(0); }"));
  assert.match((await checks.run()).unreadable.tests.join(), /maven report is not whole/);

  scratch.commit(testClass("@Test void calls() { Calc.absent(); }"));
  const unbuilt = await checks.run();
  assert.deepEqual(unbuilt.loadErrors.map(({ file }) => file), [MORE.maven.testPath], `${unbuilt}`);
});

Deno.test("a class whose set-up fails is a file that did not load, and no test", async () => {
  using scratch = calculator(
    MORE.maven,
    testClass('@BeforeAll static void load() { Integer.parseInt("x"); } @Test void reads() {}'),
  );
  useJava(scratch);
  await using checks = await directChecks(scratch);
  const { tests, loadErrors } = await checks.run();
  assert.deepEqual([tests, loadErrors.map(({ file }) => file)], [[], [MORE.maven.testPath]]);
});

Deno.test("each test of TestNG is counted once", async () => {
  using scratch = calculator(MORE.maven, {
    "pom.xml": buildFile("testng.pom.xml"),
    [MORE.maven.testPath]:
      "package org.demo;\npublic class CalcTest { @org.testng.annotations.Test public void adds() {} }\n",
  });
  useJava(scratch);
  await using checks = await directChecks(scratch);
  const run = await checks.run();
  assert.deepEqual(run.tests?.map(({ name }) => name), ["CalcTest > adds"], `${run}`);
});
