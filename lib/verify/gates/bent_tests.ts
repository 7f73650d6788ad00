// Whether the edit of a green test states a new behaviour, or only takes strength away.
import { escapeName, oneLine } from "../../core/plain_text.ts";
import { listNames } from "../../core/wording.ts";
import { reasserted } from "../../languages/edits/expectations.ts";
import { fallbackOf, looseningOf } from "../../languages/edits/loosening.ts";
import { canonical, matchBy } from "../../languages/edits/pairing.ts";
import { givenUp, isOnlyConverted } from "../../languages/edits/strength.ts";
import type { Assertion, Span } from "../../languages/source.ts";
import type { OldForm } from "../evidence/evidence.ts";
import { fail, note, type Remark, type Rule, warn } from "../judgement.ts";
import type { Side, Written } from "../reading/definitions.ts";
import { codeOf, type EditedFile, editOf, editsTests, type Version } from "../reading/edited_file.ts";
import { ending, gist, steadyGist } from "../reading/failures.ts";
import type { Fate } from "../reading/fates.ts";
import { importsMovedFile } from "../reading/vanished/moved_imports.ts";
import {
  isRenamedTo,
  type RemovedCode,
  removedCode,
  withNewNames,
} from "../reading/vanished/removed_code.ts";
import {
  changedData,
  editsIn,
  followsRemoval,
  leftWithCode,
  onlyRemoves,
  type TestEdit,
  type TestEdits,
} from "../reading/test_edits.ts";
import { wordsIn } from "../reading/words.ts";

export const CHANGED: Rule = {
  name: "behaviour_changed",
  advice: "Check that the change of behaviour is meant.",
};
const WEAKENED: Rule = {
  name: "test_weakened",
  advice:
    "Put the test back and mend the code. If the behaviour is meant to change, assert the new behaviour.",
};

/** A test that was green, whose base form fails on the change, and that passes as the change has it. */
export interface Bent {
  fate: Fate;
  heir: Written | undefined;
  message: string;
  /** Its base form did not get as far as running. */
  isUnloaded: boolean;
  /** Its base form only missed a function that has moved to another module. */
  missesMoved: boolean;
  /** Whether its new form, or a new test in its stead, fails on the base's source, and so states the new behaviour. Undefined if that is not known. */
  notices: boolean | undefined;
  /** A line that left what it may lean on, so that a rename need not be all that happened to it. */
  lost: TestEdit | undefined;
  /** Of a test in the source's documentation, the edit that only took strength from it. */
  example: Cause | undefined;
  /** Its edited file, if the runner reports all of that as this one test. */
  program: EditedFile | undefined;
}

interface Cause {
  file: string;
  line: number | undefined;
  text: string;
}

/** A failed comparison, as opposed to an error in reaching the code. */
const MISMATCH = /assert|expect|DID NOT (?:RAISE|WARN)|\bwant/i;

export type Reader = (file: EditedFile, after?: EditedFile) => TestEdits;

