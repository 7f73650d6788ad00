import assert from "node:assert/strict";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch } from "../../support/scratch.ts";

const { source, tests, testPath, sourcePath } = PROJECTS["node:test"];
const withScripts = (scripts, more = {}) => ({
  "package.json": JSON.stringify({ type: "module", scripts, ...more }),
});

Deno.test("a renamed or moved test is not a loss, but a new test is no stand-in for a deleted one", async () => {
  using scratch = calculator("node:test");
  const renamed = await verifyEdit(scratch, tests({ name: "add", title: "sums two numbers" }, "sub"));
  assertGate(renamed, "tests_kept", "passed", /2 tests of the base still ran, 1 renamed/);
  const moved = await verifyEdit(scratch, { [testPath]: null, "test/moved.test.js": scratch.read(testPath) });
  assertGate(moved, "tests_kept", "passed", /2 renamed/);
  const swapped = await verifyEdit(
    scratch,
    tests("add", { name: "add", title: "more", example: [20, 30, 50] }),
  );
  assertGate(swapped, "tests_kept", "failed", /::sub passed on the base and is now gone/);
  const hidden = await verifyEdit(scratch, tests("add", { name: "sub", title: "subtracts", skip: true }));
  assertGate(hidden, "tests_kept", "failed", /::sub passed on the base and is now skipped/);
});

Deno.test("a guard that leaves with its assertion is not excused by the name of its error", async () => {
  using scratch = calculator("node:test");
  const [code, test] = [scratch.read(sourcePath), scratch.read(testPath)];
  scratch.commit({
    [sourcePath]: code.replace("  const", "  if (!a) throw new RangeError();\n  const"),
    [testPath]: test.replace(
      "  assert.equal",
      "  assert.throws(() => calc.add(0, 1), RangeError);\n  assert.equal",
    ),
  });
  const result = await verifyEdit(scratch, { [sourcePath]: code, [testPath]: test });
  assertGate(result, "tests_kept", "failed", /only takes strength away/);
});

Deno.test("a test edited to agree with new behaviour is a warning, which --strict makes a failure", async () => {
  using scratch = calculator("node:test");
  const edit = { ...source("add: a + b + 1", "sub"), ...tests({ name: "add", example: [1, 2, 4] }, "sub") };
  const result = await verifyEdit(scratch, edit);
  assertGate(
    result,
    "tests_kept",
    "warned",
    /the base's version of test\/calc.test.js::add fails on the change/,
  );
  assert.equal(result.code, 0);
  const strict = await verifyEdit(scratch, edit, ["--strict"]);
  assertGate(strict, "tests_kept", "failed");
  assert.deepEqual([strict.code, strict.report.verdict], [4, "fail"]);
});

Deno.test("a failure that the base shares is named so, and skipping it or deleting another is reported", async () => {
  const more = { name: "add", title: "more", example: [20, 30, 50] };
  using scratch = calculator("node:test", {
    ...source("add", "sub", "mul", "mod: 0"),
    ...tests("add", "sub", "mul", "mod", more),
  });
  const shared = await verifyEdit(scratch, source("add", "sub: 0", "mul", "mod: 0"));
  assertGate(shared, "tests", "failed", /::sub failed: /, /::mod failed, as on the base: /);
  const trimmed = await verifyEdit(scratch, tests("add", "sub", { name: "mod", skip: true }, more));
  assertGate(
    trimmed,
    "tests_kept",
    "failed",
    /::mul passed on the base and is now gone/,
    /::mod failed on the base and is now skipped/,
  );
  assert.equal(trimmed.code, 4);
});

Deno.test("a test file that exits before its tests have run has lost them", async () => {
  using scratch = calculator("node:test");
  const result = await verifyEdit(scratch, { [sourcePath]: `${scratch.read(sourcePath)}process.exit(0);\n` });
  assertGate(result, "tests_kept", "failed", /::add passed on the base and is now gone/);
});

