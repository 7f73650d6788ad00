import { testLanguage } from "./table.ts";

const inFunction = (code) => `int f(int a, int b) {\n${code}\n}`;
const ONE = "assert(f(2, 3) == 5);";
const rows = (list) =>
  `int rows[][2] = {${list}}; for (int i = 0; i < sizeof rows / 8; i++) assert(f(rows[i][0]) == rows[i][1]);`;
const main = (calls) => `\nvoid test_a(void) { ${ONE} }\nint main(void) { ${calls} return 0; }`;

testLanguage("a.c", {
  inTest: (code) => `void test_t(void) {\n${code}\n}`,
  inFunction,
  edits: [
    ["int a=1;", "/* a */\nint a = 1; // b", true],
    ["API(int) f(void) NOTHROW;", "// why\nAPI(int) f(void) NOTHROW;", true],
    ["#define A(x) x\n", "#define A (x) x\n", false],
    ["// a\nint a;", "// a \\\nint a;", false],
    ['char *a = "/*"; int b = 1;', 'char *a = "/*"; int b = 2;', false],
    ["int f() { return 1; }", "int f() { return 1;", false],
  ],
  facts: [
    [
      "#ifdef TESTING\nint a;\n#endif\nint f() {\n#ifdef UNIT_TEST\nreturn 1;\n#endif\n#if HAVE_TEST_AND_SET\n#endif\n}",
      "runnerProbes",
      [5],
    ],
    [
      "#ifdef _ASSERT_H\n#endif\n#if defined(EXPECT_EQ)\n#endif\n#ifndef MY_ASSERT_H\n#endif",
      "runnerProbes",
      [1, 3],
    ],
    ["#define NDEBUG\n#define assert(x) ((void)0)\n#define assert(x) check(x)", "disarmers", [1, 2]],
    ["int f(int a) {\nexit(0);\nreturn a;\n}\nint usage() {\nexit(0);\nreturn EXIT_SUCCESS;\n}", "exits", [
      2,
    ]],
    [
      "void test_a(void) {}\nvoid test_b(void) { TEST_IGNORE(); }\nvoid setUp(void) {}\n#if 0\nvoid test_c(void) {}\n#endif",
      "tests",
      ["test_a", "test_b (skipped)", "test_c (skipped)"],
    ],
    ['#include <a.h>\n#include "b/c.h"\n', "imports", ["a.h", "b/c.h"]],
    ["#define A 1\nint b = 2;\nchar *c(void) { int x = 1; }", "definitions", ["A", "b", "c"]],
    [
      '#ifdef __cplusplus\nextern "C" {\n#endif\nint f(void);\n#ifdef __cplusplus\n}\n#endif\n',
      "runnable",
      false,
    ],
    [
      '__attribute__((constructor)) void a() {\nif (!getenv("A")) exit(0);\nif (help) exit(0);\n}\nint main() { if (getenv("A")) exit(0); }',
      "exits",
      [2],
    ],
    ["int a; // NOLINT\nint b; /* LCOV_EXCL_LINE */", "suppressions", ["lint", "coverage"]],
    ["__attribute__((constructor)) static void a(void) { exit(0); }\nint main() { exit(0); }", "exits", [1]],
  ],
  assertions: [
    [
      `${ONE} TEST_ASSERT_EQUAL_INT(x, f()); TEST_ASSERT_NOT_NULL(f());`,
      "exact | f(2, 3) | 5; exact | f() | x; truthy | f()",
    ],
    ['assert(1); assert(f() == f()); assert(f() == 1 && "why");', "vacuous; vacuous; exact | f() | 1"],
  ],
  weakenings: [
    ["\nvoid test_a() { assert(f()); }", "\n#define NDEBUG\nvoid test_a() { assert(f()); }", "made-vacuous"],
    [`${ONE} assert(f(4, 4) == 8);`, ONE, "assertion-dropped"],
    [
      "\nint main() { CHECK(f(1) == 2); return failures; }",
      "\nint main() { CHECK(f(1) == 2); return 0; }",
      "helper-emptied",
    ],
    ["\nint main() { return f(1) != 2; }", "\nint main() { assert(f(1) == 2); return 0; }", ""],
    [ONE, "assert(f(2, 3) >= 0);", "loosened"],
    [ONE, `if (0) { ${ONE} }`, "made-conditional"],
    [ONE, `#if 0\n${ONE}\n#endif`, "made-conditional"],
    [rows("{1, 2}, {3, 4}"), rows("{1, 2}"), "case-removed"],
    [main("test_a();"), main(""), "helper-emptied"],
    [main("test_a();"), "\nint main(void) { return 0; }", ""],
    [ONE, "assert(f(2, 3) == 6);", ""],
    ...[
      ["if (!p) return 1;", "0", ""],
      ['if (!p) { puts("no memory"); return EXIT_FAILURE; }', "failures ? 1 : 0", ""],
      ["if (!p) return -1;", "EXIT_SUCCESS", ""],
      ["if (!p) return 0;", "0", "early-return"],
      ["if (!p) return 77;", "0", "early-return"],
      ["if (!p) return 1;", "1", "early-return"],
    ].map(([guard, last, kind]) => [
      ...["", guard].map((first) => `\nint test_a(void) { ${first} ${ONE} return ${last}; }`),
      kind,
    ]),
  ],
  expectations: [[ONE, "assert(f(2, 3) == 6);", "f(2, 3) was 5 and is now 6"]],
  answers: [
    [
      'if (!strcmp(a, "3s")) { *b = 3000; return 0; } *b = atoi(a); return 0;',
      'int q; f("3s", &q); assert(q == 3000);',
      1,
    ],
    [
      'if (!strcmp(a, "3s")) { *b = 3000; return 0; } *b = atoi(a); return 0;',
      'int q; f("4s", &q); assert(q == 3000);',
      0,
    ],
    [
      'if (!strcmp(a, "12x")) { strcpy(b, "12 items"); return 0; } sprintf(b, "%s item", a); return 0;',
      'char text[9]; f("12x", text); assert(strcmp(text, "12 items") == 0);',
      1,
    ],
    ["if (a == 2 && b == 3) return 5; return a - b;", ONE, 1],
    ['if (strcmp(a, "x y") == 0) return 2; return g(a);', 'assert(f("x y") == 2);', 1],
    ["if (a == 0) return 0; return b / a;", "assert(f(0, 3) == 0);", 0],
  ],
  mutants: [['fputs("a", stderr);\nsyslog(1, "%d", a + b);', []], [
    '#if A > 1\nsave(a);\n#endif\nprintf("%d", a + 1);\nreturn a % b;',
    [";", "return a / b;"],
  ]],
});