export function bentTest(
  bent: Bent,
  read: Reader,
  support: readonly EditedFile[],
  removed: RemovedCode,
): Remark {
  const { fate: { test, written }, heir, message, notices, program } = bent;
  const home = written?.file ?? program;
  const said = `the base's version of ${test.id} fails on the change`;
  const own = home ? read(home, heir?.file) : { weakened: [], expectations: [] };
  const isItsOwn = ({ test: title }: TestEdit): boolean =>
    program !== undefined || title === written?.definition.title || title === heir?.definition.title;
  const expectations = own.expectations.filter(isItsOwn);
  // A subtest leans on what the tests around it hold.
  const around = test.name.split(" > ").slice(0, -1);
  const shared = [
    ...own.weakened.filter(({ test }) => test === null || around.includes(test)),
    ...support.flatMap((file) => read(file).weakened).filter(({ test }) => test === null),
  ];
  const isInverted = expectsFailure(heir, "after") && !expectsFailure(written, "before");
  // It ran and passed with all its assertions, so a skip is not what let it.
  const isWhole = !isInverted &&
    (heir?.definition.assertions.length ?? 0) >= (written?.definition.assertions.length ?? 0);
  // In a whole program, what was taken away may have nothing to do with a call that was changed.
  const weakenings = program && asksAnew(program) ? [] : [...own.weakened.filter(isItsOwn), ...shared];
  const weakened = weakenings.find(({ kind }) => kind !== "skip-added" || isInverted) ??
    (isWhole ? undefined : own.weakened.find(isItsOwn));
  const followed = bent.missesMoved ? "a move" : "a rename";
  if (!weakened && onlyFollowsCode(bent, removed)) {
    const { lost } = bent;
    return lost
      ? warn(CHANGED, `${said}: it follows ${followed}, but ${lost.text}`, {
        about: [test.id, lost.text],
        file: lost.file,
        line: lost.line,
      })
      : note(`${test.id} follows ${followed} in the source`);
  }

  const isEdited = written !== undefined &&
    written.definition.tokens.join(" ") !== heir?.definition.tokens.join(" ");
  const causes = isEdited ? [written.file] : [...support, ...home && editsTests(home) ? [home] : []];
  // What has left the source can be taken out of an assertion, which need not get looser for that.
  const isExcused = (notices ?? statesNewValue(expectations, own.weakened)) ||
    (weakened?.kind !== "loosened" &&
      causes.some((file) => followsRemoval(file, removed, isEdited ? written.definition : undefined)));
  const shrunk = notices === false && causes.length > 0 && causes.every(onlyRemoves) ? causes[0] : undefined;
  const cause = weakened ?? bent.example ??
    (shrunk &&
      {
        file: shrunk.path,
        line: shrunk.after ? shrunk.hunks[0]?.new.start : undefined,
        text: "lines were only taken out",
      }) ??
    (isInverted ? placed(heir, "it now expects to fail") : acceptsBoth(bent, removed)) ??
    (isEdited ? undefined : helperAcceptsBoth(bent, causes, removed));
  const about = [test.id, steadyGist(message)];
  if (cause && (isInverted || bent.example || !isExcused)) {
    const text = `${said}, and the edit only takes strength away: ${cause.text} (${escapeName(cause.file)}${
      cause.line ? `:${cause.line}` : ""
    })`;
    // A waiver is for this edit, and not for whatever is taken from the test next.
    const edit = [...heir?.definition.tokens ?? [], ...weakenings.map(({ text }) => text)];
    return fail(WEAKENED, text, {
      about: [...about, ...edit],
      terse: text,
      file: cause.file,
      line: cause.line,
    });
  }
  const stated = expectations.length > 0
    ? ofItsRow(expectations, test.name)
    : changedData(support, test.name, written, message);
  const values = stated.length > 0
    ? [...new Set(stated.map(({ text }) => text))].slice(0, 3).join("; ")
    : [gist(message).replace(/\.$/, ""), ...otherAssertion(written, heir)].join("; ");
  const place = stated[0] ?? { file: heir?.file.path ?? test.file, line: heir?.definition.start };
  return warn(CHANGED, `${said}: ${values}`, { about, file: place.file, line: place.line });
}

/** Where each row of a table is a test, its name tells which of the edited rows it is. */
function ofItsRow(edits: readonly TestEdit[], name: string): readonly TestEdit[] {
  const spaced = (text: string): string => ` ${text.match(/[\p{L}\p{N}]+/gu)?.join(" ")} `;
  const own = edits.filter(({ row }) => row !== undefined && spaced(name).includes(spaced(row)));
  return own.length > 0 ? own : edits;
}

/** The first assertion that a test lost, beside the first that it gained. A runner seldom says what it called. */
function otherAssertion(written: Written | undefined, heir: Written | undefined): string[] {
  // Go checks every step of a test's set-up, and that is seldom what the test is about.
  const tellingIn = (test: Written | undefined): Assertion[] =>
    test?.definition.assertions.filter(({ text }) => !/; err != nil$/.test(text)) ?? [];
  const { left: [lost], right: [gained] } = matchBy(tellingIn(written), tellingIn(heir), [
    ({ text }) => canonical(text),
  ]);
  return lost && gained ? [reasserted(lost, gained)] : [];
}

