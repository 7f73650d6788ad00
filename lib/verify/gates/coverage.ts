import { dirname, extname } from "node:path";
import type { Coverage, TestRun } from "../../checks/results.ts";
import { coverageHint } from "../../checks/runners/registry.ts";
import { escapeName } from "../../core/plain_text.ts";
import { count } from "../../core/wording.ts";
import { isTestPath, languageOf, mayBeCode } from "../../languages/paths.ts";
import { defineGate } from "../gate.ts";
import { type Judgement, notApplicable, note, type Remark, type Rule, warn } from "../judgement.ts";
import { changedLines, type EditedFile, linesOf } from "../reading/edited_file.ts";
import { doubtfulLines, editedSource, followsRename, measuredLines } from "../reading/new_code.ts";
import { type RemovedCode, removedCode } from "../reading/vanished/removed_code.ts";
import { EXCLUDED, newSuppressions } from "./lint/suppressions.ts";

/** Files that tools read or that others wrote, and that tests are not expected to load. */
const TOOLING =
  /(?:^|\/)(?:[^/]+\.config\.\w+|\.[^/]+|(?:setup|noxfile)\.py)$|^tasks\.py$|^(?:\.[^/]+|docs?|documentation|scripts|tools)\/|(?:^|\/)(?:_?vendor|third[-_]party)\//;

/** It counts only in a file that had it on the base. */
const GENERATED = /\bgenerated\b.*\bDO NOT EDIT\b|@generated\b/i;
const HEADER_LINES = 10;

/** An import that names what it takes, or an export of plain names. */
const WIRING =
  /^(?:(?:import|export) [\w$*{}, ]+ from ["'][^"']+["']|export \{[\w$, ]*\}|const [\w${}:, ]+ ?= require\(["'][^"']+["']\)|module\.exports = \{[\w$, ]*\}|from [\w.]+ import [\w(), ]+);?$/;

const GO_SYSTEM =
  /^(?:aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|unix|wasip1|windows|zos|386|amd64|arm|arm64|wasm|s390x|(?:loong|mips|ppc|riscv)\w*)$/;

export const UNCOVERED: Rule = {
  name: "not_covered",
  advice: "Add a test that runs those lines, or remove them.",
};
export const UNMEASURED: Rule = {
  name: "coverage_unreadable",
  advice: "Make the command write a whole LCOV report.",
};

interface Measured {
  file: EditedFile;
  /** False when the report does not have the file, so that every line of code in it counts as not run. */
  reported: boolean;
  total: number;
  missed: number[];
  /** Those of which the report cannot tell. */
  doubtful: number[];
  /** How many of those took their statement's coverage. They are not among `total`, and have the benefit of the doubt. */
  assumed: number;
}

/** Judges the lines that the change adds or edits outside tests. */
export const coverage = defineGate(
  ["suites", "files"],
  ({ suites: { head: run }, files }, { coverageFloor, task }) => {
    if (run === null || (task && task.type !== "implementation")) {
      return notApplicable("it measures an implementation against its tests");
    }
    if (coverageFloor === 0) return notApplicable("coverage_floor is 0");
    const exclusions = newSuppressions(
      files.filter(({ role }) => role === "source"),
      (of) => of === "coverage",
    )
      .map(({ path, line, about }) =>
        warn(EXCLUDED, `${escapeName(path)}:${line} newly excludes code from coverage`, {
          about,
          file: path,
          line,
        })
      );
    const broken = run.unreadable.coverage.filter((problem) => problem.startsWith("$NOX_LCOV"));
    if (broken.length > 0) {
      return {
        remarks: [...broken.map((problem) => warn(UNMEASURED, problem)), ...exclusions],
      };
    }
    if (!editedSource(files).some(({ path, after }) => after && mayBeCode(path))) {
      return judge([], exclusions, coverageFloor);
    }
    if (run.coverage === null) {
      return exclusions.length > 0 ? { remarks: exclusions } : notApplicable(whyNone(run));
    }

    const report = run.coverage;
    const kindOf = (path: string): string => languageOf(path) ?? extname(path);
    const kinds = new Set([...report.keys(), ...run.tests?.map(({ file }) => file) ?? []].map(kindOf));
    const isMeasurable = ({ path, before }: EditedFile): boolean => {
      if (before?.lines.slice(0, HEADER_LINES).some((line) => GENERATED.test(line))) return false;
      // A report may list every file that it finds, loaded or not.
      if (TOOLING.test(path)) return report.get(path)?.values().some(Boolean) ?? false;
      return report.has(path) || (kinds.has(kindOf(path)) && extname(path) !== "" && !isTestPath(path));
    };
    const { here = [], elsewhere = [] } = Object.groupBy(
      editedSource(files).filter(isMeasurable),
      (file) => isForOtherSystem(file, report) ? "elsewhere" : "here",
    );
    const removed = removedCode(files);
    const unbuilt = elsewhere.map(({ path }) => `not built on this system, so not run: ${escapeName(path)}`);
    return judge(here.map((file) => measure(file, report, removed)), exclusions, coverageFloor, unbuilt);
  },
);

