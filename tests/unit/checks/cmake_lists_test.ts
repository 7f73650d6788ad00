import assert from "node:assert/strict";
import { steersTests } from "../../../lib/checks/settings/cmake_lists.ts";

const BASE = "project(a)\nadd_executable(t t.c)\nadd_test(NAME sum COMMAND t)\n";

const ROWS = [
  [`${BASE}set_tests_properties(sum PROPERTIES WILL_FAIL TRUE)`, true],
  [`${BASE}set_property(TEST sum\n  PROPERTY PASS_REGULAR_EXPRESSION ".*")`, true],
  [`${BASE}add_compile_definitions(NDEBUG)`, true],
  [`${BASE}target_compile_options(t PRIVATE -DNDEBUG)`, true],
  [`${BASE}set(CMAKE_BUILD_TYPE Release)`, true],
  [BASE.replace("COMMAND t", "COMMAND true"), true],
  [BASE.replace("t.c", "t.c more.c"), false],
  [BASE.replace("NAME sum COMMAND t", "sum t"), false],
  [`${BASE}add_test(NAME bad COMMAND t bad)\nset_tests_properties(bad PROPERTIES WILL_FAIL TRUE)`, false],
  [`${BASE}set_tests_properties(sum PROPERTIES LABELS quick)\n# add_definitions(-DNDEBUG)`, false],
];

Deno.test("an edit of CMakeLists.txt steers tests only where it changes what old ones run or mean", () => {
  for (const [after, expected] of ROWS) assert.equal(steersTests(BASE, after), expected, after);
});
