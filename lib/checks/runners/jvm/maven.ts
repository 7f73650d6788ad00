import { shellQuote } from "../../../core/wording.ts";
import type { TestReport, WantedTest } from "../../results.ts";
import type { TreeFiles } from "../../tree_files.ts";
import {
  type Hooks,
  type Invocation,
  type Machine,
  type Request,
  type Runner,
  Unreadable,
} from "../runner.ts";
import { builtCoverage, builtReports, classOf, hasTests, JVM } from "./ecosystem.ts";

const INTEGRATION_TEST = /^IT|IT(?:Case)?$/;
const OWN_EXECUTIONS = /maven-surefire-plugin(?:(?!<\/plugin>)[^])*?<execution>/;

/** A method of the file's own class is named; for anything else, that class and those within it. */
function patternFor({ file, name }: WantedTest): string | undefined {
  const own = classOf(file);
  if (own === undefined || INTEGRATION_TEST.test(own)) return undefined;
  const method = new RegExp(`^${own} > (\\w+)$`).exec(name ?? "")?.[1];
  return method ? `${own}#${method}` : `${own},${own}$*`;
}

/** `-Dtest` overrides what a project includes and excludes, so it is not used where that could matter. */
function narrowed({ only }: Request, poms: readonly string[]): string[] {
  if (only === undefined) return [];
  const patterns = only.map(patternFor);
  const lenient = [
    "-Dsurefire.failIfNoSpecifiedTests=false",
    "-DfailIfNoTests=false",
    "-Djacoco.haltOnFailure=false",
  ];
  if (!patterns.every(Boolean) || poms.some((pom) => OWN_EXECUTIONS.test(pom))) return [];
  return [`-Dtest=${[...new Set(patterns)].join(",") || "NoTestIsWanted"}`, ...lenient];
}

/** Uses the newest JaCoCo that Maven already has. A project that names it starts the agent itself. */
function measured(poms: readonly string[]): string {
  const agent = poms.some((pom) => pom.includes("prepare-agent")) ? "" : '"$plugin:prepare-agent"';
  return `jar=$(ls "$HOME"/.m2/repository/org/jacoco/jacoco-maven-plugin/*/*.jar 2>/dev/null | sort -V | tail -n 1)
plugin=\${jar%/*} && plugin=org.jacoco:jacoco-maven-plugin:\${plugin##*/}
for phase in test package verify install; do
  [ "$jar" ] && has $phase "$@" && set -- ${agent} "$@" "$plugin:report" && break
done`;
}

/** Properties in MAVEN_OPTS also reach `./mvnw`. Failures are read from the reports, so that every module runs. */
async function hooks(request: Request): Promise<Hooks> {
  const { files, bail, coverage } = request;
  const poms = await Promise.all(files.endingWith("pom.xml").map((path) => files.text(path)));
  if (poms.length === 0) return {};
  const options = [...bail ? [] : ["-Dmaven.test.failure.ignore=true"], ...narrowed(request, poms)];
  return {
    ahead: `mkdir "$NOX_REPORTS/maven.0"\nexport MAVEN_OPTS="$MAVEN_OPTS "${shellQuote(options.join(" "))}`,
    standIns: { mvn: `${coverage ? measured(poms) : ""}\n[ -z "$NOX_OFFLINE" ] || set -- --offline "$@"` },
  };
}

async function readTests(invocation: Invocation): Promise<TestReport | undefined> {
  if (
    /The forked VM terminated without properly saying goodbye|There was a timeout (?:or other error )?in the fork/
      .test(invocation.output)
  ) {
    throw new Unreadable("is not whole: the JVM that ran the tests ended before they did");
  }
  return await builtReports(invocation, ["target/surefire-reports", "target/failsafe-reports"]);
}

/** Java finds a module's descriptor for a later release only in its jar, so those that need it must be packaged. */
async function detect(files: TreeFiles, machine: Machine): Promise<string | undefined> {
  if (!files.has("pom.xml") || !hasTests(files)) return undefined;
  const needsJars = files.endingWith("pom.xml").length > 1 &&
    (await files.grep("<multiReleaseOutput>true", "*pom.xml")).length > 0;
  const program = files.has("mvnw") && !machine.has("mvn") ? "./mvnw" : "mvn";
  return `${program} --batch-mode ${needsJars ? "package" : "test"}`;
}

export const MAVEN: Runner = {
  name: "maven",
  ecosystem: JVM,
  detect,
  settings: /(?:^|\/)(?:\.mvn\/(?:maven|jvm)\.config|junit-platform\.properties|testng\.xml)$/,
  hooks,
  tests: readTests,
  coverage: (invocation) => builtCoverage(invocation, "target/site/jacoco"),
  coverageHint:
    "run `mvn org.jacoco:jacoco-maven-plugin:prepare-agent test org.jacoco:jacoco-maven-plugin:report` once",
};