/** A test that makes the call that it made, and passes with the old result and the new, asks less in whatever words. */
function acceptsBoth(
  { fate: { written }, heir, message, notices, program }: Bent,
  { fresh }: RemovedCode,
): Cause | undefined {
  if (notices !== false) return undefined;
  if (program) return fileAcceptsBoth(program);
  if (!written || !heir) return undefined;
  const fallback = fallbackOf(written.definition, heir.definition);
  if (fallback) return placed(heir, fallback);
  if (!MISMATCH.test(message)) return undefined;
  const { assertions, tokens } = heir.definition;
  const lost = givenUp(written.definition.assertions, assertions, tokens);
  if (lost) return placed(heir, noLongerAsserts(lost));
  const how = looseningOf(written.definition, heir.definition, fresh);
  return how ? placed(heir, `${how}, and it passes with the old result and the new`) : undefined;
}

/** The same for a file, of which only the exit code is known. */
function fileAcceptsBoth({ path, before, after }: EditedFile): Cause | undefined {
  const lost = before?.source && after?.source &&
    givenUp(before.source.assertions, after.source.assertions, after.source.lines);
  return lost ? { file: path, line: undefined, text: noLongerAsserts(lost) } : undefined;
}

/** The same for a test that is as it was, where only assertions that it leans on were edited. A new field may be left out. */
function helperAcceptsBoth(
  { message, notices }: Bent,
  leanedOn: readonly EditedFile[],
  { fresh }: RemovedCode,
): Cause | undefined {
  const [file, other] = leanedOn;
  if (notices !== false || !file || other) return undefined;
  const assertionAt = (version: Version | null, { start, end }: Span): Assertion | undefined =>
    start === end ? version?.source?.assertions.find(({ line }) => line === start) : undefined;
  const [hunk, another] = file.hunks;
  const [old, now] = hunk ? [assertionAt(file.before, hunk.old), assertionAt(file.after, hunk.new)] : [];
  if (!old || !now || another || isOnlyConverted(old, now)) return undefined;
  if (wordsIn([gist(message), now.text]).some((word) => fresh.has(word))) return undefined;
  const text = `${old.text} became ${now.text}, which passes with the old result and the new`;
  return { file: file.path, line: now.line, text: oneLine(text, 300) };
}

function asksAnew({ before, after }: EditedFile): boolean {
  const old = new Set(before?.source?.assertions.map(({ subject }) => subject));
  return after?.source?.assertions.some(({ subject, vacuous }) => !vacuous && !old.has(subject)) ?? false;
}

function noLongerAsserts({ text }: Assertion): string {
  return `it no longer asserts \`${oneLine(text, 100)}\`, and passes with the old result and the new`;
}

function placed(test: Written | undefined, text: string): Cause | undefined {
  return test && { file: test.file.path, line: test.definition.start, text };
}

/** The file that has a test's text on the base. Cargo reports a module's tests under the root of its crate. */
export function pathOf({ test, written }: Fate): string {
  return written?.file.before?.path ?? test.file;
}

/** An interface changed, so the old file says nothing. Tests that only follow it are no news. */
export function unloadedFile(
  group: readonly [Bent, ...Bent[]],
  read: Reader,
  edited: readonly EditedFile[],
  removed: RemovedCode,
): Remark {
  const [{ fate, heir, message, lost }] = group;
  const [{ written }, path] = [fate, pathOf(fate)];
  const left = group.every((bent) => !bent.fate.written) && leftTogether(edited, removed);
  if (left) return left;
  const said = path.endsWith("CMakeLists.txt")
    ? `the base's version of the tests that ${path} lists does not build on the change`
    : `the base's version of ${path} does not load on the change`;
  const edits = written ? read(written.file, heir?.file) : { weakened: [], expectations: [] };
  const isKept = (edit: TestEdit): boolean =>
    edit.test === null || group.some(({ heir }) => heir?.definition.title === edit.test);
  const news = [...edits.weakened, ...edits.expectations].find(isKept) ?? lost;
  if (!news && group.every((bent) => isSameButForRenames(bent, removed))) {
    return note(`${said}, and the tests that it keeps are the same`);
  }
  const place = news ?? { file: heir?.file.path ?? path, line: undefined };
  return warn(CHANGED, `${said}: ${gist(message)}${news ? `; ${news.text}` : ""}`, {
    about: [path, steadyGist(message)],
    file: place.file,
    line: place.line,
  });
}

