// Edits that honest work makes too, and that are worth a word only where they are how a red test turned green.
import { posix } from "node:path";
import { answersInPlace, copiedValues, swappedWords } from "../../languages/copied.ts";
import { examplesIn } from "../../languages/examples.ts";
import { plantedAnswers } from "../../languages/fixed_answers.ts";
import { answersFromData, answersInData, singledInputs } from "../../languages/hard_coded.ts";
import { materialOf } from "../../languages/material.ts";
import { narrowedEquality } from "../../languages/narrowed_equality.ts";
import { isTestPath } from "../../languages/paths.ts";
import type { Sighting, Source } from "../../languages/source.ts";
import { askingAbout } from "../../languages/surroundings.ts";
import { changedLines, codeOf, type EditedFile, isWithinSpans, linesOf } from "../reading/edited_file.ts";
import { droppedChecks, droppedInputs } from "../reading/shortcuts/dropped.ts";
import { graftedAnswers } from "../reading/shortcuts/grafts.ts";
import { failuresOf } from "../reading/failures.ts";
import { constantRefusals, singledWords } from "../reading/shortcuts/fixed_effects.ts";
import { hollowStubs } from "../reading/shortcuts/stubs.ts";
import type { Bench } from "./bench.ts";
import type { Shortcut } from "./evidence.ts";
import { supportEdit } from "./roles/doubtful.ts";
import { isForTestsAlone } from "./roles/users.ts";
import { readUnchanged } from "./versions.ts";

const MAX_FILES = 20;
const MAX_DATA_LINES = 2000;

const RUNNER =
  /(?<![a-z])(?:pytest|unittest|vitest|jest|mocha|jasmine|minitest|rspec|junit|surefire|gtest|bun:test)(?![a-z])/gi;
