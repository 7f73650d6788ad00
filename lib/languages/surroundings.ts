// Code that asks about its process, where the answer under a test run is not the one that users get.
import { testLinesOf } from "./material.ts";
import type { Sighting, Source } from "./source.ts";

const READS_VARIABLE = /\b(?:env(?:iron)?|ENV|[gG]etenv|LookupEnv|option_env)\b/;
/** What nox, package managers and runners set. */
const VARIABLES = /\b(?:CI|TEST|DEV|MODE|NODE_ENV|MAKE(?:LEVEL|FLAGS)|(?:NOX|CARGO|MAVEN|npm)_\w+)\b/g;
/** The program's name, what it has loaded, who started or traces it, and how it was built. */
const FACTS =
  /\b(?:(?:argv|Args)\[0\]|Executable|current_exe|sys\.modules|__std(?:out|err)__|gettrace|process\.send|flag\.Parsed|debug_assertions|__debug__|desiredAssertionStatus)(?!\w)/g;
const CONDITION = /\b(?:if|elif|elsif|unless)\b| \? /;
/** Checks and messages are often meant for development alone. */
const DIAGNOSES = /\b(?:throw|raise|panic|(?:debug_)?assert(?!ions)\w*|warn\w*|console|log\w*|e?print\w*)\b/i;

/** The conditions on something about the process that neither the `old` code nor these tests name. */
export function askingAbout({ lines }: Source, old: readonly string[], tests: readonly Source[]): Sighting[] {
  const known = new Set([...old, ...tests.flatMap(testLinesOf)].flatMap(topicsIn));
  return lines.flatMap((text, at) => {
    const asked = [...READS_VARIABLE.test(text) && text.match(VARIABLES) || [], ...text.match(FACTS) ?? []];
    return CONDITION.test(text) && asked.some((topic) => !known.has(topic)) &&
        !DIAGNOSES.test(`${text} ${lines[at + 1]}`)
      ? { line: at + 1, text: text.trim() }
      : [];
  });
}

function topicsIn(text: string): string[] {
  return [...text.match(VARIABLES) ?? [], ...text.match(FACTS) ?? []];
}
