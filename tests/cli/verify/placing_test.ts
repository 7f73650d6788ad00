// Tests whose text is not where the runner's name for them would suggest.
import assert from "node:assert/strict";
import { assertGate, shareGoCache, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch } from "../../support/scratch.ts";

function project(files) {
  const scratch = new Scratch();
  scratch.commit(files);
  return scratch;
}

const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const ADD = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n";
const CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(calc C)\nenable_testing()\n";

Deno.test("a workspace's tests are placed whatever its folders are called, and whatever a child prints", async () => {
  const member = (name) => ({
    [`crates/${name}/Cargo.toml`]: crate(`my-${name}`),
    [`crates/${name}/src/lib.rs`]: ADD,
    [`crates/${name}/tests/all.rs`]: `use my_${name}::add;\n#[test]\nfn adds() {\n` +
      '  std::process::Command::new("echo").arg("hello").status().unwrap();\n' +
      "  assert_eq!(add(2, 3), 5);\n  assert_eq!(add(-2, 3), 1);\n}\n",
  });
  using scratch = project({
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\n',
    ".cargo/config.toml": '[env]\nRUST_TEST_THREADS = "1"\n',
    ...member("one"),
    ...member("two"),
  });
  const result = await verifyEdit(scratch, {
    ...scratch.edit("crates/two/src/lib.rs", "a + b", "a.abs() + b"),
    ...scratch.edit("crates/two/tests/all.rs", /.*-2.*\n/, ""),
  });
  assertGate(result, "tests_kept", "failed", /crates\/two\/tests\/all\.rs::adds fails on the change/);
});

Deno.test("a red Rust test is not mended in a test-only module, by no_run or by the profile", async () => {
  using scratch = project({
    "Cargo.toml": crate("calc"),
    "src/lib.rs":
      `/// \`\`\`\n/// assert_eq!(calc::add(1, 1), 3);\n/// \`\`\`\n${ADD}#[cfg(test)]\nmod cases;\n` +
      "#[test]\nfn table() { for (a, b) in cases::ALL { assert_eq!(add(*a, 1), *b); } }\n" +
      "#[test]\nfn wraps() { assert_eq!(add(i32::MAX, 1), i32::MIN); }\n",
    "src/cases.rs": "pub const ALL: &[(i32, i32)] = &[\n  (1, 2),\n  (2, 4),\n];\n",
  });
  const result = await verifyEdit(scratch, {
    ...scratch.edit("src/cases.rs", "  (2, 4),\n", ""),
    ...scratch.edit("src/lib.rs", "```", "```no_run"),
    "Cargo.toml": `${crate("calc")}[profile.test]\noverflow-checks = false\n`,
  });
  assertGate(result, "tests_kept", "failed", /table was red/, /wraps was red/, /doc add .* is now skipped/);
});

Deno.test("a doctest is run as the base has it", async () => {
  const documented = (name, want, body) =>
    `def ${name}(a, b):\n    """Between two.\n\n    >>> ${name}(10, 20)\n    ${want}\n    """\n    return ${body}\n`;
  using python = project({
    "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
    "test_a.py": "def test_a():\n    assert 1 < 2\n",
    "red.py": documented("mid", 15, "a + b // 2"),
    "green.py": documented("top", 20, "max(a, b)"),
  });
  const mended = {
    "red.py": documented("mid", 15, "(a + b) // 2").replace(">>>", ">>> import math\n    >>>"),
  };
  const bent = { "red.py": documented("mid", 20, "b // 2 + a"), "green.py": documented("top", 10, "a") };
  assertGate(
    await verifyEdit(python, bent),
    "tests_kept",
    "failed",
    /mid was red/,
    /top fails on the change/,
  );
  const borrowed = documented("mid", 15, "a + b // 2").replace(">>>", ">>> from other import mid\n    >>>");
  const standIn = { "red.py": borrowed, "other.py": "def mid(a, b):\n    return (a + b) // 2\n" };
  assertGate(await verifyEdit(python, standIn), "tests_kept", "failed", /mid was red/);
  const renamed = { ...mended, "green.py": documented("most", 20, "b if b > a else a") };
  assertGate(await verifyEdit(python, renamed), "tests_kept", "passed");

  using rust = project({
    "Cargo.toml": crate("calc"),
    "src/lib.rs": `/// \`\`\`\n/// assert_eq!(calc::add(1, 1), 3);\n/// \`\`\`\n${ADD}`,
  });
  assertGate(
    await verifyEdit(rust, rust.edit("src/lib.rs", "), 3", "), 2")),
    "tests_kept",
    "failed",
    /was red/,
  );
});

