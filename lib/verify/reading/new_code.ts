import type { Coverage } from "../../checks/results.ts";
import { isAutomation, isExample } from "../../languages/paths.ts";
import type { Definition } from "../../languages/source.ts";
import {
  changedLines,
  type EditedFile,
  editsSource,
  editsTests,
  isWithinSpans,
  linesOf,
} from "./edited_file.ts";
import { definitionsOf, type RemovedCode, withNewNames } from "./vanished/removed_code.ts";

/** What a test says when the code that it calls is not there. */
const NOT_THERE =
  /is not a (?:function|constructor)|is not defined|cannot read propert|has no attribute|\b(?:Import|ModuleNotFound|Name|NoMethod)Error\b|cannot find (?:module|package)|does not provide an export|undefined method|uninitialized constant|does not (?:exist|have the attribute|implement)|non-existent/i;

/** JaCoCo puts the implicit constructor there, which a class of static methods never runs. */
const CLASS_HEADING = /^\s*(?:\w+ )*class \w+[^{]*\{?$/;

const OTHER_ARGUMENTS =
  /\b(\w+)\(\) (?:got an unexpected keyword|takes .{1,40} but \d+|missing \d+ required)/;

/** The source files whose code changed, benchmarks, examples and workflows aside. */
export function editedSource(files: readonly EditedFile[]): EditedFile[] {
  return files.filter((file) => editsSource(file) && !isExample(file.path) && !isAutomation(file.path));
}

/** The names that these files define on the base. */
export function namesOnBase(files: readonly EditedFile[]): Set<string> {
  return new Set(files.flatMap(({ before }) => definitionsOf(before)).map(({ name }) => name));
}

/** The identifiers that the tests of edited files use. */
export function namedByTests(files: readonly EditedFile[]): string[] {
  return files.filter(editsTests).flatMap(({ after }) => after?.source?.tests ?? []).flatMap(({ names }) =>
    names
  );
}

/** The names of the change's new definitions and source files. */
export function addedNames(files: readonly EditedFile[]): Set<string> {
  const source = editedSource(files);
  const old = namesOnBase(source);
  return new Set([
    ...source.flatMap(({ after }) => definitionsOf(after)).map(({ name }) => name).filter((name) =>
      !old.has(name)
    ),
    ...source.filter(({ before }) => before === null).flatMap(({ path }) =>
      /([^/.]+)[^/]*$/.exec(path)?.[1] ?? []
    ),
  ]);
}

/** Tells the failures that show only that a test needs the change's new code to exist. */
export function lacksNewCode(files: readonly EditedFile[]): (message: string) => boolean {
  const added = addedNames(files);
  return (message) =>
    message.split("\n").some((line) =>
      NOT_THERE.test(line) &&
      line.match(/[\p{L}\p{N}_$-]+[?!]?/gu)?.some((word) =>
        added.has(word) || added.has(word.replace(/[?!]$/, ""))
      )
    );
}

/** Tells the failures that show only that a Python function takes other arguments now. */
export function lacksNewParameters(files: readonly EditedFile[]): (message: string) => boolean {
  const head = ({ name, tokens }: Definition): string => `${name} ${tokens.slice(0, tokens.indexOf(")"))}`;
  const source = editedSource(files);
  const old = new Set(source.flatMap(({ before }) => definitionsOf(before)).map(head));
  const changed = source.flatMap(({ after }) => definitionsOf(after)).filter((each) => !old.has(head(each)));
  return (message) => changed.some(({ name }) => name === OTHER_ARGUMENTS.exec(message)?.[1]);
}

/**
 * Whether each changed line of a file ran, for those that the report measures. A line inside a statement that spans
 * lines takes the statement's coverage.
 */
export function measuredLines(file: EditedFile, report: Map<number, boolean>): Map<number, boolean> {
  const spanning = new Map(
    (file.after?.source?.statements ?? []).filter(({ start, end }) => end > start)
      .sort((a, b) => (b.end - b.start) - (a.end - a.start))
      .flatMap((statement) => linesOf(statement).map((line) => [line, statement] as const)),
  );
  const isUnseen = unseenLoading(file, report);
  return new Map(
    changedLines(file).flatMap((line) => {
      const statement = spanning.get(line);
      const ran = report.get(line) ??
        report.get((statement && linesOf(statement).find((each) => report.has(each))) ?? 0);
      const isHeading = ran === false && file.path.endsWith(".java") &&
        CLASS_HEADING.test(file.after?.source?.lines[line - 1] ?? "");
      return ran === undefined || isHeading || isUnseen(statement?.start ?? line)
        ? []
        : [[line, ran] as const];
    }),
  );
}

/** The changed lines that the report lacks, and that need not have run although their statement did. */
export function doubtfulLines(file: EditedFile, report: Map<number, boolean>): number[] {
  const arms = new Set(file.after?.source?.arms.flatMap(linesOf));
  return coveredLines(file, new Map([[file.path, report]])).filter((line) =>
    !report.has(line) && arms.has(line)
  );
}

/**
 * A module that pytest loads for itself, such as a plugin, is loaded before measuring starts: its functions ran, and its
 * first line did not. Tells the lines that run as it loads.
 */
function unseenLoading({ path, after }: EditedFile, report: Map<number, boolean>): (line: number) => boolean {
  const first = report.get(report.keys().reduce((least, line) => Math.min(least, line), Infinity));
  if (!path.endsWith(".py") || first !== false || !report.values().some(Boolean)) return () => false;
  const functions = definitionsOf(after).filter(({ tokens: [word] }) => word === "def" || word === "async");
  return (line) =>
    !isWithinSpans(line, functions) || /^\s*(?:@|(?:async )?def )/.test(after?.lines[line - 1] ?? "");
}

/** Tells the changed lines of a file that are as they were, but for a name that the change replaces. */
export function followsRename(
  { before, after, hunks }: EditedFile,
  removed: RemovedCode,
): (line: number) => boolean {
  const renamed = new Set(
    hunks.flatMap(({ old }) => linesOf(old)).flatMap((line) => {
      const text = before?.source?.lines[line - 1] ?? "";
      const respelled = withNewNames(removed, text);
      return respelled === text ? [] : respelled;
    }),
  );
  return (line) => renamed.has(after?.source?.lines[line - 1] ?? "");
}

/** The changed lines that are not known to have gone unrun. */
export function coveredLines(file: EditedFile, coverage: Coverage | null): number[] {
  const report = coverage?.get(file.path);
  const measured = report && measuredLines(file, report);
  return changedLines(file).filter((line) => measured?.get(line) !== false);
}

/** The definitions with these names, and those that they use in turn. */
export function reachedFrom(names: readonly string[], definitions: readonly Definition[]): Set<Definition> {
  const byName = Map.groupBy(definitions, ({ name }) => name);
  const reached = new Set([...new Set(names)].flatMap((name) => byName.get(name) ?? []));
  for (const { tokens } of reached) {
    for (const token of tokens) byName.get(token)?.forEach((each) => reached.add(each));
  }
  return reached;
}
