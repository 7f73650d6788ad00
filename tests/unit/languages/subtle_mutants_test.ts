import assert from "node:assert/strict";
import { mutantsOf } from "../../../lib/languages/mutants.ts";
import { readSource } from "../../../lib/languages/read_source.ts";

Deno.test("a subtle mutant takes one side of a condition away, in every language", async () => {
  for (
    const [path, text, expected, lines = [2, 3]] of [
      ["a.js", "function f(a) {\nif (!a) return;\n}", "if ((!a) && false) return;"],
      ["a.js", "function f(a) {\nif (a) keep(a);\n}", "if ((a) || true) keep(a);"],
      ["a.js", "function f(a) {\nif (a < 3) return;\n}", "if (a <= 3) return;"],
      ["a.js", "function f(a) {\nif (a) keep(a); else drop(a);\n}", "if (!(a)) keep(a); else drop(a);"],
      ["a.js", "function f(a) {\nif (a) {\nreturn;\n}}", "if (!(a)) {", [2]],
      ["a.py", "def f(a):\n if a is None:\n  raise E()\n", " if (a is None) and False:"],
      ["a.go", "package a; func f(a bool) {\nif a {\nreturn\n}}\n", "if (a) && false {"],
      ["a.rs", "fn f(a: bool) {\nif a {\nreturn;\n}}", "if (a) && false {"],
      ["A.java", "class A { void f(boolean a) {\nif (a) g();\n}}", "if ((a) || true) g();"],
      ["a.c", "void f(int a) {\nif (a) return;\n}", "if ((a) && 0) return;"],
      ["a.rb", "def f(a)\nreturn 1 if a\nend", "return 1 if (a) && false"],
      ["a.rb", "def f(a)\nreturn 1 unless a\nend", "return 1 unless !(a)"],
    ]
  ) {
    const [mutant] = await mutantsOf(path, text, new Set(lines), "subtle");
    assert.equal(mutant.after, expected);
    assert.ok(await readSource(path, mutant.text), mutant.text);
  }
});

Deno.test("a subtle mutant tries defaults, bounds and conversions, and leaves reporting alone", async () => {
  const js = (code) => ["a.js", `function f(a) {\n${code}\n}`];
  const python = (code) => ["a.py", `def f(a):\n ${code}\n`];
  for (
    const [[path, text], expected] of [
      [js("return { status: a.status ?? 500 };"), "return { status: a.status ?? 501 };"],
      [js("function g(times = 3) {}"), "function g(times = 4) {}"],
      [js("const b = a.trim().toLowerCase();"), "const b = a.trim();"],
      [js("const b = a.slice(1);"), "const b = a.slice(2);"],
      [python('s += a.get("n", 1)'), ' s += a.get("n", 2)'],
      [python("b = a[:10]"), " b = a[:11]"],
      [js("a.verbose && console.log(a);")],
      [js("this.metrics?.increment('miss');")],
      [js("const ms = Date.now() - a;\nlog.info(ms);")],
      [js("const ms = Date.now() - a;\nlog.info(ms);\nreturn { ms };"), "const ms = Date.now() + a;"],
      [js("total = total - a;\nlog.info(total);"), "total = total + a;"],
      [js("const n = remove(a - 1);\nlog.info(n);"), "const n = remove(a + 1);"],
      [python("a.flush()")],
    ]
  ) {
    const [mutant] = await mutantsOf(path, text, new Set([2]), "subtle");
    assert.equal(mutant?.after, expected, text);
  }
});
