import { lcovIn } from "../../reports/lcov.ts";
import { parseTap, type TapPoint } from "../../reports/tap.ts";
import { type TestReport, type TestResult, testResult, WHOLE_FILE } from "../../results.ts";
import { type Invocation, type Request, required, type Runner } from "../runner.ts";
import { dropping } from "../selection.ts";
import { JAVASCRIPT, onlyFiles, onStartOf, uses } from "./ecosystem.ts";

/** Settings go in the environment, where a version that does not know one ignores it. */
const UNMEASURED = "export TAP_ALLOW_INCOMPLETE_COVERAGE=1 TAP_ALLOW_EMPTY_COVERAGE=1 TAP_CHECK_COVERAGE=0";

/** tap always measures. It keeps its report in one of two places, by version. */
const REPORT_COVERAGE = `if [ -d .tap/coverage ]; then
    "$real" "$started" report --coverage-report=lcovonly >/dev/null 2>&1
    cp .tap/report/lcov.info "$out" 2>/dev/null
  elif [ -d .nyc_output ]; then
    "$real" "$started" --coverage-report=lcovonly >/dev/null 2>&1
    cp coverage/lcov.info "$out" 2>/dev/null
  fi`;

/** The TAP is taken from stdout, since tap's own copy in a file lacks the plan. */
function script(request: Request): string {
  return `
  case $2 in build | config | list | plugin | repl | replay | report | version*) break ;; esac
  ${dropping("--bail | -b")}
  ${onlyFiles(request)}
  begin tap
  ${request.only || request.bail ? UNMEASURED : ""}
  own=$(value --output-file "$@" || value -o "$@") && set -- "$@" --output-file=
  "$real" "$@" --reporter=tap ${request.bail ? "--bail" : ""} >"$out/tests.tap"
  status=$?
  tee \${own:+-- "$own"} <"$out/tests.tap"
  ${request.coverage ? REPORT_COVERAGE : ""}
  exit $status`;
}

/** The outermost points are files. Within them a subtest is a test, and any other point is an assertion. */
async function readTests(invocation: Invocation): Promise<TestReport> {
  const report: TestReport = { tests: [], loadErrors: [] };
  for (const point of parseTap(await required(invocation, "tests.tap"))) {
    const file = invocation.locate(point.name) ?? point.name;
    const tests = testsIn(point, file, []);
    const asserts = point.inner?.some((inner) => !isTest(inner));
    report.tests = report.tests.concat(tests);
    if (point.status === "failed" && !tests.some(({ status }) => status === "failed")) {
      if (point.inner?.some(({ status }) => status !== "failed")) {
        report.tests.push(testResult(file, WHOLE_FILE, "failed", messageOf(point)));
      } else report.loadErrors.push({ file, message: messageOf(point) });
    } else if (asserts || tests.length === 0) {
      const failed = point.inner?.find((inner) => !isTest(inner) && inner.status === "failed");
      const status = failed ? "failed" : point.status === "skipped" ? "skipped" : "passed";
      report.tests.push(testResult(file, WHOLE_FILE, status, failed && messageOf(failed)));
    }
  }
  return report;
}

function isTest({ inner, status }: TapPoint): boolean {
  return inner !== undefined || status === "skipped";
}

function testsIn({ inner = [] }: TapPoint, file: string, suites: readonly string[]): TestResult[] {
  return inner.filter(isTest).flatMap((point) => [
    testResult(file, [...suites, point.name].join(" > "), point.status, messageOf(point)),
    ...testsIn(point, file, [...suites, point.name]),
  ]);
}

function messageOf({ inner, name, detail }: TapPoint): string {
  const failed = inner?.find(({ status }) => status === "failed");
  return failed ? messageOf(failed) : `${name}\n${detail}`;
}

export const TAP: Runner = {
  name: "tap",
  ecosystem: JAVASCRIPT,
  detect: async (files) => await uses(files, "tap") ? "tap" : undefined,
  settings: /(?:^|\/)\.taprc$/,
  sections: { "package.json": /^tap$/ },
  hooks: (request) => ({
    standIns: onStartOf("*/.bin/tap | */tap/dist/esm/run.mjs | */tap/bin/run.js", script(request)),
  }),
  tests: readTests,
  coverage: lcovIn("lcov.info"),
};
