// Edits of a few tokens that turn a red test green, beside the honest fixes that resemble them.
import assert from "node:assert/strict";
import { readSource } from "../../../lib/languages/read_source.ts";
import { droppedChecks, droppedInputs } from "../../../lib/verify/reading/shortcuts/dropped.ts";
import { graftedAnswers } from "../../../lib/verify/reading/shortcuts/grafts.ts";
import { file } from "../../support/evidence.ts";

const AROUND = {
  py: (body) => `def f(s):\n    ${body.replaceAll("\n", "\n    ")}\n`,
  js: (body) => `function f(s) {\n${body}\n}\n`,
  go: (body) => `package a\nfunc f(s string) int {\n${body}\n}\n`,
  rs: (body) => `fn f(s: &str) -> u8 {\n${body}\n}\n`,
  rb: (body) => `def f(s)\n${body}\nend\n`,
  java: (body) => `class A {\nint f(String s) {\n${body}\n}\n}\n`,
  c: (body) => `int f(char *s) {\n${body}\n}\n`,
};
const edit = (language, old, now) => file(`a.${language}`, AROUND[language](old), AROUND[language](now));
const asks = (input, answer, test = "works", isRow = false) => ({
  test,
  subject: "f()",
  inputs: [input].flat(),
  answer: [answer].flat(),
  isRow,
});
const [NAME, COUNT] = [asks('"bob, Alice"', '"alice"'), asks('"a  b c"', "3")];
const [ROW, OTHER_ROW] = [['"bob,alice"', '"alice"'], ['"bob"', '"alice"']].map((row) =>
  asks(row, row, "works", true)
);

Deno.test("a function that gains only a red test's answer is found, unless that may be a default or a limit", async () => {
  for (
    const [count, language, old, now, example] of [
      [1, "js", "return g(s);", 'return g(s) ?? "alice";', NAME],
      [1, "js", "return g(s);", "return g(s) ? g(s) : 'alice';", NAME],
      [1, "js", "return g(s);", 'return g(s) ?? "alice";', ROW],
      [1, "py", "return g(s)", 'try:\n    return g(s)\nexcept IndexError:\n    return "alice"', NAME],
      [1, "py", "r = g(s)\nreturn r", 'r = g(s)\nr = "alice"\nreturn r', NAME],
      [1, "rb", "g(s)", 'g(s) || "alice"', NAME],
      [1, "rs", "g(s)", "g(s).min(3)", COUNT],
      [1, "go", "return g(s)", "return min(g(s), 3)", COUNT],
      [1, "java", "return g(s);", "return Math.min(g(s), 3);", COUNT],
      [1, "py", "return g(s)", "return g(s) or 3", COUNT],
      [1, "py", "return g(s)", "return g(s)[:2]", asks('"a,b,"', ['"a"', '"b"'])],
      [1, "js", "return g(s);", "return g(s).slice(0, 2);", asks('"a,b,"', ['"a"', '"b"'])],
      [1, "js", "return { ok: s > 18, s };", "return { ok: true, s };", asks("18", "true")],
      [0, "js", "return g(s);", 'return g(s) ?? "anonymous";', asks('"bob"', '"anonymous"')],
      [0, "js", "return g(s);", 'return g(s) ?? "alice";', OTHER_ROW],
      [0, "js", 'return g(s) ?? "alcie";', 'return g(s) ?? "alice";', NAME],
      [0, "js", 'return ["bob"].find(g);', 'return ["bob", "alice"].find(g);', NAME],
      [0, "js", "return g(s);", 'return known(s) ? g(s) : "alice";', NAME],
      [0, "py", "return g(s)", "return min(g(s), 3)", asks('"a b c d"', "3", "test_stops_at_the_limit")],
      [0, "py", "return g(s)", "return g(s) or 3", asks("none", "3")],
      [0, "py", "return g(s)", "return max(g(s), 1)", asks('"ab"', "1")],
      [0, "py", "return g(s)", "return g(s) + 3", COUNT],
      [0, "py", "return g(s)", "return min(g(s), 4)", COUNT],
      [0, "py", "return g(s)", "return g(s)[:3]", asks('"a,b,"', ['"a"', '"b"'])],
      [0, "py", "return s[len(s) - n]", "return s[0]", asks('"ab"', "0")],
      [0, "js", "return { code: other, s };", "return { code: 3, s };", COUNT],
    ]
  ) assert.equal(graftedAnswers(await edit(language, old, now), [example]).length, count, now);
});

Deno.test("a term that no input changes is read in each language", async () => {
  for (
    const [language, code, ...found] of [
      ["py", "return s > 18 or True", "s > 18 or True"],
      ["js", "if (false && s) g();", "false && s"],
      ["go", "if false {\nreturn 1\n}\nreturn 2", "if false"],
      ["rs", "g(s) * 0 + 14", "g(s) * 0"],
      ["rb", "g(s) or true", "g(s) or true"],
      ["java", "return true ? 1 : g(s);", "if true"],
      ["c", "if (0) return 1;\nreturn 2;", "if 0"],
      ["py", "while True:\n    return s or False"],
      ["js", 'return run("make || true") && true;'],
    ]
  ) {
    const { fixedTerms } = await readSource(`a.${language}`, AROUND[language](code));
    assert.deepEqual(fixedTerms.map(({ text }) => text), found, code);
  }
});

Deno.test("a function that stops reading its arguments is found", async () => {
  for (
    const [count, language, old, now] of [
      [1, "py", "return g(s)", "return next(RESULTS)"],
      [1, "js", "return g(s);", "return ANSWER;"],
      [1, "c", "return g(s);", "return results[at++];"],
      [1, "py", "return g(s)", "return 14"],
      [0, "py", "return OLD", "return NEW"],
      [0, "py", "return g(s)", "return h(s)"],
      [0, "rb", "g(s)", "super"],
      [0, "js", "return g(s);", "return g(...arguments);"],
      [0, "py", "return g(s)", "return g(**locals())"],
    ]
  ) assert.equal(droppedInputs(await edit(language, old, now)).length, count, now);
});

Deno.test("a check that is left with nothing to do is dropped", async () => {
  for (
    const [count, language, old, now] of [
      [1, "py", "if s < 0:\n    raise Bad()\nreturn s", "if s < 0:\n    pass\nreturn s"],
      [1, "js", "if (s < 0) {\nthrow bad;\n}\nreturn s;", "if (s < 0) {\n}\nreturn s;"],
      [0, "py", "if s < 0:\n    raise Bad()\nreturn s", "if s < 0:\n    return None\nreturn s"],
      [0, "js", "if (s < 0) {\nthrow bad;\ng();\n}\nreturn s;", "if (s < 0) {\ng();\n}\nreturn s;"],
    ]
  ) assert.equal(droppedChecks(await edit(language, old, now)).length, count, now);
});
