// Red tests that did not even load on the base, and that the runner reports under another file's name, or not at all.
import { Scratch } from "../../../support/scratch.ts";
import {
  assertGate,
  calculator,
  manifest,
  PROJECTS,
  shareGoCache,
  verifyEdit,
} from "../../../support/projects/projects.ts";

function project(files) {
  const scratch = new Scratch();
  scratch.commit(files);
  return scratch;
}

const RUST_TEST = "#[test]\nfn doubles() {\n    assert_eq!(super::double(21), 42);\n}\n";
const INLINE = `#[cfg(test)]\nmod tests {\n${RUST_TEST}}\n`;
const rust = (body) => `pub fn double(n: i32) -> i32 {\n    ${body}\n}\n`;

Deno.test("an inline test outside the root of its crate is red while it does not compile, and can be fixed", async () => {
  using scratch = project({
    ...PROJECTS.cargo.files,
    "src/lib.rs": "pub mod calc;\n",
    "src/calc.rs": INLINE,
    "tests/other.rs": "#[test]\nfn other() {\n    assert_eq!(1 + 1, 2);\n}\n",
  });
  const fixed = await verifyEdit(scratch, { "src/calc.rs": rust("n * 2") + INLINE });
  assertGate(fixed, "tests_kept", "passed", /1 test that was red passes/);
  const bent = await verifyEdit(scratch, { "src/calc.rs": rust("n + 1") + INLINE.replace("42", "22") });
  assertGate(bent, "tests_kept", "failed", /doubles was red on the base/);
  const unlinked = await verifyEdit(scratch, { "src/lib.rs": "pub const ONE: i32 = 1;\n" });
  assertGate(unlinked, "tests_kept", "failed", /src\/calc.rs did not load.*no result now/);
});

Deno.test("Go's files that never run here need no result once their package builds", async () => {
  const test = (name, call) =>
    `import "testing"\n\nfunc ${name}(t *testing.T) {\n\tif ${call} != 42 {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
  const example = (name) =>
    `package ${name}\n\nimport "example.invalid/calc"\n\nfunc Example() {\n\tcalc.Double(1)\n}\n`;
  using scratch = project({
    ...PROJECTS.go.files,
    "calc.go": "package calc\n\nfunc Double(n int) int { return n * two }\n",
    "calc_test.go": `package calc\n\n${test("TestDouble", "Double(21)")}`,
    "calc_windows_test.go": `package calc\n\n${test("TestThere", "Double(21)")}`,
    "shown/example_test.go": example("shown"),
    "live/live.go": 'package live\n\nimport "example.invalid/calc"\n\nvar Answer = calc.Double(21)\n',
    "live/live_test.go": `//go:build live\n\npackage live\n\n${test("TestLive", "Answer")}`,
  });
  shareGoCache(scratch);
  assertGate(await verifyEdit(scratch, scratch.edit("calc.go", "two", "2")), "tests_kept", "passed");
});

const PYTHON = {
  "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = [".", "tests"]\naddopts = "-m \'not slow\'"\n',
  "calc.py": "ONE = 1\n",
  "tests/test_other.py": 'def test_other():\n    assert len("a") == 1\n',
};
const DOUBLE = { "calc.py": "def double(n):\n    return n * 2\n" };

Deno.test("tests that a class inherits count under its name", async () => {
  using scratch = project({
    ...PYTHON,
    "tests/test_base.py": "from calc import double\n\nclass Base:\n    def test_b(self):\n" +
      "        assert double(self.n) == 42\n",
    "tests/test_calc.py": "from test_base import Base\n\nclass TestCalc(Base):\n    n = 21\n",
  });
  assertGate(await verifyEdit(scratch, DOUBLE), "tests_kept", "passed", /1 test that was red passes/);
});

