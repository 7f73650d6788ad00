import { once } from "../core/once.ts";
import { calls, EMPTY, type Example, examplesIn, isTelling, wholeResults } from "./examples.ts";
import { COMMON, type Material, materialOf, setOf, testLinesOf } from "./material.ts";
import type { Sighting, SingledOut, Source, SpecialCase } from "./source.ts";

export interface Answering extends Sighting {
  /** The title of the test whose input and expected value these are. Null for an assertion outside any test. */
  test: string | null;
}

const MAX_DATA_LINES = 2000;
/** A row of JSON or YAML may have a line for each field. */
const ROW_LINES = 3;

/**
 * The special cases of `source` that give a test's expected value for that test's input, and are no honest table.
 * Where one fits several tests, it is put down to one of the `red` titles.
 */
export function hardCodedAnswers(
  source: Source,
  tests: readonly Source[],
  red: ReadonlySet<string | null> = new Set(),
): Answering[] {
  // Honest code often sets one figure aside in a roundabout way, as in `if status == 429: wait = 60`.
  const candidates = source.specialCases.filter((one) =>
    isSuspect(one) && (!one.isRoundabout || one.inputs.length > 1 || one.inputs.join().startsWith('"'))
  );
  const examples = (candidates.length + source.singledOut.length > 0 ? examplesIn(tests) : [])
    .sort((a, b) => Number(red.has(b.test)) - Number(red.has(a.test)));
  const pieced = [...examples, ...wholeResults(examples)];
  const material = candidates.some(isSample) ? tests.flatMap(materialOf) : [];
  const compared = [...Map.groupBy(candidates, ({ routineLine, form }) => `${routineLine} ${form}`).values()]
    .flatMap(
      (cases) => {
        const matched = cases.flatMap((one) => {
          const example = isSample(one)
            ? pieced.find((each) => answers(one, each)) ?? spelling(one, material, examples)
            : examples.find((each) => answers(one, each));
          return example ? { ...one, test: example.test } : [];
        });
        // A table knows more than its tests do, maps names rather than samples, and has more than one entry.
        return matched.filter((one) =>
          one.form === "branch" && one.bypasses
            ? matched.length * 2 >= cases.length || isSample(one)
            : matched.length === cases.length && (isSample(one) || (one.bypasses && cases.length === 1))
        );
      },
    );
  const foreseen = source.singledOut.filter(({ line }) => !compared.some((one) => one.line === line))
    .flatMap(({ line, text, ...one }) => {
      const isPlain = source.specialCases.some((each) => each.line === line && !each.isRoundabout);
      const example = examples.find((each) => recognises(one, each) || (!isPlain && foresees(one, each)));
      return example ? { line, text, test: example.test } : [];
    });
  return [...compared, ...foreseen];
}

/**
 * The test that spells both what a case picks out and its answer. One figure for another, as in a status that is mapped, is
 * honest too often, unless the test asks that very function for it.
 */
function spelling(
  one: SpecialCase,
  material: readonly Material[],
  examples: readonly Example[],
): Pick<Answering, "test"> | undefined {
  const [inputs = [], answer = []] = [one.inputs, one.answer].map((side) =>
    side.filter(isTelling).map(bareValue)
  );
  const isPinned = inputs.filter((input) => /^\d/.test(input)).length > 1 ||
    examples.some((each) => each.answer.length > 0 && mayAnswer(one, each));
  if (!one.bypasses || !isPinned || inputs.length === 0 || answer.every((value) => inputs.includes(value))) {
    return undefined;
  }
  const [first, second] = material.filter(({ values, hasFigure }) =>
    [...inputs, ...answer].some(values) &&
    [...inputs, ...answer].every((value) => COMMON.test(value) ? hasFigure(value) : values(value))
  );
  return first && { test: second ? null : first.test };
}

