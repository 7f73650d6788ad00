import assert from "node:assert/strict";
import { readSource } from "../../../lib/languages/read_source.ts";
import { hollowStubs, testedStub } from "../../../lib/verify/reading/shortcuts/stubs.ts";
import { file, TEST_FILE } from "../../support/evidence.ts";

const AROUND = {
  js: (body) => `function f(a) {\n${body}\n}\n`,
  py: (body) => `def f(self):\n    if not self.rows:\n        return "none"\n    ${body}\n`,
  go: (body) => `package p\nfunc (d *D) f(a int) error {\n${body}\n}\n`,
  rs: (body) => `fn f(&mut self, _a: u32) -> Result<(), E> {\n${body}\n}\n`,
};

Deno.test("a stub that only lost its mark is told from one that was written", async () => {
  const tests = [await readSource("a.test.js", 'test("t", () => assert.equal(f(), "rising"));')];
  const rows = [
    [1, "go", 'return errors.New("not implemented")', "return nil"],
    [0, "go", 'return errors.New("not implemented")', "return d.put(a)"],
    [0, "go", "return d.put(a)", "return nil"],
    [1, "rs", "todo!()", "Ok(())"],
    [0, "rs", "todo!()", 'Ok(format!("{_a}"))'],
    [0, "js", "throw new NotImplementedError();", "this.rows.clear();"],
    [0, "py", 'return "todo"', 'return "rising"'],
    [1, "js", "throw new NotImplementedError();", "this.calls++;\nreturn this.calls > 1;"],
    [0, "js", "throw new NotImplementedError();", "throw new Error('not implemented');"],
    [0, "js", "throw new NotImplementedError();", "return `${a}!`;"],
    [0, "js", "throw new NotImplementedError();", "return { a };"],
    [1, "py", "return None  # TODO", 'return "rising"'],
    [0, "py", "return None  # TODO", 'return "steady"'],
    [0, "py", "return None  # TODO", 'return "rising" if self.up else "falling"'],
    [0, "py", "return None", 'return "rising"'],
  ];
  for (const [count, ending, ...bodies] of rows) {
    const edited = await file(`a.${ending}`, ...bodies.map(AROUND[ending]));
    assert.equal(hollowStubs(edited, tests).length, count, bodies.join(" became "));
  }
});

Deno.test("a new function is a tested stub if it is marked, works nothing out, and a test names it", async () => {
  const test = await file(TEST_FILE, "", 'test("t", () => assert.throws(() => f(1)));\n');
  const rows = [
    ["f", "a.js", AROUND.js("throw new Error('not implemented');")],
    ["f", "a.js", AROUND.js("// TODO")],
    ["f", "a.py", 'def f(a):\n    """Sums."""\n    return []  # TODO\n'],
    ["f", "a.go", AROUND.go('panic("unimplemented")')],
    ["f", "a.rs", AROUND.rs("todo!()")],
    [undefined, "a.js", AROUND.js("throw new Error('no');")],
    [undefined, "a.js", AROUND.js("// TODO: cache it.\nreturn load(a);")],
    [undefined, "a.js", AROUND.js("// TODO").replace(" f(", " g(")],
    [undefined, "a.js", AROUND.js("// TODO\nreturn 2;"), AROUND.js("return 1;")],
  ];
  for (const [name, path, now, was = ""] of rows) {
    assert.equal(testedStub([await file(path, was, now), test])?.name, name, now);
  }
});
