// Small real projects for each test runner, and ways to read what `nox verify` said about them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, Scratch } from "../scratch.ts";

/** A folder that scripts/test has installed into. */
export function testTools(variable = "NOX_TEST_TOOLS") {
  const tools = Deno.env.get(variable);
  assert.ok(tools, `${variable} is not set; run the tests through scripts/test`);
  return tools;
}

const ARITHMETIC = { add: "a + b", sub: "a - b", mul: "a * b", mod: "a % b" };
const EXAMPLES = { add: [1, 2, 3], sub: [9, 4, 5], mul: [6, 7, 42], mod: [17, 10, 7] };

/**
 * A project in one language. `source(...names)` and `tests(...cases)` give files; a case is a function's name, or
 * `{name, title, skip, expected}`. A name such as "add: a - b" gives the function another body.
 */
export function project(
  {
    files,
    installed = false,
    sourcePath,
    testPath,
    define,
    header,
    test,
    footer = () => "",
    testFooter = () => "",
    sourceHeader = "",
  },
) {
  return {
    files,
    installed,
    sourcePath,
    testPath,
    source(...specs) {
      const parts = specs.map((spec) => spec.split(": "));
      const bodies = parts.map(([name, body]) => define(name, body ?? ARITHMETIC[name]));
      return { [sourcePath]: `${sourceHeader}${bodies.join("\n")}${footer(parts.map(([name]) => name))}` };
    },
    tests(...cases) {
      const bodies = cases.map((given) => {
        const { name, title = name, skip = false, example = EXAMPLES[name] } = given.name
          ? given
          : { name: given };
        return test(title, `${name}(${example[0]}, ${example[1]})`, example[2], skip);
      });
      return { [testPath]: [header, ...bodies].join("\n") + testFooter(cases) };
    },
  };
}

export const manifest = (test, more = {}) =>
  JSON.stringify({ name: "calc", scripts: { test }, ...more }, null, 2);
export const jsFunction = (name, body) =>
  `export function ${name}(a, b) {\n  const result = ${body};\n  return result;\n}\n`;
const expecting = (title, call, value, skip) =>
  `test${skip ? ".skip" : ""}("${title}", () => {\n  expect(calc.${call}).toBe(${value});\n});\n`;

