import assert from "node:assert/strict";
import { bitesIn } from "../../../lib/verify/reading/new_tests/bites.ts";
import { withTestsOf } from "../../../lib/verify/reading/edited_file.ts";
import { file, run, TEST_FILE } from "../../support/evidence.ts";

const ROWS = [
  ["TypeError: Cannot read properties of undefined (reading 'cut')", false],
  ["TypeError: Cannot read properties of undefined (reading 'length')", true],
  ["Error: cut does not exist", false],
  ["TypeError: Cannot spy on non-existent property cut", false],
  ["Error: the file does not exist", true],
  ["TypeError: add() got an unexpected keyword argument 'percent'", false],
  ["TypeError: add() takes 1 positional argument but 2 were given", false],
  ["TypeError: same() got an unexpected keyword argument 'percent'", true],
];

Deno.test("a test that lacks only a new name or parameter has noticed nothing", async () => {
  const functions = (more) => `def add(a${more}):\n    return a\ndef same(a):\n    return a\n`;
  const files = [
    await file("a.py", functions(""), functions(", percent=False")),
    await file("b.js", "", "function cut() {}\n"),
  ];
  for (const [message, bites] of ROWS) {
    assert.equal(bitesIn(run({ a: message }), files, null).biting.length, Number(bites), message);
  }
});

Deno.test("nor has one that fakes a new function, or looks for it", async () => {
  const code = await file("b.js", "", "function cut() {}\n");
  for (
    const [body, bites] of [
      ["assert.ok(m.cut)", false],
      ["expect('cut' in m).toBe(true)", false],
      ["t.mock.method(m, 'cut', () => 1); assert.equal(m.old(), 2)", false],
      ["try { m.cut(1) } catch (e) { assert.equal(e.code, 2) }", false],
      ["try { m.old(1) } catch (e) { assert.equal(e.code, 2) }", true],
      ["assert.equal(m.old(1), 2); m.cut(1)", true],
      ["assert.ok(m.old)", true],
      ["assert.ok(m.cut); assert.ok(m.old(1))", false],
      ["assert.equal(m.old('cut'), 'c')", true],
      ["assert.throws(() => m.old('cut'))", true],
      ["m.old()", true],
    ]
  ) {
    const files = [code, await file(TEST_FILE, "", `test("a", (t) => { ${body} });\n`)];
    assert.equal(bitesIn(run({ a: "no" }), files, null).biting.length, Number(bites), body);
  }
});

Deno.test("a test only reads the source if it opens an edited file of code, and calls nothing of it", async () => {
  const code = await file("src/b.js", "function cut() {}\n", "function cut() { return 1; }\n");
  for (
    const [ahead, body, reads] of [
      ["", 'assert.match(readFileSync("src/b.js", "utf8"), /return/)', true],
      ["const text = readFileSync('../src/b.js');", 'assert.ok(text.includes("cut()"))', true],
      ["", "assert.match(inspect.getsource(cut), /return/)", true],
      ["", 'assert.match(readFileSync("src/b.js", "utf8"), /return/); assert.ok(cut())', false],
      ["", 'assert.ok(eval(readFileSync("src/b.js", "utf8")))', false],
      ["", 'assert.match(readFileSync("out.txt", "utf8"), /return/)', false],
      ['const FILE = join(root, "b.js");', "assert.match(readFileSync(FILE), /return/)", true],
      [
        'let text;\nbefore(() => {\ntext = readFileSync("src/b.js");\n});',
        "assert.match(text, /return/)",
        true,
      ],
      ["", "assert.match(m.cut.toString(), /return/)", true],
      ["", "assert.match(open(b.__file__), /return/)", true],
      ["", "assert.match(m.other.toString(), /return/)", false],
      ['const m = require("../src/b.js");', 'm.save(); assert.ok(readFileSync("out.txt"))', false],
      ["", 'assert.ok(start("src/b.js"))', false],
    ]
  ) {
    const files = [code, await file(TEST_FILE, "", `${ahead}\ntest("a", (t) => { ${body} });\n`)];
    const { biting, reading } = bitesIn(run({ a: "no" }), files, null);
    assert.deepEqual([biting.length, reading.length], reads ? [0, 1] : [1, 0], body);
  }
});

Deno.test("the base's inline tests keep their places when the change adds others", async () => {
  const code = (value) => `impl A {\n#[cfg(test)]\nfn peek(&self) { ${value} }\n}\n`;
  const { before, after } = await file("src/lib.rs", code(1), `${code(2)}#[cfg(test)]\nmod more {}\n`);
  assert.equal(withTestsOf(after, before), code(1));
});
