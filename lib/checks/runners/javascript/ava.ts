import { ownReport } from "../../reports/own_report.ts";
import { v8Coverage } from "../../reports/v8_coverage.ts";
import type { Request, Runner } from "../runner.ts";
import { dropping, wantedNames, words } from "../selection.ts";
import { JAVASCRIPT, onlyFiles, onStartOf, uses } from "./ecosystem.ts";
import { INSIDE_SUPPORT, measuredByV8 } from "./inside.ts";

/** AVA's TAP shortens a file's path by what it shares with the other files, so its own events are read instead. */
const LISTENER = `
const nox = require("./inside.cjs");
const results = new Map();
const loadErrors = [];
const CRASHES = /^(?:uncaught-exception|unhandled-rejection|internal-error|missing-ava-import|process-exit|timeout)$/;
const why = (error = {}) =>
  [error.message, ...(error.formattedDetails || error.values || []).map((part) => part.formatted), error.stack]
    .filter(Boolean).join("\\n");
function hear({ type, testFile: file = "", title: name, err, knownFailing }) {
  const set = (status, message) => results.set(file + "\\0" + name, { file, name, status, message });
  if (type === "selected-test") set("skipped");
  if (type === "test-passed") set(knownFailing ? "skipped" : "passed");
  if (type === "test-failed" || type === "hook-failed") set("failed", why(err));
  if (CRASHES.test(type)) loadErrors.push({ file, message: why(err) || type });
}
let isListening = false;
if (nox.adopt(() => isListening && { tests: [...results.values()], loadErrors })) {
  const program = require("url").pathToFileURL(require("fs").realpathSync(process.argv[1]));
  import(program.href.replace(/(entrypoints\\/)?[^/]+$/, "lib/run-status.js")).then(({ default: RunStatus }) => {
    const { emitStateChange } = RunStatus.prototype;
    RunStatus.prototype.emitStateChange = function (event) {
      isListening = true;
      hear(event);
      return emitStateChange.call(this, event);
    };
  });
}`;

function script(request: Request): string {
  const names = wantedNames(request.only);
  const matches = names?.some((name) => /[*!\\]/.test(name))
    ? undefined
    : names?.map((name) => `--match=${name}`);
  return `
  case $2 in reset-cache | debug) break ;; esac
  ${dropping("--fail-fast | --no-fail-fast")}
  ${onlyFiles(request)}
  begin ava
  ${measuredByV8(request, "$out")}
  ${matches ? `has --match "$@" || has -m "$@" || set -- "$@" ${words(matches)}` : ""}
  NOX_OUT=$out exec "$real" --require="$NOX_HOOKS/ava.cjs" "$@" ${
    request.bail ? "--fail-fast" : "--no-fail-fast"
  }`;
}

export const AVA: Runner = {
  name: "ava",
  ecosystem: JAVASCRIPT,
  detect: async (files) => await uses(files, "ava") ? "ava" : undefined,
  settings: /(?:^|\/)ava\.config\.[^/]+$/,
  sections: { "package.json": /^ava$/ },
  hooks: (request) => ({
    standIns: onStartOf("*/.bin/ava | */ava/entrypoints/cli.*js | */ava/cli.js", script(request)),
    support: { ...INSIDE_SUPPORT, "ava.cjs": LISTENER },
  }),
  tests: ownReport,
  coverage: v8Coverage,
};