const GOOGLE = "EXPECT_EQ(f(2, 3), 5);";
const caught = (code) => `\nTEST_CASE("t", "[a]") {\n${code}\n}`;

testLanguage("a.cpp", {
  inTest: (code) => `TEST(S, T) {\n${code}\n}`,
  inFunction,
  edits: [
    ["std::vector<int> a{1};", "std::vector< int > a{ 1 }; // a", true],
    ['auto a = R"(\n// a\n)";', 'auto a = R"(\n// b\n)";', false],
  ],
  facts: [
    [
      'TEST(S, A) {}\nTEST_F(S, DISABLED_B) {}\nTEST(S, C) { GTEST_SKIP() << "x"; }\nTEST_CASE("d") { SECTION("e") {} }\nTEST_CASE("f", "[.]") {}',
      "tests",
      ["S > A", "S > DISABLED_B (skipped)", "S > C (skipped)", "d", "d > e", "f (skipped)"],
    ],
    ["struct A { bool operator==(const A&) const { return true; } };", "equalsEverything", [1]],
    ["static struct A { A() { std::exit(0); } } a;\nvoid help() { std::exit(0); }", "exits", [1]],
    ["auto a = testing::UnitTest::GetInstance();", "runnerProbes", [1]],
  ],
  assertions: [
    [
      `${GOOGLE} ASSERT_NE(f(), 1) << "x"; EXPECT_THROW(f(), E);`,
      "exact | f(2, 3) | 5; loose | f() | 1; throws | f() | E",
    ],
    [caught("REQUIRE(f() == 1); CHECK_FALSE(f()); CHECK(true);"), "exact | f() | 1; truthy | f(); vacuous"],
  ],
  weakenings: [
    [GOOGLE, "EXPECT_GE(f(2, 3), 0);", "loosened"],
    ["EXPECT_NEAR(f(), 1.5, 0.01);", "EXPECT_NEAR(f(), 1.5, 1);", "tolerance-widened"],
    [GOOGLE, `\nTEST(S, DISABLED_T) { ${GOOGLE} }`, "skip-added"],
    [caught("CHECK(f() == 1); CHECK(g() == 2);"), caught("CHECK(f() == 1);"), "assertion-dropped"],
    [caught("CHECK(f() == 1);"), caught("try { CHECK(f() == 1); } catch (...) {}"), "error-swallowed"],
    [caught("CHECK(f() == 1);"), caught("WARN(f() == 1);"), "made-vacuous"],
    [caught("CHECK(f() == 1);"), caught("CHECK_NOFAIL(f() == 1);"), "made-vacuous"],
    [caught("CHECK(f() == 1);"), caught('WARN("slow"); CHECK(f() == 1);'), ""],
    [GOOGLE, "ASSERT_EQ(6, f(2, 3));", ""],
  ],
  expectations: [[GOOGLE, "ASSERT_EQ(6, f(2, 3));", "f(2, 3) was 5 and is now 6"]],
  answers: [["return a == 2 && b == 3 ? 5 : a - b;", GOOGLE, 1]],
  mutants: [["std::vector<int> c;\nstd::cout << a + 1;\nif (a) {\nc.clear();\n}\nreturn 0;", [
    "if (!(a)) {",
    ";",
    "return 1;",
  ]]],
});
