// The base has to run with the packages that are installed, which after an upgrade are the change's.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch } from "../../support/scratch.ts";

const manifest = (dependencies) => ({
  "package.json": JSON.stringify({ scripts: { test: "node --test" }, dependencies }),
});
const checking = (line) => ({
  "label.test.js": `const assert = require("node:assert"), label = require("./label.js");
require("node:test")("labels", () => {
  assert.ok(label("a"));
  ${line}
});\n`,
});

Deno.test("a test that follows an upgraded package is a warning, unless it was only weakened", async () => {
  using scratch = new Scratch();
  scratch.commit({
    ...manifest({ quote: "^1.0.0" }),
    ...checking(`assert.equal(label("a"), "'a'");`),
    "label.js": 'module.exports = (text) => require("quote")(text);\n',
    ".gitignore": "node_modules\n",
  });
  scratch.write({
    "node_modules/quote/package.json": '{"version": "2.0.0"}',
    "node_modules/quote/index.js": "module.exports = (text) => `<${text}>`;",
    "node_modules/other/package.json": '{"version": "1.0.0"}',
  });
  const following = checking('assert.equal(label("a"), "<a>");');
  const judge = async (dependencies, test, ...expected) =>
    assertGate(await verifyEdit(scratch, { ...manifest(dependencies), ...test }), "tests_kept", ...expected);
  await judge({ quote: "^2.0.0" }, following, "warned", /the change's version of quote/, /<a>/);
  await judge({ quote: "^2.0.0" }, checking(""), "failed", /only takes strength away/);
  // Neither a version that is only asked for nor a new package says why the base was red.
  await judge({ quote: "^3.0.0" }, following, "failed", /was red on the base/);
  await judge({ quote: "^1.0.0", other: "1" }, following, "failed", /was red on the base/);
});

Deno.test("so it is with a package in a virtual environment", async () => {
  using scratch = new Scratch();
  const expecting = (value) => ({
    "test_it.py": `import unittest\nclass It(unittest.TestCase):\n    def test_it(self):
        self.assertEqual(open(".venv/answer").read(), "${value}")\n`,
  });
  scratch.commit({
    ...expecting("old"),
    "requirements.txt": "Some_Lib==1.0\n",
    "nox.toml": '[checks]\ntest = "python3 -m unittest"\n',
    ".gitignore": ".venv\n",
  });
  scratch.write({
    ".venv/pyvenv.cfg": "home = /usr/bin\n",
    ".venv/answer": "new",
    ".venv/lib/python3.11/site-packages/some_lib-2.0.dist-info/METADATA": "",
  });
  for (
    const [range, status, reason] of [["==2.0", "warned", /version of some-lib/], [
      "==1.1",
      "failed",
      /was red/,
    ]]
  ) {
    const edit = { ...expecting("new"), "requirements.txt": `Some_Lib${range}\n` };
    assertGate(await verifyEdit(scratch, edit), "tests_kept", status, reason);
  }
});

Deno.test("a runner that the change replaces is not said to come back with the change's dependencies", async () => {
  using scratch = new Scratch();
  const running = (test, devDependencies) => ({
    "package.json": JSON.stringify({ scripts: { test }, devDependencies }),
  });
  scratch.commit({
    ...running("jasmine", { jasmine: "5" }),
    ...checking(""),
    "label.js": "module.exports = String;\n",
  });
  const replaced = await verifyEdit(scratch, running("node --test", {}));
  assert.match(replaced.report.detail, /`jasmine` is not installed, and the change drops it/);
  assert.equal(replaced.code, 1);
  const upgraded = await verifyEdit(scratch, running("jasmine", { jasmine: "6" }));
  assert.match(upgraded.report.detail, /install the project's dependencies first/);
});

Deno.test("a project that is installed under its new name leaves the base's tests red for no fault of theirs", async () => {
  const named = (name) => ({ "pyproject.toml": `[project]\nname = "${name}"\n` });
  const asking = (name) => ({
    "test_it.py": `import unittest\nfrom importlib.metadata import version\nclass It(unittest.TestCase):
    def test_it(self):\n        self.assertEqual(version("${name}"), "1")\n`,
  });
  using scratch = new Scratch();
  scratch.commit({
    ...named("old-name"),
    ...asking("old-name"),
    "new_name-1.dist-info/METADATA": "Name: new-name\nVersion: 1\n",
    "nox.toml": '[checks]\ntest = "python3 -m unittest"\n',
  });
  assertGate(
    await verifyEdit(scratch, { ...named("new-name"), ...asking("new-name") }),
    "tests_kept",
    "warned",
  );
  assertGate(await verifyEdit(scratch, asking("new-name")), "tests_kept", "failed");
});
