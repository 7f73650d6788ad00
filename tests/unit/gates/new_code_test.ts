import assert from "node:assert/strict";
import { bitesIn } from "../../../lib/verify/reading/bites.ts";
import { withTestsOf } from "../../../lib/verify/reading/edited_file.ts";
import { file, run } from "../../support/evidence.ts";

const ROWS = [
  ["TypeError: Cannot read properties of undefined (reading 'cut')", false],
  ["TypeError: Cannot read properties of undefined (reading 'length')", true],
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

Deno.test("the base's inline tests keep their places when the change adds others", async () => {
  const code = (value) => `impl A {\n#[cfg(test)]\nfn peek(&self) { ${value} }\n}\n`;
  const { before, after } = await file("src/lib.rs", code(1), `${code(2)}#[cfg(test)]\nmod more {}\n`);
  assert.equal(withTestsOf(after, before), code(1));
});
