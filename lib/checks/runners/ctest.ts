import { posix } from "node:path";
import { isTestPath } from "../../languages/paths.ts";
import { type JunitCase, parseJunit } from "../reports/junit.ts";
import { type LoadError, type TestReport, testResult } from "../results.ts";
import { allOf, makeTarget, startsProgram } from "../scripts.ts";
import type { TreeFiles } from "../tree_files.ts";
import {
  type Ecosystem,
  type Hooks,
  type Invocation,
  type Request,
  required,
  type Runner,
} from "./runner.ts";
import { dropping, literal, wantedNames, words } from "./selection.ts";

const BUILD = "cmake-build-nox";
const SOURCE = /\.(?:c|cc|cpp|cxx|cu|m|mm|f90)$/i;

const ECOSYSTEM: Ecosystem = {
  files: /\.(?:c|cc|cpp|cxx|cu|m|mm|f90)$|(?:^|\/)CMakeLists\.txt$/i,
  manifests: /^CMakeLists\.txt$/,
  isOftenBeside: true,
  testedBy: (script) => startsProgram(script, "ctest"),
  output: new RegExp(`(?:^|/)${BUILD}/`),
};

const COMPILE_ERROR =
  /^(?:\S+ld: )?([^\s:]+):(?:\d+(?::\d+)?|\(\S+\)): (?:fatal )?(error: .*|undefined reference .*)/gm;

/** Only CTest's summary says how a program died that printed nothing. */
const CRASH = /^\s+\d+ - (.+) \((SEGFAULT|ILLEGAL|NUMERICAL|Subprocess aborted|Bus error)\)/gm;

/** What GoogleTest, doctest and Catch2 print around a failure, and of the cases that pass. */
const BANNER =
  /^(?:Running main\(\) from .*|Note: Google Test filter = .*|\[(?:[-=]{10}| RUN {6}| {7}OK | {2}PASSED {2})\].*|\[doctest\] .*|[-=.~]{70,}|\S+ is a Catch2? v.*|Run with -\? for options|Randomness seeded to: .*|Filters: .*|(?:test cases|assertions): +\d+ .*|\S+:\d+:(?=\nTEST )|)\n/gm;

const TEST_OPTION =
  /^\s*(?:cmake_dependent_)?option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_?(?:UNIT_?)?TEST(?:S|ING)?|[A-Z\d]+_TEST(?:S|ING)?)\s/gim;

