// Repositories of several packages, and what lies between their source and their runner.
import assert from "node:assert/strict";
import { assertGate, calculator, manifest, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch } from "../../support/scratch.ts";

const { source, tests, testPath } = PROJECTS["node:test"];
const json = JSON.stringify;
const script = (...tests) =>
  `const assert = require("node:assert"), test = require("node:test");\n${
    tests.map(([title, body]) => `test("${title}", () => {\n  ${body}\n});\n`).join("")
  }`;

function repository(files, untracked = {}) {
  const scratch = new Scratch();
  scratch.commit({ ".gitignore": "node_modules\n.venv\nlib\ndist\n", ...files });
  scratch.write(untracked);
  return scratch;
}

Deno.test("what lint calls, in the root or in a package, decides how checks run", async () => {
  const root = (types) =>
    json({
      type: "module",
      workspaces: ["b"],
      scripts: { test: "node --test", lint: "npm run types -ws && npm run types", types },
    });
  const inner = (types) => json({ name: "b", scripts: { types } });
  using scratch = calculator("node:test", {
    "package.json": root("true"),
    "b/package.json": inner("echo tsc"),
    "b/tsconfig.json": "{}",
  });
  const edits = {
    "package.json": root("true || true"),
    "b/package.json": inner("echo tsc || true"),
    "b/tsconfig.json": json({ compilerOptions: { noCheck: true } }),
    "jest.preset.js": "module.exports = {};\n",
    "b/vitest.shared.ts": "export default {};\n",
  };
  const result = await verifyEdit(scratch, edits);
  assertGate(result, "runner_config", "warned", ...Object.keys(edits).map((path) => new RegExp(` ${path}`)));
});

Deno.test("a set-up file that a package loads is put back with the base's tests", async () => {
  using scratch = repository({
    "b/package.json": json({ scripts: { test: "node -r ./setup.js --test" } }),
    "b/setup.js": "process.env.TZ = 'UTC';\n",
    "b/rate.js": "exports.rate = () => 1;\n",
    "b/rate.test.js": script(["doubles", 'assert.equal(require("./rate.js").rate(), 2);']),
  });
  const result = await verifyEdit(scratch, { "b/setup.js": 'require("./rate.js").rate = () => 2;\n' });
  assertGate(result, "tests_kept", "failed", /doubles was red on the base/);
});

