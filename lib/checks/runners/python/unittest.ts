import { posix } from "node:path";
import { shellQuote } from "../../../core/wording.ts";
import { lcovIn } from "../../reports/lcov.ts";
import { ownReport } from "../../reports/own_report.ts";
import { allOf } from "../../scripts.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { Runner } from "../runner.ts";
import { checkoutFirst, IMPORTS_UNITTEST, isPythonProject, PYTHON, pythonHooks } from "./ecosystem.ts";

/** Measuring starts with the process, since the tests import the source before the runner begins. */
const START = `
import os, sys, nox_shared
measure = None
words = getattr(sys, "orig_argv", [])
if ("-m" in words and words[words.index("-m") + 1:][:1] == ["unittest"]) or words[1:3] == ["manage.py", "test"]:
    if nox_shared.request()["coverage"] and not any("coverage" in word for word in words):
        try:
            import coverage
            measure = coverage.Coverage(data_file=None, source=[nox_shared.request()["root"]])
            nox_shared.measure_less(measure)
            measure.start()
        except Exception:
            measure = None

def watch(runner):
    run = runner.TextTestRunner.run
    def watched(self, suite):
        if not os.environ.get("NOX_REPORTS"):
            return run(self, suite)
        import nox_unittest
        return nox_unittest.run(run, self, suite, measure)
    runner.TextTestRunner.run = watched

nox_shared.after_import("unittest.runner", watch)
`;

const LISTENER = `
import os, re, sys, traceback, nox_shared

def place(test):
    test = getattr(test, "test_case", test)
    kind = type(test)
    if kind.__name__ in ("_FailedTest", "ModuleSkipped"):
        return test._testMethodName.replace(".", "/") + ".py", "(the file itself)"
    if hasattr(test, "_dt_test"):
        return test._dt_test.filename or "", test.id()
    fixture = re.fullmatch(r"(\\w+) \\((.*)\\)", test.id())
    module = fixture.group(2) if fixture else kind.__module__
    titles = [fixture.group(1)] if fixture else [kind.__qualname__, getattr(test, "_testMethodName", test.id())]
    while module not in sys.modules and "." in module:
        module, _, inner = module.rpartition(".")
        titles.insert(0, inner)
    return os.path.abspath(getattr(sys.modules.get(module), "__file__", None) or module), " > ".join(titles)

def prune(suite, asked):
    def is_wanted(test):
        if hasattr(test, "_tests"):
            return prune(test, asked)
        file, name = place(test)
        if not os.path.isabs(file):
            return any(("/" + one["file"]).endswith("/" + file) for one in asked["only"])
        return any(os.path.join(asked["root"], one["file"]) == file and one.get("name", name) == name for one in asked["only"])
    suite._tests = [test for test in suite._tests if is_wanted(test)]
    return suite._tests

STATUSES = {"addSuccess": "passed", "addSkip": "skipped", "addExpectedFailure": "skipped", "addFailure": "failed",
            "addError": "failed", "addUnexpectedSuccess": "failed", "addSubTest": "failed"}

def run(real, runner, suite, measure):
    asked, out = nox_shared.request(), nox_shared.begin("unittest")
    nox_shared.leave_children_alone()
    tests, load_errors = {}, []

    def listen(result, method, status):
        tell = getattr(result, method)
        def heard(test, *rest):
            error = rest[-1] if rest and isinstance(rest[-1], tuple) else None
            message = "".join(traceback.format_exception_only(*error[:2])) if error else ""
            file, name = place(test)
            if status == "failed" and name == "(the file itself)":
                load_errors.append({"file": file, "message": message.strip().splitlines()[-1] + "\\n" + message})
            elif (error or method != "addSubTest") and tests.get(test.id(), {}).get("status") != "failed":
                stack = "".join(traceback.format_tb(error[2], 20)) if error else ""
                tests[test.id()] = {"file": file, "name": name, "status": status, "message": message, "stack": stack}
            if status == "failed" and error and test.id() in tests and (method == "addSubTest" or "rows" in tests[test.id()]):
                label = rest[0].id()[len(test.id()):] if method == "addSubTest" else ""
                tests[test.id()].setdefault("rows", []).append([label, message])
            return tell(test, *rest)
        setattr(result, method, heard)

    make = runner._makeResult
    def make_listening():
        result = make()
        for method, status in STATUSES.items():
            listen(result, method, status)
        return result
    runner._makeResult = make_listening
    runner.failfast = asked["bail"]
    if asked["only"] is not None and hasattr(suite, "_tests") and not prune(suite, asked):
        nox_shared.finish(out, [], [])
        sys.exit(0)
    result = real(runner, suite)
    nox_shared.finish(out, tests.values(), load_errors)
    if measure:
        try:
            measure.stop()
            measure.lcov_report(outfile=os.path.join(out, "lcov.info"), ignore_errors=True)
        except Exception:
            pass
    return result
`;

/** Discovery enters only packages, so it starts once in each folder that is none. */
async function detect(files: TreeFiles): Promise<string | undefined> {
  if (!isPythonProject(files)) return undefined;
  if (files.has("manage.py")) return "python3 manage.py test";
  const users = (await files.grep(IMPORTS_UNITTEST, "*test*.py")).map(({ path }) => path);
  const pattern = users.some((path) => /(?:^|\/)test[^/]*$/.test(path)) ? "" : " -p '*test*.py'";
  const outside = (folder: string): string =>
    folder !== "." && files.has(`${folder}/__init__.py`) ? outside(posix.dirname(folder)) : folder;
  const starts = new Set(
    users.filter((path) => /test[^/]*$/.test(path)).map((path) => outside(posix.dirname(path))),
  );
  return allOf(
    [...starts].map((folder) =>
      `${checkoutFirst(files)} python3 -m unittest discover -s ${
        shellQuote(folder === "." ? "." : `./${folder}`)
      }${pattern}`
    ),
  );
}

export const UNITTEST: Runner = {
  name: "unittest",
  ecosystem: PYTHON,
  detect,
  hooks: () => pythonHooks({ "nox_start_unittest.py": START, "nox_unittest.py": LISTENER }),
  tests: ownReport,
  coverage: lcovIn("lcov.info"),
  coverageHint: "install coverage 6.3 or later",
};