Deno.test("a failed test fails the gate even when the script hides its exit code", async () => {
  using scratch = calculator("node:test", withScripts({ test: "node --test --test-reporter=dot || true" }));
  assertGate(await verifyEdit(scratch, source("add: 0", "sub")), "tests", "failed", /::add failed/);
});

Deno.test("a new test command is a warning if it runs the same tests, and a failure if it leaves some out", async () => {
  using scratch = calculator("node:test");
  const same = await verifyEdit(scratch, withScripts({ test: "node --no-warnings --test" }));
  assertGate(same, "runner_config", "warned", /package.json/, /the same tests still ran/);
  const fewer = await verifyEdit(scratch, withScripts({ test: "node --test --test-name-pattern=add" }));
  assertGate(fewer, "runner_config", "failed", /leaves out test\/calc.test.js::sub/);
  const unrelated = await verifyEdit(
    scratch,
    withScripts({ test: "node --test", start: "node ." }, { version: "2.0.0" }),
  );
  assertGate(unrelated, "runner_config", "passed");
  assertGate(unrelated, "dependencies", "passed");
});

Deno.test("the change's own nox.toml does not define its checks", async () => {
  using scratch = calculator("node:test");
  const result = await verifyEdit(scratch, {
    "nox.toml": '[checks]\ntest = "true"\n',
    ...source("add: 0", "sub"),
  });
  assertGate(result, "tests", "failed", /::add failed/);
  assertGate(result, "runner_config", "warned", /nox.toml/);
});

Deno.test("lint is the base's script, fails with its output, and cannot fix what is then tested", async () => {
  const lint =
    "if grep 'result = 0' src/calc.js; then sed -i 's/result = 0/result = a + b/' src/calc.js; exit 1; fi";
  using scratch = calculator("node:test", withScripts({ test: "node --test", lint }));
  const result = await verifyEdit(scratch, {
    ...withScripts({ test: "node --test", lint: "true" }),
    ...source("add: 0", "sub"),
  });
  assertGate(result, "lint", "failed", /exited 1$/);
  assert.match(result.gates.lint.output, /const result = 0/);
  assertGate(result, "tests", "failed");
  assertGate(result, "runner_config", "warned", /package.json/);
  assertGate(await verifyEdit(scratch, { "README.md": "x" }), "lint", "passed");
});

Deno.test("tox's settings count only where the test command may start tox", async () => {
  for (const [test, status] of [["node --test", "passed"], ["node --test # tox", "warned"]]) {
    using scratch = calculator("node:test", { "nox.toml": `[checks]\ntest = "${test}"\n` });
    const result = await verifyEdit(scratch, { "pyproject.toml": '[tool.tox]\nenv_list = ["3.14"]\n' });
    assertGate(result, "runner_config", status);
  }
});

Deno.test("a change to dependencies warns that the checks ran with those installed", async () => {
  using scratch = calculator("node:test");
  const result = await verifyEdit(
    scratch,
    withScripts({ test: "node --test" }, { dependencies: { "left-pad": "1" } }),
  );
  assertGate(result, "dependencies", "warned", /package.json.*already installed/);
  assert.equal(result.code, 0);
});

Deno.test("a change to dependencies passes once node_modules holds what it asks for", async () => {
  const wanting = (range, version) => ({
    ...withScripts({ test: "node --test" }, { devDependencies: range ? { pad: range } : {} }),
    "package-lock.json": JSON.stringify({ packages: version ? { "node_modules/pad": { version } } : {} }),
  });
  using scratch = calculator("node:test", { ...wanting("^1.0.0", "1.0.0"), ".gitignore": "node_modules\n" });
  scratch.write({ "node_modules/pad/package.json": '{"name": "pad", "version": "2.1.0"}' });
  for (
    const [edit, status, reason] of [
      [wanting("^2.0.0", "2.1.0"), "passed", /ran with the versions in package-lock.json/],
      [wanting("^2.0.0", "2.2.0"), "warned", /edits package-lock.json, and/],
      [wanting("^3.0.0", "2.1.0"), "warned", /edits package.json, and/],
      [wanting(), "warned", /package-lock.json.*package.json/],
    ]
  ) assertGate(await verifyEdit(scratch, edit), "dependencies", status, reason);
});

