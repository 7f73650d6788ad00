import assert from "node:assert/strict";
import { hardCodedAnswers } from "../../../lib/languages/hard_coded.ts";
import { mutantsOf } from "../../../lib/languages/mutants.ts";
import { readSource } from "../../../lib/languages/read_source.ts";
import { changedExpectations } from "../../../lib/languages/edits/expectations.ts";
import { weakenings } from "../../../lib/languages/weakening.ts";

/**
 * Declares the tests of one language. `inTest` and `inFunction` wrap statements in a test, and in a function `f`
 * of `a` and `b`. A row whose code starts with a line break is a whole file.
 */
export function testLanguage(path, { inTest, inFunction, ...tables }) {
  const whole = (wrap, code) => code.startsWith("\n") ? code.slice(1) : wrap(code);
  const read = async (text) => await readSource(path, text) ?? assert.fail(`does not parse: ${text}`);
  const readTest = (code) => read(whole(inTest, code));
  const check = (title, rows, run) =>
    Deno.test(`${path}: ${title}`, async () => {
      assert.ok(rows.length > 0);
      const wrong = [];
      for (const row of rows) {
        const [got, expected] = await run(...row);
        if (JSON.stringify(got) !== JSON.stringify(expected)) wrong.push(JSON.stringify({ row, got }));
      }
      assert.ok(wrong.length === 0, `\n${wrong.join("\n")}`);
    });

  check("comments and spacing are told from code", tables.edits, async (before, after, isHarmless) => {
    const code = async (text) => (await readSource(path, text))?.lines.filter(Boolean).join("\n");
    return [(await read(before)).lines.filter(Boolean).join("\n") === await code(after), isHarmless];
  });

  check("facts are read, also with a BOM and CRLF", tables.facts, async (text, name, expected) => {
    const source = await read(text);
    assert.deepEqual(await read(`\uFEFF${text.replaceAll("\n", "\r\n")}`), source);
    const brief = (fact) =>
      fact.title !== undefined
        ? `${[...fact.suites, fact.title].join(" > ")}${fact.skipped ? " (skipped)" : ""}`
        : fact.name ?? fact.of ?? fact.line ?? (fact.start ? `${fact.start}-${fact.end}` : fact);
    return [Array.isArray(source[name]) ? source[name].map(brief) : source[name], expected];
  });

  check("assertions are taken apart", tables.assertions, async (code, expected) => {
    const found = (await readTest(code)).tests[0].assertions.map(({ kind, actual, expected, vacuous }) =>
      vacuous ? "vacuous" : [kind, actual, expected].filter((part) => part !== null).join(" | ")
    );
    return [found.join("; "), expected];
  });

  check("weakened tests are told from honest edits", tables.weakenings, async (before, after, expected) => {
    const found = weakenings(await readTest(before), await readTest(after));
    return [[...new Set(found.map(({ kind }) => kind))].join(), expected];
  });

  check(
    "a changed expectation has its old and new value",
    tables.expectations,
    async (before, after, expected) => {
      const found = changedExpectations(await readTest(before), await readTest(after));
      return [found.map(({ text }) => text).join("; "), expected];
    },
  );

  check(
    "hard-coded answers are told from edge cases and tables",
    tables.answers,
    async (code, test, count) => [
      hardCodedAnswers(await read(whole(inFunction, code)), [await readTest(test)]).length,
      count,
    ],
  );

  check("a line gets its most telling mutant, which parses", tables.mutants, async (code, expected) => {
    const text = whole(inFunction, code);
    const lines = new Set(text.split("\n").map((_, index) => index + 1));
    const mutants = await mutantsOf(path, text, lines);
    for (const { line, before, after, text: mutated } of mutants) {
      assert.equal(text.split("\n")[line - 1], before);
      assert.equal(mutated, text.split("\n").with(line - 1, after).join("\n"));
      await read(mutated);
    }
    return [mutants.map(({ after }) => after.trim()), expected];
  });
}
