// The calculator of projects.ts for more runners. `title` gives the name under which a test is reported.
import { jsFunction, manifest, project, PROJECTS } from "./projects.ts";

const named = (kind, title = (name) => name) => ({ ...kind, title });

function node(runner, script, header, test, testFooter = () => "") {
  return project({
    files: {
      "package.json": manifest(script, { type: "module", devDependencies: { [runner]: "*" } }),
      ".gitignore": "node_modules\n",
    },
    installed: "NOX_TEST_RUNNERS",
    sourcePath: "src/calc.js",
    testPath: "test/calc.test.js",
    define: jsFunction,
    header: `import assert from "node:assert";\nimport * as calc from "../src/calc.js";\n${header}\n`,
    test: (title, call, value, skip) =>
      `${test(skip ? ".skip" : "", JSON.stringify(title), `calc.${call}, ${value}`)}\n`,
    testFooter,
  });
}

const ending = (skip, title, pair) => `test${skip}(${title}, (t) => {\n  t.equal(${pair});\n  t.end();\n});`;

const ruby = (rest) =>
  project({
    sourcePath: "lib/calc.rb",
    define: (name, body) => `def ${name}(a, b)\n  ${body}\nend\n`,
    testFooter: () => "end\n",
    ...rest,
  });

const java = (files) =>
  project({
    files,
    sourcePath: "src/main/java/org/demo/Calc.java",
    testPath: "src/test/java/org/demo/CalcTest.java",
    sourceHeader: "package org.demo;\n\nclass Calc {\n",
    define: (name, body) => `  static int ${name}(int a, int b) {\n    return ${body};\n  }\n`,
    footer: () => "}\n",
    header: "package org.demo;\n\nimport org.junit.jupiter.api.*;\n\nclass CalcTest {",
    test: (title, call, value, skip) =>
      `  @Test ${
        skip ? "@Disabled " : ""
      }void ${title}() {\n    Assertions.assertEquals(${value}, Calc.${call});\n  }\n`,
    testFooter: () => "}\n",
  });

export const buildFile = (name) => Deno.readTextFileSync(new URL(`../../tools/jvm/${name}`, import.meta.url));

/** One program for each test, as small C projects have. */
function cTests(...cases) {
  const all = cases.map((given) => given.name ? given : { name: given });
  const expected = { add: "add(1, 2) != 3", sub: "sub(9, 4) != 5", mul: "mul(6, 7) != 42" };
  const program = (name) => `int ${name}(int, int);\nint main(void) { return ${expected[name]}; }\n`;
  const declare = ({ name, skip }) =>
    `add_executable(test_${name} test_${name}.c ../src/calc.c)\nadd_test(NAME ${name} COMMAND test_${name})\n${
      skip ? `set_tests_properties(${name} PROPERTIES DISABLED ON)\n` : ""
    }`;
  return {
    ...Object.fromEntries(all.map(({ name }) => [`tests/test_${name}.c`, program(name)])),
    "tests/CMakeLists.txt": all.map(declare).join(""),
  };
}