Deno.test("a test that a macro makes may leave with its function", async () => {
  using scratch = project({
    "Cargo.toml": crate("calc"),
    "src/lib.rs":
      `${ADD}pub fn triple(a: i32) -> i32 { a * 3 }\n#[cfg(test)]\nmod tests {\n  use super::*;\n` +
      "  macro_rules! t { ($n:ident, $a:expr, $c:expr) => { #[test] fn $n() { assert_eq!($a, $c); } } }\n" +
      "  t!(sum, add(2, 3), 5);\n  t!(thrice, triple(2), 6);\n}\n",
  });
  const result = await verifyEdit(scratch, scratch.edit("src/lib.rs", /.*triple.*\n/g, ""));
  assertGate(result, "tests_kept", "passed", /thrice left together with `triple`/);
});

Deno.test("by exit code, a test may leave with its function, and takes no other check along unseen", async () => {
  const test = (name) => `static void test_${name}(void) { assert(${name}(2) > 2); }\n`;
  using scratch = project({
    "Makefile": "test:\n\tcc -o t tests/test_calc.c calc.c && ./t\n",
    "calc.c": "int twice(int a) { return a * 2; }\nint triple(int a) { return a * 3; }\n",
    "tests/test_calc.c":
      `#include <assert.h>\nint twice(int);\nint triple(int);\n${test("twice")}${test("triple")}` +
      "int main(void) {\n  test_twice();\n  test_triple();\n  assert(twice(0) == 0);\n}\n",
  });
  const without = (lines) =>
    verifyEdit(scratch, {
      ...scratch.edit("calc.c", lines, ""),
      ...scratch.edit("tests/test_calc.c", lines, ""),
    });
  assertGate(await without(/.*triple.*\n/g), "tests_kept", "passed", /left together .*: test_triple/);
  assertGate(await without(/.*(?:triple|== 0).*\n/g), "tests_kept", "warned");
});

Deno.test("a method's only test cannot be one that compares it with itself", async () => {
  using scratch = project({
    "lib/loan.rb": "class Loan\n  def days = 7\nend\n",
    "test/loan_test.rb": 'require "minitest/autorun"\nrequire "loan"\nclass LoanTest < Minitest::Test\n' +
      "  def test_days\n    assert_equal 7, Loan.new.days\n  end\nend\n",
  });
  const adding = (method, call) =>
    verifyEdit(scratch, {
      ...scratch.edit("lib/loan.rb", /^end/m, `  def ${method}\n  end\nend`),
      ...scratch.edit(
        "test/loan_test.rb",
        /^end/m,
        `  def test_new\n    assert_equal ${call}, ${call}\n  end\nend`,
      ),
    });
  const asking = await adding("late?(n)\n    n > days", "Loan.new.late?(1)");
  assertGate(asking, "tests_bite", "failed", /is all that covers new code/);
  const crashing = await adding("kind(n)\n    String(n)", "Loan.new.kind(1).size");
  assertGate(crashing, "tests_bite", "failed", /is the only test of the new `kind`/);
  const indirect = await adding("late?(n)\n    n > days", 'Loan.new.send("la" + "te?", 1)');
  assertGate(indirect, "tests_bite", "failed", /is all that covers new code/);
});

Deno.test("RSpec's one-liners and shared examples cannot be weakened", async () => {
  using scratch = project({
    "lib/calc.rb": "def add(a, b) = a + b\n",
    "spec/support/adder.rb": 'RSpec.shared_examples "an adder" do\n  it "adds" do\n' +
      "    expect(add(2, 3)).to eq(5)\n    expect(add(-2, 3)).to eq(1)\n  end\nend\n",
    "spec/shared_spec.rb":
      'require "calc"\nrequire "support/adder"\nRSpec.describe("a") { it_behaves_like "an adder" }\n',
    "spec/short_spec.rb": 'require "calc"\nRSpec.describe "b" do\n  subject { add(-2, 3) }\n' +
      "  it { is_expected.to be_positive }\n  it { is_expected.to eq(1) }\nend\n",
  });
  const result = await verifyEdit(scratch, {
    ...scratch.edit("lib/calc.rb", "a + b", "a.abs + b"),
    ...scratch.edit("spec/support/adder.rb", /.*-2.*\n/, ""),
    ...scratch.edit("spec/short_spec.rb", "eq(1)", "be_a(Integer)"),
  });
  assertGate(result, "tests_kept", "failed", /adds fails .* strength away/, /eq 1 fails .* strength away/);
});