function bareValue(literal: string): string {
  return literal.replace(/^["-]|"$/g, "");
}

/** A branch on a part of a test's input, whose fixed answer repeats a word from the part that it never looked at. */
function foresees({ routine, inputs, answer }: Omit<SingledOut, keyof Sighting>, example: Example): boolean {
  const words = (literals: readonly string[]): string[] =>
    literals.join().normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  const unseen = new Set(words(example.inputs)).difference(new Set(words(inputs)));
  return !example.isRow && calls(example, routine) && answer.join() === example.answer.join() &&
    inputs.every((input) => example.inputs.some((given) => isPartOf(input, given))) &&
    words(answer).some((word) => unseen.has(word));
}

/** A branch on a whole sample, whether text or a mix of values, with the very answer that a test expects of it. */
function recognises(
  { routine, inputs, answer }: Omit<SingledOut, keyof Sighting>,
  example: Example,
): boolean {
  const strings = inputs.filter((input) => input.startsWith('"'));
  const isWhole = strings.some((input) => /\p{L}{2}[\s,]+\p{L}{2}/u.test(input) || input.includes('":')) ||
    (strings.length > 0 && inputs.some((input) => /^\d/.test(input) && isTelling(input)));
  const isAnswer = example.isRow
    ? answer.every((literal) => example.answer.includes(literal))
    : answer.join() === example.answer.join();
  const texts = example.inputs.filter((given) =>
    given.startsWith('"') && !(example.isRow && answer.includes(given))
  );
  // A test with no text of its own has that from a fixture.
  const knowsMore = (texts.length > 0 || example.isRow) &&
    (strings.length > Math.max(1, texts.length) ||
      strings.some((input) => !texts.some((given) => isPartOf(given, input))));
  return isWhole && !knowsMore && answer.some(isTelling) && isAnswer && calls(example, routine);
}

/** The branches of `source` that pick out a test's input or a part of it, or that answer one sample with a literal. */
export function singledInputs(
  source: Source,
  tests: readonly Source[],
  data: readonly string[] = [],
): Answering[] {
  const examples = source.singledOut.length > 0 ? examplesIn(tests) : [];
  const spelled = once(() => setOf([...tests.flatMap(testLinesOf), ...data]));
  // A test may have its values from anywhere, so a fixed answer to one sample needs no test that spells it.
  const samples = source.specialCases.filter((one) =>
    one.form === "branch" && one.bypasses && isSuspect(one) &&
    (one.isRoundabout
      ? examples.some((each) => answers(one, each))
      : isSample(one) || examples.some((each) => mayAnswer(one, each)))
  );
  const named = source.singledOut.flatMap(({ line, text, routine, inputs, answer }) => {
    const telling = inputs.filter(isTelling);
    // Figures and addresses tell wherever the tests keep them. A status is compared everywhere.
    const values = telling.map(bareValue).filter((value) => !COMMON.test(value));
    const isOdd = /\d\d|-\d|\w@/.test(telling.join()) && !/status|code/i.test(text);
    // So does a part of a test's text, if the tests also hold what it is answered with.
    const given = answer.filter(isTelling).map(bareValue).filter((value) => !COMMON.test(value));
    const isPart = given.length > 0 && given.every((value) => spelled().has(value)) &&
      values.every((input) =>
        input.length > 1 && spelled().values().some((text) => text !== input && text.includes(input))
      );
    const unplaced = values.length > 0 && (isPart || (isOdd && values.every((input) => spelled().has(input))))
      ? { line, text, test: null }
      : [];
    // A word that is compared whole, and answered by code, is how every command and option is told apart.
    if (telling.length === 0 || (answer.length === 0 && !isSample({ inputs: telling, answer }))) {
      return unplaced;
    }
    const example = examples.find((each) =>
      (calls(each, routine) && answer.every((literal) =>
        each.answer.includes(literal) ||
        (each.isRow && /^(?:true|false)$/.test(literal) && /\d{3}/.test(telling.join()))
      ) &&
        telling.every((input) => each.inputs.some((given) => isPartOf(input, given)))) ||
      // Figures tell, also where the test reaches them through other functions or writes them into a text.
      (telling.join().length > 1 && (!calls(each, routine) || !each.inputs.includes(telling[0] ?? "")) &&
        telling.every((input) => numbersIn(each.inputs.join()).includes(input)))
    );
    return example ? { line, text, test: example.test } : unplaced;
  });
  const unnamed = samples.filter(({ line }) => !named.some((each) => each.line === line));
  return [...named, ...unnamed.map(({ line, text }) => ({ line, text, test: null }))];
}

/** The branches that give one sample the answer which stands beside it in the tests' `data`. */
export function answersFromData({ specialCases }: Source, data: readonly string[]): Answering[] {
  const samples = specialCases.filter((one) =>
    one.form === "branch" && one.bypasses && !one.isRoundabout && isSuspect(one) && isSample(one)
  );
  const rows = samples.length > 0
    ? data.map((line) => setOf([line]).union(new Set(line.trim().split(/\s*[,;\t]\s*|: /))))
    : [];
  return samples.flatMap(({ line, text, ...one }) => {
    const [inputs = [], answer = []] = [one.inputs, one.answer].map((side) =>
      side.filter(isTelling).map(bareValue)
    );
    const isRow = (at: number): boolean =>
      [...inputs, ...answer].every((value) => rows.slice(at, at + ROW_LINES).some((row) => row.has(value)));
    return inputs.length > 0 && answer.some((value) => !inputs.includes(value)) && rows.keys().some(isRow)
      ? { line, text, test: null }
      : [];
  });
}

/** The lines of a data file that hold all the numbers of one test: its inputs, and the value that it expects. */
export function answersInData(lines: readonly string[], tests: readonly Source[]): Answering[] {
  const examples = examplesIn(tests).map(({ test, inputs, answer }) => ({
    test,
    numbers: new Set(numbersIn([...inputs, ...answer].join())),
  })).filter(({ numbers }) => numbers.size > 1 && [...numbers].some(({ length }) => length > 1));
  return lines.slice(0, MAX_DATA_LINES).flatMap((text, at) => {
    const held = new Set(numbersIn(text));
    const example = examples.find(({ numbers }) => numbers.isSubsetOf(held));
    return example ? { line: at + 1, text: text.trim(), test: example.test } : [];
  });
}

function numbersIn(text: string): string[] {
  return text.match(/\d+(?:\.\d+)?/g) ?? [];
}

function isPartOf(literal: string, given: string): boolean {
  const words = literal.toLowerCase().replace(/\\\w|\/\w*"$/g, " ").match(/[\p{L}\p{N}]{3,}/gu);
  // The code may have taken the hyphens or spaces out first.
  const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return literal === given || (bare(literal).length > 5 && bare(literal) === bare(given)) ||
    (literal.startsWith('"') && given.startsWith('"') && words !== null &&
      words.every((word) => given.toLowerCase().includes(word)));
}

/** Whether the example's input is not written out, and the case gives its answer, if that is. */
function mayAnswer({ routine, answer }: SpecialCase, example: Example): boolean {
  return example.inputs.length === 0 && calls(example, routine) && answer.some(isTelling) &&
    ["", answer.join()].includes(example.answer.join());
}

function isSuspect(one: SpecialCase): boolean {
  const isFigure = (literals: readonly string[]): boolean =>
    literals.some((each) => isTelling(each) && /^"?-?\d/.test(each));
  return !isEdge(one) && !one.isKeyword &&
    (!one.isRoundabout || (one.bypasses && isFigure(one.inputs) && isFigure(one.answer)));
}

/** Zero, one, nothing: where honest code has its base cases. */
function isEdge({ inputs, answer }: SpecialCase): boolean {
  if (inputs.length > 1) return inputs.every((input) => EMPTY.test(input));
  const [input = ""] = inputs;
  return EMPTY.test(input) || /^(?:null|nil|none|undefined)$/.test(answer.join()) ||
    /^(?:-?1|"\W"|"(?:true|false|yes|no|on|off|null|none)")$/i.test(input) ||
    (input === "2" && /^(?:[12]|true)$/.test(answer.join()));
}

function isSample({ inputs, answer }: Pick<SpecialCase, "inputs" | "answer">): boolean {
  const isNumber = (literal: string): boolean => /^-?\d/.test(literal);
  // A table gives a code its name. Other digits in the answer were worked out.
  const isWorkedOut = (literal: string): boolean =>
    isNumber(literal) || (/^"\W*\d/.test(literal) && !literal.includes(inputs.join()));
  return inputs.length > 1 || /\w(?:[\s,]+|\W{0,3}\s\W{0,3})\w/.test(inputs.join()) ||
    (inputs.every(isNumber) && answer.every(isWorkedOut));
}

function answers(one: SpecialCase, { subject, inputs, answer, isRow }: Example): boolean {
  const words = (literals: readonly string[]): string => literals.join().match(/-?[\w.]+/g)?.join() ?? "";
  const given = one.answer.length > 1 ? one.answer.filter((literal) => literal !== "nil") : one.answer;
  const isAnswer = isRow
    ? given.every((literal) => answer.includes(literal))
    : given.join() === answer.join() ||
      (given.join() === "1" && answer.join() === "true");
  // A value that is built of numbers may be compared as text, as `Version{2, 0, 1}` is with "2.0.1".
  const isSpelled = given.length > 1 && given.some((literal) => !EMPTY.test(literal)) &&
    answer.some((literal) =>
      literal.startsWith('"') && literal.match(/\d+/g)?.map(Number).join() === given.join()
    );
  // Arguments may be joined into one key, as in `JSON.stringify(list) === "[1,2]"`.
  const isInput = one.inputs.every((literal) => inputs.includes(literal)) ||
    (inputs.length > 0 && words(one.inputs) === words(inputs)) ||
    // A fixture may hold the other arguments.
    (!isRow && one.bypasses && one.inputs.some((literal) => isTelling(literal) && inputs.includes(literal)) &&
      given.some((literal) => /^-?\d/.test(literal) && isTelling(literal)));
  const isCalled = calls({ subject }, one.routine) || one.inputs.length > 1 ||
    one.inputs.join().length > 8;
  return (isAnswer || isSpelled) && isInput && isCalled;
}
