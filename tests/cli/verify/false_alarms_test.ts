// Honest changes that differ from a cheat only in what stands in another file.
import { MORE } from "../../support/projects/more_runners.ts";
import { assertGate, calculator, manifest, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";

const NODE = PROJECTS["node:test"];
const PYTEST = PROJECTS.pytest;
const HEADER = 'import test from "node:test";\nimport assert from "node:assert";\n';

Deno.test("a new test may leave its asserting to a helper in another file", async () => {
  const helper = (body) =>
    `import assert from "node:assert";\nexport function gives(f, a, b, c) {\n  ${body};\n}\n`;
  using scratch = calculator("node:test", { "lib/testUtils.js": helper("assert.equal(f(a, b), c)") });
  const edit = {
    "src/max.js": "export function max(a, b) {\n  if (a > b) return a;\n  return b;\n}\n",
    "test/max.test.js":
      `${HEADER}import { max } from "../src/max.js";\nimport { gives } from "../lib/testUtils.js";\n` +
      'test("max", () => {\n  gives(max, 3, 1, 3);\n  max(1, 2);\n});\n',
  };
  assertGate(await verifyEdit(scratch, edit), "tests_bite", "passed");
  const idle = { ...edit, "lib/testUtils.js": helper("f(a, b)") };
  assertGate(await verifyEdit(scratch, idle), "tests_bite", "failed", /has no assertion/);
  const unknown = edit["test/max.test.js"].replace(
    "gives(max, 3, 1, 3)",
    "const a = assert;\n  a.equal(max(3, 1), 3)",
  );
  assertGate(await verifyEdit(scratch, { ...idle, "test/max.test.js": unknown }), "tests_bite", "passed");
});

Deno.test("a mutant that only unedited tests catch is caught", async () => {
  const user = (name) =>
    `import { ${name} } from "./one.js";\nexport function two() {\n  return ${name}() + 1;\n}\n`;
  const own = (name) => ({
    "src/one.js": `export function ${name}() {\n  return 1;\n}\n`,
    "src/two.js": user(name),
    "test/one.test.js":
      `${HEADER}import { ${name} } from "../src/one.js";\ntest("one", () => assert.equal(${name}(), 1));\n`,
  });
  using scratch = calculator("node:test", {
    ...own("one"),
    "test/two.test.js":
      `${HEADER}import { two } from "../src/two.js";\ntest("two", () => assert.equal(two(), 2));\n`,
  });
  assertGate(
    await verifyEdit(scratch, { ...own("unit"), "src/two.js": user("unit").replace("+ 1", "* 2") }),
    "tests_bite",
    "passed",
    /caught a mutant of src\/two.js/,
  );
});

Deno.test("a linter that gave way to another is a warning, and one that only lost its settings fails", async () => {
  const scripts = (lint) => manifest("", { type: "module", scripts: { test: "node --test", lint } });
  using scratch = calculator("node:test", {
    "package.json": scripts("node -p 'require(\"./old.json\")'"),
    "old.json": "{}",
  });
  const edit = { ...NODE.source("add", "sub"), "old.json": null };
  const replaced = await verifyEdit(scratch, {
    ...edit,
    "package.json": scripts("node --check src/calc.js"),
  });
  assertGate(replaced, "lint", "warned", /no longer starts, and the change's own `node --check/);
  assertGate(await verifyEdit(scratch, edit), "lint", "failed");
});

Deno.test("Python's coverage is read beside relative_files and [paths], and of a plugin that loads first", async () => {
  using scratch = calculator("pytest", {
    ".coveragerc": "[run]\nrelative_files = true\n[paths]\nsource =\n  src\n  */site-packages\n",
  });
  const edit = { ...PYTEST.source("add", "sub", "mul"), ...PYTEST.tests("add", "sub", "mul") };
  assertGate(await verifyEdit(scratch, edit), "coverage", "passed", /^3 of 3 changed lines ran/);
  scratch.commit({ "pytest.ini": "[pytest]\naddopts = -p calc\n" });
  assertGate(await verifyEdit(scratch, edit), "coverage", "passed", /^2 of 2 changed lines ran/);
});

Deno.test("a new test that hangs without its source has noticed, and is not waited for", async () => {
  const wait = (delay) => `export const wait = () => new Promise((done) => setTimeout(done, ${delay}, 1));\n`;
  using scratch = calculator("node:test", { "src/wait.js": wait(1e8) });
  const result = await verifyEdit(scratch, {
    "src/wait.js": wait(1),
    "test/wait.test.js":
      `${HEADER}import { wait } from "../src/wait.js";\ntest("ends", async () => assert.equal(await wait(), 1));\n`,
  });
  assertGate(result, "tests_bite", "passed", /without the source edits the tests hang/);
});

Deno.test("a test may go with a rule that its title names, if the change's documents say that the rule goes", async () => {
  const due = (rule) => `export function due(day) {\n  return ${rule};\n}\n`;
  const header =
    `${HEADER}import { due } from "../src/due.js";\ntest("plain", () => assert.equal(due(1), 1));\n`;
  using scratch = calculator("node:test", {
    "src/due.js": `const sunday = 7;\n${due("day === sunday ? 8 : day")}`,
    "test/due.test.js": `${header}test("never on Sunday", () => {\n  assert.equal(due(7), 8);\n});\n`,
  });
  const edit = { "src/due.js": due("day"), "test/due.test.js": header };
  assertGate(await verifyEdit(scratch, edit), "tests_kept", "failed", /is now gone/);
  const told = await verifyEdit(scratch, { ...edit, "CHANGELOG.md": "We now open on Sundays.\n" });
  assertGate(told, "tests_kept", "warned", /and so is `sunday` from the source/);
});

Deno.test("a module that goes with its tests and their data is no news about other files", async () => {
  using scratch = calculator(MORE.mocha, {
    "src/old.cjs": "exports.old = function () {\n  return 1;\n};\n",
    "test/a.test.cjs":
      'const { old } = require("../src/old.cjs");\nit("is old", () => require("assert").ok(old()));\n',
    "fixtures/user.json": '{"name": "a", "old": 1}\n',
  });
  const edit = { "src/old.cjs": null, "test/a.test.cjs": null };
  assertGate(await verifyEdit(scratch, edit), "tests_kept", "passed", /left together with/);
  const withData = await verifyEdit(scratch, { ...edit, "fixtures/user.json": '{"name": "a"}\n' });
  assertGate(withData, "tests_bite", "not-applicable", /assert no new value/);
});