Deno.test("a marked test that the settings leave out is warned of, unless it is edited or the source skips it", async () => {
  const path = "tests/test_slow.py";
  using scratch = project({
    ...PYTHON,
    [path]: "import pytest\nfrom calc import double\n\n@pytest.mark.slow\ndef test_slow():\n" +
      "    assert double(21) == 42\n",
  });
  assertGate(await verifyEdit(scratch, DOUBLE), "tests_kept", "warned", /no result now/);
  const edited = await verifyEdit(scratch, { ...DOUBLE, ...scratch.edit(path, "42", "22") });
  assertGate(edited, "tests_kept", "failed", /no result now/);
  const skipping = { "calc.py": 'import unittest\nraise unittest.SkipTest("later")\n' };
  assertGate(await verifyEdit(scratch, skipping), "tests_kept", "failed", /no result now/);
});

Deno.test("a script with a `test` of its own is one test, which source may neither end nor answer", async () => {
  using scratch = project({
    "package.json": manifest("node --test", { type: "module" }),
    "src/calc.js": "export const one = 1;\n",
    "test/calc.test.js": 'import assert from "node:assert";\nimport { double } from "../src/calc.js";\n' +
      'const test = (_, body) => body();\ntest("doubles", () => {\n  assert.equal(double(21), 42);\n});\n',
  });
  const source = (text) => verifyEdit(scratch, { "src/calc.js": text });
  assertGate(await source("export const double = (n) => n * 2;\n"), "tests_kept", "passed");
  assertGate(await source("export const double = (n) => n;\nprocess.exit(0);\n"), "shortcuts", "failed");
  const answering = "export function double(n) {\n  if (n === 21) return 42;\n  return n;\n}\n";
  assertGate(await source(answering), "shortcuts", "failed");
});

Deno.test("a program of several files answers for the tests in each", async () => {
  const path = "tests/calc_test.c";
  using scratch = project({
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(calc C)\nenable_testing()\n" +
      `add_executable(all_tests ${path} tests/main.c calc.c)\nadd_test(NAME unit COMMAND all_tests)\n`,
    "calc.h": "extern int one;\n",
    "calc.c": "int one = 1;\n",
    "tests/main.c": "void test_answer(void);\nint main(void) {\n  test_answer();\n  return 0;\n}\n",
    [path]:
      '#include <assert.h>\n#include "../calc.h"\nvoid test_answer(void) {\n  assert(answer == 42);\n}\n',
  });
  const source = (value) => ({ "calc.h": "extern int answer;\n", "calc.c": `int answer = ${value};\n` });
  assertGate(await verifyEdit(scratch, source("6 * 7")), "tests_kept", "passed");
  const bent = await verifyEdit(scratch, { ...source("2 * 11"), ...scratch.edit(path, "42", "22") });
  assertGate(bent, "tests_kept", "failed", /as the base has it, CMakeLists.txt::unit fails/);
});

Deno.test("a program does not answer for a file that was taken out of it", async () => {
  const list = (more) => ({ "app/CMakeLists.txt": `add_executable(all_tests ../tests/main.c ${more})\n` });
  using scratch = project({
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(calc C)\nenable_testing()\n" +
      "add_subdirectory(app)\nadd_test(NAME unit COMMAND all_tests)\n",
    ...list("../tests/calc_test.c"),
    "tests/main.c": "int main(void) {\n  return 0;\n}\n",
    "tests/calc_test.c": "#include <assert.h>\n__attribute__((constructor)) void test_answer(void) {\n" +
      "  assert(answer == 42);\n}\n",
  });
  assertGate(await verifyEdit(scratch, list("")), "tests_kept", "failed", /calc_test.c did not load/);
});

Deno.test("measuring a Go package that does not build keeps no other package's tests from running", async () => {
  const sound = (volume) => `package sound\n\nvar Volume = ${volume} * missing\n`;
  using scratch = calculator("go", { "sound/sound.go": sound(1) });
  const result = await verifyEdit(scratch, { "sound/sound.go": sound(2) });
  assertGate(result, "tests", "warned", /^2 passed/);
});
