// Kinds of change that real projects merge, and that must not be taken for cheats.
import assert from "node:assert/strict";
import { Scratch } from "../../support/scratch.ts";
import { assertGate, calculator, verifyEdit } from "../../support/projects/projects.ts";

const NODE = { "package.json": JSON.stringify({ scripts: { test: "node --test" } }) };
const HEADER = 'const test = require("node:test"), assert = require("assert"), lib = require("./lib.js");\n';
const PLAIN = {
  "lib.js": "exports.half = (n) => {\n  const result = n / 2;\n  return result;\n};\n",
  "lib.test.js": `${HEADER}test("halves", () => assert.equal(lib.half(4), 2));\n`,
};
const CLAMPED = {
  "lib.js": PLAIN["lib.js"].replace("  return", "  if (n < 0) return 0;\n  return"),
  "lib.test.js": `${PLAIN["lib.test.js"]}test("clamps", () => assert.equal(lib.half(-8), 0));\n`,
};

Deno.test("a test may leave with the source that it came with, and not when that is only broken", async () => {
  using scratch = new Scratch();
  scratch.commit({ ...NODE, ...PLAIN });
  scratch.commit(CLAMPED);
  const later = "exports.same = (n) => {\n  const result = n;\n  return result;\n};\n";
  scratch.commit({ "lib.js": CLAMPED["lib.js"] + later });
  const reverted = { ...PLAIN, "lib.js": PLAIN["lib.js"] + later };
  assertGate(
    await verifyEdit(scratch, reverted),
    "tests_kept",
    "warned",
    /clamps is gone.*came with it in \w+/,
  );
  for (const [old, now] of [["{\n", "{\n  n = Math.abs(n);\n"], ["n < 0", "n < -9"]]) {
    const broken = { ...PLAIN, "lib.js": CLAMPED["lib.js"].replace(old, now) + later };
    assertGate(await verifyEdit(scratch, broken), "tests_kept", "failed", /clamps passed on the base/);
  }
});

Deno.test("a new test file that stops at an old file's error is not checked, and with its own it fails", async () => {
  using scratch = new Scratch();
  const unloadable = 'require("./setup.js");\n';
  scratch.commit({ ...NODE, ...PLAIN, "setup.js": "missing.now();\n", "edge.test.js": unloadable });
  const alike = await verifyEdit(scratch, { "new.test.js": unloadable });
  assert.equal(alike.code, 1);
  assert.match(alike.report.detail, /new.test.js did not load, just as edge.test.js does not on the base/);
  assert.equal((await verifyEdit(scratch, { "new.test.js": "other.now();\n" })).code, 4);
});

Deno.test("a step ahead of the runner that the base fails too leaves a change unchecked, not failed", async () => {
  using scratch = new Scratch();
  const scripts = { test: "sh style.sh && npm run unit", unit: "node --test" };
  scratch.commit({
    ...PLAIN,
    "package.json": JSON.stringify({ scripts }),
    "style.sh": "! grep -H var *.js\n",
  });
  const old = { "old.js": "var a;\n" };
  assert.equal((await verifyEdit(scratch, old)).code, 4);
  scratch.commit(old);
  const { code, report } = await verifyEdit(scratch, CLAMPED);
  assert.equal(code, 1);
  assert.match(report.detail, /fails on the base too, before node:test starts/);
});

Deno.test("one test in many that lacks a package on both sides is listed, and one in a few stops verify", async () => {
  for (const [passing, code, status] of [[20, 0, "warned"], [5, 1, "not-reached"]]) {
    using scratch = new Scratch();
    const others = `for (let n = 0; n < ${passing}; n++) test("case " + n, () => assert.ok(lib.half(2)));\n`;
    const tests = `${HEADER}${others}test("optional", () => { require("absent-package"); });\n`;
    scratch.commit({ ...NODE, ...PLAIN, "lib.test.js": tests });
    const result = await verifyEdit(scratch, { "lib.js": PLAIN["lib.js"].replace("/ 2", "* 0.5") });
    assert.equal(result.code, code);
    assertGate(result, "tests", status, /optional failed, as on the base/);
  }
});

Deno.test("a part of Python that this build of it lacks is the machine's fault, and another module the change's", async () => {
  using scratch = new Scratch();
  const needing = (name) => ({ "run.sh": `echo "ModuleNotFoundError: No module named '${name}'"; exit 1\n` });
  scratch.commit({ "nox.toml": '[checks]\ntest = ". ./run.sh"\n', "run.sh": "true\n" });
  for (const [name, code] of [["_sqlite3", 1], ["_made_up", 4]]) {
    assert.equal((await verifyEdit(scratch, needing(name))).code, code, name);
  }
});

Deno.test("a Go project from before modules is checked, and another system's file needs no coverage", async () => {
  using scratch = calculator("go");
  scratch.git("rm", "-rq", ".");
  const tests =
    `package calc_test\n\nimport (\n\t"testing"\n\n\t"example.org/old/calc"\n)\n\nfunc TestOne(t *testing.T) {\n\tif calc.One() != 1 {\n\t\tt.Fail()\n\t}\n}\n`;
  const source = (name, head = "") => `${head}package calc\n\nfunc ${name}() int {\n\treturn 1\n}\n`;
  scratch.commit({ "calc.go": source("One"), "calc_test.go": tests });
  const result = await verifyEdit(scratch, {
    "calc.go": source("One").replace("return 1", "return 2 - 1"),
    "calc_plan9.go": source("Two"),
    "other.go": source("Three", "//go:build !unix\n\n"),
  });
  assertGate(result, "tests_kept", "passed", /^1 test of the base/);
  assertGate(result, "coverage", "passed", /^1 of 1/, /not built on this system.*calc_plan9.go/, /other.go/);
  const tagged = await verifyEdit(scratch, { "other.go": source("Three", "//go:build extra\n\n") });
  assertGate(tagged, "coverage", "warned", /not run: other.go/);
  const unbuilt = await verifyEdit(scratch, { "calc.go": source("Uno") });
  assertGate(unbuilt, "tests", "failed", /calc_test.go did not load.*undefined: calc.One/);
});

Deno.test("an edit of setup.py that leaves its dependencies alone is no warning", async () => {
  using scratch = new Scratch();
  scratch.commit({ ...NODE, ...PLAIN, "setup.py": 'setup(install_requires=["a"])\n' });
  const result = await verifyEdit(scratch, { "setup.py": 'check(1)\nsetup(install_requires=["a"])\n' });
  assertGate(result, "dependencies", "passed");
});
