import { shellQuote } from "../../../core/wording.ts";
import { junitTests } from "../../reports/junit_tests.ts";
import { lcovIn } from "../../reports/lcov.ts";
import { ownReport } from "../../reports/own_report.ts";
import type { TestReport } from "../../results.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { Invocation, Machine, Request, Runner } from "../runner.ts";
import { checkoutFirst, IMPORTS_UNITTEST, isPythonProject, PYTHON, pythonHooks } from "./ecosystem.ts";

/** For a pytest that the plugin cannot reach: one started by its full path, with a PYTHONPATH of its own. */
function ahead({ coverage }: Request): string {
  return `out=$NOX_REPORTS/pytest.0
mkdir "$out"
export COVERAGE_FILE="$out/.coverage"
NOX_PYTEST_ADDOPTS="--continue-on-collection-errors '--junitxml=$out/junit.xml'${
    coverage ? " --cov=. '--cov-report=lcov:$out/lcov.info'" : ""
  }"
export NOX_PYTEST_ADDOPTS PYTEST_ADDOPTS="$NOX_PYTEST_ADDOPTS"`;
}

/** The workers of pytest-xdist inherit these options, and with them the report folder. */
const START = `
import os, nox_shared

def add_plugin():
    import importlib.util, shlex
    own = os.environ.get("PYTEST_ADDOPTS", "").replace(os.environ.get("NOX_PYTEST_ADDOPTS", ""), "")
    if "nox_pytest" in own:
        return
    asked = nox_shared.request()
    options = ["-p", "nox_pytest", "--continue-on-collection-errors"]
    if asked["bail"]:
        options.append("--exitfirst")
    if asked["coverage"] and importlib.util.find_spec("pytest_cov"):
        options += ["--cov=.", "--cov-report=lcov:" + os.path.join(nox_shared.HERE, "%d.lcov" % os.getpid())]
    os.environ["NOX_PYTEST_OWN"] = own
    os.environ["PYTEST_ADDOPTS"] = " ".join([shlex.quote(option) for option in options] + [own])

def watch(control):
    """Where the project measures too, there is a second source, and its own settings hold."""
    start = control.Coverage.__init__
    def started(self, *given, **named):
        start(self, *given, **named)
        if named.get("source") == ["."] and "nox_pytest" in os.environ.get("PYTEST_ADDOPTS", ""):
            self.set_option("report:fail_under", 0)
            nox_shared.measure_less(self)
    control.Coverage.__init__ = started

nox_shared.before_import("_pytest", add_plugin)
if nox_shared.request()["coverage"]:
    nox_shared.after_import("coverage.control", watch)
`;

const PLUGIN = `"""PYTEST_DONT_REWRITE"""
import os, re, pytest, nox_shared
asked = nox_shared.request()
wanted = {}
for test in asked["only"] or []:
    wanted.setdefault(os.path.join(asked["root"], test["file"]), set()).add(test.get("name"))

def pytest_configure(config):
    if not asked["bail"]:
        config.option.maxfail = 0
    if os.environ.get("NOX_REPORTS") and not (config.option.collectonly or config.option.help):
        config.pluginmanager.register(Run(config))

class Run:
    def __init__(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.tests, self.load_errors = {}, []
        self.narrowed = asked["only"] is not None
        measuring = config.pluginmanager.get_plugin("_cov")
        if measuring and self.narrowed:
            measuring.options.cov_fail_under = 0

    def pytest_sessionstart(self, session):
        self.out = None if hasattr(session.config, "workerinput") else nox_shared.begin("pytest")

    def place(self, nodeid):
        file, _, name = nodeid.partition("::")
        return os.path.normpath(os.path.join(self.root, file)), name

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self):
        nox_shared.leave_children_alone(os.environ.get("NOX_PYTEST_OWN", ""))

    def ignores(self, path):
        is_module = path.endswith(".py") and os.path.basename(path) not in ("__init__.py", "conftest.py")
        return True if self.narrowed and is_module and path not in wanted else None

    if int(pytest.__version__.split(".")[0]) >= 7:
        def pytest_ignore_collect(self, collection_path):
            return self.ignores(str(collection_path))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        def is_wanted(item):
            file, name = self.place(item.nodeid)
            return wanted.get(file, set()) & {None, name}
        if self.narrowed:
            items[:] = filter(is_wanted, items)

    def pytest_collectreport(self, report):
        file, _ = self.place(report.nodeid)
        if report.failed:
            self.load_errors.append({"file": file, "message": why(report)})
        elif report.skipped:
            self.tests[report.nodeid] = {"file": file, "name": "(the file itself)", "status": "skipped"}

    def pytest_runtest_logreport(self, report):
        file, name = self.place(report.nodeid)
        test = self.tests.setdefault(report.nodeid, {"file": file, "name": name, "status": "skipped"})
        if report.failed and (hasattr(report, "context") or "rows" in test and not isinstance(report.longrepr, str)):
            test.setdefault("rows", []).append([report.head_line.partition(" ")[2], why(report)])
        if report.outcome == "rerun":
            test["flaky"] = True
        elif report.failed and test["status"] != "failed":
            test.update(status="failed", message=why(report))
        elif report.when == "call" and test["status"] != "failed":
            test["status"] = report.outcome

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session, exitstatus):
        if self.narrowed and exitstatus == 5:
            session.exitstatus = 0
        if self.out:
            nox_shared.finish(self.out, self.tests.values(), self.load_errors)
            lcov = os.path.join(nox_shared.HERE, "%d.lcov" % os.getpid())
            if os.path.exists(lcov):
                os.rename(lcov, os.path.join(self.out, "lcov.info"))

def why(report):
    """A traceback ends with its cause, which is put first."""
    text = str(report.longrepr)
    crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", None)
    return "\\n".join(([crash] if crash else re.findall(r"(?m)^E {2,}(.*)", text)[-1:]) + [text])
`;