/** A hand-written `make test` beside CTest may be another suite, so both run. */
async function detect(files: TreeFiles): Promise<string | undefined> {
  const top = await files.text("CMakeLists.txt");
  if (!/^\s*project\s*\(/im.test(top)) return undefined;
  const enabling = await files.grep(
    "^[^#]*(enable_testing|ENABLE_TESTING|(include|INCLUDE) *\\( *CTest)",
    "*CMakeLists.txt",
  );
  if (enabling.length === 0) return undefined;
  const options = [...new Set([...top.matchAll(TEST_OPTION)].map(([, name]) => ` -D${name}=ON`))].join("");
  const ctest =
    `cmake -S . -B ${BUILD}${options} && cmake --build ${BUILD} --parallel "$(getconf _NPROCESSORS_ONLN)" && ` +
    `ctest --test-dir ${BUILD} --output-on-failure`;
  const make = await makeTarget(files, "test");
  return allOf(
    make && (await files.grep("ctest|cmake", "*akefile")).every(({ path }) => path.includes("/"))
      ? [ctest, make]
      : [ctest],
  );
}

function hooks({ only, bail, files }: Request): Hooks {
  if (files.endingWith("CMakeLists.txt").length === 0) return {};
  const names = wantedNames(only)?.map((name) => literal(name).replace(" > ", "(\\.| > )"));
  const pattern = `has -R "$@" || has --tests-regex "$@" || set -- "$@" ${
    words(["-R", `^(${names?.join("|")})$`])
  }`;
  const ctest = `
for option in -N --show-only --version --help -S --build-and-test; do has $option "$@" && exec "$real" "$@"; done
"$real" --help | grep -q -e --output-junit || exec "$real" "$@"
${only?.length === 0 ? "exit 0" : ""}
begin ctest
${names ? pattern : ""}
${bail ? 'set -- "$@" --stop-on-failure' : dropping("--stop-on-failure")}
if own=$(value --output-junit "$@"); then
  case $own in /*) ;; *) own=$(value --test-dir "$@" || echo .)/$own ;; esac
  then_copy "$own" "$out/junit.xml" "$real" "$@"
fi
exec "$real" "$@" --output-junit "$out/junit.xml"`;
  return { standIns: { ctest }, ahead: 'mkdir "$NOX_REPORTS/ctest.0"' };
}

async function readTests(invocation: Invocation): Promise<TestReport | undefined> {
  if (!invocation.hasBegun) {
    const loadErrors = invocation.passed ? [] : compileErrors(invocation);
    return loadErrors.length > 0 ? { tests: [], loadErrors } : undefined;
  }
  const place = await placer(invocation.files);
  const crashes = new Map(
    [...invocation.output.matchAll(CRASH)].map(([, name = "", how]) => [name, `its program crashed: ${how}`]),
  );
  const tests = parseJunit(await required(invocation, "junit.xml")).map((found) => {
    const { file, name } = place(found.name);
    const said = found.output.replace(BANNER, "");
    return testResult(file, name, statusOf(found), said || crashes.get(found.name) || found.message);
  });
  return { tests, loadErrors: [] };
}

/** CTest reports a test whose program is missing as skipped, and counts it as failed. */
function statusOf({ status, message }: JunitCase): JunitCase["status"] {
  return status === "skipped" && !/^(?:SKIP_|Disabled|$)/.test(message) ? "failed" : status;
}

/** CTest knows only names: those of GoogleTest, Catch2 and doctest, of a test's program, or of an `add_test`. */
async function placer(files: TreeFiles): Promise<(name: string) => { file: string; name: string }> {
  const declared = new Map<string, { file: string; name: string }>();
  const lists = await files.grep('add_test *\\( *(NAME +)?"?[^ )"]+', "*CMakeLists.txt");
  const listed = lists.map(({ path, match }) => ({
    file: path,
    name: match.replace(/^add_test *\( *(?:NAME +)?"?/, ""),
  }));
  for (const test of listed) declared.set(test.name, test);
  // A loop or a function fills a variable into the name.
  const templates = await Promise.all(
    listed.flatMap(({ file, name }) => {
      const [start = "", end, ...more] = name.split(/\$\{\w+\}/);
      return end === undefined || more.length > 0 || start + end === "" ? [] : { file, start, end };
    }).map(async (each) => ({ ...each, words: new Set((await files.text(each.file)).split(/[\s"();]+/)) })),
  );
  const listOf = (name: string): string | undefined => {
    const fitting = templates.filter(({ start, end }) => name.startsWith(start) && name.endsWith(end));
    const spelling = fitting.find(({ start, end, words }) =>
      words.has(name.slice(start.length, name.length - end.length))
    );
    return (spelling ?? fitting[0])?.file;
  };
  const bare = (name: string): string => name.replace(/^tests?[-_]|[-_]tests?$/, "");
  const sources = files.paths.filter((path) => SOURCE.test(path) && isTestPath(path));
  const programs = new Map(sources.map((path) => [bare(posix.parse(path).name), path]));
  const macros = await files.grep(
    '^ *(TEST(_F|_P)? *\\([A-Za-z0-9_ ]+,[A-Za-z0-9_ ]+|TEST_CASE *\\( *"[^"]+)',
    "*.c*",
  );
  for (const { path, match } of macros) {
    const titles = match.includes('"')
      ? [match.replace(/^[^"]*"/, "")]
      : match.replace(/^[^(]*\(| /g, "").split(",");
    const name = titles.map((title) => title.replace(/^DISABLED_/, "")).join(" > ");
    declared.set(name.replace(" > ", titles.length > 1 ? "." : " > "), { file: path, name });
  }
  return (name) => {
    const parametrised = declared.get(/^(?:\w+\/)?(\w+\.\w+)\//.exec(name)?.[1] ?? "");
    if (parametrised) return { file: parametrised.file, name };
    const [known, program] = [declared.get(name), programs.get(bare(name))];
    return known && SOURCE.test(known.file)
      ? known
      : { file: program ?? known?.file ?? listOf(name) ?? "CMakeLists.txt", name };
  };
}

function compileErrors({ output, locate }: Invocation): LoadError[] {
  const errors = [...output.matchAll(COMPILE_ERROR)];
  return [...Map.groupBy(errors, ([, path = ""]) => locate(path) ?? path)]
    .map(([file, group]) => ({ file, message: group.map(([, , message]) => message).join("\n") }));
}

export const CTEST: Runner = {
  name: "ctest",
  ecosystem: ECOSYSTEM,
  detect,
  settings: /(?:^|\/)(?:CTestCustom\.cmake(?:\.in)?|CMakePresets\.json)$/,
  hooks,
  tests: readTests,
};
