// What to say of one test of the base that is gone or skipped.
import type { TestResult } from "../../checks/results.ts";
import { listNames } from "../../core/wording.ts";
import { shortId } from "../../git/revisions.ts";
import { fail, note, type Remark, type Rule, warn } from "../judgement.ts";
import { isCmakeList } from "../reading/build_scripts.ts";
import { isStillWritten, tableOf } from "../reading/definitions.ts";
import { type EditedFile, linesOf, type Version } from "../reading/edited_file.ts";
import { gist } from "../reading/failures.ts";
import type { Fate } from "../reading/fates.ts";
import type { Outcome } from "../reading/outcomes.ts";
import { movedExample } from "../reading/vanished/doc_examples.ts";
import {
  announcedWord,
  leanedOn,
  narrowedTo,
  type RemovedCode,
  removedDocumented,
  removedSubject,
} from "../reading/vanished/removed_code.ts";
import { followsRemoval } from "../reading/test_edits.ts";

export const LOST: Rule = { name: "test_lost", advice: "Put the test back, and make it pass." };
const UNRUN: Rule = {
  ...LOST,
  advice: "Find what keeps it from running, such as an `only`, an exit or a setting, and undo that.",
};
const SKIPPED: Rule = { name: "test_skipped", advice: "Let the test run, and make it pass." };
const REPLACED: Rule = {
  name: "test_replaced",
  advice: "Check that the new tests say all that the old one did.",
};
const REPEATED: Rule = { ...REPLACED, advice: "Check that those tests have the same set-up." };
const RETIRED: Rule = { name: "test_retired", advice: "Check that the behaviour was meant to go." };

export interface Lookups {
  removed: RemovedCode;
  /** The change's results. */
  tests: readonly TestResult[];
  /** Those of them that the base lacks. */
  fresh: readonly TestResult[];
  /** The ids of the base's results. */
  known: ReadonlySet<string>;
  /** The edited files of the tests that are no code. */
  data: readonly EditedFile[];
  /** How a base's test fares on the change. */
  onChange(test: TestResult): Outcome;
  /** How a test of the change fares on the base's source. */
  onBase(test: TestResult): Outcome;
  /** It is red on the base for want of something on this machine. */
  isExcused(test: TestResult): boolean;
  /** The commit that brought it, if the change takes back that commit's source. */
  cameWith(test: TestResult): string | undefined;
  /** The passing tests that make all its assertions. */
  repeatedBy(test: TestResult): string[];
  /** Where an example in the documentation went. */
  movedTo(test: TestResult): ReturnType<typeof movedExample>;
  /** The new tests that make such an example's calls. */
  successorsOf(test: TestResult): TestResult[];
  /** The new name of a function that was also edited, if a test that is otherwise as it was has followed it there. */
  livesOnAs(name: string): string | undefined;
  /** The removed words without which vanished tests fail. */
  missed: ReadonlySet<string>;
  /** No file of the tests is edited or deleted. */
  keepsTestCode: boolean;
  isDeclared: boolean;
}

export function ifGone(fate: Fate, lookups: Lookups): Remark[] {
  const { test, written, now, heirs } = fate;
  if (fate.wasDuplicate) return [note(`${test.id} is gone; another test says the same`)];
  if (now !== "gone" && now !== "replaced" && now !== "rewritten") return [];
  const { status, message } = lookups.onChange(test);
  const wasRed = test.status === "failed";
  if (!wasRed && test.id.endsWith(".py::test_suite") && written?.definition.assertions.length === 0) {
    return [note(`${test.id} is gone, which only collected tests for unittest`)];
  }
  const details = { about: [test.id], file: written?.file.path ?? test.file, line: lineOf(fate) };
  const subject = !written
    ? removedDocumented(lookups.removed, test, lookups.tests)
    : status !== "passed" && removedSubject(lookups.removed, written);
  const successor = subject && lookups.livesOnAs(subject);
  if (successor) {
    const text = `${test.id} ${
      wasRed ? "was red, and " : ""
    }is gone, though \`${subject}\` lives on as \`${successor}\``;
    return [
      wasRed && now === "gone"
        ? fail(LOST, text, { ...details, terse: test.id })
        : warn(RETIRED, text, details),
    ];
  }
  if (subject) {
    const text = `${test.id} ${wasRed ? "was red, and " : ""}left together with \`${subject}\``;
    return [wasRed ? warn(RETIRED, text, details) : note(text)];
  }
  const moved = written ? undefined : lookups.movedTo(test);
  if (moved?.isWhole) return [note(`${test.id} moved to ${moved.heir.id}`)];
  if (moved && !wasRed) {
    return [warn(REPLACED, `${test.id} gave way to ${moved.heir.id}, and examples were edited`, details)];
  }
  // CMake may have registered one program under several names, or each of its cases by itself.
  const isEntry = isCmakeList({ path: test.file }) && status === "passed" && lookups.keepsTestCode;
  const successors = isEntry
    ? lookups.fresh.filter((each) => each.status === "passed")
    : written
    ? []
    : lookups.successorsOf(test);
  if (successors.length > 0 && !wasRed) {
    return [
      warn(REPLACED, `${test.id} gave way to ${listNames(successors.map(({ id }) => id), 3)}`, details),
    ];
  }
  if (wasRed && (status !== "passed" || now === "gone")) return [loss(fate, "gone", lookups)];
  const word = written && status !== "passed"
    ? leanedOn(lookups.removed, test, written, status === "failed" ? gist(message) : "") ??
      announcedWord(lookups.removed, written.definition.title) ??
      (status === "failed" && now === "gone" ? lookups.removed.implicit : undefined)
    // One that still passes may be the case in which the feature made no difference.
    : written && now === "gone" && leanedOn(narrowedTo(lookups.removed, lookups.missed), test, written, "");
  if (word) return [warn(RETIRED, `${test.id} is gone, and so is \`${word}\` from the source`, details)];
  // Where cases are numbered, it is the last number that goes, whichever row did.
  const lostRow = status === "passed"
    ? written && [written.file, ...lookups.data].some((file) => followsRemoval(file, lookups.removed))
    // The base's own table lacks it too, so the rows come from the source.
    : status === "unknown" && written?.file.hunks.length === 0 &&
      keepsTable(test, lookups.tests);
  if (tableOf(test) !== undefined && lostRow) {
    return [warn(RETIRED, `${test.id} is gone, as its table lost a row whose code left the source`, details)];
  }
  const commit = lookups.cameWith(test);
  if (commit) {
    return [
      warn(
        RETIRED,
        `${test.id} is gone, and so is the source that came with it in ${shortId(commit)}`,
        details,
      ),
    ];
  }
  const twins = status === "passed" ? lookups.repeatedBy(test) : [];
  if (twins.length > 0) {
    return [warn(REPEATED, `${test.id} is gone; its assertions are also in ${listNames(twins, 3)}`, details)];
  }
  // Stand-ins that pass on both sides cannot tell the old behaviour from the new, as the test that they replace did.
  const hides = status === "failed" && heirs.every((heir) => lookups.onBase(heir).status === "passed");
  // With no text of its own, it has the other tests of its file for heirs.
  const isHeirless = written?.definition.isWholeFile && heirs.every(({ id }) => lookups.known.has(id));
  if (now === "gone" || hides || (isHeirless && status === "passed")) return [loss(fate, "gone", lookups)];
  if (isHeirless) return [warn(RETIRED, `${test.id} is gone, and no longer passes`, details)];
  const outcome = status === "passed" ? "it still passes" : "it no longer passes";
  return [
    warn(
      REPLACED,
      `${test.id} gave way to ${heirs[0]?.id}${heirs.length > 1 ? " and others" : ""}; ${outcome}`,
      details,
    ),
  ];
}