/** Go reports every file of a package that it built, and leaves out those that are marked for other systems. */
function isForOtherSystem({ path, after }: EditedFile, report: Coverage): boolean {
  if (report.has(path) || !path.endsWith(".go")) return false;
  const constraint = after?.lines.find((line) => /^\/\/(?:go:| \+)build/.test(line)) ?? "";
  const words = [/_([a-z\d]+)\.go$/.exec(path)?.[1] ?? "", ...constraint.split(/\W+/)];
  return words.some((word) => GO_SYSTEM.test(word)) &&
    [...report.keys()].some((other) => dirname(other) === dirname(path));
}

function whyNone({ unreadable, runners }: TestRun): string {
  return unreadable.coverage[0] ?? `the tests gave no line coverage; to get it, ${coverageHint(runners)}`;
}

function measure(file: EditedFile, coverage: Coverage, removed: RemovedCode): Measured {
  const report = coverage.get(file.path);
  // A file of types and constants is in no report, and has nothing to run.
  const unreported = file.after?.source?.runnable === false ? [] : changedLines(file);
  const isIdle = withoutLogic(file, removed);
  const lines = (report ? [...measuredLines(file, report)] : unreported.map((line) => [line, false] as const))
    .filter(([line, ran]) => ran || !isIdle(line));
  const missed = lines.filter(([, ran]) => !ran).map(([line]) => line);
  const doubtful = report ? doubtfulLines(file, report) : [];
  const assumed = new Set(lines.map(([line]) => line)).intersection(new Set(doubtful)).size;
  return { file, reported: report !== undefined, total: lines.length - assumed, missed, doubtful, assumed };
}

/** Tells the changed lines that hold nothing new to test: they only pass names on, or follow a rename. */
function withoutLogic(file: EditedFile, removed: RemovedCode): (line: number) => boolean {
  const { lines = [], statements = [] } = file.after?.source ?? {};
  const isRespelled = followsRename(file, removed);
  const wiring = new Set(
    statements.filter(({ start, end }) =>
      WIRING.test(lines.slice(start - 1, end).map((text) => text.trim()).join(" "))
    ).flatMap(linesOf),
  );
  return (line) => wiring.has(line) || WIRING.test(lines[line - 1] ?? "") || isRespelled(line);
}

function judge(
  files: readonly Measured[],
  exclusions: Remark[],
  floor: number,
  unbuilt: string[] = [],
): Judgement {
  const total = files.reduce((sum, file) => sum + file.total, 0);
  const ran = total - files.reduce((sum, { missed }) => sum + missed.length, 0);
  const unmeasured = files.filter(({ doubtful }) => doubtful.length > 0).map(({ file: { path }, doubtful }) =>
    `not measured, as the runner counts only their whole statement: ${escapeName(path)}:${ranges(doubtful)}`
  ).concat(unbuilt);
  if (total === 0 && exclusions.length === 0) {
    return notApplicable("no measured line of code changed", ...unmeasured);
  }
  const assumed = files.reduce((sum, file) => sum + file.assumed, 0);
  const isShort = total > 0 && (ran + assumed) / (total + assumed) < floor;
  const gaps = files.filter(({ missed }) => missed.length > 0).map(
    ({ file: { path, after }, missed, reported }) => {
      const text = `not run: ${escapeName(path)}:${ranges(missed)}${
        reported ? "" : " (the coverage report does not have this file)"
      }`;
      const about = [path, ...missed.map((line) => after?.lines[line - 1]?.trim() ?? "")];
      return isShort ? warn(UNCOVERED, text, { about, file: path, line: missed[0] }) : note(text);
    },
  );
  const shares = `${Math.floor(100 * ran / total)}%, under the floor of ${Number((100 * floor).toFixed(2))}%`;
  const summary = `${ran} of ${count(total, "changed line")} ran${isShort ? ` (${shares})` : ""}`;
  const opening = total > 0 ? [{ ...note(summary), explains: true } as const] : [];
  return { remarks: [...opening, ...exclusions, ...gaps, ...unmeasured.map(note)] };
}

/** "3-5, 9". */
function ranges(numbers: readonly number[]): string {
  const starts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
  const ends = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
  return starts.map((start, at) => start === ends[at] ? `${start}` : `${start}-${ends[at]}`).join(", ");
}
