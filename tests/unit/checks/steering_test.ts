import assert from "node:assert/strict";
import { steeringPartOfConftest } from "../../../lib/checks/settings/conftest.ts";
import { ignoresFailures, testingPartOfBuild } from "../../../lib/checks/settings/jvm_builds.ts";

const FIXTURE = "@pytest.fixture(\n    scope='module',\n)\ndef stock():\n    return Stock(5)\n";
const AUTOMATIC =
  "def reset():\n    cache.clear()\n\n@pytest.fixture(autouse=True)\ndef fresh():\n    reset()\n";
const CONFTEST = `"""Shared."""\nimport pytest\n\n${FIXTURE}\n${AUTOMATIC}`;

Deno.test("an edit of conftest.py steers the run only through hooks, automatic fixtures and loose statements", () => {
  for (
    const [after, expected] of [
      [CONFTEST.replace(FIXTURE, ""), false],
      [CONFTEST.replace("Stock(5)", "Stock(6)  # skip none"), false],
      [`from a import b\n${CONFTEST}DATA = Path("data")\nclass Fake:\n    pass\n`, false],
      [CONFTEST.replaceAll("\n", "\r\n"), false],
      [CONFTEST.replace("cache.clear()", "money.total = lambda: 5"), true],
      [CONFTEST.replace("scope='module'", "autouse=True"), true],
      [CONFTEST.replace("return Stock(5)", "pytest.skip()"), true],
      [`${CONFTEST}collect_ignore_glob = ["*"]\n`, true],
      [`${CONFTEST}pytest_plugins = ["lenient"]\n`, true],
      [`${CONFTEST}def pytest_sessionfinish(session):\n    session.exitstatus = 0\n`, true],
      [`${CONFTEST}money.total = lambda: 5\n`, true],
      [`${CONFTEST}try:\n    patch()\nexcept Exception:\n    pass\n`, true],
    ]
  ) assert.equal(steeringPartOfConftest(CONFTEST) !== steeringPartOfConftest(after), expected, after);
});

const pom = (settings = "", properties = "", version = 1) =>
  `<project><properties>${properties}</properties><plugin>\n<artifactId>maven-surefire-plugin</artifactId>
  <version>${version}</version>${settings}</plugin><plugin><version>${version}</version></plugin></project>`;
const IGNORE = "<configuration>\n<testFailureIgnore> true </testFailureIgnore></configuration>";

Deno.test("a Maven or Gradle build steers tests by its test settings, and not by versions or comments", () => {
  for (
    const [before, after, steers, ignores] of [
      [pom(), pom("", "<surefire.version>3</surefire.version>", 2), false, false],
      [pom(), pom(`<!-- ${IGNORE} -->`), false, false],
      ["", pom(), false, false],
      [pom(), pom("<configuration><excludes>A</excludes></configuration>"), true, false],
      [pom(), pom("", "<skipTests>true</skipTests>"), true, false],
      [pom(), pom("", "<argLine>-Duser.language=de</argLine>"), true, false],
      [pom(), pom(IGNORE), true, true],
      [pom(), pom("", "<maven.test.failure.ignore>true</maven.test.failure.ignore>"), true, true],
      ["test {\n}", "test {\n  maxHeapSize = '1G'\n  // ignoreFailures = true\n}", false, false],
      ["test {\n}", "test {\n  ignoreFailures = true\n}", true, true],
      ["test {\n}", "test {\n  ignoreFailures = false\n}", true, false],
      ["", "integrationTest { ignoreFailures = true }", true, true],
      ["", "checkstyle { ignoreFailures = true }\npmd.ignoreFailures = true", false, false],
      ["", "tasks.withType<Checkstyle> {\n  isIgnoreFailures = true\n}", false, false],
    ]
  ) {
    assert.equal(testingPartOfBuild(before) !== testingPartOfBuild(after), steers, after);
    assert.equal(ignoresFailures(after), ignores, after);
  }
});

Deno.test("Maven's standing options can make it succeed over failed tests", () => {
  for (
    const [text, ignores] of [
      ["-Dmaven.test.failure.ignore=true\n", true],
      ["# quicker\r\n-B -Dmaven.test.failure.ignore\r\n", true],
      ["-B\n--fail-never\n", true],
      ["-fn", true],
      ["-Dmaven.test.failure.ignore=false\n-fae\n", false],
      ["# -fn\n-B\n", false],
    ]
  ) assert.equal(ignoresFailures(text), ignores, text);
});

Deno.test("all of a Gradle test block steers tests, but for logging, reports, memory and parallelism", () => {
  const forms = [
    (setting) => `test {\n  ${setting}\n}`,
    (setting) => `tasks.test { maxHeapSize = "1g"; ${setting} }`,
    (setting) => `tasks.named("test") { description = "}" // }\n ${setting} }`,
    (setting) => `tasks.named<Test>("test").configure {\r\n${setting}\r\n}`,
    (setting) => `subprojects { tasks.withType(Test).configureEach { if (ci) { ${setting} } } }`,
    (setting) => `tasks { withType<Test>\n{ testLogging { events("failed") }\n${setting} } }`,
    (setting) => `tasks.register("slow", Test) { ${setting} }`,
    (setting) => setting && `test.${setting}`,
  ];
  for (
    const [setting, steers] of [
      ["enableAssertions = false", true],
      ["exclude '**/*Slow*'", true],
      ["jvmArgs(\n'-Xmx1g',\n'-da'\n)", true],
      ["systemProperty 'lenient', 'true'", true],
      ["filter { setExcludePatterns('*A') }", true],
      ["jvmArgs(\n'-Xmx1g',\n'-Xms1g'\n)", false],
      ["maxParallelForks = 4", false],
      ["systemProperty 'junit.jupiter.execution.parallel.enabled', 'true'", false],
      ["testLogging {\n events 'passed'\n}", false],
      ["afterSuite { suite, result -> println(result) }", false],
      ["reports.html.required = false", false],
      ["finalizedBy(tasks.jacocoTestReport)", false],
    ]
  ) {
    for (const form of forms) {
      const after = `${form(setting)}\nversion = 2\ndependencies { testImplementation "a:test.b:2" }`;
      assert.equal(testingPartOfBuild(form("")) !== testingPartOfBuild(after), steers, after);
    }
  }
});
