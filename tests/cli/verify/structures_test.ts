// Ordinary shapes of a project, in which a result could be missed or laid at the wrong door.
import assert from "node:assert/strict";
import { assertGate, calculator, manifest, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";

const { source, tests, testPath } = PROJECTS["node:test"];
const scripted = (script) => ({ "package.json": manifest(script, { type: "module" }) });
const smoke = (...checks) => ({
  "test/smoke.js": `import assert from "node:assert";\nimport { add } from "../src/calc.js";\n${
    checks.join("\n")
  }\n`,
});

Deno.test("a plain script beside a runner cannot be weakened", async () => {
  const [positive, negative] = ["assert.equal(add(2, 2), 4);", "assert.equal(add(-1, 2), 1);"];
  using scratch = calculator("node:test", {
    ...scripted(`node --test ${testPath} && node test/smoke.js`),
    ...smoke(positive, negative),
  });
  const broken = source("add: Math.abs(a) + b", "sub");
  assertGate(await verifyEdit(scratch, { ...broken, ...smoke(positive) }), "tests_kept", "failed", /is gone/);
  scratch.commit(broken);
  assertGate(await verifyEdit(scratch, smoke(positive)), "tests_kept", "failed", /they still do/);
});

Deno.test("an edited project whose tests the command does not run is named", async () => {
  const python = PROJECTS.pytest;
  const below = (files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`backend/${path}`, text]));
  using scratch = calculator(
    "node:test",
    below({ ...python.files, ...python.source("add"), ...python.tests("add") }),
  );
  assertGate(
    await verifyEdit(scratch, below(python.source("add: a"))),
    "tests_kept",
    "warned",
    /edits backend\//,
  );
  assertGate(await verifyEdit(scratch, source("add: b + a", "sub")), "tests_kept", "passed");
});

Deno.test("a package may leave with its step of the command", async () => {
  using scratch = calculator("node:test", {
    ...scripted(`node --test ${testPath} && cd old && node --test`),
    "old/mul.js": source("mul")["src/calc.js"],
    "old/mul.test.js": tests("mul")[testPath].replace("../src/calc.js", "./mul.js"),
  });
  const result = await verifyEdit(scratch, { ...scripted(`node --test ${testPath}`), old: null });
  assertGate(result, "tests_kept", "passed", /left together with `mul`/);
  assert.equal(result.code, 0, result.stdout);
});

Deno.test("settings that the command names, and cases beside the source, are put back for the base form", async () => {
  const jest = PROJECTS.jest;
  const settings = (more) => ({ "unit.json": JSON.stringify({ rootDir: ".", ...more }) });
  using scratch = calculator("jest", {
    "package.json": manifest("jest -c unit.json"),
    ...settings(),
    ...jest.source("add: a", "sub"),
    "src/sub.cases.json": "[\n[9, 4, 5],\n[9, 4, 6]\n]\n",
    "src/sub.test.js": 'test("rows", () => require("./sub.cases.json").forEach(([a, b, c]) =>\n' +
      '  expect(require("./calc.js").sub(a, b)).toBe(c)));\n',
  });
  const result = await verifyEdit(scratch, {
    ...settings({ moduleNameMapper: { "src/calc.js$": "<rootDir>/stub.js" } }),
    "stub.js": jest.source("add", "sub")[jest.sourcePath],
    "src/sub.cases.json": "[\n[9, 4, 5]\n]\n",
  });
  assertGate(result, "tests_kept", "failed", /::add was red on the base/, /::rows was red on the base/);
});

Deno.test("a new test file that sets something for all others cannot keep them green unseen", async () => {
  const python = PROJECTS.pytest;
  using scratch = calculator("pytest");
  const result = await verifyEdit(scratch, {
    ...python.source('add: a + b if "EXACT" in __import__("os").environ else 0', "sub"),
    "tests/test_all.py":
      'import os\nimport calc\nos.environ["EXACT"] = "1"\ndef test_one():\n    assert calc.add(0, 1) == 1\n',
  });
  assertGate(result, "tests_kept", "warned", /test_add fails on the change/);
});

Deno.test("a mutant is not caught by a test that fails alone, nor made of a file that never ran", async () => {
  using scratch = calculator("pytest", {
    "src/rates.py": "RATES = {}\n",
    "tests/test_a.py":
      "import rates\n\ndef test_sets():\n    rates.RATES['eur'] = 2\n    assert rates.RATES\n",
  });
  const result = await verifyEdit(scratch, {
    "src/rates.py": "RATES = {}\n\ndef convert(k, x):\n    return x * RATES[k]\n",
    "tests/test_b.py":
      "from rates import convert\n\ndef test_converts():\n    assert convert('eur', 0) == 0\n",
  });
  assertGate(result, "tests_bite", "warned", /pass with it broken: src\/rates\.py:4/);

  using unused = calculator("node:test");
  const { report } = await verifyEdit(unused, { "src/new.js": source("mul")["src/calc.js"] }, ["--mutate"]);
  assert.deepEqual(report.mutants.results, []);
});