export const PROJECTS = {
  "node:test": project({
    files: { "package.json": manifest("node --test", { type: "module" }) },
    sourcePath: "src/calc.js",
    testPath: "test/calc.test.js",
    define: jsFunction,
    header:
      'import test from "node:test";\nimport assert from "node:assert";\nimport * as calc from "../src/calc.js";\n',
    test: (title, call, value, skip) =>
      `test${skip ? ".skip" : ""}("${title}", () => {\n  assert.equal(calc.${call}, ${value});\n});\n`,
  }),
  vitest: project({
    files: { "package.json": manifest("vitest", { type: "module" }), ".gitignore": "node_modules\n" },
    installed: "NOX_TEST_TOOLS",
    sourcePath: "src/calc.js",
    testPath: "test/calc.test.js",
    define: jsFunction,
    header: 'import { expect, test } from "vitest";\nimport * as calc from "../src/calc.js";\n',
    test: expecting,
  }),
  jest: project({
    files: { "package.json": manifest("jest"), ".gitignore": "node_modules\n" },
    installed: "NOX_TEST_TOOLS",
    sourcePath: "src/calc.js",
    testPath: "test/calc.test.js",
    define: (name, body) => jsFunction(name, body).replace("export ", ""),
    footer: (names) => `\nmodule.exports = { ${names.join(", ")} };\n`,
    header: 'const calc = require("../src/calc.js");\n',
    test: expecting,
  }),
  deno: project({
    files: { "deno.jsonc": '{\n  // A comment.\n  "tasks": { "test": "deno test --no-check", },\n}\n' },
    sourcePath: "src/calc.js",
    testPath: "src/calc_test.js",
    define: jsFunction,
    header: 'import assert from "node:assert";\nimport * as calc from "./calc.js";\n',
    test: (title, call, value, skip) =>
      `Deno.test${skip ? ".ignore" : ""}("${title}", () => {\n  assert.equal(calc.${call}, ${value});\n});\n`,
  }),
  pytest: project({
    files: { "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n' },
    sourcePath: "src/calc.py",
    testPath: "tests/test_calc.py",
    define: (name, body) => `def ${name}(a, b):\n    result = ${body}\n    return result\n`,
    header: "import pytest\nimport calc\n",
    test: (title, call, value, skip) =>
      `${skip ? "@pytest.mark.skip\n" : ""}def test_${title}():\n    assert calc.${call} == ${value}\n`,
  }),
  go: project({
    files: { "go.mod": "module example.invalid/calc\n\ngo 1.19\n", "doc.go": "package calc\n" },
    sourcePath: "calc.go",
    testPath: "calc_test.go",
    define: (name, body) =>
      `${
        name === "add" ? "package calc\n\n" : ""
      }func ${name}(a, b int) int {\n\tresult := ${body}\n\treturn result\n}\n`,
    header: 'package calc\n\nimport "testing"\n',
    test: (title, call, value, skip) =>
      `func Test_${title}(t *testing.T) {\n${
        skip ? "\tt.Skip()\n" : ""
      }\tif ${call} != ${value} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`,
  }),
  cargo: project({
    files: { "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n' },
    sourcePath: "src/lib.rs",
    testPath: "tests/calc.rs",
    define: (name, body) => `pub fn ${name}(a: i32, b: i32) -> i32 {\n    ${body}\n}\n`,
    header: "",
    test: (title, call, value, skip) =>
      `#[test]\n${skip ? "#[ignore]\n" : ""}fn ${title}() {\n    assert_eq!(calc::${call}, ${value});\n}\n`,
  }),
};

/** A repository whose one commit has `add` and `sub`, each with a test, and any other `files`. `runner` is a name or a `project`. */
export function calculator(runner, files = {}, options = {}) {
  const kind = PROJECTS[runner] ?? runner;
  const scratch = new Scratch(options);
  if (kind.installed) {
    scratch.write({ node_modules: { link: join(testTools(kind.installed), "node_modules") } });
  }
  scratch.commit({ ...kind.files, ...kind.source("add", "sub"), ...kind.tests("add", "sub"), ...files });
  if (runner === "go") shareGoCache(scratch);
  return scratch;
}

/** Go would compile its standard library for every test. A user has a cache, and so do the tests, between them. */
export function shareGoCache(scratch) {
  const go = (...args) =>
    new Deno.Command("go", { args, cwd: scratch.repo, env: scratch.env, clearEnv: true }).outputSync();
  const version = new TextDecoder().decode(go("env", "GOVERSION", "CGO_ENABLED").stdout).replace(/\W+/g, "-");
  scratch.env.GOCACHE = join(testTools(), `cache-${version}`);
  const mark = join(scratch.env.GOCACHE, "warm");
  if (exists(mark)) return;
  go("test", "-coverpkg=./...", "./...");
  Deno.writeTextFileSync(mark, "");
}

/** Verifies `files` as uncommitted work, and then takes them back. `gates` has each gate by its name. */
export async function verifyEdit(scratch, files, args = [], options = {}) {
  scratch.write(files);
  const result = await scratch.json(["verify", ...args], options);
  scratch.git("reset", "-q", "--hard");
  scratch.git("clean", "-qfd");
  return { ...result, gates: Object.fromEntries(result.report.gates.map((gate) => [gate.name, gate])) };
}

/** Asserts a gate's status, and that one of its reasons matches each pattern. */
export function assertGate({ gates, report }, name, status, ...patterns) {
  assert.equal(gates[name].status, status, `${name} in ${JSON.stringify([report.detail, report.gates])}`);
  for (const pattern of patterns) assert.match(gates[name].reasons.join("\n"), pattern);
}

/** The id that each runner gives to a test of `calculator`. */
export const ID_OF = {
  "node:test": (name) => `test/calc.test.js::${name}`,
  vitest: (name) => `test/calc.test.js::${name}`,
  jest: (name) => `test/calc.test.js::${name}`,
  deno: (name) => `src/calc_test.js::${name}`,
  pytest: (name) => `tests/test_calc.py::test_${name}`,
  go: (name) => `calc_test.go::Test_${name}`,
  cargo: (name) => `tests/calc.rs::${name}`,
};
