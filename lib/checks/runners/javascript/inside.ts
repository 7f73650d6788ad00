import type { Hooks, Request } from "../runner.ts";

/** What the hooks that run inside a Node.js runner share. A report is written as the process exits. */
const INSIDE = `
const fs = require("fs");
const request = exports.request = require("./request.json");
const wanted = (file) => (request.only || []).filter((test) => request.root + "/" + test.file === file);
exports.wantsFile = (file) => !request.only || wanted(file).length > 0;
exports.wants = (file, name) => !request.only || wanted(file).some((test) => (test.name || name) === name);
exports.why = (error) => String(error && (error.stack || error.message) || error);

let out, finish, crash;
process.on("uncaughtExceptionMonitor", (error) => crash = exports.why(error));
process.on("exit", () => {
  const report = finish && finish(crash);
  if (report) fs.writeFileSync(out + "/tests.json", JSON.stringify(report));
});

/** Takes over the folder that a stand-in began, so that no process which this one starts does. */
exports.adopt = (report) => {
  out = process.env.NOX_OUT;
  delete process.env.NOX_OUT;
  return finish = out && report;
};

exports.begin = (runner, report) => {
  const reports = process.env.NOX_REPORTS;
  delete process.env.NOX_REPORTS;
  for (let n = 1; reports && !out; n++) {
    try {
      fs.mkdirSync(reports + "/" + runner + "." + n);
      out = reports + "/" + runner + "." + n;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
  }
  return reports && (finish = report);
};

const isOwn = (path) => path.startsWith(request.root + "/") && !path.includes("/node_modules/");

/** The project's file whose top level led to this call. */
exports.caller = () => {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 50 });
  const names = new Error().stack.map((site) => site.getFileName() || "");
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const paths = names.map((name) => name.startsWith("file:") ? require("url").fileURLToPath(name) : name);
  const end = paths.findIndex((path, at) => path.startsWith("node:internal/modules") && paths.slice(0, at).some(isOwn));
  return paths.slice(0, end < 0 ? undefined : end).filter(isOwn).pop() || process.argv[1];
};

/** For a runner that has no word for a crash: the test that was running failed, and with none, a file did not load. */
exports.interrupted = (tests, running, crash) => {
  for (const test of running) Object.assign(test, { status: "failed", message: crash || "the process ended during it" });
  const paths = (crash || "").match(/\\/[^\\s():]+(?=:\\d)/g) || [];
  const file = paths.filter(isOwn).pop() || process.argv[1];
  return { tests, loadErrors: crash && running.size === 0 ? [{ file, message: crash }] : [] };
};`;

export const INSIDE_SUPPORT = { "inside.cjs": INSIDE };

/** Shell that has V8 write coverage into `folder`. Where c8 or nyc measures, its report is read instead. */
export function measuredByV8({ coverage }: Request, folder: string): string {
  return coverage ? `[ "$NODE_V8_COVERAGE$NYC_CONFIG" ] || export NODE_V8_COVERAGE="${folder}/v8"` : "";
}

/**
 * Hooks for a runner that is a library, which any `node FILE` may load. `source` runs ahead of every script, in
 * a project whose manifest names the runner, and does nothing until the runner is loaded.
 */
export async function libraryHooks(runner: string, source: string, request: Request): Promise<Hooks> {
  if ((await request.files.grep(`"${runner}[" ]`, "*package.json")).length === 0) return {};
  const node = `
for started; do case $started in -*) ;; *) break ;; esac; done
case $started in
  */${runner} | */${runner}/bin*) ${measuredByV8(request, `$NOX_REPORTS/${runner}.0`)} ;;
  */node_modules/* | */bin/*) ;;
  *) ${measuredByV8(request, `$NOX_REPORTS/${runner}.0`)} ;;
esac
set -- --require="$NOX_HOOKS/${runner}.cjs" "$@"`;
  return {
    standIns: { node },
    ahead: `mkdir "$NOX_REPORTS/${runner}.0"`,
    support: { ...INSIDE_SUPPORT, [`${runner}.cjs`]: source },
  };
}
