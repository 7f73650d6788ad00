import * as z from "zod";
import { lcovIn } from "../../reports/lcov.ts";
import { parseReport } from "../../reports/report_json.ts";
import { type TestReport, testResult, WHOLE_FILE, withStack } from "../../results.ts";
import { type Request, required, type Runner, Unreadable } from "../runner.ts";
import { dropping, oneOf, wantedNames, words } from "../selection.ts";
import { coverageWrapper, JAVASCRIPT } from "./ecosystem.ts";

/** Node's own JUnit reporter names no files, and its LCOV reporter is newer than its coverage. */
const REPORTER = `
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
// Node counts a line as run if its indentation did, as before an arm that was not taken.
function sureLines({ path, lines = [], branches = [] }) {
  const untaken = new Set(branches.filter(({ count }) => count === 0).map(({ line }) => line));
  const text = untaken.size > 0 && existsSync(path) ? readFileSync(path, "utf8").split("\\n") : [];
  return lines.filter(({ line, count }) => !(count > 0 && untaken.has(line) && /^\\s*(?:[?:]|&&|[|]{2})/.test(text[line - 1])));
}
export default async function* (events) {
  const open = [];
  const tests = [];
  const stderr = {};
  for await (const { type, data } of events) {
    if (type === "test:start") open.splice(data.nesting, Infinity, { name: String(data.name), file: data.file });
    // From Node.js 22 on, the path is relative in this event and absolute in the others.
    if (type === "test:stderr") {
      const file = resolve(data.file);
      stderr[file] = ((stderr[file] ?? "") + data.message).slice(-4000);
    }
    if (type === "test:coverage") {
      const record = (file) =>
        ["SF:" + file.path, ...sureLines(file).map(({ line, count }) => "DA:" + line + "," + count), "end_of_record\\n"].join("\\n");
      writeFileSync(new URL("lcov.info", import.meta.url), data.summary.files.map(record).join(""));
    }
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    const isSuite = data.details?.type === "suite";
    // The tests of a skipped suite are never declared, so it stands for them.
    if (isSuite && !data.skip && (!error || error.failureType === "subtestsFailed")) continue;
    if (error && !data.todo) writeFileSync(new URL("failed", import.meta.url), "");
    const names = [...open.slice(0, data.nesting).map(({ name }) => name), String(data.name)];
    const printed = error && data.nesting === 0 && "exitCode" in error ? stderr[data.file] : undefined;
    tests.push({
      file: (data.nesting > 0 ? open[0]?.file : undefined) ?? data.file ?? "",
      names,
      status: data.skip || data.todo ? "skipped" : error ? "failed" : "passed",
      message: String(printed ?? error?.cause?.message ?? error?.message ?? ""),
      stack: String(error?.cause?.stack ?? "").slice(-4000),
    });
  }
  yield JSON.stringify(tests);
}
`;

/** Node has no filter of files and no way to stop early, so each file's process decides whether to run. */
const GATE = `
const fs = require("node:fs");
const { NOX_NODE_OUT: out, NODE_TEST_CONTEXT: isFile } = process.env;
if (out && isFile) {
  delete process.env.NOX_NODE_OUT;
  const { root, only, bail } = require("./request.json");
  const isWanted = !only || only.some(({ file }) => root + "/" + file === process.argv[1]);
  if (!isWanted || (bail && fs.existsSync(out + "/failed"))) {
    fs.appendFileSync(out + "/left-out", process.argv[1] + "\\n");
    process.exit(0);
  }
}`;

/** A name is matched at each level, and ` > ` may be part of one. */
function titlesIn(name: string): string[] {
  const parts = name.split(" > ");
  return parts.flatMap((_, first) =>
    parts.slice(first).map((_, more) => parts.slice(first, first + more + 1).join(" > "))
  );
}

function narrowed({ only, bail }: Request): string {
  if (only === undefined && !bail) return "";
  const titles = wantedNames(only)?.flatMap(titlesIn);
  return `export NOX_NODE_OUT="$out"
  ${dropping("--test-coverage-lines=* | --test-coverage-branches=* | --test-coverage-functions=*")}
  ${
    titles
      ? `has --test-name-pattern "$@" || set -- ${words([`--test-name-pattern=${oneOf(titles)}`])} "$@"`
      : ""
  }
  set -- --require="$NOX_HOOKS/node_gate.cjs" "$@"`;
}

function script(request: Request): string {
  return `${coverageWrapper(request)}
launcher= takes_options=1
case $1 in -*) ;; */tsx | */tsx/dist/cli.mjs) launcher=$1 ;; *) takes_options= ;; esac
if [ "$takes_options" ] && has --test "$@"; then
  ${request.only?.length === 0 ? "exit 0" : ""}
  begin node:test
  cp "$NOX_HOOKS/reporter.mjs" "$out"
  [ "$launcher" ] && shift
  ${narrowed(request)}
  has --test-reporter-destination "$@" || set -- --test-reporter-destination=stdout "$@"
  has --test-reporter "$@" || set -- --test-reporter=spec "$@"
  exec "$real" \${launcher:+"$launcher"} ${request.coverage ? "--experimental-test-coverage" : ""} \\
    --test-reporter="$out/reporter.mjs" --test-reporter-destination="$out/tests.json" "$@"
fi`;
}

const reportSchema = z.array(z.object({
  file: z.string(),
  names: z.array(z.string()).min(1),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string(),
  stack: z.string().default(""),
}));

export const NODE_TEST: Runner = {
  name: "node:test",
  ecosystem: JAVASCRIPT,
  async detect(files): Promise<string | undefined> {
    const isDeno = files.has("deno.json") || files.has("deno.jsonc");
    const users = isDeno ? [] : await files.grep("(from |require\\()[\"']node:test[\"']", "*test*[jt]s");
    return users.length > 0 ? "node --test" : undefined;
  },
  settings: /(?:^|\/)(?:node\.config\.json|\.(?:nyc|c8)rc(?:\.[^/]+)?)$/,
  sections: { "package.json": /^(?:c8|nyc)$/ },
  hooks: (request) => ({
    standIns: { node: script(request) },
    support: { "reporter.mjs": REPORTER, "node_gate.cjs": GATE },
  }),
  async tests(invocation): Promise<TestReport> {
    const { read, locate } = invocation;
    const text = await required(invocation, "tests.json");
    if (text === "") throw new Unreadable("is empty, so the runner did not finish");
    const leftOut = new Set((await read("left-out"))?.split("\n").map(locate));
    const report: TestReport = { tests: [], loadErrors: [] };
    for (const { file: printed, names, status, message, stack } of parseReport(text, reportSchema)) {
      const file = locate(printed) ?? printed;
      if (leftOut.has(file)) continue;
      // A file that declares no test, or that fails outside of one, is reported under its own path.
      const isFile = names.length === 1 && printed !== "" && `/${printed}`.endsWith(`/${names[0]}`);
      const name = isFile ? WHOLE_FILE : names.join(" > ");
      if (isFile && status === "failed") report.loadErrors.push({ file, message });
      else report.tests.push(withStack(testResult(file, name, status, message), stack));
    }
    return report;
  },
  coverage: lcovIn("lcov.info"),
};
