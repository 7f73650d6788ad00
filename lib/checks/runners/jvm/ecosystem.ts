import { posix } from "node:path";
import { parseJacoco } from "../../reports/jacoco.ts";
import { type JunitCase, parseJunit } from "../../reports/junit.ts";
import { addLine } from "../../reports/lcov.ts";
import {
  type Coverage,
  type LoadError,
  type TestReport,
  type TestResult,
  testResult,
} from "../../results.ts";
import { startsProgram } from "../../scripts.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { Ecosystem, Invocation } from "../runner.ts";

export const JVM: Ecosystem = {
  files: /\.(?:java|kt|groovy|scala)$/,
  resolves: /(?:^|\/)(?:pom\.xml|build\.gradle(?:\.kts)?|libs\.versions\.toml|gradle\.lockfile)$/,
  manifests: /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/,
  isOftenBeside: true,
  testedBy: (script) =>
    ["mvn", "./mvnw", "gradle", "./gradlew"].some((program) => startsProgram(script, program)),
  output:
    /(?:^|\/)(?:target|\.gradle|\.kotlin|build\/(?:classes|generated|jacoco|libs|reports|resources|test-results|tmp))\//,
};

const EXTENSIONS = ["java", "kt", "groovy", "scala"];
const COMPILE_ERROR =
  /^(?:\[ERROR\] |e: )?((?:file:\/\/)?\/[^\n:]+\.(?:java|kt)):(?:\[[\d,]+\]|\d+: error:|\d+:\d+) (.*)/gm;
const CLASS_FAILURE = /^(?:initializationError|executionError|classMethod)(?:\[\d+\])?$/;
const TESTNG_SET_UP = /\bat org\.testng\.[\w.]+\.invokeConfigurationMethod\(/;

export function hasTests({ paths }: TreeFiles): boolean {
  return paths.some((path) => JVM.files.test(path) && /(?:^|\/)\w*[tT]ests?\//.test(path));
}

/** The simple name of a file's class, if it is safe as a word on any command line. */
export function classOf(file: string): string | undefined {
  return /(?:^|\/)(\w+)\.\w+$/.exec(file)?.[1];
}

/** The folders that a build may have written in. */
function modulesOf({ paths }: TreeFiles): string[] {
  const folders = paths.flatMap((path) => {
    if (JVM.manifests.test(posix.basename(path))) return posix.dirname(path);
    return JVM.files.test(path) ? /^(.*?)\/src\//.exec(path)?.[1] ?? [] : [];
  });
  return [...new Set(folders)];
}

/** The JUnit reports that a build left in these folders of its modules, and the files that did not compile. */
export async function builtReports(
  invocation: Invocation,
  folders: readonly string[],
  { repeatsAreRetries = false } = {},
): Promise<TestReport | undefined> {
  const { files, written, passed } = invocation;
  const tests: TestResult[] = [];
  const loadErrors = passed ? [] : compileErrors(invocation);
  for (const module of modulesOf(files)) {
    for (const folder of folders) {
      for await (const text of written(posix.join(module, folder), /^TEST-.*\.xml$/s)) {
        for (const found of parseJunit(text, { repeatsAreRetries })) {
          const result = resultOf(found, module, files);
          if (isOfWholeClass(found)) loadErrors.push({ file: result.file, message: result.message });
          else tests.push(result);
        }
      }
    }
  }
  return tests.length + loadErrors.length > 0 ? { tests, loadErrors } : undefined;
}

/** A failed set-up or tear-down is reported as a test, which is gone once that is mended. TestNG's has its method's name. */
function isOfWholeClass({ classname, name, status, message }: JunitCase): boolean {
  return status === "failed" &&
    (["", classname].includes(name) || CLASS_FAILURE.test(name) || TESTNG_SET_UP.test(message));
}

/** The class may be given by its display name, and then the suite has the real one. */
function resultOf(found: JunitCase, module: string, files: TreeFiles): TestResult {
  const { classname, suites, name, status, message, wasRetried } = found;
  const sourceOfClass = (full: string): string | undefined => {
    const path = full.replace(/\$.*/s, "").replaceAll(".", "/");
    return EXTENSIONS.map((extension) => sourceIn(module, `${path}.${extension}`, files)).find(Boolean);
  };
  const file = [classname, ...suites].map(sourceOfClass).find(Boolean) ?? classname;
  const classes = classname.replace(/^(?:\w+\.)+/, "").split("$");
  return testResult(
    file,
    [...classes, name.replace(/\(\)$/, "")].filter(Boolean).join(" > "),
    status,
    message,
    wasRetried,
  );
}

/** A file whose folder is not its package's is still found, if its name is the only one. */
function sourceIn(module: string, suffix: string, files: TreeFiles): string | undefined {
  const inModule = (path: string): boolean => module === "." || path.startsWith(`${module}/`);
  const exact = files.endingWith(suffix).filter(inModule).sort((a, b) => a.length - b.length)[0];
  const named = files.endingWith(posix.basename(suffix)).filter(inModule);
  return exact ?? (named.length === 1 ? named[0] : undefined);
}

function compileErrors({ output, locate }: Invocation): LoadError[] {
  const errors = [...output.matchAll(COMPILE_ERROR)].map(([, path = "", message = ""]) => ({
    path,
    message,
  }));
  return [...Map.groupBy(errors, ({ path }) => locate(path) ?? path)]
    .map(([file, group]) => ({
      file,
      message: [...new Set(group.map(({ message }) => message))].join("\n"),
    }));
}

/** The JaCoCo reports that a build left in this folder of its modules. */
export async function builtCoverage(
  { files, written }: Invocation,
  folder: string,
): Promise<Coverage | undefined> {
  const coverage: Coverage = new Map();
  for (const module of modulesOf(files)) {
    for await (const text of written(posix.join(module, folder), /^jacoco\w*\.xml$/)) {
      for (const [source, lines] of parseJacoco(text)) {
        const file = sourceIn(module, source, files) ?? sourceIn(".", source, files) ?? source;
        for (const [line, ran] of lines) addLine(coverage, file, line, ran);
      }
    }
  }
  return coverage.size > 0 ? coverage : undefined;
}
