import { bunReport } from "../../reports/bun_report.ts";
import { lcovIn } from "../../reports/lcov.ts";
import type { Request, Runner } from "../runner.ts";
import { dropping, droppingWithCount } from "../selection.ts";
import { JAVASCRIPT, namePattern, onlyFiles } from "./ecosystem.ts";

/** Before 1.2.20 a report has no suites, and before 1.5 the last line of a function counts as run when it is not. */
const WITHOUT_SUITES = "0.* | 1.[01].* | 1.2.? | 1.2.1?";
const MEASURED = `case $version in 1.[0-4].*) ;; *)
    has --coverage-dir "$@" || set -- "$@" --coverage --coverage-reporter=lcov --coverage-dir="$out/coverage" ;;
  esac`;

/** A place that the project's settings give for the report outranks one on the command line. */
const REPORTING = `own=$(sed -n 's/^[^#]*junit *= *.\\([^"'\\'']*\\).*/\\1/p' bunfig.toml 2>/dev/null)
  if [ "$own" ] || own=$(value --reporter-outfile "$@"); then mkdir -p -- "$(dirname -- "$own")" && rm -f -- "$own"
  else set -- "$@" --reporter=junit --reporter-outfile="$out/junit.xml"
  fi`;

/** Its output goes to a file, since a pipe would wait for any server that a test leaves running. */
function script(request: Request): string {
  return `
for verb; do case $verb in -*) ;; *) break ;; esac; done
if [ "$verb" = test ] && ! has --help "$@" && ! has --filter "$@" && ! has --workspaces "$@"; then
  version=$("$real" --version)
  case $version in ${WITHOUT_SUITES}) exec "$real" "$@" ;; esac
  ${onlyFiles(request)}
  ${namePattern(request, "--test-name-pattern")}
  begin bun
  ${request.coverage ? MEASURED : request.only ? dropping("--coverage") : ""}
  ${droppingWithCount("--bail | --bail=*")}
  ${request.bail ? 'case $version in 1.[23].*) ;; *) set -- "$@" --bail=1 ;; esac' : ""}
  ${REPORTING}
  "$real" "$@" 2>"$out/printed"
  status=$?
  cat "$out/printed" >&2
  [ -f "$own" ] && cp -- "$own" "$out/junit.xml"
  exit $status
fi`;
}

export const BUN: Runner = {
  name: "bun",
  ecosystem: JAVASCRIPT,
  detect: async (files) =>
    (await files.grep("from [\"']bun:test[\"']", "*[jt]s*")).length > 0 ? "bun test" : undefined,
  sections: { "bunfig.toml": /^(?:test|preload)$/ },
  hooks: (request) => ({ standIns: { bun: script(request) } }),
  tests: bunReport,
  coverage: lcovIn("coverage/lcov.info"),
  coverageHint: "use Bun 1.5 or later",
};
