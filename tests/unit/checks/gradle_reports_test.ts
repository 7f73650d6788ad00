import assert from "node:assert/strict";
import { GRADLE } from "../../../lib/checks/runners/jvm/gradle.ts";

const passes = (name) => `<testcase classname="A" name="${name}"/>`;
const fails = (name, trace = "") =>
  `<testcase classname="A" name="${name}"><failure>${trace}</failure></testcase>`;
const inTestNg = (method) => `Error\n\tat org.testng.internal.invokers.${method}(Invoker.java:1)`;

async function outcomes(build, cases) {
  const { tests, loadErrors } = await GRADLE.tests({
    passed: true,
    files: { paths: ["build.gradle"], text: () => build, endingWith: () => [] },
    written: () => [`<testsuite>${cases}</testsuite>`],
  });
  return [...tests.map(({ status, flaky }) => flaky ? "flaky" : status), ...loadErrors.map(() => "class")];
}

Deno.test("a name that fails and then passes is no retry in a Gradle build that exits 0 without one", async () => {
  for (
    const [build, expected] of [
      ["test { retry { maxRetries = 1 } }", ["flaky"]],
      ["test { ignoreFailures = true }", ["failed", "passed"]],
      ["test { ignoreFailures = true; retry { maxRetries = 1 } }", ["flaky"]],
      ["checkstyle { ignoreFailures = true }", ["flaky"]],
    ]
  ) assert.deepEqual(await outcomes(build, fails("a") + passes("a")), expected, build);
});

Deno.test("a failed set-up or tear-down on the JVM is the failure of its class", async () => {
  for (
    const [found, expected] of [
      [fails("executionError"), "class"],
      [fails("initializationError[2]"), "class"],
      [fails("setUp", inTestNg("ConfigInvoker.invokeConfigurationMethod")), "class"],
      [fails("setUp", inTestNg("TestInvoker.invokeTestMethod")), "failed"],
      [fails("executionError()"), "failed"],
    ]
  ) assert.deepEqual(await outcomes("", found), [expected], found);
});