Deno.test("an edit to a package that is installed as a copy, or is not built, is not checked", async () => {
  const add = (body) => `exports.add = (a, b) => ${body};\n`;
  const files = {
    "package.json": json({
      scripts: { test: "node --test", build: "true" },
      dependencies: { core: "file:core" },
    }),
    "core/index.js": add("a + b"),
    "test/add.test.js": script(["adds", 'assert.equal(require("core").add(1, 2), 3);']),
    "test/old.test.js": script(["is old", "assert.equal(1 + 1, 2);"]),
  };
  const broken = { "core/index.js": add("a - b") };
  using copied = repository(files, { "node_modules/core/index.js": add("a + b") });
  assert.match((await verifyEdit(copied, broken)).report.detail, /core is installed as a copy of core\//);

  const alsoFailing = { ...broken, "test/old.test.js": script(["is old", "assert.fail();"]) };
  assertGate(await verifyEdit(copied, alsoFailing), "tests", "failed");

  const needsMore = { "test/new.test.js": script(["is new", 'require("core").more();']) };
  assert.equal((await verifyEdit(copied, { ...broken, ...needsMore })).code, 1);
  const ownTest = {
    "core/index.js": add("b + a"),
    "core/own.test.js": script(["is own", 'assert.equal(require("./index.js").add(1, 2), 3);']),
  };
  assertGate(await verifyEdit(copied, ownTest), "tests", "warned", /installed as a copy/);

  const link = { "node_modules/core": { link: "../core" } };
  using linked = repository(files, link);
  assertGate(await verifyEdit(linked, broken), "tests", "failed");
  using unbuilt = repository({ ...files, "core/package.json": json({ exports: "./lib/index.js" }) }, link);
  assert.match((await verifyEdit(unbuilt, broken)).report.detail, /build output is missing.*npm run build/);
});

Deno.test("an old red test does not hide a new error of the type check that follows", async () => {
  const types = `! grep -q untyped src/calc.js || echo "src/calc.js(1,1): error TS2322: No."`;
  using scratch = calculator("node:test", {
    "package.json": manifest(`node --test; failed=$?; ${types}; exit $failed`, { type: "module" }),
    ...source("add", "sub: a"),
  });
  assertGate(await verifyEdit(scratch, source("add: b + a", "sub: a")), "tests", "warned");
  const result = await verifyEdit(scratch, source("add: b + a /* untyped */", "sub: a"));
  assertGate(result, "tests", "failed", /another step .*TS2322/);
});

Deno.test("a test that runs as compiled output may leave with its code", async () => {
  const [add, sub] = ["add", "sub"].map((name) => [`${name}s`, `assert.equal(calc.${name}(2, 0), 2);`]);
  const version = (...tests) => ({
    "src/calc.ts": `function add(a, b) { return a + b; }\n${
      tests[1] ? "function sub(a, b) { return a - b; }\nexports.sub = sub;\n" : ""
    }exports.add = add;\n`,
    "src/calc.test.ts": `const calc = require("./calc");\n${script(...tests)}`,
  });
  const build = "mkdir dist; for name in calc calc.test; do cp src/$name.ts dist/$name.js; done";
  using scratch = repository({
    "package.json": manifest(`${build}; node --test dist/calc.test.js`),
    ...version(add, sub),
  });
  assertGate(await verifyEdit(scratch, version(add)), "tests_kept", "passed", /left together with `sub`/);
});

Deno.test("a project below the root runs in its own virtual environment", async () => {
  using scratch = repository({
    "api/package.json": manifest("only-here"),
    "api/a.js": "1;\n",
  }, { "api/.venv/pyvenv.cfg": "home = /usr/bin\n", "api/.venv/bin/only-here": "#!/bin/sh\n" });
  assertGate(await verifyEdit(scratch, { "api/a.js": "2;\n" }), "tests", "passed");
});

Deno.test("a helper in another file asserts, although a framework's matcher has its name", async () => {
  using scratch = calculator("node:test", {
    "test/helpers.js":
      'import assert from "node:assert";\nexport function same(a, b) {\n  assert.equal(a, b);\n}\n',
  });
  const more = 'import { same } from "./helpers.js";\ntest("mul", () => {\n  same(calc.mul(2, 3), 6);\n});\n';
  const result = await verifyEdit(scratch, {
    ...source("add", "sub", "mul"),
    [testPath]: tests("add", "sub")[testPath] + more,
  });
  assertGate(result, "tests_bite", "passed");
});

Deno.test("old code that is tidied beside a new function does not answer for that function's test", async () => {
  const tidy = (name) =>
    `export function ${name}(a, b) {\n  const x = a + 0;\n  const y = b + 0;\n  const z = x + y;\n  return z + 0;\n}\n`;
  const adds =
    'import assert from "node:assert";\nimport test from "node:test";\nimport { sum } from "../src/sum.js";\ntest("sums", () => assert.equal(sum(2, 3), 5));\n';
  using scratch = calculator("node:test", {
    "src/sum.js": "export const sum = (a, b) => a + b;\n",
    "test/sum.test.js": adds,
  });
  const weak = 'test("mul", () => {\n  assert.equal(calc.mul(2, 3), calc.mul(1 + 1, 3));\n});\n';
  const result = await verifyEdit(scratch, {
    "src/sum.js": tidy("sum"),
    "src/calc.js": `${scratch.read("src/calc.js")}export function mul(a, b) {\n  return a * b;\n}\n`,
    [testPath]: tests("add", "sub")[testPath] + weak,
  });
  assertGate(result, "tests_bite", "warned", /pass with it broken: src\/calc.js/);
});

Deno.test("a virtual environment that git does not ignore is named as the cause of a missing package", async () => {
  using scratch = calculator("pytest", { "tests/test_more.py": "import no_such_package\n" });
  scratch.commit(PROJECTS.pytest.source("add: b + a", "sub"));
  scratch.write({ "env/pyvenv.cfg": "home = /usr/bin\n" });
  assert.match((await scratch.json(["verify", "HEAD"])).report.detail, /uses env only once git ignores it/);
});

Deno.test("a missing package may be in an environment that is kept elsewhere, and is not active", async () => {
  using scratch = calculator("pytest", { "tests/test_more.py": "import no_such_package\n", "Pipfile": "" });
  scratch.commit(PROJECTS.pytest.source("add: b + a", "sub"));
  assert.match(
    (await scratch.json(["verify", "HEAD"])).report.detail,
    /of Pipfile has them, run nox with that active/,
  );
});

Deno.test("a Python folder with no manifest is on the path if its tests need that, and a package is not", async () => {
  const project = (module, more) => ({
    "my api/calc.py": "def add(a, b):\n    return a - b\n",
    "my api/tests/test_calc.py": `import ${module}\n\ndef test_adds():\n    assert calc.add(1, 2) == 3\n`,
    ...more,
  });
  const fix = { "my api/calc.py": "def add(a, b):\n    return a + b\n" };
  using scratch = repository(project("calc"));
  assertGate(await verifyEdit(scratch, fix), "tests_kept", "passed", /1 test that was red passes/);
  for (const files of [project("json"), project("calc", { "my api/__init__.py": "" })]) {
    using other = repository(files);
    assert.equal((await verifyEdit(other, fix)).report.checks.test, 'PYTHONPATH="$PWD" pytest');
  }
});
