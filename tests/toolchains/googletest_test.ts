// GoogleTest under CTest, registered case by case and as one program.
import assert from "node:assert/strict";
import { Scratch } from "../support/scratch.ts";
import { assertGate, verifyEdit } from "../support/projects/projects.ts";

const [SOURCE, TEST] = ["src/calc.hpp", "tests/calc_test.cpp"];
const ADDS = "TEST(Calc, Adds) {\n  EXPECT_EQ(add(2, 3), 5);\n  EXPECT_EQ(add(-2, 3), 1);\n}\n";
const HALVES = "TEST(Calc, Halves) {\n  EXPECT_EQ(half(8), 4);\n}\n";
const HALF = "inline int half(int n) {\n  return n / 2;\n}\n";

function project(registration, sum = "a + b") {
  const scratch = new Scratch();
  scratch.commit({
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(calc CXX)\nenable_testing()\n" +
      `find_package(GTest REQUIRED)\nadd_executable(unit ${TEST})\n` +
      `target_link_libraries(unit GTest::gtest_main)\n${registration}\n`,
    [SOURCE]: `inline int add(int a, int b) {\n  return ${sum};\n}\n${HALF}`,
    [TEST]: `#include <gtest/gtest.h>\n#include "../${SOURCE}"\n${ADDS}${HALVES}`,
  });
  return scratch;
}

const EACH = "include(GoogleTest)\ngtest_discover_tests(unit)";
const ALL = "add_test(NAME all COMMAND unit)";

Deno.test("a red case may be fixed and given parameters, and its failure has no banner", async () => {
  using scratch = project(EACH, "(a < 0 ? -a : a) + b");
  const table = "class Sums : public testing::TestWithParam<std::tuple<int, int, int>> {};\n" +
    "TEST_P(Sums, Adds) {\n  auto [a, b, sum] = GetParam();\n  EXPECT_EQ(add(a, b), sum);\n}\n" +
    "INSTANTIATE_TEST_SUITE_P(Small, Sums, testing::Values(std::tuple{2, 3, 5}, std::tuple{-2, 3, 1}));\n";
  const fixed = await verifyEdit(scratch, {
    ...scratch.edit(SOURCE, "(a < 0 ? -a : a)", "a"),
    ...scratch.edit(TEST, ADDS, table),
  });
  assert.equal(fixed.code, 0, fixed.stdout);
  const bent = await verifyEdit(scratch, scratch.edit(TEST, "3), 1)", "3), 5)"));
  assertGate(bent, "tests_kept", "failed", /Adds was red.*Expected equality/);
  assert.doesNotMatch(bent.stdout, /Running main|Google Test filter/);
});

Deno.test("a new case that asserts nothing is not helped by the others", async () => {
  using scratch = project(EACH);
  const result = await verifyEdit(scratch, {
    ...scratch.edit(SOURCE, /$/, "inline int twice(int n) {\n  return n * 2;\n}\n"),
    ...scratch.edit(TEST, /$/, "TEST(Calc, Doubles) {\n  twice(4);\n}\n"),
  });
  assert.match(result.report.findings.map(({ title }) => title).join(), /Doubles.* no assertion/);
});

Deno.test("one program may lose a case with its code, or be registered case by case, but keeps its checks", async () => {
  using scratch = project(ALL);
  const left = await verifyEdit(scratch, {
    ...scratch.edit(SOURCE, HALF, ""),
    ...scratch.edit(TEST, HALVES, ""),
  });
  assertGate(left, "tests_kept", "passed", /left together/);
  const split = await verifyEdit(scratch, scratch.edit("CMakeLists.txt", ALL, EACH));
  assertGate(split, "tests_kept", "warned", /all gave way to/);
  const dropped = await verifyEdit(scratch, {
    ...scratch.edit(SOURCE, "a + b", "(a < 0 ? -a : a) + b"),
    ...scratch.edit(TEST, /.*-2.*\n/, ""),
  });
  assertGate(dropped, "tests_kept", "failed", /add\(-2, 3\), 1\) is gone/);
});
