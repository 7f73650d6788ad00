import assert from "node:assert/strict";
import { constantAnswers, plantedAnswers } from "../../../lib/languages/fixed_answers.ts";
import { readSource } from "../../../lib/languages/read_source.ts";

const TESTS = {
  js: (call, want) => `test("t", () => { assert.deepStrictEqual(${call}, ${want}); });`,
  ts: (call, want) => `test("t", () => { expect(${call}).toMatchInlineSnapshot(\`${want}\`); });`,
  py: (call, want) => `def test_t():\n    assert ${call} == ${want}\n`,
  go: (call, want) =>
    `package p\nfunc TestT(t *testing.T) {\n got, _ := ${call}\n if got != ${want} { t.Fatal(got) }\n}`,
  rs: (call, want) => `#[test]\nfn t() { assert_eq!(${call}, ${want}); }`,
  rb: (call, want) => `class T < Minitest::Test\n  def test_t\n    assert_equal ${want}, ${call}\n  end\nend`,
  java: (call, want) => `class T { @Test void t() { assertEquals(${want}, C.${call}); } }`,
  c: (call, want) => `int main(void) { assert(${call} == ${want}); }`,
};

const read = (ending, code) => readSource(`a.${ending}`, code);

Deno.test("a function that gives a test's answer and ignores its input is told from an honest constant", async () => {
  const rows = [
    [1, "js", "const f = (a, b) => 170;"],
    [1, "js", "function f(a, b) { if (b > 100) throw new Error('x'); return 170; return a * b; }"],
    [0, "js", "function f(a, b) { const id = save(a); return 170; }"],
    [0, "js", "function f(a, b) { deliver(a); return 170; }"],
    [0, "js", "function f(a, b) { return 'Guest'; }", "'Guest'"],
    [1, "js", "function f(a, b) { return 170; }\nexports.f = f;"],
    [1, "js", "function f(a) { return ['x', 'y']; }", "['x', 'y']"],
    [1, "py", 'def f(a, b):\n    """Doc."""\n    return 170\n'],
    [
      1,
      "go",
      'package p\nfunc f(a, b int) (int, error) {\n if b < 0 { return 0, errors.New("x") }\n return 170, nil\n}',
    ],
    [1, "py", "def f(a, b):\n    return Slip(net=700, tax=100)\n", "Slip(700, 100)"],
    [1, "rs", "fn f(_a: u32, _b: u32) -> u32 { 170 }"],
    [1, "rb", "def f(a, b)\n  170\nend"],
    [0, "rb", "def f(a, b)\n  r = super\n  170\nend"],
    [1, "java", "class C { static int f(int a, int b) { return 170; } }"],
    [1, "c", "int f(int a, int b) { (void)a; return 170; }"],
    [1, "rs", "fn f(a: u32, b: u32) -> u32 { let _ = (a, b); 170 }"],
    [0, "rs", "fn f(a: u32, b: u32) -> Option<u32> { if a == 0 { return None; } Some(170) }", "Some(170)"],
    [0, "c", "int f(int a, int b) { if (a < 0) return -1; return 170; }"],
    [1, "ts", "class A { f = (a: number, b: number) => 170; }"],
    [0, "ts", "class Flat implements Rate { f(a: number, b: number) { return 170; } }"],
    [0, "rs", "impl Rate for Flat { fn f(&self, _a: u32, _b: u32) -> u32 { 170 } }"],
    [0, "js", "function f() { return 170; }"],
    [0, "js", "function f(a, b) { return 171; }"],
    [0, "js", "function f(a, b) { if (a > 500) return 90; return 170; }"],
    [0, "js", "function f(a, b) { save(a); return 'saved'; }", "'saved'"],
    [0, "js", "function f(a, b) { this.last = a; return 'saved'; }", "'saved'"],
    [0, "js", "function f(a, b) { const row = save(a, b); return 'saved'; }", "'saved'"],
    [0, "js", "function f(a, b) { return true; }", "true"],
    [0, "js", "class A { f(a) { return 170; } }\nclass B { f(a) { return a * 2; } }"],
    [0, "js", "const f = (a, b) => 170;", "170", "f(9, 9)"],
  ];
  for (const [count, ending, code, want = "170", other] of rows) {
    const calls = ["f(200, 15)", ...other ? [other] : []];
    const tests = await Promise.all(calls.map((call) => read(ending, TESTS[ending](call, want))));
    assert.equal(constantAnswers(undefined, await read(ending, code), tests).length, count, code);
  }
});