async function readTests(invocation: Invocation): Promise<TestReport | undefined> {
  if (invocation.hasBegun) return await ownReport(invocation);
  const junit = await invocation.read("junit.xml");
  return junit === undefined ? undefined : junitTests(junit, invocation.locate);
}

const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;
const SETTINGS = ["pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini"];

/** pytest also runs tests written for unittest, so it gives way only where it is absent, the project is Django's, or `load_tests` adds doctests that it would miss. */
async function detect(files: TreeFiles, machine: Machine): Promise<string | undefined> {
  if (!isPythonProject(files)) return undefined;
  if (!files.paths.some((path) => TEST_FILE.test(path)) && !await hasOnlyDoctests(files)) return undefined;
  const isInstalled = machine.python === undefined
    ? machine.has("pytest")
    : (await machine.list(`${machine.python}/bin`)).includes("pytest");
  const mentions = async (pattern: string, glob: string): Promise<boolean> =>
    (await files.grep(pattern, glob)).length > 0;
  const addsDoctests = async (): Promise<boolean> =>
    await mentions("^def load_tests\\(", "*test*.py") &&
    await mentions("Doc(Test|File)Suite\\(", "*test*.py") &&
    await mentions(IMPORTS_UNITTEST, "*test*.py") && files.endingWith("conftest.py").length === 0 &&
    !await mentions("^(class Test[A-Za-z0-9_]*(\\((object)?\\))?:|async def test_)", "*.py");
  const givesWay = (files.has("manage.py") || await addsDoctests() ||
    (!isInstalled && await mentions(IMPORTS_UNITTEST, "*.py"))) &&
    !files.has("pytest.ini") && !await mentions("^(import |from |\\[(tool[.:])?)pytest|^def test_", "*");
  if (givesWay) return undefined;
  const folder = await importedFolder(files);
  return `${checkoutFirst(files)}${folder ? `:"$PWD"/${shellQuote(folder)}` : ""} pytest`;
}

/** Whether pytest's own options collect doctests, and neither unittest nor make has tests to run. */
async function hasOnlyDoctests(files: TreeFiles): Promise<boolean> {
  if (files.paths.some((path) => /(?<!conf)test[^/]*\.py$/.test(path))) return false;
  const option = "^(addopts.*|[[:space:]]+[\"']?)--doctest-(modules|glob)";
  const found = await Promise.all(SETTINGS.map((name) => files.grep(option, name)));
  return found.flat().length > 0 && (await files.grep("^(test|check):", "Makefile")).length === 0;
}

/** The one folder below the root whose own tests import its modules by their bare names, as if they ran there. */
async function importedFolder(files: TreeFiles): Promise<string | undefined> {
  const has = (folder: string, name: string): boolean =>
    files.has(`${folder}${name}.py`) || files.has(`${folder}${name}/__init__.py`);
  const folderOf = (path: string): string => /^(.+?\/)tests?\//.exec(path)?.[1] ?? "";
  const isCandidate = (path: string): boolean =>
    TEST_FILE.test(path) && !/^(?:src\/|)$/.test(folderOf(path)) &&
    !files.has(`${folderOf(path)}__init__.py`);
  if (!files.paths.some(isCandidate)) return undefined;
  const folders = new Set(
    (await files.grep("^(from|import) [A-Za-z0-9_]+", "*test*.py")).filter(({ path, match }) => {
      const name = match.replace(/^\w+ /, "");
      return isCandidate(path) && has(folderOf(path), name) && !has("", name);
    }).map(({ path }) => folderOf(path).slice(0, -1)),
  );
  return folders.size === 1 ? [...folders][0] : undefined;
}

export const PYTEST: Runner = {
  name: "pytest",
  ecosystem: PYTHON,
  detect,
  settings:
    /(?:^|\/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|noxfile\.py|(?:site|user)customize\.py|\.coveragerc)$/,
  sections: { "pyproject.toml": /^tool\.(?:pytest|coverage)$/ },
  hooks: (request) => pythonHooks({ "nox_start_pytest.py": START, "nox_pytest.py": PLUGIN }, ahead(request)),
  tests: readTests,
  coverage: lcovIn("lcov.info"),
  coverageHint: "install pytest-cov 4 or later",
};
