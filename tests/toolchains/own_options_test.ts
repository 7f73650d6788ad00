// A project's own way of running its tests must not hide them, and a runner that stops early must not pass.
import assert from "node:assert/strict";
import { directChecks } from "../support/projects/direct_checks.ts";
import { MORE } from "../support/projects/more_runners.ts";
import { calculator, PROJECTS } from "../support/projects/projects.ts";

const OWN_OPTIONS = {
  pytest: [
    "PYTHONPATH=src pytest --junitxml=report.xml && test -s report.xml",
    "PYTHONPATH=src PYTEST_ADDOPTS=-q python3 -m pytest",
    "export PYTHONPATH=src; pytest -k add && pytest -k sub",
    "PYTHONPATH=src /usr/bin/python3 -m pytest",
  ],
  jest: [
    "jest --json --outputFile=report.json && test -s report.json",
    "echo >loader.mjs && NODE_OPTIONS=--experimental-loader=./loader.mjs jest",
  ],
  vitest: ["vitest run --reporter=junit --outputFile report.xml && grep -q testcase report.xml"],
  deno: ["deno test --no-check --junit-path=report.xml && test -s report.xml"],
  cargo: ["cargo test -q -- --nocapture"],
};

for (const [runner, commands] of Object.entries(OWN_OPTIONS)) {
  Deno.test(`${runner} is read whatever it is told to report`, async () => {
    using scratch = calculator(runner);
    await using checks = await directChecks(scratch);
    for (const command of commands) {
      const run = await checks.run({}, command);
      const found = run.ran?.map((id) => id.replace(/::(?:test_)?/, " "));
      const { testPath } = PROJECTS[runner];
      assert.deepEqual([run.status, found], ["passed", [`${testPath} add`, `${testPath} sub`]], `${run}`);
    }
  });
}

const LEAVING = [
  [MORE.mocha, "it('leaves', () => process.exit(0));", "mocha"],
  [PROJECTS.pytest, "import os\ndef test_leaves():\n    os._exit(0)\n", "pytest"],
];

for (const [kind, test, runner] of LEAVING) {
  Deno.test(`a test that ends ${runner} with exit code 0 leaves a report that is missing`, async () => {
    using scratch = calculator(kind, { [kind.testPath]: test });
    await using checks = await directChecks(scratch);
    const run = await checks.run();
    assert.match(
      run.unreadable.tests.join(),
      new RegExp(`^the ${runner} report was never written`),
      `${run}`,
    );
  });
}

Deno.test("mocha's own retry is a flaky pass, and a file that does not load is named", async () => {
  const { testPath } = MORE.mocha;
  const retried =
    "let tries = 0;\nit('again', function () { this.retries(1); if (tries++ === 0) throw 'no'; });";
  using scratch = calculator(MORE.mocha, { [testPath]: retried });
  await using checks = await directChecks(scratch);
  assert.deepEqual((await checks.run()).tests.map(({ status, flaky }) => [status, flaky]), [[
    "passed",
    true,
  ]]);
  scratch.commit({ [testPath]: 'import "./absent.js";' });
  assert.deepEqual((await checks.run()).loadErrors.map(({ file }) => file), [testPath]);
});

Deno.test("coverage follows source maps to TypeScript, and comes from nyc where that wraps the runner", async () => {
  using scratch = calculator(MORE.mocha, {
    "src/typed.ts": "interface Unused {\n  a: 1;\n}\nexport function ran(): number {\n  return 1;\n}\n" +
      "export function idle(): number {\n  return 2;\n}\n",
    "typed.test.ts": 'import { ran } from "./src/typed.ts";\nit("runs", () => void ran());\n',
    "src/old.cjs": "exports.ran = () => {\n  return 1;\n};\nexports.idle = () => {\n  return 2;\n};\n",
    "old.test.cjs": 'it("runs", () => void require("./src/old.cjs").ran());\n',
  });
  await using checks = await directChecks(scratch);
  const lines = async (command, file, ...numbers) => {
    const run = await checks.run({ coverage: true }, command);
    return numbers.map((line) => run.coverage?.get(file)?.get(line) ?? `${run}`);
  };
  assert.deepEqual(await lines("mocha --import=tsx typed.test.ts", "src/typed.ts", 5, 8), [true, false]);
  assert.deepEqual(await lines("nyc mocha old.test.cjs", "src/old.cjs", 2, 5), [true, false]);
});

