import { startsProgram } from "../../scripts.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { Ecosystem, Hooks } from "../runner.ts";

export const PYTHON: Ecosystem = {
  files: /\.py$/,
  manifests: /^(?:pyproject\.toml|setup\.py)$/,
  testedBy: (script) => ["pytest", "unittest", "tox"].some((runner) => startsProgram(script, runner)),
  output: /(?:^|\/)(?:htmlcov|\.tox)\//,
};

/** For `git grep`. */
export const IMPORTS_UNITTEST = "^(from |import ([^#]*, *)?)unittest";

const OTHER_PROJECT = ["package.json", "deno.json", "go.mod", "Cargo.toml", "pom.xml", "CMakeLists.txt"];
const PYTHON_PROJECT = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py"];

/** False where Python is only a helper in a project of another language. */
export function isPythonProject(files: TreeFiles): boolean {
  const has = (names: string[]): boolean => names.some((name) => files.has(name));
  return !has(OTHER_PROJECT) || has(PYTHON_PROJECT);
}

/** The checkout comes first, or a copy of the package that is installed would be tested in its place. */
export function checkoutFirst(files: TreeFiles): string {
  const hasSrc = files.paths.some((path) => path.startsWith("src/") && path.endsWith(".py"));
  return `PYTHONPATH="${hasSrc && !files.has("src/__init__.py") ? "$PWD/src:" : ""}$PWD"`;
}

/** Every Python that starts loads this. It loads each `nox_start_*.py`, and then the module that it hides. */
const SITE = `
import os, sys
here = os.path.dirname(__file__)
if os.environ.get("NOX_REPORTS") and sys.version_info >= (3, 6):
    for name in sorted(os.listdir(here)):
        if name.startswith("nox_start_"):
            __import__(name[:-3])
path, this = sys.path[:], sys.modules.pop("sitecustomize")
sys.path[:] = [folder for folder in path if folder != here]
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
finally:
    sys.path[:0] = [here]
`;

const SHARED = `
import os, sys
HERE = os.path.dirname(__file__)

def before_import(module, action):
    """Calls action just before the module is first imported, unless a test run has begun by then."""
    class Watcher:
        done = False
        def find_spec(self, name, path=None, target=None):
            if name == module and not self.done and os.environ.get("NOX_REPORTS"):
                self.done = True
                return action()
    sys.meta_path.insert(0, Watcher())

def after_import(module, action):
    def find():
        import importlib.util
        spec = importlib.util.find_spec(module)
        load = spec.loader.exec_module
        spec.loader.exec_module = lambda loaded: (load(loaded), action(loaded))
        return spec
    before_import(module, find)

def leave_children_alone(pytest_options=""):
    """From here on, a runner that starts is a test's own."""
    os.environ.pop("NOX_REPORTS", None)
    os.environ["PYTEST_ADDOPTS"] = pytest_options

def request():
    import json
    with open(os.path.join(HERE, "request.json"), encoding="utf-8") as file:
        return json.load(file)

def measure_less(measure):
    """Narrows a Coverage to the wanted files. The hooks are among them, since a report of nothing is an error."""
    import re
    asked = request()
    if asked["measured"] is None:
        return
    paths = [os.path.join(asked["root"], path) for path in asked["measured"] if path.endswith(".py")]
    globs = [re.sub(r"[][*]", "?", path) for path in paths] + [os.path.join(HERE, "nox_*.py")]
    options = {"run:source": None, "run:source_pkgs": [], "run:source_dirs": [], "run:include": globs, "report:include": globs}
    # Beside a [paths] section, relative names would not match these globs.
    options["run:relative_files"] = False
    settings = measure.config
    if sys.version_info >= (3, 12) and not (settings.plugins or settings.concurrency or settings.dynamic_context):
        # This core sees each line only once, where a tracer can double a suite's time.
        options.update({"run:core": "sysmon", "run:branch": False})
    for name, value in options.items():
        if hasattr(settings, name.split(":")[1]) or name.endswith(":include"):
            measure.set_option(name, value)

def begin(runner):
    import itertools
    for n in itertools.count(1):
        out = os.path.join(os.environ["NOX_REPORTS"], "%s.%d" % (runner, n))
        try:
            os.mkdir(out)
        except FileExistsError:
            continue
        with open(os.path.join(out, "cwd"), "wb") as file:
            file.write(os.getcwdb())
        return out

def installed_copies():
    """The loaded modules of packages that were installed from within the project and not as editable, or that hide one of its own."""
    import glob, json, urllib.parse
    loaded = {vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)}
    src = os.path.join(request()["root"], "src")
    for path in loaded:
        inner = str(path).partition("/site-packages/")[2]
        if inner.endswith("/__init__.py") and inner.count("/") == 1:
            own = os.path.join(src, inner)
            if os.path.exists(own) and own not in loaded and not os.path.exists(os.path.join(src, "__init__.py")):
                yield inner
    for folder in sys.path:
        for origin in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")):
            with open(origin, encoding="utf-8") as file:
                source = json.load(file)
            is_own = (urllib.parse.unquote(source["url"]) + "/").startswith("file://" + request()["root"] + "/")
            if is_own and not source.get("dir_info", {}).get("editable"):
                with open(os.path.join(os.path.dirname(origin), "RECORD"), encoding="utf-8") as file:
                    paths = [line.split(",")[0] for line in file]
                yield from (path for path in paths if os.path.join(folder, path) in loaded)

def finish(out, tests, load_errors):
    import json
    with open(os.path.join(out, "tests.json"), "w") as file:
        json.dump({"tests": list(tests), "loadErrors": load_errors, "installed": list(installed_copies())}, file)
`;

const ON_PATH =
  'case $PYTHONPATH in "$NOX_HOOKS" | "$NOX_HOOKS":*) ;; *) export PYTHONPATH="$NOX_HOOKS${PYTHONPATH:+:$PYTHONPATH}" ;; esac';

/** A command often sets PYTHONPATH itself, so the hooks go back on it as each of these starts. */
const LAUNCHERS = "python python3 pytest py.test coverage uv poetry pdm hatch pipenv tox".split(" ");

/** Hooks that load the `nox_start_*.py` among `support` into every Python. They can import `nox_shared`. */
export function pythonHooks(support: Record<string, string>, ahead = ""): Hooks {
  return {
    standIns: Object.fromEntries(LAUNCHERS.map((program) => [program, ON_PATH])),
    ahead: `${ON_PATH}\n${ahead}`,
    support: { "sitecustomize.py": SITE, "nox_shared.py": SHARED, ...support },
  };
}
