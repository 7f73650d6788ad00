// The text of a test whose title no parsed test has.
import { isTestPath } from "../../languages/paths.ts";
import type { TestDefinition } from "../../languages/source.ts";
import { isWithinSpans, type Version } from "./edited_file.ts";

const MAX_UNPARSED_LINES = 200;

/** RSpec titles an example that has no title after its matcher, so it is the one of its group that is most like that. */
export function oneLiner(
  untitled: readonly TestDefinition[],
  parts: readonly string[],
): TestDefinition | undefined {
  const title = parts.at(-1) ?? "";
  if (!/^(?:is expected|should) /.test(title)) return undefined;
  const words = new Set(title.split(/[\W_]+/));
  const shared = ({ tokens }: TestDefinition): number => {
    const own = new Set(tokens.join(" ").split(/[\W_]+/));
    return own.intersection(words).size / own.size;
  };
  return untitled.filter(({ suites }) => suites.every((suite) => parts.includes(suite)))
    .sort((a, b) => b.suites.length - a.suites.length || shared(b) - shared(a))[0];
}

/** A Rust macro makes a test of a name that it is given. */
export function fromMacro(version: Version, title: string): TestDefinition | undefined {
  const { path, source } = version;
  if (!path.endsWith(".rs") || !/^\w+$/.test(title)) return undefined;
  const given = new RegExp(`(?:^|! ?[({[] ?)${title} ?(?:,|:(?!:)|=>)`);
  const at =
    source?.lines.findIndex((line, at) =>
      given.test(line.trim()) && (isTestPath(path) || isWithinSpans(at + 1, source.testRegions))
    ) ?? -1;
  if (at === -1) return undefined;
  return source?.lines[at]?.match(/[,;]$/)
    ? spanning(version, title, at + 1, at + 1)
    : unparsed(version, title, at);
}

/** Where no test was parsed: the lines from the title to the end of their indentation, or else the whole file. */
export function unparsed(version: Version, title: string, known?: number): TestDefinition {
  const { lines } = version;
  const forms = [`"${title}"`, `'${title}'`, `\`${title}\``, ` ${title}(`];
  const at = known ?? lines.findIndex((line) => forms.some((form) => line.includes(form)));
  const depth = lines[at]?.search(/\S/) ?? 0;
  const startsNext = (line: string): boolean => /^\s*[^\s)\]{}]/.test(line.slice(0, depth + 1));
  const rest = lines.slice(at + 1, at + 1 + MAX_UNPARSED_LINES);
  const length = at === -1 || !rest.some(startsNext) ? rest.length : rest.findIndex(startsNext);
  return { ...spanning(version, title, Math.max(at, 0) + 1, at + 1 + length), isWholeFile: at === -1 };
}

function spanning({ lines, source }: Version, title: string, start: number, end: number): TestDefinition {
  const tokens = (source?.lines ?? lines).slice(start - 1, end).join("\n").replace(title, "").match(
    /[\p{L}\p{N}_]+|\S/gu,
  ) ?? [];
  const assertions = source?.assertions.filter(({ line }) => start <= line && line <= end) ?? [];
  return { title, suites: [], start, end, skipped: false, tokens, names: [...new Set(tokens)], assertions };
}
