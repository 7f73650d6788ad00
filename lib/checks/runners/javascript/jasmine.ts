import { ownReport } from "../../reports/own_report.ts";
import { v8Coverage } from "../../reports/v8_coverage.ts";
import type { Request, Runner } from "../runner.ts";
import { JAVASCRIPT, onStartOf, uses } from "./ecosystem.ts";
import { INSIDE_SUPPORT, measuredByV8 } from "./inside.ts";

/** Files load one at a time, which tells each spec's file. All of them load, since any may declare hooks for all. */
const LISTENER = `
const nox = require("./inside.cjs");
const [tests, loadErrors, homes, suites] = [[], [], new Map(), []];
let hasEnded = false;
if (nox.adopt(() => hasEnded && { tests, loadErrors })) {
  process.execArgv = process.execArgv.filter((option) => !option.endsWith("/jasmine.cjs"));
  const Jasmine = require("module").createRequire(require("fs").realpathSync(process.argv[1]))("../lib/jasmine.js");
  const record = ({ id, status, failedExpectations: [failure] = [] }, names) => tests.push({
    file: homes.get(id) || "",
    name: names.join(" > "),
    status: failure ? "failed" : status === "passed" ? "passed" : "skipped",
    message: failure ? String(failure.message) : "",
    stack: failure && failure.stack || "",
  });
  const reporter = {
    suiteStarted: ({ description }) => void suites.push(description),
    specDone: (spec) => void record(spec, [...suites, spec.description]),
    suiteDone(suite) {
      if (suite.failedExpectations.length > 0) record(suite, suites);
      suites.pop();
    },
    jasmineDone: () => void (hasEnded = true),
  };
  const { loadSpecs } = Jasmine.prototype;
  Jasmine.prototype.loadSpecs = async function () {
    Jasmine.prototype.loadSpecs = loadSpecs;
    const { env, specFiles } = this;
    const { specFilter = () => true } = env.configuration();
    let file;
    const wants = (spec) => !nox.request.only || nox.request.only.some(({ file: path, name }) =>
      nox.request.root + "/" + path === (homes.get(spec.id) || file) &&
      (!name || (spec.getFullName() + " ").startsWith(name.split(" > ").join(" ") + " ")));
    env.configure({ stopOnSpecFailure: nox.request.bail, specFilter: (spec) => specFilter(spec) && wants(spec) });
    const settle = ({ id, children = [] }) => {
      if (homes.has(id)) return;
      homes.set(id, file);
      children.forEach(settle);
    };
    for (const given of specFiles) {
      file = require("path").resolve(given);
      this.specFiles = [given];
      try {
        await loadSpecs.call(this);
      } catch (error) {
        hasEnded = loadErrors.push({ file, message: nox.why(error) });
        throw error;
      }
      env.topSuite().children.forEach(settle);
    }
    this.specFiles = specFiles;
    env.addReporter(reporter);
  };
}`;

/** Before version 4 it may load its files without waiting for the listener. */
function script(request: Request): string {
  return `
  for given; do case $given in --parallel* | init | examples | enumerate | help | version | -v) break 2 ;; esac; done
  grep -qs '"version": *"[0-3]\\.' "\${started%/*}"/../jasmine/package.json "\${started%/*}"/../package.json && break
  ${request.only?.length === 0 ? "exit 0" : ""}
  begin jasmine
  ${measuredByV8(request, "$out")}
  NOX_OUT=$out exec "$real" --require="$NOX_HOOKS/jasmine.cjs" "$@"`;
}

export const JASMINE: Runner = {
  name: "jasmine",
  ecosystem: JAVASCRIPT,
  detect: async (files) => await uses(files, "jasmine") ? "jasmine" : undefined,
  settings: /(?:^|\/)(?:jasmine\.json|support\/jasmine\.[cm]?js)$/,
  hooks: (request) => ({
    standIns: onStartOf("*/.bin/jasmine | */jasmine/bin/jasmine | */jasmine/bin/jasmine.js", script(request)),
    support: { ...INSIDE_SUPPORT, "jasmine.cjs": LISTENER },
  }),
  tests: ownReport,
  coverage: v8Coverage,
};