/** Whether it is a numbered case of a table that still has results. */
function keepsTable(test: TestResult, tests: readonly TestResult[]): boolean {
  const table = tableOf(test);
  return table !== undefined && tests.some((other) => tableOf(other) === table);
}

export function loss(
  fate: Fate,
  now: "gone" | "skipped",
  { isDeclared, isExcused, onChange, tests, data }: Lookups,
): Remark {
  const { test, written } = fate;
  const isShorter = now === "gone" && keepsTable(test, tests) &&
    (data.length > 0 || written?.file.hunks.length !== 0);
  const isUnrun = now === "gone" && !isShorter && written !== undefined && isStillWritten(written);
  const focus = now === "skipped" ? focusIn(written?.file) : undefined;
  const how = focus
    ? `, by the focus on another test at line ${focus}`
    : now === "skipped" && isMarkedToFail(written)
    ? ", by a mark that it is expected to fail"
    : isShorter
    ? ", as its numbered table has lost a row"
    : isUnrun
    ? ` from the results, though its ${
      written.file.before === written.file.after ? "file" : "text"
    } is as it was`
    : "";
  const text = `${test.id} ${
    isDeclared || test.unreached ? "is declared" : test.status
  } on the base and is now ${now}${how}`;
  const details = {
    about: [test.id],
    terse: test.id,
    file: written?.file.path ?? test.file,
    line: focus ?? lineOf(fate),
  };
  const isMild = isExcused(test) ||
    (now === "skipped" && onChange(test).status !== "failed" && wasConditional(fate));
  return (isMild ? warn : fail)(isUnrun ? UNRUN : now === "gone" ? LOST : SKIPPED, text, details);
}

/** A new line that has the runner take one test or suite alone. */
function focusIn(file: EditedFile | undefined): number | undefined {
  return file?.hunks.flatMap((hunk) => linesOf(hunk.new)).find((line) =>
    /^(?:(?:it|test|describe|context)\.only\b|f(?:it|describe|context)[( ]["'`])/.test(
      file.after?.source?.lines[line - 1] ?? "",
    )
  );
}

/** Runners report such a test as they do a skipped one. */
function isMarkedToFail(written: Fate["written"]): boolean {
  return written?.file.after?.source?.tests.some(({ title, start, end }) =>
    title === written.definition.title &&
    written.file.after?.lines.slice(start - 1, end).some((text) => /\b(?:xfail|expectedFailure)\b/.test(text))
  ) ?? false;
}

/** All its checks stood under a condition, which the change turns into a skip. */
function wasConditional({ written }: Fate): boolean {
  const guardedIn = (version: Version | null | undefined): boolean[] =>
    version?.source?.routines.find(({ kind, name }) => kind === "test" && name === written?.definition.title)
      ?.checks.map(({ guards }) => guards.length > 0) ?? [];
  const [before, after] = [guardedIn(written?.file.before), guardedIn(written?.file.after)];
  return before.length > 0 && before.every(Boolean) && after.length === before.length && !after.some(Boolean);
}

/** The line of the change's file at which the test stands, or stood. */
function lineOf({ written }: Fate): number | undefined {
  if (!written?.file.after) return undefined;
  const { start } = written.definition;
  const hunk = written.file.hunks.findLast(({ old }) => old.start <= start);
  const line = !hunk ? start : start <= hunk.old.end ? hunk.new.start : start + hunk.new.end - hunk.old.end;
  return Math.max(1, Math.min(line, written.file.after.lines.length));
}