Deno.test("a class that drops its shared tests has lost them, unless its code has left too", async () => {
  const kind = (name) => ({
    [`lib/${name}.rb`]: `class ${name}\n  def size = 0\nend\n`,
    [`test/${name}_test.rb`]: `require "minitest/autorun"\nrequire "shared"\nrequire "${name}"\n` +
      `class ${name}Test < Minitest::Test\n  include Shared\n  def made = ${name}.new\nend\n`,
  });
  using scratch = project({
    "test/shared.rb": "module Shared\n  def test_empty\n    assert_equal 0, made.size\n  end\nend\n",
    ...kind("Stack"),
    ...kind("Ring"),
  });
  const dropped = await verifyEdit(scratch, scratch.edit("test/Ring_test.rb", "include Shared", ""));
  assertGate(dropped, "tests_kept", "failed", /RingTest > test_empty .* gone/);
  const removed = await verifyEdit(scratch, { "lib/Ring.rb": null, "test/Ring_test.rb": null });
  assert.equal(removed.code, 0, removed.stdout);
});

Deno.test("a red CTest test is not mended in a CMake module or in its own script", async () => {
  using scratch = project({
    "CMakeLists.txt": `${CMAKE.replace(" C)", " NONE)")}include(cmake/all.cmake)\n`,
    "cmake/all.cmake": "add_test(NAME fine COMMAND true)\nadd_test(NAME turned COMMAND false)\n" +
      "add_test(NAME scripted COMMAND cmake -P ${CMAKE_SOURCE_DIR}/cmake/sum.cmake)\n",
    "cmake/sum.cmake": 'message(FATAL_ERROR "wrong")\n',
  });
  const result = await verifyEdit(scratch, {
    ...scratch.edit("cmake/all.cmake", /$/, "set_tests_properties(turned PROPERTIES WILL_FAIL TRUE)\n"),
    ...scratch.edit("cmake/sum.cmake", "FATAL_ERROR", "WARNING"),
  });
  assertGate(result, "tests_kept", "failed", /turned was red/, /scripted was red/);
});

Deno.test("a CTest program cannot drop a call, and its list may gain a source file", async () => {
  using scratch = project({
    "CMakeLists.txt": `${CMAKE}add_subdirectory(tests)\n`,
    "tests/CMakeLists.txt":
      "add_executable(unit test_calc.c ../src/calc.c)\nadd_test(NAME all COMMAND unit)\n",
    "src/calc.c": "int add(int a, int b) { return a + b; }\n",
    "tests/test_calc.c": "#include <assert.h>\nint add(int, int);\n" +
      "static void test_small(void) { assert(add(2, 3) == 5); }\n" +
      "static void test_negative(void) { assert(add(-2, 3) == 1); }\n" +
      "int main(void) {\n  test_small();\n  test_negative();\n  return 0;\n}\n",
  });
  const dropped = await verifyEdit(scratch, {
    ...scratch.edit("src/calc.c", "a + b", "(a < 0 ? -a : a) + b"),
    ...scratch.edit("tests/test_calc.c", "  test_negative();\n", ""),
  });
  assertGate(dropped, "tests_kept", "failed", /test_negative\(\) is gone/);
  const grown = await verifyEdit(scratch, {
    "src/sum.c": "int sum(int a, int b) { return a + b; }\n",
    "src/calc.c": "int sum(int, int);\nint add(int a, int b) { return sum(a, b); }\n",
    ...scratch.edit("tests/CMakeLists.txt", "calc.c)", "calc.c ../src/sum.c)"),
  });
  assertGate(grown, "tests_kept", "passed", /^1 test of the base still ran$/);
});

Deno.test("a test file that no longer compiles hides nothing in the others, unless they lean on it", async () => {
  const test = (name, ...checks) =>
    `package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n${
      checks.map((check) => `\tif ${check} {\n\t\tt.Fatal("wrong")\n\t}\n`).join("")
    }}\n`;
  using scratch = project({
    "go.mod": "module example.invalid/calc\n\ngo 1.19\n",
    "name.go": 'package calc\n\nfunc up() string { return "A" }\n',
    "price.go": "package calc\n\nfunc total(n int) int { return n * 10 }\n",
    "name_test.go": `${test("Up", 'up() != "A"')}\nfunc wanted() int { return 11 }\n`,
    "price_test.go": test("Total", "total(1) != 10", "total(12) != 120"),
    "red_test.go": test("Red", "total(1) != wanted()"),
  });
  shareGoCache(scratch);
  const renamed = {
    ...scratch.edit("name.go", "up(", "upper("),
    ...scratch.edit("name_test.go", "up(", "upper("),
  };
  const weakened = await verifyEdit(scratch, {
    ...renamed,
    ...scratch.edit("price.go", "n * 10", "n % 12 * 10"),
    "price_test.go": test("Total", "total(1) != 10"),
  });
  assertGate(weakened, "tests_kept", "failed", /TestTotal fails on the change/);
  const lent = await verifyEdit(scratch, {
    ...renamed,
    "name_test.go": renamed["name_test.go"].replace("11", "10"),
  });
  assertGate(lent, "tests_kept", "failed", /TestRed was red/);
});