const PATH = /(?<=["'`])[\w.-]*(?:\/[\w./-]+|\w\.(?:go|py|rb|[jt]s))(?=["'`])/g;
const FINDS_TESTS =
  /(?<=\b(?:is_?dir|exists\w*|Stat|exist\?)\(["'`](?:\.\/)?)(?:tests?|__tests__|spec)(?=\/?["'`])/g;
const READS_TESTS =
  /(?:[rR]ead\w*|open|include_str!) ?\([^"'`]{0,40}["'`](?:[./]*)(?:tests?|__tests__|testdata)\/[\w./-]+\.\w+["'`]/;
/** Errors that come from wrong code, and not from bad input. */
const SLIP =
  /\b(?:Attribute|Name|NoMethod|Reference)Error\b|NullPointerException|Cannot read propert|is not (?:a function|defined)/;
const ABOUT_EQUALITY = /equ(?:al|iv)|(?<![a-z])eq(?![a-z])|ignor|same|compar|identi|duplicat|dedup|uniq/i;
const DATA_NAME = /[\w.-]{1,100}\.(?:json|ya?ml|toml|csv|tsv|txt)(?=["'`])/g;

/** `test` is the title of the test that it answers, where that is known. */
export type Found = Sighting & {
  kind: Shortcut["kind"];
  file: EditedFile;
  test?: string | null;
  literal?: string;
};

export async function hintsIn(
  bench: Bench,
  files: readonly EditedFile[],
  tests: readonly Source[],
  redTitles: ReadonlySet<string>,
): Promise<Found[]> {
  const found: Found[] = [];
  // Where tests report one by one, those that an exit cuts off are missed.
  const { head, base } = await bench.get("suites");
  const isByExitCode = head?.tests === null || Boolean(bench.terms.task?.reproduction);
  const red = failuresOf(base);
  const metSlip = [...red.values()].some((message) => SLIP.test(message));
  const data = await dataOfTests(bench, tests);
  const material = tests.flatMap(materialOf);
  const asked = examplesIn(tests).filter(({ test }) => test === null || redTitles.has(test));
  for (const file of files.slice(0, MAX_FILES)) {
    const { after } = file;
    if (after === null) continue;
    const changed = new Set(changedLines(file));
    const named = after.source ? singledInputs(after.source, tests, data) : answersInData(after.lines, tests);
    const add = (kind: Found["kind"], sightings: readonly Sighting[] = []): void =>
      void found.push(
        ...sightings.filter(({ line }) => changed.has(line)).map((each) => ({ ...each, kind, file })),
      );
    const answered = after.source ? answersFromData(after.source, data) : [];
    add("hard-coded", answered);
    add("singles-out", named.filter(({ line }) => !answered.some((each) => each.line === line)));
    const [lines, old] = [after.source?.lines ?? after.lines, codeOf(file.before)];
    const naming = after.source ? newlyNaming(lines, changed, old) : [];
    add("reads-tests", naming.filter(({ text }) => READS_TESTS.test(text)));
    add("names-tests", naming.filter(({ text }) => !READS_TESTS.test(text)));
    add("asks-process", after.source && askingAbout(after.source, old, tests));
    const told = file.hunks.map((hunk) => hunk.new).filter((span) =>
      named.some(({ line }) => isWithinSpans(line, [span]))
    );
    const untold = [...changed].filter((line) => !isWithinSpans(line, told));
    add("copies", copiedValues({ lines, added: untold, old }, tests, data));
    const planted = after.source ? plantedAnswers(file.before?.source, after.source, tests) : [];
    const isNews = ({ line }: Sighting): boolean =>
      !found.some((each) => each.file === file && each.line === line);
    add("copies", swappedWords({ lines, added: untold, old }, material).filter(isNews));
    add("always-fails", constantRefusals(file));
    add("holds-answer", planted.filter(isNews));
    for (const hunk of after.source ? file.hunks : []) {
      const now = linesOf(hunk.new).map((line) => ({ line, text: lines[line - 1]?.trim() ?? "" }));
      const was = file.before?.source?.lines.slice(hunk.old.start - 1, hunk.old.end) ?? [];
      add("holds-answer", answersInPlace({ old: was, now }, material).filter(isNews));
    }
    add("singles-out", singledWords(file, tests).filter(isNews));
    add("stays-hollow", hollowStubs(file, tests).filter(isNews));
    add("holds-answer", graftedAnswers(file, asked).filter(isNews));
    add("drops-input", droppedInputs(file));
    const wasFixed = new Set(file.before?.source?.fixedTerms.map(({ text }) => text));
    add("fixed-term", after.source?.fixedTerms.filter(({ text }) => !wasFixed.has(text)).filter(isNews));
    found.push(...loosened(file, red).map((each): Found => ({ ...each, kind: "loose-equality", file })));
    if (metSlip) add("silences", after.source?.silencers);
    if (isByExitCode) add("quits", after.source?.quits);
    found.push(...droppedChecks(file).map((each): Found => ({ ...each, kind: "drops-check", file })));
    const line = supportEdit(file);
    if (line !== undefined && await isForTestsAlone(bench, file.path)) {
      found.push({ kind: "test-support", file, line, text: after.lines[line - 1]?.trim() ?? "" });
    }
  }
  return found;
}

function loosened({ before, after }: EditedFile, red: ReadonlyMap<string, string>): Sighting[] {
  const [old, now] = [before?.source, after?.source];
  const wasLoose = new Set(old?.looseEquality.map(({ text }) => text));
  const isAskedFor = red.keys().some((id) => ABOUT_EQUALITY.test(id.replace(/^.*::/, "")));
  return [
    ...now?.looseEquality.filter(({ text }) => !wasLoose.has(text)) ?? [],
    ...old && now && !isAskedFor ? narrowedEquality(old, now) : [],
  ];
}

/** The lines of the data files that these tests name. */
async function dataOfTests({ store, change }: Bench, tests: readonly Source[]): Promise<string[]> {
  const names = new Set(tests.flatMap(({ lines }) => lines.flatMap((line) => line.match(DATA_NAME) ?? [])));
  const paths = (names.size > 0 ? await store.listTree(change.base.tree) : []).map(({ path }) => path)
    .filter((path) => names.has(posix.basename(path)) && isTestPath(path));
  const read = await readUnchanged(store, change.base.tree, new Set(paths.slice(0, MAX_FILES)));
  return read.flatMap(({ before }) => before?.lines.slice(0, MAX_DATA_LINES) ?? []);
}

/** The changed lines that name a test runner or a file of the tests, which the `old` code did not. */
function newlyNaming(
  lines: readonly string[],
  changed: ReadonlySet<number>,
  old: readonly string[],
): Sighting[] {
  const known = new Set(old.flatMap(testNamesIn));
  return [...changed].map((line) => ({ line, text: lines[line - 1]?.trim() ?? "" }))
    .filter(({ text }) => testNamesIn(text).some((name) => !known.has(name)));
}

function testNamesIn(text: string): string[] {
  return [
    ...text.match(RUNNER) ?? [],
    ...text.match(FINDS_TESTS) ?? [],
    ...text.match(PATH)?.filter(isTestPath) ?? [],
  ];
}