Deno.test("so it does once a virtual environment or pnpm has installed it", async () => {
  using scratch = calculator("node:test", { ".gitignore": "node_modules\n.venv\n" });
  scratch.write({
    ".venv/pyvenv.cfg": "home = /usr/bin\n",
    ".venv/lib/python3.11/site-packages/left_pad-2.1.dist-info/METADATA": "",
    "node_modules/.pnpm/lock.yaml": "new\n",
  });
  const edit = { "requirements.txt": "Left-Pad>=2\n", "requirements-dev.txt": "left-pad>=3\n" };
  const result = await verifyEdit(scratch, { ...edit, "pnpm-lock.yaml": "new\n" });
  assertGate(result, "dependencies", "warned", /edits requirements-dev.txt, and/);
});

Deno.test("--mutate shows the mutant that no test notices, and --mutate-seconds what went untried", async () => {
  using scratch = calculator("node:test", {
    ...tests("add", { name: "sub", example: [9, 0, 9] }),
    ...withScripts({ test: "xo && node --test" }),
    ".gitignore": "node_modules\n",
  });
  // A linter that the survivor would upset.
  scratch.write({
    "node_modules/.bin/xo":
      '#!/usr/bin/env node\nimport("fs").then((fs) => process.exit(+/\\+a \\+ b/.test(fs.readFileSync("src/calc.js"))));',
  });
  const edit = source("add: b + a", "sub: +a - b");
  const result = await verifyEdit(scratch, edit, ["--mutate"]);
  assertGate(
    result,
    "tests_bite",
    "warned",
    /caught 1 of 2 mutants/,
    /^survived: src\/calc.js:7 `.*a - b;` -> `.*a \+ b;`$/m,
  );
  assert.deepEqual(result.report.mutants.results.map(({ outcome }) => outcome), ["caught", "survived"]);

  using slow = new Scratch();
  const lines = (operator) =>
    Array.from({ length: 9 }, (_, at) => `exports.f${at} = (a) => a ${operator} ${at};\n`).join("");
  slow.commit({ "nox.toml": '[checks]\ntest = "sleep 1"\n', "a.js": lines("-") });
  assertGate(
    await verifyEdit(slow, { "a.js": lines("+") }, ["--mutate-seconds", "1"]),
    "tests_bite",
    "warned",
    /were left untried/,
  );
});

Deno.test("in a slow suite a mutant meets the likely test files first, and then all the others", async () => {
  using scratch = new Scratch();
  const testing = (body) => `require("node:test")("it", async () => {\n  ${body};\n});\n`;
  const expecting = (call, value) => testing(`require("assert").equal(${call}, ${value})`);
  const code = (sum) => `exports.sum = (a, b) => ${sum};\n`;
  scratch.commit({
    ...withScripts({ test: "node --test" }, { type: "commonjs" }),
    "sum.js": code("a + b"),
    "index.js": 'module.exports = require("./sum.js").sum;\n',
    "near.test.js": expecting('require("./sum.js").sum(0, 0)', 0),
    "far.test.js": expecting('require("./index.js")(1, 2)', 3),
    "slow.test.js": testing("await new Promise((resolve) => setTimeout(resolve, 2000))"),
  });
  const { report } = await verifyEdit(scratch, { "sum.js": code("b + a") }, ["--mutate"]);
  assert.deepEqual(report.mutants.results.map(({ outcome }) => outcome), ["caught"]);
  // The near file, all the files, and those again, since a distant test may fail by chance.
  assert.equal(report.runs.filter(({ purpose }) => purpose.startsWith("a mutant")).length, 3);
});

