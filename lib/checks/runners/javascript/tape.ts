import { ownReportIfBegun } from "../../reports/own_report.ts";
import { v8Coverage } from "../../reports/v8_coverage.ts";
import type { Runner } from "../runner.ts";
import { JAVASCRIPT, uses } from "./ecosystem.ts";
import { libraryHooks } from "./inside.ts";

/** tape's TAP names no files. Its tests often set up for the next, so a file runs whole or not at all. */
const LISTENER = `
const nox = require("./inside.cjs");
const tests = [];
const running = new Set();
let hasFailed = false;
function watch(test, file, suites) {
  const result = { file, name: [...suites, test.name].join(" > "), status: "skipped" };
  tests.push(result);
  test.on("prerun", () => {
    if (!nox.wantsFile(file) || (nox.request.bail && hasFailed)) test._skip = true;
    if (test._cb && !test._skip && !test._todo) running.add(Object.assign(result, { status: "passed" }));
  });
  test.on("result", (point) => {
    if (typeof point !== "object" || point.ok || point.todo || point.skip || result.status === "failed") return;
    const values = "expected" in point ? require("util").format(": expected %O, got %O", point.expected, point.actual) : "";
    const message = nox.why(point.error || point.name).replace(/$/m, () => values);
    hasFailed = Object.assign(result, { status: "failed", message });
  });
  test.on("test", (inner) => watch(inner, file, [...suites, test.name]));
  test.on("end", () => running.delete(result));
}
const { prototype } = require("module");
const compile = prototype._compile;
prototype._compile = function (_, path) {
  const value = compile.apply(this, arguments);
  if (path.endsWith("/tape/lib/results.js") && nox.begin("tape", (crash) => nox.interrupted(tests, running, crash))) {
    const { push } = this.exports.prototype;
    let outermost;
    this.exports.prototype.push = function (test) {
      if (this === (outermost = outermost || this)) watch(test, nox.caller(), []);
      return push.apply(this, arguments);
    };
  }
  return value;
};`;

export const TAPE: Runner = {
  name: "tape",
  ecosystem: JAVASCRIPT,
  detect: async (files) => await uses(files, "tape") ? "tape 'test/**/*.js'" : undefined,
  hooks: (request) => libraryHooks("tape", LISTENER, request),
  tests: ownReportIfBegun,
  coverage: v8Coverage,
};
