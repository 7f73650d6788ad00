import assert from "node:assert/strict";
import { directChecks } from "../support/projects/direct_checks.ts";
import { MORE } from "../support/projects/more_runners.ts";
import { calculator } from "../support/projects/projects.ts";
import { runnerContract } from "../support/projects/runner_contract.ts";
import { useJava } from "./installed.ts";

runnerContract("gradle", { prepare: useJava, picks: false });

const TESTS = `package org.demo;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

@DisplayName("The calculator") @TestMethodOrder(MethodOrderer.MethodName.class)
class CalcTest {
  @ParameterizedTest @ValueSource(ints = 2) void a(int n) { Assertions.fail("<odd>"); }
  @ParameterizedTest @ValueSource(ints = 2) void b(int n) throws Exception { Thread.sleep(2000); }
  @ParameterizedTest @NullSource void c(java.sql.Date day) { Assertions.fail(); }
  @ParameterizedTest @NullSource void c(java.util.Date day) {}
  @Disabled @ParameterizedTest @NullSource void d(String text) {}
  @Nested @DisplayName("within") class Inner { @Test @DisplayName("does it") void e() {} }
  @AfterAll static void close() { throw new IllegalStateException(); }
}
`;

Deno.test("Gradle names tests by their methods and runs them all, in a build that fails fast and ignores failures", async () => {
  const { testPath, files } = MORE.gradle;
  using scratch = calculator(MORE.gradle, {
    [testPath]: TESTS,
    "build.gradle": `${files["build.gradle"]}test { failFast = true; ignoreFailures = true }\n`,
  });
  useJava(scratch);
  await using checks = await directChecks(scratch);
  const run = await checks.run();
  assert.deepEqual(run.tests?.map(({ name, status }) => `${name} ${status}`).sort(), [
    "CalcTest > Inner > e passed",
    "CalcTest > a(int)[1] failed",
    "CalcTest > b(int)[1] passed",
    "CalcTest > c(Date)[1] failed",
    "CalcTest > c(Date)[1][2] passed",
    "CalcTest > d(String) skipped",
  ], `${run}`);
  assert.match(run.tests.find(({ status }) => status === "failed").message, /<odd>/);
  assert.deepEqual(run.loadErrors.map(({ file }) => file), [testPath]);
});
