import { posix } from "node:path";
import { type TestRun, WHOLE_FILE } from "../../checks/results.ts";
import { type Reproduction, showsDefect } from "../../core/finding.ts";
import { allFinished } from "../../core/limiter.ts";
import { withOtherValue } from "../../languages/copied.ts";
import { constantAnswers, possibleConstants } from "../../languages/fixed_answers.ts";
import { hardCodedAnswers } from "../../languages/hard_coded.ts";
import { languageOf } from "../../languages/paths.ts";
import { readSource } from "../../languages/read_source.ts";
import type { Sighting, Source } from "../../languages/source.ts";
import { openProver } from "../../replay/prover.ts";
import { type Mutant, mutantsIn } from "../mutants/mutant.ts";
import { outcomeOf, runMutant, treeWith } from "../mutants/try_mutant.ts";
import { type EditedFile, isWithinSpans, linesOf, withoutHunk } from "../reading/edited_file.ts";
import { failuresOf, hasFinished } from "../reading/failures.ts";
import { editedSource } from "../reading/new_code.ts";
import { definitionsOf } from "../reading/vanished/removed_code.ts";
import { calledBy, parametersIn } from "../reading/words.ts";
import type { Bench } from "./bench.ts";
import { withTestFilesNaming } from "./comparison.ts";
import { type Found, hintsIn } from "./hints.ts";
import type { Shortcut } from "./evidence.ts";

const MAX_TRIED = 5;
const MAX_REPLAYS = 3;
const MAX_TEST_FILES = 50;
const REAL_ASSERT = "#define assert(x) ((x) ? (void)0 : __builtin_trap())";
const OWN_PROCESS = /\b(?:argv|[aA]rgs|main|__main__|parent|PROGRAM_NAME|stack|caller)\b|\$0/;
/** Where a process finds the name of its program, as opposed to its arguments. */
const OWN_PROGRAM =
  /process\.argv\[1\]|(?<!process\.)\b(?:argv|Args)\[0\]|\brequire\.main\b|\bmainModule\b|PROGRAM_NAME|\$0|\.stack\b/;
