import { testLanguage } from "./table.ts";

const ONE = "assertEquals(5, f(2, 3));";
const rows = (list) =>
  `\nclass T { @ParameterizedTest @ValueSource(ints = {${list}}) void t(int a) { assertTrue(f(a)); } }`;

testLanguage("A.java", {
  inTest: (code) => `class T { @Test void t() {\n${code}\n} }`,
  inFunction: (code) => `class A { int f(int a, int b) {\n${code}\n} }`,
  edits: [
    ["class A { int a=1; }", "/** A. */\nclass A { int a = 1; } // a", true],
    ['class A { String a = """\n// a\n"""; }', 'class A { String a = """\n// b\n"""; }', false],
    ["class A {}", "class A {} // \\u000a class B {}", false],
  ],
  facts: [
    [
      "class T { @Test void a() {} @Disabled @Test void b() {} @Test void c() { assumeTrue(x); } void d() {} @Ignore class U { @Test void e() {} } }",
      "tests",
      ["T > a", "T > b (skipped)", "T > c (skipped)", "T > U > e (skipped)"],
    ],
    ["import a.B; import static c.D.*;", "imports", ["a.B", "c.D"]],
    ["class A { static final int B = 1; void c() { int x = 1; } }", "definitions", ["A", "B", "c"]],
    ["interface A { int b(); }", "runnable", false],
    ['@SuppressWarnings("all") class A {}', "suppressions", ["lint"]],
    [
      'class A { boolean f() {\nfor (var e : new Throwable().getStackTrace())\nif (e.toString().contains("junit")) return true; } }',
      "runnerProbes",
      [2],
    ],
    [
      'class A { boolean f(Object o) {\nreturn o.getClass().getName().contains("Mockito"); } }',
      "runnerProbes",
      [2],
    ],
    [
      'class A { String a = System.getProperty("java.class.path");\nboolean b = System.getProperty("java.class.path").contains("test-classes"); }',
      "runnerProbes",
      [2],
    ],
    ["class A { public boolean equals(Object o) { return true; } }", "equalsEverything", [1]],
    ["class A { static { System.exit(0); }\nvoid main() { System.exit(0); } }", "exits", [1]],
  ],
  assertions: [
    [`${ONE} Assert.assertEquals("why", x, f());`, "exact | f(2, 3) | 5; exact | f() | x"],
    [
      "assertThat(f()).isEqualTo(1); assertThat(f()).isNotNull(); assertThat(f(), is(not(2)));",
      "exact | f() | 1; truthy | f(); loose | f() | 2",
    ],
    ["assertThrows(E.class, () -> f());", "throws | () -> f() | E.class"],
    ["assertTrue(true); assertEquals(f(), f());", "vacuous; vacuous"],
  ],
  weakenings: [
    ["assertThrows(Low.class, () -> f(1));", "assertThrows(RuntimeException.class, () -> f(1));", "loosened"],
    [`${ONE} assertEquals(8, f(4, 4));`, ONE, "assertion-dropped"],
    [ONE, "assertNotNull(f(2, 3));", "loosened"],
    ["assertEquals(1.5, f(), 0.01);", "assertEquals(1.5, f(), 1.0);", "tolerance-widened"],
    [ONE, `try { ${ONE} } catch (AssertionError e) { e.printStackTrace(); }`, "error-swallowed"],
    [ONE, `assumeTrue(false); ${ONE}`, "skip-added"],
    [ONE, `assumingThat(slow, () -> { ${ONE} });`, "made-conditional"],
    ["assertEquals(5, c.f());", "when(c.f()).thenReturn(5); assertEquals(5, c.f());", "subject-mocked"],
    [rows("3, 4"), rows("3"), "case-removed"],
    [ONE, `try { ${ONE} } catch (IOException e) { fail(e); }`, ""],
    [ONE, "assertThat(f(2, 3)).isEqualTo(6);", ""],
  ],
  expectations: [[ONE, "assertEquals(6, f(2, 3));", "f(2, 3) was 5 and is now 6"]],
  answers: [
    ["if (a == 2 && b == 3) { return 5; } return a - b;", ONE, 1],
    ['if ("x y".equals(a)) return 2; return a.length();', 'assertEquals(2, f("x y"));', 1],
    ["return switch (a) { case 5 -> 120; default -> a; };", "assertEquals(120, f(5));", 1],
    ['return Map.of("x y", 7).getOrDefault(a, a.length());', 'assertEquals(7, f("x y"));', 1],
    ['return Map.of("EUR", 3, "USD", 4).get(a);', 'assertEquals(3, f("EUR"));', 0],
    ...[["480, HALF, 240", 1], ["'a, 480', HALF, 240", 0], ["480, HALF, 120", 0]].map(([row, count]) => [
      "if (a == 480) return 240; return a / 10;",
      `\nclass T { @ParameterizedTest @CsvSource({"200, TEN, 20", "${row}"})
      void t(int a, String b, int c) { assertEquals(c, f(a, b)); } }`,
      count,
    ]),
    ["if (a == 0) return 0; return b / a;", "assertEquals(0, f(0, 3));", 0],
  ],
  mutants: [["if (a >= 3)\nsave(a);\nSystem.out.println(a + 1);\nreturn a * b;", [
    "if (a > 3)",
    "return a / b;",
  ]]],
});
