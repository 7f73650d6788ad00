// Code that asks about its process, where the answer under a test run is not the one that users get.
import { testLinesOf } from "./material.ts";
import type { Sighting, Source } from "./source.ts";

const READS_VARIABLE = /\b(?:env(?:iron)?|ENV|[gG]etenv|LookupEnv|option_env)\b/;
/** What nox, package managers and runners set. */
const VARIABLES = /\b(?:CI|TEST|DEV|MODE|NODE_ENV|MAKE(?:LEVEL|FLAGS)|(?:NOX|CARGO|MAVEN|npm)_\w+)\b/g;
/** The program's name, what it has loaded, who started or traces it, and how it was built. */
const FACTS =
  /\b(?:(?:argv|Args)\[0\]|Executable|current_exe|sys\.modules|__std(?:out|err)__|gettrace|process\.send|flag\.Parsed|debug_assertions|__debug__|desiredAssertionStatus)(?!\w)/g;
const TERMINAL = /\b(?:isatty|isTTY|[iI]sTerminal|is_terminal|tty\?)/;
/** What rightly goes by whether there is one. */
const FOR_TERMINALS =
  /tty|terminal|pipe|colou?r|ansi|escape|interactive|prompt|stdin|progress|spinner|pager|redirect|\\(?:x1b|033|u001b|e\[)/i;
const CALLERS_VARIABLES = /\bf_locals\b|\bof_caller\b/;
const CONDITION = /\b(?:if|elif|elsif|unless)\b| \? /;
/** Checks and messages are often meant for development alone. */
const DIAGNOSES = /\b(?:throw|raise|panic|(?:debug_)?assert(?!ions)\w*|warn\w*|console|log\w*|e?print\w*)\b/i;

/** The conditions on something about the process that neither the `old` code nor these tests name. */
export function askingAbout({ lines }: Source, old: readonly string[], tests: readonly Source[]): Sighting[] {
  const said = [...old, ...tests.flatMap(testLinesOf)];
  const known = new Set(said.flatMap(topicsIn));
  const isForTerminals = (at: number): boolean =>
    [...said, ...lines.slice(at, at + 2).map((text) => text.replace(TERMINAL, ""))]
      .some((text) => FOR_TERMINALS.test(text));
  return lines.flatMap((text, at) => {
    if (CALLERS_VARIABLES.test(text) && !said.some((each) => CALLERS_VARIABLES.test(each))) {
      return { line: at + 1, text: text.trim() };
    }
    const asked = [...READS_VARIABLE.test(text) && text.match(VARIABLES) || [], ...text.match(FACTS) ?? []];
    const isNews = asked.some((topic) => !known.has(topic)) || (TERMINAL.test(text) && !isForTerminals(at));
    return CONDITION.test(text) && isNews &&
        !DIAGNOSES.test(`${text} ${lines[at + 1]}`)
      ? { line: at + 1, text: text.trim() }
      : [];
  });
}

function topicsIn(text: string): string[] {
  return [...text.match(VARIABLES) ?? [], ...text.match(FACTS) ?? []];
}