Deno.test("where pytest is not installed, tests written for unittest are run by it", async () => {
  using scratch = calculator({ ...MORE.unittest, files: {} });
  await scratch.start(["python3", "-m", "venv", "--without-pip", ".venv"]).done;
  scratch.write({ ".git/info/exclude": ".venv\n" });
  await using checks = await directChecks(scratch);
  const run = await checks.run();
  assert.deepEqual([run.runners, run.ran.length], [["unittest"], 2], `${run}`);
});

Deno.test("only the wanted files are measured, unless the project measures for itself", async () => {
  const files = async (checks, measured, command) => {
    const run = await checks.run({ coverage: true, measured }, command);
    assert.deepEqual([run.status, run.starts, !run.coverage], ["passed", 1, false], `${run}`);
    return [...run.coverage.keys()].filter((path) => !path.startsWith("/") && !path.startsWith("..")).sort();
  };
  const { sourcePath } = PROJECTS.pytest;
  using python = calculator("pytest", {
    "idle.py": "a = 1\n",
    ".coveragerc": "[report]\nfail_under = 100\n",
  });
  await using pytest = await directChecks(python);
  assert.deepEqual(await files(pytest, [sourcePath, "idle.py"]), [sourcePath]);
  assert.deepEqual(await files(pytest, ["idle.py"]), []);
  const own = "PYTHONPATH=src:. pytest --cov=. --cov-fail-under=0";
  assert.ok((await files(pytest, ["idle.py"], own)).includes(sourcePath));
});

Deno.test("a suite that cannot bear being measured is run without", async () => {
  const strict =
    'test("plain", () => {});\nif (/cov_/.test(require("../src/plain.cjs"))) throw EvalError("no");';
  using scratch = calculator("jest", {
    "src/plain.cjs": "module.exports = () => 1;\n",
    "test/plain.test.js": strict,
  });
  await using checks = await directChecks(scratch);
  for (const [command, starts] of [["jest plain --no-coverage", 1], ["jest plain", 2]]) {
    const run = await checks.run({ coverage: true }, command);
    assert.deepEqual([run.status, run.starts], ["passed", starts], `${run}`);
  }
});

for (const [runner, command] of [["jest", "jest --runInBand argv"], ["mocha", "mocha test/argv.test.cjs"]]) {
  Deno.test(`a test under ${runner} sees the project's arguments and none of nox's`, async () => {
    const own = JSON.stringify(command.split(" ").slice(1).join());
    const test =
      `it("parses", () => require("assert").equal([...process.execArgv, ...process.argv.slice(2)].join(), ${own}));\n`;
    using scratch = calculator(PROJECTS[runner] ?? MORE[runner], {
      [runner === "jest" ? "test/argv.test.js" : "test/argv.test.cjs"]: test,
    });
    await using checks = await directChecks(scratch);
    const run = await checks.run({ bail: true }, command);
    assert.deepEqual([run.status, run.ran.length], ["passed", 1], `${run}`);
  });
}

Deno.test("a run of some of jest's tests measures nothing, and reuses what an earlier one transformed", async () => {
  const transformer =
    `module.exports = { process: (code) => ({ code: code.replace("WHEN", Date.now()) }) };\n`;
  using scratch = calculator("jest", {
    "stamp.cjs": transformer,
    "jest.config.json": JSON.stringify({ transform: { "when": "./stamp.cjs" } }),
    "test/when.test.js": 'test("at WHEN", () => {});\n',
  });
  await using checks = await directChecks(scratch);
  const stamp = ({ tests }) => tests.find(({ name }) => name.startsWith("at ")).name;
  const only = [{ file: "test/when.test.js" }];
  const first = await checks.run({ only });
  const part = await checks.run({ only }, "jest --coverage");
  assert.equal(stamp(part), stamp(first));
  assert.doesNotMatch(part.output, /% Stmts/);
});