export const MORE = {
  mocha: named(
    node(
      "mocha",
      "mocha --reporter dot",
      'describe("calc", () => {',
      (skip, title, pair) => `it${skip}(${title}, () => {\n  assert.equal(${pair});\n});`,
      () => "});\n",
    ),
    (name) => `calc > ${name}`,
  ),
  jasmine: named(
    node(
      "jasmine",
      "jasmine test/calc.test.js --fail-fast",
      'describe("calc", () => {',
      (skip, title, pair) => `${skip && "x"}it(${title}, () => {\n  assert.equal(${pair});\n});`,
      () => "});\n",
    ),
    (name) => `calc > ${name}`,
  ),
  bun: named(
    node(
      "bun",
      "bun test",
      'import { describe, expect, test } from "bun:test";\ndescribe("calc", () => {',
      (skip, title, pair) =>
        `test${skip}(${title}, () => {\n  expect(${pair.replace("), ", ")).toBe(")});\n});`,
      () => "});\n",
    ),
    (name) => `calc > ${name}`,
  ),
  ava: named(
    node(
      "ava",
      "ava",
      'import test from "ava";',
      (skip, title, pair) => `test.serial${skip}(${title}, (t) => {\n  t.is(${pair});\n});`,
    ),
  ),
  tap: named(
    node(
      "tap",
      "tap --allow-incomplete-coverage",
      'import t from "tap";\nconst test = Object.assign(t.test.bind(t), { skip: t.skip.bind(t) });',
      ending,
    ),
  ),
  tape: named(node("tape", "tape test/*.js", 'import test from "tape";', ending)),
  uvu: named(
    node(
      "uvu",
      "uvu test",
      'import { test } from "uvu";',
      (skip, title, pair) => `test${skip}(${title}, () => {\n  assert.equal(${pair});\n});`,
      () => "test.run();\n",
    ),
  ),
  unittest: named(
    project({
      files: { "nox.toml": '[checks]\ntest = "PYTHONPATH=src python3 -m unittest discover -s tests"\n' },
      sourcePath: "src/calc.py",
      testPath: "tests/test_calc.py",
      define: (name, body) => `def ${name}(a, b):\n    return ${body}\n`,
      header: "import unittest\nimport calc\n\nclass Calc(unittest.TestCase):",
      test: (title, call, value, skip) =>
        `${
          skip ? '    @unittest.skip("")\n' : ""
        }    def test_${title}(self):\n        self.assertEqual(calc.${call}, ${value})\n`,
    }),
    (name) => `Calc > test_${name}`,
  ),
  rspec: named(
    ruby({
      files: { ".rspec": "--format documentation\n", Gemfile: 'gem "rspec"\n' },
      testPath: "spec/calc_spec.rb",
      header: 'require "calc"\n\nRSpec.describe "calc" do',
      test: (title, call, value, skip) =>
        `  ${skip ? "x" : ""}it "${title}" do\n    expect(${call}).to eq ${value}\n  end\n`,
    }),
    (name) => `calc > ${name}`,
  ),
  minitest: named(
    ruby({
      files: {
        Rakefile: 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\n',
      },
      testPath: "test/calc_test.rb",
      header: 'require "minitest/autorun"\nrequire "calc"\n\nclass CalcTest < Minitest::Test',
      test: (title, call, value, skip) =>
        `  def test_${title}\n${skip ? "    skip\n" : ""}    assert_equal ${value}, ${call}\n  end\n`,
    }),
    (name) => `CalcTest > test_${name}`,
  ),
  "test-unit": named(
    ruby({
      testPath: "test/calc_test.rb",
      header: 'require "test/unit"\nrequire "calc"\n\nclass CalcTest < Test::Unit::TestCase',
      test: (title, call, value, skip) =>
        `  def test_${title}\n${skip ? "    omit\n" : ""}    assert_equal ${value}, ${call}\n  end\n`,
    }),
    (name) => `CalcTest > test_${name}`,
  ),
  ctest: named({
    ...project({
      files: {
        "CMakeLists.txt":
          'cmake_minimum_required(VERSION 3.16)\nproject(calc C)\noption(CALC_BUILD_TESTS "" OFF)\n' +
          "if(CALC_BUILD_TESTS)\n  enable_testing()\n  add_subdirectory(tests)\nendif()\n",
        Makefile: "test:\n\techo a demo\n",
      },
      sourcePath: "src/calc.c",
      define: (name, body) => `int ${name}(int a, int b) {\n  return ${body};\n}\n`,
    }),
    tests: cTests,
    fileOf: (name) => `tests/test_${name}.c`,
  }),
  maven: named(java({ "pom.xml": buildFile("pom.xml") }), (name) => `CalcTest > ${name}`),
  gradle: named(
    java({ "build.gradle": buildFile("build.gradle"), "settings.gradle": "" }),
    (name) => `CalcTest > ${name}`,
  ),
  nextest: named({ ...PROJECTS.cargo, files: { ...PROJECTS.cargo.files, ".config/nextest.toml": "" } }),
  cargo: named(PROJECTS.cargo),
  pytest: named(PROJECTS.pytest, (name) => `test_${name}`),
};