Deno.test("--mutate shows a guard that no test sets off", async () => {
  using scratch = calculator("node:test");
  const guarded = scratch.read(sourcePath).replace("return", "if (!b) return NaN;\n  return");
  const result = await verifyEdit(scratch, { [sourcePath]: guarded }, ["--mutate"]);
  assertGate(result, "tests_bite", "warned", /^survived: .* -> `if \(\(!b\) && false\) return NaN;`$/m);
});

Deno.test("coverage counts a file that no test loads, skips comments and moved files, and notices new exclusions", async () => {
  using scratch = calculator("node:test", {
    "src/unused.js": "export function unused() {\n  return 1;\n}\n",
  });
  const unloaded = await verifyEdit(scratch, {
    "src/new.js": "// A comment.\nexport function f() {\n  return 1;\n}\n",
  });
  assertGate(unloaded, "coverage", "warned", /0 of 2 changed lines ran/, /src\/new.js:2-3 /);
  const moved = {
    "src/unused.js": null,
    "src/moved.js": scratch.read("src/unused.js"),
    [sourcePath]: `// Why.\n${scratch.read(sourcePath)}`,
  };
  assertGate(await verifyEdit(scratch, moved), "coverage", "not-applicable");
  const excluded = {
    [sourcePath]: `/* node:coverage disable */\n${source("add", "sub", "mul")[sourcePath]}`,
  };
  assertGate(await verifyEdit(scratch, excluded), "coverage", "warned", /calc.js:1 newly excludes code/);
});

Deno.test("coverage_floor sets the bar, and 0 turns measuring off", async () => {
  for (const [floor, status] of [[0.2, "passed"], [0.5, "warned"], [0, "not-applicable"]]) {
    using scratch = calculator("node:test", { "nox.toml": `[checks]\ncoverage_floor = ${floor}\n` });
    assertGate(await verifyEdit(scratch, source("add", "sub", "mul")), "coverage", status);
  }
});

Deno.test("a threshold that only applies under coverage does not fail a project whose script measures none", async () => {
  const jest = { coverageThreshold: { global: { lines: 100 } } };
  using scratch = calculator("jest", { "package.json": JSON.stringify({ scripts: { test: "jest" }, jest }) });
  const result = await verifyEdit(scratch, PROJECTS.jest.source("add", "sub", "mul"));
  assertGate(result, "tests", "passed");
  assertGate(result, "coverage", "warned");
});

Deno.test("a runner with only an exit code is judged by it, and an edit to its script cannot pass", async () => {
  using scratch = new Scratch();
  scratch.commit({
    ...withScripts({ test: "npm run -s unit", unit: "./check" }),
    check: "#!/bin/sh\ngrep good a.txt\n",
    "a.txt": "good",
  });
  const fine = await verifyEdit(scratch, { "a.txt": "still good" });
  assertGate(fine, "tests", "passed", /no per-test results/);
  for (const name of ["tests_kept", "coverage"]) assertGate(fine, name, "not-applicable");
  assert.equal(fine.code, 0);
  assertGate(await verifyEdit(scratch, { "a.txt": "bad" }), "tests", "failed", /exited 1/);
  for (const edit of [withScripts({ test: "npm run -s unit", unit: "true" }), { check: "#!/bin/sh\n" }]) {
    assertGate(
      await verifyEdit(scratch, { ...edit, "a.txt": "bad" }),
      "runner_config",
      "failed",
      /no per-test results/,
    );
  }
  for (
    const [status, scripts] of [
      ["warned", { test: "npm run -s unit && npm run -s size", size: "test -s a.txt" }],
      ["failed", { test: "npm run -s unit && false || true" }],
      ["failed", { test: "npm run -s unit && true", unit: "true" }],
      ["failed", { test: "npm run -s unit && true", preunit: "echo good > a.txt" }],
    ]
  ) {
    assertGate(
      await verifyEdit(scratch, withScripts({ unit: "./check", ...scripts })),
      "runner_config",
      status,
    );
  }
  const scripts = { test: "npm run -s unit && true", unit: "./check" };
  const steered = withScripts(scripts, { mocha: { grep: "a" } });
  assertGate(await verifyEdit(scratch, steered), "runner_config", "failed");
});

