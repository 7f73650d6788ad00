import { posix } from "node:path";
import { ignoresFailures, JVM_BUILD } from "../../settings/jvm_builds.ts";
import type { TestReport } from "../../results.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { Hooks, Invocation, Machine, Request, Runner } from "../runner.ts";
import { builtCoverage, builtReports, hasTests, JVM } from "./ecosystem.ts";

const BUILD_FILE = /^(?:build|settings)\.gradle(?:\.kts)?$/;

/**
 * Gradle's own reports give display names, which lead to no source, so this writes them with the names of the methods.
 * Namesakes within a JVM are numbered: a retry gets a new JVM, and so is all that repeats a name.
 */
const REPORTER = `
class NoxReporter implements TestListener {
  File folder
  List cases = []
  Map counts = [:]
  void beforeSuite(TestDescriptor suite) {}
  void beforeTest(TestDescriptor test) {}
  void afterTest(TestDescriptor test, TestResult result) { add(test, test.name, result) }
  void afterSuite(TestDescriptor suite, TestResult result) {
    def type = result.resultType.name()
    if (type == "FAILURE" && result.exceptions && suite.className) add(suite, "initializationError", result)
    if (type == "SKIPPED" && result.testCount == 0) add(suite, suite.name, result)
    if (suite.parent != null) return
    folder.mkdirs()
    cases.groupBy { it.owner.replaceAll(/[^\\w.$]/, "_").take(200) }.each { name, group ->
      new File(folder, "TEST-" + name + ".xml").withWriter("UTF-8") { write(new groovy.xml.MarkupBuilder(it), group) }
    }
  }
  void add(TestDescriptor test, String name, TestResult result) {
    def chain = [test]
    while (chain.last().parent != null) chain << chain.last().parent
    def owner = chain.findResult { it.className } ?: chain.last().name
    def count = counts.merge([chain.takeRight(2)*.name, owner, name], 1) { a, b -> a + b }
    def trace = new StringWriter()
    result.exceptions.each { it.printStackTrace(new PrintWriter(trace)) }
    cases << [owner: owner, name: count > 1 ? name + "[" + count + "]" : name, type: result.resultType.name(), trace: trace.toString()]
  }
  void write(xml, List group) {
    xml.testsuite(name: group[0].owner, tests: group.size(), failures: group.count { it.type == "FAILURE" }) {
      for (found in group) xml.testcase(classname: found.owner, name: found.name) {
        if (found.type == "FAILURE") xml.failure(found.trace.replaceAll(/[\\p{Cntrl}&&\\S]/, "?"))
        if (found.type == "SKIPPED") xml.skipped()
      }
    }
  }
}
`;

/** JaCoCo is used if Gradle already has it. `failFast` is set last, since `--fail-fast` comes after the build's settings. */
const INIT = `${REPORTER}
def asked = new groovy.json.JsonSlurper().parse(new File(System.getenv("NOX_HOOKS"), "request.json"), "UTF-8")
def classes = asked.only?.collect { it.file.replaceAll(/.*\\/|\\.\\w+$/, "") }
def cached = new File(gradle.gradleUserHomeDir, "caches/modules-2/files-2.1/org.jacoco/org.jacoco.ant").list()
if (System.getenv("NOX_OFFLINE")) gradle.startParameter.offline = true
if (!asked.bail) gradle.startParameter.continueOnFailure = true
allprojects {
  afterEvaluate { project ->
    if (asked.coverage && cached && project.plugins.hasPlugin("java")) {
      if (!project.plugins.hasPlugin("jacoco")) {
        project.apply plugin: "jacoco"
        project.jacoco.toolVersion = cached.max { it.tokenize(".").collect { it.padLeft(4) }.join() }
      }
      project.tasks.named("jacocoTestReport") { it.reports.xml.required.set(true) }
      project.tasks.named("test") { it.finalizedBy("jacocoTestReport") }
    }
    if (classes != null) project.tasks.withType(JacocoCoverageVerification).configureEach { it.enabled = false }
    project.tasks.withType(Test).configureEach { task ->
      def folder = project.file("build/test-results/" + task.name)
      task.reports.junitXml.required.set(false)
      task.outputs.dir(folder).withPropertyName("noxReports")
      task.addTestListener(new NoxReporter(folder: folder))
      boolean bail = asked.bail
      task.doFirst { it.failFast = bail }
      if (classes != null && task.filter.includePatterns.empty) {
        task.filter.failOnNoMatchingTests = false
        classes.each { name -> [name, "*." + name, "*." + name + '$*'].each { task.filter.includeTestsMatching(it) } }
      }
    }
  }
}
`;

/** `./gradlew` is not looked up on PATH. It finds the script in its home folder, where that is the command's own. */
function hooks({ files }: Request): Hooks {
  if (!files.paths.some((path) => BUILD_FILE.test(posix.basename(path)))) return {};
  return {
    ahead: `mkdir "$NOX_REPORTS/gradle.0"
export GRADLE_OPTS="$GRADLE_OPTS -Dorg.gradle.daemon=false"
[ "$HOME/\${NOX_HOOKS##*/}" != "$NOX_HOOKS" ] || { mkdir -p "$HOME/.gradle/init.d" && cp "$NOX_HOOKS/nox.gradle" "$HOME/.gradle/init.d"; }`,
    standIns: {
      gradle: '[ -f "$HOME/.gradle/init.d/nox.gradle" ] || set -- --init-script "$NOX_HOOKS/nox.gradle" "$@"',
    },
    support: { "nox.gradle": INIT },
  };
}

/** The wrapper can only start a Gradle that it has downloaded before. */
async function detect(files: TreeFiles, machine: Machine): Promise<string | undefined> {
  if (!files.paths.some((path) => BUILD_FILE.test(path)) || !hasTests(files)) return undefined;
  const wanted = /(gradle-[^/\s]+)\.zip/.exec(await files.text("gradle/wrapper/gradle-wrapper.properties"))
    ?.[1];
  const isDownloaded = (await machine.list(`${machine.home}/.gradle/wrapper/dists`)).includes(wanted ?? "");
  return files.has("gradlew") && (isDownloaded || !machine.has("gradle")) ? "./gradlew test" : "gradle test";
}

/** Exit 0 shows that a failure was made good by a retry, unless the build exits 0 anyway and has no retries. */
async function readTests(invocation: Invocation): Promise<TestReport | undefined> {
  const { files, passed } = invocation;
  const paths = files.paths.filter((path) => JVM_BUILD.test(path));
  const builds = await Promise.all(paths.map((path) => files.text(path)));
  const mayRetry = !builds.some(ignoresFailures) || builds.some((text) => /\bmaxRetries\b/.test(text));
  return await builtReports(invocation, ["build/test-results"], { repeatsAreRetries: passed && mayRetry });
}

export const GRADLE: Runner = {
  name: "gradle",
  ecosystem: JVM,
  detect,
  hooks,
  tests: readTests,
  coverage: (invocation) => builtCoverage(invocation, "build/reports/jacoco"),
  coverageHint: "apply the `jacoco` plugin, and run `gradle test jacocoTestReport` once",
};