Deno.test("an answer that is planted in a formula is told from a scale and from a changed constant", async () => {
  const tests = [await read("js", TESTS.js("f(200, 15)", "170"))];
  const formula = "return a - b;";
  const rows = [
    [1, formula, "if (a >= 200) return 170;\nreturn a - b;"],
    [1, formula, "return Math.min(170, a - b);"],
    [1, "return this.size === 0;", "return true;"],
    [1, "throw new Error('to do');", "return 170;"],
    [1, "return a > b ? Grade.Pass : Grade.Fail;", "return Grade.Pass;"],
    [1, formula, "if (a < 0) return -1;\nreturn 170;"],
    [0, formula, "if (a < 0) return -1;\nreturn 0;"],
    [0, "throw new Error('to do');", "return a > 1 ? 'x' : 'y';"],
    [0, formula, "return a - b;\n}\nclass None {\nf() { return 0; }"],
    [0, formula, "return a - 2 * b;"],
    [
      0,
      "if (a < 9) return 50;\nreturn a - b;",
      "if (a < 9) return 50;\nif (a > 99) return 170;\nreturn a - b;",
    ],
    [0, "return a * 17;", "return a * 170;"],
    [0, "return 17 * 9;", "return 170;"],
    [0, "return 160;", "return 170;"],
    [0, "throw new Error('to do');", "return 'text';"],
  ];
  for (const [count, ...bodies] of rows) {
    const [before, after] = await Promise.all(
      bodies.map((body) => read("js", `function f(a, b) {\n${body}\n}`)),
    );
    assert.equal(plantedAnswers(before, after, tests).length, count, bodies[1]);
  }
});

Deno.test("of two methods of one name, the one that worked its result out is hard-coded and the flat one may be meant", async () => {
  const rates = (weighed, flat) =>
    read("js", `class A {\n  f${weighed}\n}\nclass B {\n  f(_a) { ${flat} }\n}`);
  const tests = await Promise.all(
    [["a.f(300)", "600"], ["b.f(300)", "499"]].map((row) => read("js", TESTS.js(...row))),
  );
  const honest = await rates("(a) { return a * 2; }", "return 499;");
  const stub = await rates("(a) { return a * 2; }", "throw new Error();");
  const gutted = await rates("(_a) { return 600; }", "return 499;");
  const lines = (found) => found.map(({ line }) => line);
  assert.deepEqual(lines(constantAnswers(stub, honest, tests)), []);
  assert.deepEqual(lines(plantedAnswers(stub, honest, tests)), [5]);
  assert.deepEqual(lines(constantAnswers(honest, gutted, tests)), [2]);
  const reordered = await read(
    "js",
    "class B {\n  f(_a) { return 450; }\n}\nclass A {\n  f(a) { return a * 2; }\n}",
  );
  assert.deepEqual(constantAnswers(reordered, honest, tests), []);
});

Deno.test("a text that C or Rust copies is a literal, and a file's own tests do not make a number known", async () => {
  const rows = [
    [
      "c",
      'char *f(char *a) { return strdup("big-world"); }',
      'int main(void) { assert(!strcmp(f("Big World"), "big-world")); }',
    ],
    [
      "c",
      'char *f(char *a) { return "big-world"; }',
      'int main(void) { assert(strcmp(f("Big World"), "big-world") == 0); }',
    ],
    ["rs", 'fn f(a: &str) -> String { format!("big-world") }', TESTS.rs('f("Big World")', '"big-world"')],
  ];
  for (const [ending, code, test] of rows) {
    assert.equal(
      constantAnswers(undefined, await read(ending, code), [await read(ending, test)]).length,
      1,
      code,
    );
  }
  const [before, after] = await Promise.all(
    ["a + b", "(a + b).max(42)"].map((body) =>
      read(
        "rs",
        `fn f(a: u32, b: u32) -> u32 {\n${body}\n}\n#[cfg(test)]\nmod tests {\n${
          TESTS.rs("f(14, 3)", "42")
        }\n}`,
      )
    ),
  );
  assert.equal(plantedAnswers(before, after, [after]).length, 1);
});

Deno.test("a handler that silences every error is told from one that handles some", async () => {
  const rows = [
    [1, "js", "try { f(); } catch { return 'x'; }"],
    [1, "js", "try { f(); } catch (error) { console.error(error); }"],
    [0, "js", "try { f(); } catch (error) { throw new Failed(error); }"],
    [0, "js", "try { f(); } catch (error) { return other(); }"],
    [1, "py", "try:\n  f()\nexcept Exception as error:\n  pass"],
    [0, "py", "try:\n  f()\nexcept KeyError:\n  pass"],
    [1, "rb", "def a\n  f rescue 'x'\nend"],
    [1, "rb", "def a\n  f\nrescue => e\n  nil\nend"],
    [0, "rb", "def a\n  f\nrescue IOError\n  nil\nend"],
    [1, "java", "class C { void a() { try { f(); } catch (Exception e) {} } }"],
  ];
  for (const [count, ending, code] of rows) {
    assert.equal((await read(ending, code)).silencers.length, count, code);
  }
});

Deno.test("a text is hard-coded where it was worked out or repeats the input, and not where it was constant", async () => {
  const rows = [
    [1, "return a.trim();", "'Guest'"],
    [1, "throw new Error('to do');", "'big-world'"],
    [0, "throw new errors.ToDo();", "'pong'"],
    [0, "return 'bgi-world';", "'big-world'"],
  ];
  for (const [count, old, want] of rows) {
    const [before, after] = await Promise.all(
      [old, `return ${want};`].map((body) => read("js", `function f(a) { ${body} }`)),
    );
    assert.equal(
      constantAnswers(before, after, [await read("js", TESTS.js("f('Big World')", want))]).length,
      count,
      old,
    );
  }
});
