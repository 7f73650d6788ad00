import { ownReport } from "../../reports/own_report.ts";
import { v8Coverage } from "../../reports/v8_coverage.ts";
import type { Request, Runner } from "../runner.ts";
import { JAVASCRIPT, onStartOf, uses } from "./ecosystem.ts";
import { INSIDE_SUPPORT, measuredByV8 } from "./inside.ts";

/** It listens beside the project's own reporter. Every file still loads, since any may declare hooks for all. */
const LISTENER = `
const nox = require("./inside.cjs");
const results = new Map();
const loadErrors = [];
let hasEnded = false;
if (nox.adopt(() => hasEnded && { tests: [...results.values()], loadErrors })) {
  const exported = require("module").createRequire(require("fs").realpathSync(process.argv[1]))("mocha");
  // From version 12 on it is an ES module.
  const Mocha = exported.default || exported;
  // Tests see this process's arguments, so nox's are taken away. A mocha that restarts itself splits the option in two.
  const isHook = (given = "") => given.endsWith(process.env.NOX_HOOKS + "/mocha.cjs");
  process.argv = process.argv.filter((given, at, all) =>
    !isHook(given) && !(given === "--require" && isHook(all[at + 1])) && !(given === "--bail" && nox.request.bail));
  // Mocha has no titlePath before version 4.
  const nameOf = (test) =>
    (test.titlePath ? test.titlePath() : [test.parent && nameOf(test.parent), test.title]).filter(Boolean).join(" > ");
  const fileOf = (test) => test.file || (test.parent && fileOf(test.parent)) || "";
  const prune = (suite) => {
    suite.tests = suite.tests.filter((test) => nox.wants(fileOf(test), nameOf(test)));
    if (!nox.request.bail) suite.bail(false);
    suite.suites.forEach(prune);
  };
  const STATUSES = { pass: "passed", fail: "failed", pending: "skipped" };
  let outermost, loading;
  const { emit, run } = Mocha.Runner.prototype;
  Mocha.Runner.prototype.run = function (...given) {
    if (!outermost) prune(this.suite);
    return run.apply(this, given);
  };
  Mocha.Runner.prototype.emit = function (event, test, error) {
    if (event === "start" && !outermost) outermost = this;
    if (this === outermost && event === "end") hasEnded = true;
    if (this === outermost && STATUSES[event] && (results.get(test) || {}).status !== "failed") {
      const flaky = Boolean(test.currentRetry && test.currentRetry());
      const message = error ? nox.why(error) : "";
      results.set(test, { file: fileOf(test), name: nameOf(test), status: STATUSES[event], message, flaky });
    }
    return emit.apply(this, arguments);
  };
  const load = Mocha.prototype.loadFilesAsync;
  Mocha.prototype.loadFilesAsync = function (...given) {
    if (outermost) return load.apply(this, given);
    this.suite.on("pre-require", (_, file) => loading = require("path").resolve(file));
    return load.apply(this, given).catch((error) => {
      hasEnded = loadErrors.push({ file: loading || "", message: nox.why(error) });
      throw error;
    });
  };
}`;

function script(request: Request): string {
  return `
  ${request.only?.length === 0 ? "exit 0" : ""}
  begin mocha
  ${measuredByV8(request, "$out")}
  NOX_OUT=$out exec "$real" "$@" --require="$NOX_HOOKS/mocha.cjs" ${request.bail ? "--bail" : ""}`;
}

const PROGRAMS =
  "*/.bin/mocha | */.bin/_mocha | */bin/mocha | */bin/mocha.js | */bin/_mocha | */.bin/ts-mocha | */bin/ts-mocha";

export const MOCHA: Runner = {
  name: "mocha",
  ecosystem: JAVASCRIPT,
  detect: async (files) => await uses(files, "mocha") ? "mocha" : undefined,
  settings: /(?:^|\/)(?:\.mocharc(?:\.[^/]+)?|mocha\.opts)$/,
  sections: { "package.json": /^mocha$/ },
  hooks: (request) => ({
    standIns: onStartOf(PROGRAMS, script(request)),
    support: { ...INSIDE_SUPPORT, "mocha.cjs": LISTENER },
  }),
  tests: ownReport,
  coverage: v8Coverage,
};