Deno.test("the first tests of a project run as the change defines them", async () => {
  using scratch = new Scratch();
  const result = await verifyEdit(scratch, {
    ...PROJECTS["node:test"].files,
    ...source("add"),
    ...tests("add"),
  });
  assertGate(result, "tests", "passed");
  assertGate(result, "tests_kept", "not-applicable");
  assertGate(result, "runner_config", "warned");
});

Deno.test("pytest without its coverage plugin still runs, and the coverage gate says what to install", async () => {
  using scratch = calculator("pytest", { "pytest.ini": "[pytest]\naddopts = -p no:pytest_cov\n" });
  const result = await verifyEdit(scratch, PROJECTS.pytest.source("add", "sub", "mul"));
  assertGate(result, "tests", "passed", /^2 passed with pytest$/);
  assertGate(result, "coverage", "not-applicable", /install pytest-cov/);
});

Deno.test("a workflow named after the tests is no test, and an edited comment is no source", async () => {
  using scratch = calculator("node:test");
  const workflow = await verifyEdit(scratch, {
    ".github/workflows/tests.yaml": "on: push\n",
    ...source("add: b + a", "sub"),
  });
  assertGate(workflow, "tests_bite", "not-applicable", /edits no test file/);
  const typos = await verifyEdit(scratch, {
    [sourcePath]: `// Sums.\n${scratch.read(sourcePath)}`,
    ...tests("sub", "add"),
  });
  assertGate(typos, "tests_bite", "not-applicable", /edits no source/);
});

Deno.test("code that is commented out, or that only looks like a comment, is source", async () => {
  const add = (guard, factor) =>
    `export function add(a, b) {\n${guard}  return (a + b)\n    * ${factor};\n}\n`;
  const guard = "  if (a === 1) return 3;\n";
  using scratch = calculator("node:test", { [sourcePath]: add(guard, 2), ...tests("add") });
  const doubled = tests({ name: "add", example: [1, 2, 6] });
  const blanked = await verifyEdit(scratch, { [sourcePath]: add(`  /*\n${guard}  */\n`, 2), ...doubled });
  assertGate(blanked, "tests_kept", "warned", /the base's version of .*add fails/);
  const tripled = await verifyEdit(scratch, { [sourcePath]: add(guard, 3) });
  assertGate(tripled, "tests_bite", "not-applicable", /edits no test file/);
  const explained = await verifyEdit(scratch, { [sourcePath]: `/*\nAdds.\n*/\n${add(guard, 2)}` });
  assertGate(explained, "tests_bite", "not-applicable", /edits no source/);
});

Deno.test("a pytest case whose parameters were edited is not lost, but one that was removed is", async () => {
  const cases = (name, ...values) =>
    `@pytest.mark.parametrize(\n    "n",\n    [${values}],\n)\ndef test_${name}(n):\n    assert n > 0\n\n`;
  const file = (...parts) => ({ "tests/test_cases.py": `import pytest\n\n${parts.join("")}` });
  using scratch = calculator("pytest", file(cases("a", 1, 2)));
  assertGate(
    await verifyEdit(scratch, file(cases("a", 1, 3), cases("b", 4, 5, 6, 7))),
    "tests_kept",
    "passed",
    /1 renamed/,
  );
  assertGate(
    await verifyEdit(scratch, file(cases("a", 1))),
    "tests_kept",
    "failed",
    /test_a\[2\] passed on the base/,
  );
});

Deno.test("a script that already failed on the base shows nothing about the new tests", async () => {
  using scratch = calculator("node:test", withScripts({ test: "grep -q mul src/calc.js && node --test" }));
  const result = await verifyEdit(scratch, { ...source("add", "sub", "mul"), ...tests("add", "sub", "mul") });
  assertGate(result, "tests_bite", "warned", /^unknown: .* as on the base$/);
  assertGate(result, "tests_kept", "warned", /nothing to compare with/);
});
