import { jestReport } from "../../reports/jest_report.ts";
import { lcovIn } from "../../reports/lcov.ts";
import type { Request, Runner } from "../runner.ts";
import { dropping, droppingWithCount } from "../selection.ts";
import { JAVASCRIPT, JEST_CACHE, namePattern, onStartOf, uses } from "./ecosystem.ts";

/** Paths on the command line would add to the project's own, where a filter takes from them. */
const FILTER = `
const { root, only } = require("./request.json");
const manifest = require("module").createRequire(require("fs").realpathSync(process.argv[1]))("../package.json");
const wanted = new Set(only.map(({ file }) => root + "/" + file));
module.exports = (paths) => ({
  filtered: paths.filter((path) => wanted.has(path)).map((test) => parseInt(manifest.version) < 30 ? { test } : test),
});`;

/** When jest bails, it exits without writing its own report. */
const BAIL_REPORTER = `
module.exports = class {
  onRunComplete(_, { testResults }) {
    const suites = testResults.map((suite) => ({
      name: suite.testFilePath,
      status: suite.testExecError ? "failed" : "passed",
      message: suite.failureMessage,
      assertionResults: suite.testResults.map(({ failureDetails, ...test }) => test),
    }));
    require("fs").writeFileSync(process.env.NOX_JEST_REPORT, JSON.stringify({ testResults: suites }));
  }
};`;

/** Tests that run in jest's own process see its arguments, so nox's are taken away once jest has read them. */
const OWN_ARGUMENTS = `
const own = new Set((process.env.NOX_OWN_ARGUMENTS || "").split("\\n"));
delete process.env.NOX_OWN_ARGUMENTS;
process.execArgv = process.execArgv.filter((option) => !option.endsWith("/jest_arguments.cjs"));
// Behind a loader of modules, jest starts some turns later.
setImmediate(function hide() {
  if (!Object.keys(require.cache).some((path) => path.includes("/jest-cli/"))) return setImmediate(hide).unref();
  process.argv = process.argv.filter((given, at) => at < 2 || own.has(given));
});`;

const NARROWED = `${dropping("--coverageThreshold=*")}
  set -- "$@" --coverageThreshold={} --passWithNoTests
  has --filter "$@" || set -- "$@" --filter="$NOX_HOOKS/jest_filter.cjs"`;

/** A project may measure in its settings, which only slows a run that asks whether any test fails. */
const UNMEASURED = `${dropping("--coverage | --collectCoverage | --no-coverage | --coverage=*")}
  set -- "$@" --coverage=false`;

/** What jest has transformed is kept by its content, so one tree's serves the next. */
const CACHED = `cache=$HOME/${JEST_CACHE.path}
  has --cacheDirectory "$@" || { mkdir -p "$cache" && : >"$cache/${JEST_CACHE.mark}" && set -- "$@" --cacheDirectory="$cache"; }`;

const MEASURED =
  `has --coverageDirectory "$@" || has --no-coverage "$@" || [ "$(value --coverage "$@")" = false ] ||
    set -- "$@" --coverage --coverageReporters=lcovonly --coverageDirectory="$out/coverage"`;

/** Those of Create React App hand their arguments to jest, if the first is `test`. */
const PROGRAMS = "*/.bin/jest | */bin/jest.js | */.bin/react-scripts | */bin/react-scripts.js";

function script(request: Request): string {
  return `
  case $started in *react-scripts | *react-scripts.js) has test "$@" || break ;; esac
  begin jest
  export NOX_OWN_ARGUMENTS="$(printf '%s\\n' "$@")"
  set -- --require="$NOX_HOOKS/jest_arguments.cjs" "$@"
  ${request.only ? NARROWED : ""}
  ${namePattern(request)}
  ${request.coverage ? MEASURED : request.only || request.bail ? UNMEASURED : ""}
  ${CACHED}
  ${droppingWithCount("--bail | --bail=* | --no-bail | -b")}
  set -- "$@" --bail=${Number(request.bail)}
  if ${request.bail}; then
    export NOX_JEST_REPORT="$out/tests.json"
    exec "$real" "$@" --reporters=default --reporters="$NOX_HOOKS/jest_bail.cjs"
  fi
  own=$(value --outputFile "$@") && then_copy "$own" "$out/tests.json" "$real" "$@" --json
  exec "$real" "$@" --json --outputFile="$out/tests.json"`;
}

export const JEST: Runner = {
  name: "jest",
  ecosystem: JAVASCRIPT,
  detect: async (files) => await uses(files, "jest") ? "jest" : undefined,
  settings: /(?:^|\/)jest\.(?:[\w-]+\.)?(?:config|projects|setup|conf|preset|shared|base|common)\.[^/]+$/,
  sections: { "package.json": /^jest$/ },
  hooks: (request) => ({
    standIns: onStartOf(PROGRAMS, script(request)),
    support: {
      "jest_filter.cjs": FILTER,
      "jest_bail.cjs": BAIL_REPORTER,
      "jest_arguments.cjs": OWN_ARGUMENTS,
    },
  }),
  tests: jestReport,
  coverage: lcovIn("coverage/lcov.info"),
};
