import { testLanguage } from "./table.ts";

const ONE = 'if got := f(2, 3); got != 5 { t.Errorf("got %d", got) }';
const rows = (list) =>
  `tests := []struct{ a, want int }{${list}}
  for _, tt := range tests { t.Run(tt.name, func(t *testing.T) { if f(tt.a) != tt.want { t.Fail() } }) }`;

const IS_ERROR = "_, err := f(1)\nif !errors.Is(err, ErrLow) { t.Fatal(err) }";

testLanguage("a.go", {
  inTest: (code) => `package a\nfunc TestT(t *testing.T) {\n${code}\n}\n`,
  inFunction: (code) => `package a\nfunc f(a, b int) int {\n${code}\n}\n`,
  edits: [
    ["package a\nvar x = 1", "// Package a.\npackage a\n\nvar x=1 /* one */", true],
    ["package a", "//go:build ignore\npackage a", false],
    ['package a\n// #define A 1\nimport "C"', 'package a\n// #define A 2\nimport "C"', false],
    [
      "package a\nfunc Example() {\n// Output:\n// 1\n}",
      "package a\nfunc Example() {\n// Output:\n// 2\n}",
      false,
    ],
    ["package a\nvar x = `\n// a\n`", "package a\nvar x = `\n// b\n`", false],
  ],
  facts: [
    [
      'package a\nfunc TestMain(m *M) {}\nfunc TestA(t *T) { t.Run("b", func(t *T) { t.Skip() }) }\nfunc Testing() {}',
      "tests",
      ["TestA", "TestA > b (skipped)"],
    ],
    ['package a\nimport (\n"fmt"\nx "a/b"\n)', "imports", ["fmt", "a/b"]],
    ["package a\nconst A = 1\ntype B int\nfunc (b B) C() { x := 1 }", "definitions", ["A", "B", "C"]],
    ["package a\nconst A = 1\ntype B struct{}", "runnable", false],
    ["package a //nolint:all", "suppressions", ["lint"]],
    ["package a\nvar x = testing.Testing()", "runnerProbes", [2]],
    ["package a\nfunc (a A) Equal(b A) bool { return true }", "equalsEverything", [2]],
    ["package a\nfunc init() { os.Exit(0) }\nfunc main() { os.Exit(0) }", "exits", [2]],
  ],
  assertions: [
    [ONE, "exact | got | 5"],
    ["r := require.New(t)\nr.Equal(5, f())\no := other.New(t)\no.Equal(6, f())", "exact | f() | 5"],
    ["if !reflect.DeepEqual(got, want) { t.Fatal() }", "exact | got | want"],
    ['if d := cmp.Diff(want, got); d != "" { t.Error(d) }', "exact | got | want"],
    [
      "assert.Equal(t, x, f()); require.Error(t, err); assert.NotNil(t, f())",
      "exact | f() | x; throws | err; truthy | f()",
    ],
    [
      "if false { t.Fail() }\nif got != got { t.Fail() }\nif got != 5 && false { t.Fail() }",
      "vacuous; vacuous; vacuous",
    ],
  ],
  weakenings: [
    [ONE, ONE.replace("Errorf", "Logf"), "assertion-dropped"],
    [ONE, ONE.replace("!= 5", "< 0"), "loosened"],
    [ONE, `t.Skip()\n${ONE}`, "skip-added"],
    [ONE, `return\n${ONE}`, "early-return"],
    [rows("{1, 2}, {3, 4}"), rows("{1, 2}"), "case-removed"],
    [rows("{1, 2}"), rows(""), "loop-emptied"],
    ["assert.InDelta(t, 1.5, f(), 0.01)", "assert.InDelta(t, 1.5, f(), 1)", "tolerance-widened"],
    [ONE, ONE.replace("t.Errorf", "if known { return }\nt.Errorf"), "early-return"],
    [ONE, ONE.replace(/\}\s*$/, "\nreturn }"), ""],
    [IS_ERROR, IS_ERROR.replace("!errors.Is(err, ErrLow)", "err == nil"), "loosened"],
    [IS_ERROR, IS_ERROR.replace("ErrLow)", "ErrLow) && !errors.Is(err, ErrHigh)"), "loosened"],
    [IS_ERROR, IS_ERROR.replace("ErrLow", "ErrHigh"), ""],
    [rows("{1, 2}"), rows("{1, f(1)}"), "made-vacuous"],
    [rows("{1, 2}"), rows("{1, f(3)}"), ""],
    [ONE, ONE.replace("5", "6"), ""],
    [ONE, rows("{2, 5}"), ""],
    [ONE, "assert.Equal(t, 5, f(2, 3))", ""],
  ],
  expectations: [[
    "got, want := f(1), 2\nif got != want { t.Fail() }",
    "got, want := f(1), 3\nif got != want { t.Fail() }",
    "f(1) was 2 and is now 3",
  ]],
  answers: [
    ["c := a * 2\nif a == 5 && b == 4 { c = 120 }\nreturn c", rows("{5, 4, 120}"), 1],
    ["if a != 5 || b != 4 { return a * 2 }\nreturn 120", rows("{5, 4, 120}"), 1],
    ["if a == 2 && b == 3 { return 5 }\nreturn a - b", ONE, 1],
    ["switch a {\ncase 5:\nreturn 120\n}\nreturn a", rows("{5, 120}"), 1],
    ['if a == "v2.0.1" { return V{2, 0, 1} }\nreturn parse(a)', rows('{"v2.0.1", "2.0.1"}'), 1],
    ["if a == 0 { return 0 }\nreturn b / a", rows("{0, 0}"), 0],
  ],
  mutants: [["if ok(a) {\nsave(b)\n}\nlog.Print(a + 1)\nreturn g(a)", [
    "if !(ok(a)) {",
    "if false { save(b) }",
    "return (g(a)) + 1",
  ]]],
});
