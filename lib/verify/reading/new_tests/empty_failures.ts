// Tests whose failure on the base's source says nothing of what the change's source does.
import { posix } from "node:path";
import type { TestResult } from "../../../checks/results.ts";
import type { Assertion, Source, TestDefinition } from "../../../languages/source.ts";
import { locator } from "../definitions.ts";
import { type EditedFile, isWithinSpans } from "../edited_file.ts";
import { assertsInHandler, fakesOf } from "./flaws.ts";
import { addedNames, editedSource, reachedFrom } from "../new_code.ts";
import { definitionsOf } from "../vanished/removed_code.ts";
import { calledBy } from "../words.ts";

const UNCALLED = /(?<![\w$])[\w$]+(?![\w$(.])/g;
const OPENS_FILE = /\b(?:open|read(?:_text|_to_string|String)?|[rR]ead(?:Text)?File(?:Sync)?|include_str!)\(/;
const INSPECTS = /\b(?:getsource\w*|inspect\.signature)\(/;
const RUNS_TEXT = /\b(?:eval|exec\w*|Function|vm|run_path|spawn\w*|subprocess|Command|system)\b/;
const LOADS = /\b(?:require|import)\([^()]*\)/g;
const BINDING = /^\s*(?:(?:const|let|var) )?([\w$]+) :?= /;

/** Tells the tests that fail without new code whatever it does: they fake it, look for its name, or catch the error of its call. */
export function needsOnlyNewNames(files: readonly EditedFile[]): (test: TestResult) => boolean {
  const [added, locate] = [addedNames(files), locator(files, "after")];
  const looksForName = ({ kind, subject, value }: Assertion): boolean =>
    kind !== "throws" && (kind !== "exact" || /^true$/i.test(value)) &&
    (`${subject} ${value}`.match(UNCALLED)?.some((word) => added.has(word)) ?? false);
  return (test) => {
    const written = locate(test);
    return written !== undefined && (fakesOf(written).some(({ name }) => added.has(name)) ||
      written.definition.assertions.some(looksForName) ||
      (assertsInHandler(written) && calledBy(written.definition).some((name) => added.has(name))));
  };
}

/** Tells the tests that look at the text or the signature of edited source, and call nothing of it. */
export function onlyReadsSource(files: readonly EditedFile[]): (test: TestResult) => boolean {
  const source = editedSource(files).filter(({ after }) => after?.source);
  const defined = new Set(source.flatMap(({ after }) => definitionsOf(after)).map(({ name }) => name));
  const marks = source.flatMap(({ path }) => {
    const { base, name } = posix.parse(path);
    return [`${base}"`, `${base}'`, `${name}.__file__`];
  });
  const locate = locator(files, "after");
  return (test) => {
    const { file, definition } = locate(test) ?? {};
    if (!definition || !file?.after?.source) return false;
    const code = codeBehind(definition, file.after.source).replace(LOADS, "");
    const bare = code.replace(/"[^"\n]*"|'[^'\n]*'/g, "");
    const isDefined = (pattern: RegExp): boolean =>
      bare.match(pattern)?.some((name) => defined.has(name)) ?? false;
    const reads = INSPECTS.test(bare) || isDefined(/(?<![\w$])[\w$]+(?=\.toString\(\))/g) ||
      (OPENS_FILE.test(bare) && marks.some((mark) => code.includes(mark)));
    return reads && !RUNS_TEXT.test(bare) && !isDefined(/(?<![\w$])[\w$]+(?=\()/g);
  };
}

/** A test, the helpers that it uses, and the lines outside any test that give its variables their values. */
function codeBehind(test: TestDefinition, { definitions, lines, tests }: Source): string {
  const helpers = reachedFrom(test.names, definitions);
  const bindings = lines.filter((line, at) =>
    test.names.includes(BINDING.exec(line)?.[1] ?? "") && !isWithinSpans(at + 1, tests)
  );
  return [...[test, ...helpers].flatMap(({ start, end }) => lines.slice(start - 1, end)), ...bindings].join(
    "\n",
  );
}