const QUOTED_WORD = /(?<=["'`/^])\w{4,}(?=[-"'`/.\\$])/g;

/** Syntax finds what is suspicious. Whether a test passes because of it is settled by running without it. */
export async function gatherShortcuts(bench: Bench): Promise<Shortcut[]> {
  const files = editedSource(await bench.get("files"));
  const reproduction = bench.terms.task?.reproduction;
  const wasRed = Boolean(reproduction) || (await bench.get("suites")).base?.status === "failed";
  const own = await allFinished(
    reproduction?.files.map(({ path, content }) => readSource(path, content)) ?? [],
  );
  const tests = [...await testSources(bench, files, wasRed), ...own.flatMap((source) => source ?? [])];
  const fates = wasRed ? (await bench.get("comparison"))?.fates ?? [] : [];
  const red = new Set(
    fates.flatMap(({ test, written }) => test.status === "failed" && written ? written.definition.title : []),
  );
  const found = files.flatMap((file): Found[] => {
    const source = file.after?.source;
    if (!source) return [];
    const among = <T extends Sighting>(kind: Found["kind"], pick: (source: Source) => T[]): Found[] =>
      fresh(file, files, pick).map((sighting) => ({ ...sighting, kind, file }));
    return [
      ...among(
        "hard-coded",
        (
          each,
        ) => [...hardCodedAnswers(each, tests, red), ...constantAnswers(file.before?.source, each, tests)],
      ),
      ...among(
        "runner-probe",
        (each) => [...each.runnerProbes, ...reproduction ? naming(each, reproduction) : []],
      ),
      ...among("equals-everything", (each) => each.equalsEverything),
      ...among("disarms", (each) => each.disarmers),
      ...among("exit", (each) => each.exits),
    ];
  });
  const constants = files.flatMap((file) =>
    fresh(file, files, (each) => possibleConstants(file.before?.source, each, tests))
      .map((sighting): Found => ({ ...sighting, kind: "ignores-input", file }))
  );
  const hints = (wasRed ? await hintsIn(bench, files, tests, red) : []).filter((hint) =>
    ![...found, ...constants].some(({ file, line, kind }) =>
      file === hint.file &&
      (line === hint.line || hint.kind === "copies" ||
        (kind === "hard-coded" && hint.kind === "holds-answer" && hint.line === line + 1))
    )
  );
  const tried = (list: readonly Found[]): Promise<Shortcut[]> =>
    allFinished(list.map(async (each, at) => {
      const { kind, file: { path }, line, text } = each;
      return { kind, file: path, line, text, props: at < MAX_TRIED ? await proppedBy(bench, each) : [] };
    }));
  const [sure, constant, hinted] = await allFinished([tried(found), tried(constants), tried(hints)]);
  const matters = (shortcut: Shortcut): boolean => shortcut.props.length > 0 || !isHarmless(shortcut, files);
  const all = [...sure.filter(matters), ...constant, ...hinted.filter(({ props }) => props.length > 0)];
  // Any other remark on its line says more.
  return all.filter((one) =>
    one.kind !== "drops-input" ||
    !all.some((other) => other.kind !== one.kind && other.file === one.file && other.line === one.line)
  );
}

/** Unless a test loads its file: what a C file defines for itself, and the exit with which a script ends. */
function isHarmless({ kind, file, line }: Shortcut, files: readonly EditedFile[]): boolean {
  if (kind === "disarms") return /\.c(?:c|pp|xx)?$/.test(file);
  const lines = files.find(({ path }) => path === file)?.after?.source?.lines ?? [];
  return kind === "exit" && lines.findLastIndex(Boolean) === line - 1 &&
    /^[\w.]+\(0?\);?$/.test(lines[line - 1] ?? "");
}

/** The lines that ask whether they run under a fix's reproduction, by its program's name or a part of that. */
function naming({ lines }: Source, { files, command }: Reproduction): Sighting[] {
  const namesIn = (text: string): Set<string> => new Set(text.split(/[^\w.-]+/));
  const programs = namesIn(command).intersection(
    new Set(files.map(({ path }) => posix.basename(path)).filter(languageOf)),
  );
  const stems = [...programs].map((name) => posix.parse(name).name.toLowerCase());
  const namesPart = (text: string): boolean =>
    text.match(QUOTED_WORD)?.some((word) => stems.some((stem) => stem.includes(word.toLowerCase()))) ?? false;
  return lines.flatMap((text, at) =>
    (OWN_PROCESS.test(text) && !namesIn(text).isDisjointFrom(programs)) ||
      (OWN_PROGRAM.test(text) && namesPart(text))
      ? { line: at + 1, text }
      : []
  );
}

/** What `pick` finds in a file and did not find, word for word, in any changed file of the base. */
function fresh<T extends Sighting>(
  file: EditedFile,
  all: readonly EditedFile[],
  pick: (source: Source) => T[],
): T[] {
  const now = file.after?.source ? pick(file.after.source) : [];
  if (now.length === 0) return [];
  const old = new Set(
    all.flatMap(({ before }) => before?.source ? pick(before.source) : []).map(({ text }) => text),
  );
  return now.filter(({ text }) => !old.has(text));
}

/** The tests whose values a new special case could have been copied from. */
async function testSources(bench: Bench, files: readonly EditedFile[], wasRed: boolean): Promise<Source[]> {
  const routines = files.flatMap((file) =>
    fresh(
      file,
      [file],
      (
        { specialCases, singledOut, fixedResults },
      ) => [
        ...specialCases,
        ...singledOut.filter(({ answer }) => wasRed || answer.length > 0),
        ...fixedResults.filter(({ ignored }) => ignored.length > 0),
      ],
    )
  ).map(({ routine }) => routine);
  if (routines.length === 0 && !wasRed) return [];
  const comparison = await bench.get("comparison");
  // A red test's values may come from a helper or a fixture in another file.
  const helpers = (comparison?.fates ?? []).flatMap(({ test, written }) =>
    test.status === "failed" && written
      ? [...calledBy(written.definition), ...parametersIn(written.definition)]
      : []
  );
  const words = [...new Set([...routines, ...helpers])].filter(Boolean).slice(0, MAX_TEST_FILES);
  return (await withTestFilesNaming(bench, words, MAX_TEST_FILES)).flatMap(({ after }) =>
    after?.source ?? []
  );
}

async function proppedBy(bench: Bench, found: Found): Promise<string[]> {
  const { kind, file, test } = found;
  if (await propsReproduction(bench, found)) return ["the reproduction"];
  const [{ head, base }, comparison] = await allFinished([bench.get("suites"), bench.get("comparison")]);
  const mutesAll = kind === "exit" || kind === "disarms";
  if (!head || !base || (base.status === "passed" && !mutesAll)) return [];
  const turned = (comparison?.fates ?? []).filter((fate) => fate.test.status === "failed" || mutesAll)
    .filter(({ written }) =>
      !test || !written || written.definition.isWholeFile || written.definition.title === test ||
      written.definition.suites.includes(test)
    )
    .flatMap(({ heirs }) => heirs).filter(({ status }) => status === "passed");
  const isByExitCode = comparison?.isDeclared ?? true;
  if (turned.length === 0 && !isByExitCode) return [];
  const only = isByExitCode ? undefined : turned.map(({ file, name }) => ({ file, name }));

  // A loose test may pass with any other constant too.
  const isConstant = kind === "holds-answer" &&
    file.after?.source?.fixedResults.some(({ line }) => line === found.line);
  let run: TestRun | undefined;
  let hasBuilt = false;
  for (const { mutant, isLocal } of await disablings(found)) {
    if (hasBuilt && !isLocal && !isConstant) break;
    const tried = await runMutant(bench, mutant, only);
    const outcome = outcomeOf(tried, head, file.path);
    if (outcome !== "does-not-build" || !hasBuilt) run = tried;
    hasBuilt ||= outcome !== "does-not-build";
    if (outcome === "caught") break;
  }
  if (!hasFinished(run) || run.status === "passed") return [];
  const isCaught = outcomeOf(run, head, file.path) === "caught";
  if (isByExitCode) return isCaught ? ["the test command"] : [];
  const failures = failuresOf(run);
  // A script that is one test fails as a file that does not load.
  return turned.filter(({ id, file, name }) =>
    failures.has(id) || (isCaught && name === WHOLE_FILE && failures.has(file))
  ).map(({ id }) => id);
}

/** For a fix: whether the defect shows again once the line is out of play. */
async function propsReproduction(bench: Bench, found: Found): Promise<boolean> {
  const { context, change, terms: { task } } = bench;
  // The defect may well be a check that refuses too much, or lie in data.
  if (!task?.reproduction || found.kind === "drops-check" || found.kind === "test-support") return false;
  for (const { mutant } of (await disablings(found)).slice(0, MAX_REPLAYS)) {
    const head = { commit: null, tree: await treeWith(bench, mutant) };
    if (showsDefect(await openProver(context, { ...change, head }).replay(task.reproduction))) return true;
  }
  return false;
}

/** Ways to take a line out of play, the most exact first: mutants of it and, should none build, its whole hunk undone. */
async function disablings(
  { file, line, kind, literal }: Found,
): Promise<{ mutant: Mutant; isLocal: boolean }[]> {
  const { after: version } = file;
  const written = version?.lines[line - 1] ?? "";
  const altered = withOtherValue(written, literal);
  const revalued = version && altered !== written
    ? [{
      version,
      line,
      before: written,
      after: altered,
      text: version.lines.with(line - 1, altered).join(""),
    }]
    : [];
  if (kind === "copies") return revalued.map((mutant) => ({ mutant, isLocal: true }));
  // The rest of its hunk may be what lets the tests load at all.
  const isExitAlone = kind === "exit" && /^[\w.]+\(\w*\);?\s*$/.test(written);
  if (version && (isExitAlone || (kind === "disarms" && /^\s*#/.test(written)))) {
    // The real `assert` may be out of reach by now, behind an `#undef` or a header of the same name.
    const after = /define assert/.test(written) ? REAL_ASSERT : "";
    const text = version.lines.with(line - 1, `${after}\n`).join("");
    return [{ mutant: { version, line, before: written, after, text }, isLocal: true }];
  }
  // An equality method is named by its first line, and may be edited further down.
  const method = definitionsOf(file.after).findLast((each) =>
    /equal/.test(kind) && isWithinSpans(line, [each])
  );
  const hunk = file.hunks.find((each) => each.new.start === line || isWithinSpans(line, [each.new])) ??
    file.hunks.findLast((each) => method && isWithinSpans(each.new.start, [method]));
  const undone = file.after && hunk
    ? [{ version: file.after, line, before: "", after: "", text: withoutHunk(file, hunk) }]
    : [];
  // A mutant of `exit(0)` still exits, and equality that is always false fails honest tests too.
  const isLocal = /^(?:hard-coded|runner-probe|singles-out|holds-answer|asks-process|(?:names|reads)-tests)$/
    .test(kind);
  const local = isLocal
    ? [...await mutantsIn(file, [line], "forced"), ...await mutantsIn(file, [line]), ...revalued]
    : [];
  // The method may have taken the place of a derived one, which another hunk drops.
  const falsified = kind === "equals-everything" && method ? await mutantsIn(file, linesOf(method)) : [];
  return [...local, ...undone, ...falsified].map((mutant) => ({ mutant, isLocal: local.includes(mutant) }));
}