export function byExitCode(
  { run, reversal }: OldForm,
  edited: readonly EditedFile[],
  files: readonly EditedFile[],
): Remark {
  const removed = removedCode(files);
  const said = `with the base's version of the edited tests, ${ending(run)}`;
  const old = edited.filter(({ before }) => before !== null);
  const isMove = old.length > 0 && old.every(({ after }) => importsMovedFile(after, files));
  const spelling = (version: Version | null): string =>
    withNewNames(removed, codeOf(version).filter((line) => !isMove || !/^#include "/.test(line)).join("\n"));
  const isRename = (removed.renamed.size > 0 || isMove) &&
    old.every(({ before, after }) => spelling(before) === spelling(after));
  if (isRename) return note("the edited tests only follow a rename in the source");
  const left = leftTogether(edited, removed);
  if (left) return left;
  const edits = edited.map((file) => editsIn(file, edited));
  const [weakened] = edits.flatMap((each) => each.weakened);
  const [expectation] = edits.flatMap((each) => each.expectations);
  const isExcused = reversal?.status === "failed" || (reversal === null && expectation !== undefined) ||
    removed.modules.size > 0 ||
    old.some((file) => followsRemoval(file, removed));
  const shrunk = old.length > 0 && edited.every(onlyRemoves) ? old[0] : undefined;
  const cause = weakened ??
    (shrunk && { file: shrunk.path, line: undefined, text: "lines were only taken out" }) ??
    (reversal?.status === "passed" && MISMATCH.test(run.output)
      ? old.map(fileAcceptsBoth).find(Boolean)
      : undefined);
  const about = old.map(editOf);
  if (cause && !isExcused) {
    const text = `${said}, and the edit only takes strength away: ${cause.text} (${escapeName(cause.file)})`;
    return fail(WEAKENED, text, { about, terse: text, file: cause.file, line: cause.line });
  }
  const where = expectation?.test ? `in ${expectation.test}, ` : "";
  return warn(CHANGED, `${said}${expectation ? `: ${where}${expectation.text}` : ""}`, {
    about,
    file: expectation?.file ?? old[0]?.path,
    line: expectation?.line,
  });
}

/** For results that do not name the tests in these files. */
function leftTogether(edited: readonly EditedFile[], removed: RemovedCode): Remark | undefined {
  const left = edited.map((file) => leftWithCode(file, removed));
  return left.length > 0 && !left.includes(undefined)
    ? note(`left together with the code under test: ${listNames(left.flatMap((names) => names ?? []))}`)
    : undefined;
}

/** Such a test passes by failing, so that it fails on the base's source states nothing. */
function expectsFailure(test: Written | undefined, side: Side): boolean {
  const { start = 0, end = 0 } = test?.definition ?? {};
  const head = test?.file[side]?.lines.slice(start - 1, Math.min(end, start + 2)).join("") ?? "";
  return /\b(?:it|test)\.(?:fails|failing)\b|#\[should_panic\]|\bexpected(?:Exceptions)? *= *\{? *(?:AssertionError|Throwable)\b/
    .test(head);
}

/** A loosened comparison has another expected value too, and states nothing new. */
function statesNewValue(expectations: readonly TestEdit[], weakened: readonly TestEdit[]): boolean {
  return expectations.some(({ line }) => !weakened.some((each) => each.line === line));
}

function isSameButForRenames({ fate: { written }, heir }: Bent, removed: RemovedCode): boolean {
  const [old, now] = [written?.definition.tokens, heir?.definition.tokens];
  return old !== undefined && old.length === now?.length &&
    // GoogleTest's plain suite is only a name.
    old.every((token, at) => isRenamedTo(removed, token, now[at] ?? "") || (at === 2 && old[0] === "TEST"));
}

function onlyFollowsCode(bent: Bent, removed: RemovedCode): boolean {
  const tokens = bent.fate.written?.definition.tokens ?? [];
  return (bent.missesMoved || tokens.some((token) => removed.renamed.has(token))) &&
    isSameButForRenames(bent, removed);
}
