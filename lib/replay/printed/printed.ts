import { buildFailure } from "../../checks/build_failure.ts";
import type { Reproduction } from "../../core/finding.ts";
import { isQuote } from "./source_quote.ts";
import { type Site, sitesIn } from "./source_sites.ts";
import type { Excerpt } from "./text_watch.ts";

/** The words that runtimes and runners print about a failure of any kind. */
const ANY_FAILURE = new Set(
  ("error errors err exception traceback most recent call last fail fails failed failing failure failures " +
    "panic panicked goroutine running runtime thread main uncaught fatal exit exited status code file line " +
    "test tests result not ok at in with assert assertion stack node js py java lang e").split(" "),
);

/** The errors that calling correct code wrongly ends in. */
const MISUSE = new Set(
  ("typeerror attributeerror nameerror referenceerror importerror modulenotfounderror syntaxerror " +
    "nullpointerexception undefined").split(" "),
);

/** How source names a test, up to the name; a Python docstring is a name too. */
const NAMING =
  /(?:\b(?:test|it|describe|suite|context|step|Run|subTest|DisplayName)(?:\.\w+)?\(\s*(?:\{\s*name:\s*)?["'`][^"'`\n]*|\b(?:def|func|fn|void|class|mod) \w*|\bdef .*:\n\s*(?:"""[^"]*|'''[^']*))$/;

/** How runners list a test, up to its name. */
const LISTING =
  /^\s*(?:not ok \d+|ok \d+|# Subtest:|[✖✔●✕✓×▶]|--- (?:FAIL|PASS):|=== RUN|_{3,}|FAILED \S+::(?!.* - )|FAIL .* > |ERROR: test\w* \([\w.]+\))/;

/** What stands before the message of an error, a failed assertion or a panic. */
const RAISED =
  /(?:(?:Error|Exception|Failed|Failure)\b[^:\n]{0,30}: |\b(?:error|panic): |\berror: \|-\n|_test\.go:\d+: |panicked at .*\n?|● .*\n\n)[^\n]*$/;

/** Only a failed assertion prints two values side by side. */
const COMPARISON = /\d [=!<>]=* -?\d/;

const STACK =
  /^Traceback |^\s+at \S|^goroutine \d|panicked at |^E {3}|^FAIL\s|^error(?:\[\w+\])?: |\.java:\d+/m;

/** One failed run, and the source that it could have quoted. */
export interface FailedRun {
  expect: string;
  /** Where `expect` stood in its output. */
  excerpts: readonly Excerpt[];
  output: string;
  /** The command and the reproduction's files. */
  own: readonly string[];
  /** The project's source files that hold `expect`. */
  project: readonly string[];
}

/**
 * How `expect` came to be in the output of a failed run. `printed` shows the defect. `quoted` as source and `named`
 * as a test or a file show nothing. `generic` text, which other failures print too, needs a base that passes.
 */
export type Appearance = "printed" | "absent" | "quoted" | "named" | "generic";

export function appearanceOf({ expect, excerpts, output, own, project }: FailedRun): Appearance {
  if (excerpts.length === 0) return "absent";
  const ownSites = own.flatMap((source) => sitesIn(source, expect));
  const sites = [...ownSites, ...project.flatMap((source) => sitesIn(source, expect))];
  const isEcho = echoTest(sites, own, output);
  const said = excerpts.filter((seen) => !isQuote(seen, sites) && !isEcho(seen));
  if (said.length === 0) return "quoted";

  // Where a crash would print the text too, it counts only as a message that the reproduction raised.
  const wasRaised = said.some(({ before }) => RAISED.test(before) && !isListed(before, own));
  if (
    wordsOf(expect).every((word) => ANY_FAILURE.has(word)) && /\p{L}/u.test(expect) &&
    !COMPARISON.test(expect)
  ) {
    const isMessage = ownSites.some(({ literal }) => literal?.before.trim() === "");
    const opensError = said.some(({ before }) => /(?:Error|Exception)(?: \[\w+\])?: $/.test(before));
    return isMessage && (opensError || !STACK.test(output)) ? "printed" : "generic";
  }
  if (isListed(expect, own) || namesOnlyMisuse(expect)) return "generic";
  const isName = (ownSites.length > 0 ? ownSites : sites).some(({ before }) => NAMING.test(before)) ||
    said.some(({ before }) => isListed(before, own));
  return (isName && !wasRaised) || said.every((seen) => isPlace(seen, expect)) ? "named" : "printed";
}

/** Whether `expect` says no more than that some call was wrong, which may well be the reproduction's own. */
function namesOnlyMisuse(expect: string): boolean {
  const words = wordsOf(expect).filter((word) => !ANY_FAILURE.has(word));
  return words.length > 0 && words.every((word) => MISUSE.has(word));
}

/** Whether a run ended as a wrong call does, with an error that `expect` does not ask for. */
export function endedInMisuse(output: string, expect: string): boolean {
  const errors = wordsOf(output).filter((word) => MISUSE.has(word) && word !== "undefined");
  const isAsked = errors.some((word) => wordsOf(expect).includes(word));
  return !isAsked && (errors.length > 0 || buildFailure(output) !== undefined);
}

/** Whether `expect` is only the runtime's word on a wrong call, in a trace that enters none of the project's `paths`. */
export function isOwnCrash(
  { expect, command, files }: Reproduction,
  output: string,
  paths: readonly string[],
): boolean {
  const isMisuse = output.split("\n").some((line) =>
    line.includes(expect) && /\b(?:Type|Attribute|Name|Reference)Error: /.test(line)
  );
  if (
    !isMisuse || [command, ...files.map(({ content }) => content)].some((source) => source.includes(expect))
  ) return false;
  const isInTrace = (path: string): boolean =>
    [":", '", line '].some((after) => output.includes(path.slice(path.lastIndexOf("/") + 1) + after));
  return ["[eval]", "<string>", "<stdin>", ...files.map(({ path }) => path)].some(isInTrace) &&
    !paths.some(isInTrace);
}

/** Finds the places that repeat a string of the source without the code around it. */
function echoTest(
  sites: readonly Site[],
  own: readonly string[],
  output: string,
): (seen: Excerpt) => boolean {
  if (sites.length === 0) return () => false;
  const tracesShell = own.some((source) => /\b(?:set|\w*sh) +(?:-\w+ +)*(?:-\w*x|-o xtrace)/.test(source));
  const neverRan = buildFailure(output) !== undefined;
  return ({ before }) => {
    const line = lastLine(before);
    const isInString = (line.match(/"|(?<!\w)'|'(?!\w)/g)?.length ?? 0) % 2 === 1;
    // A trace lists variables and arguments as `name = 'value'`.
    const isVariable = /^\s*\w+\s+= /.test(line) && isInString;
    return (tracesShell && /^\++ /.test(line)) || isVariable || (neverRan && isInString) ||
      /Command ['"]|Command failed: /.test(line);
  };
}

/** A script may print such a mark itself, and then the line is its own message. */
function isListed(before: string, own: readonly string[]): boolean {
  const mark = LISTING.exec(lastLine(before))?.[0].trim();
  return mark !== undefined && !own.some((source) => source.includes(mark));
}

/** Whether it is part of a frame: a file's name, or a function's. */
function isPlace({ before, after }: Excerpt, expect: string): boolean {
  const line = lastLine(before) + expect + after.split("\n", 1)[0];
  return /^\s+(?:at .*(?::\d+|\))|File ".*", line \d+.*)$|^\s*\S+\.\w+:\d+(?: \+0x\w+)?$/.test(line);
}

function lastLine(text: string): string {
  return text.slice(text.lastIndexOf("\n") + 1);
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/\p{L}+/gu) ?? [];
}
