import assert from "node:assert/strict";
import fc from "fast-check";
import { shellQuote } from "../../lib/core/wording.ts";
import { shellWords } from "../../lib/gloss/shell_words.ts";

Deno.test("quotes and backslashes group words, and nothing is expanded", () => {
  assert.deepEqual(shellWords(String.raw` --tools "Bash(npm test:*) \"x\" \n" a\ b'' '' $HOME * `), {
    words: ["--tools", String.raw`Bash(npm test:*) "x" \n`, "a b", "", "$HOME", "*"],
  });
  assert.deepEqual(shellWords(""), { words: [] });
});

Deno.test("an open quote, a last backslash and an overlong line are problems", () => {
  for (const line of ["a 'b", 'a "b\\"', "a\\"]) assert.match(shellWords(line).problem, /never closed/);
  assert.match(shellWords("a ".repeat(10_000)).problem, /over 16384 characters/);
});

Deno.test("any words survive being quoted and split again", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "binary-ascii" })), (words) => {
      assert.deepEqual(shellWords(words.map(shellQuote).join(" ")), { words });
    }),
    { seed: 9, numRuns: 500 },
  );
});