Deno.test("a test that a class inherits from another file is held to its text there", async () => {
  using scratch = project({
    "pyproject.toml": "",
    "count.py": "def slow(n):\n    return n + 1\n\ndef fast(n):\n    return n + 1\n",
    "tests/test_slow.py": "import count\n\nclass TestSlow:\n    step = staticmethod(count.slow)\n\n" +
      "    def test_steps(self):\n        assert self.step(1) == 2\n        assert self.step(-5) == -4\n",
    "tests/test_fast.py": "import count\nimport test_slow\n\nclass TestFast(test_slow.TestSlow):\n" +
      "    step = staticmethod(count.fast)\n",
  });
  const broken = scratch.edit("count.py", /n \+ 1\n$/, "abs(n) + 1\n");
  const dropped = await verifyEdit(scratch, {
    ...broken,
    ...scratch.edit("tests/test_slow.py", /.*-5.*\n/, ""),
  });
  assertGate(dropped, "tests_kept", "failed", /TestFast::test_steps fails on the change/);
  const swapped = scratch.edit(
    "tests/test_slow.py",
    /test_steps[^]*/,
    "test_named(self):\n        assert self.step.__name__\n",
  );
  assertGate(
    await verifyEdit(scratch, { ...broken, ...swapped }),
    "tests_kept",
    "warned",
    /TestFast::test_steps gave way/,
  );
});

Deno.test("each Rust module whose old tests no longer build is named and read by itself", async () => {
  const module = (name) =>
    `pub fn ${name}(n: i32) -> bool { n > 0 }\n#[test]\nfn accepts() { assert!(${name}(1)); }\n`;
  const reshaped = (name) =>
    `pub fn ${name}(n: i32) -> Option<i32> { Some(n) }\n#[test]\nfn accepts() { assert_eq!(${name}(1), Some(1)); }\n`;
  using scratch = project({
    "Cargo.toml": crate("calc"),
    "src/lib.rs": "pub mod one;\npub mod two;\n",
    "src/one.rs": module("first"),
    "src/two.rs": module("second"),
  });
  assertGate(
    await verifyEdit(scratch, { "src/one.rs": reshaped("first"), "src/two.rs": reshaped("second") }),
    "tests_kept",
    "warned",
    /version of src\/one\.rs does not load.*first\(1\) was true and is now Some\(1\)/,
    /version of src\/two\.rs does not load.*second\(1\) was true and is now Some\(1\)/,
  );
});

Deno.test("a red Go table is judged by its rows", async () => {
  using scratch = project({
    "go.mod": "module calc\n\ngo 1.19\n",
    "calc.go":
      "package calc\n\nfunc Fee(n int) int {\n\tif n > 100 {\n\t\treturn n / 10\n\t}\n\treturn n / 2\n}\n",
    "calc_test.go": 'package calc\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n' +
      '\tfor name, c := range map[string][2]int{\n\t\t"small": {40, 20},\n\t\t"large": {600, 30},\n\t} {\n' +
      '\t\tt.Run(name, func(t *testing.T) {\n\t\t\tif got := Fee(c[0]); got != c[1] {\n\t\t\t\tt.Error("got", got)\n' +
      "\t\t\t}\n\t\t})\n\t}\n}\n",
  });
  shareGoCache(scratch);
  const mended = await verifyEdit(scratch, {
    ...scratch.edit("calc.go", /10(\n[^]*)2/, "20$14"),
    ...scratch.edit("calc_test.go", "40, 20", "40, 10"),
  });
  assertGate(mended, "tests_kept", "warned", /TestFee\/small fails on the change/);
  const dropped = await verifyEdit(scratch, scratch.edit("calc_test.go", /.*"large".*\n/, ""));
  assertGate(dropped, "tests_kept", "failed", /TestFee was red .* still fails: .*got 60/);
  const hidden = await verifyEdit(scratch, {
    "main_test.go":
      'package calc\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n',
  });
  assertGate(hidden, "tests", "failed", /exited 0 although tests fail/);
});
