// Linters quote the code around an error, which changes with any edit nearby.

/** A message of Ruff's, Rust's or Deno's, its place on the next line, and what is quoted and advised beneath that. */
const POINTING =
  /^(?!unformatted)(\S.*)\n *--> (\S.*:\d+:\d+)(?:\n(?: +\S|\d+ |\.\.\.|(?:note|help|info): ).*)*/gm;
/** The same as oxlint draws it. */
const BOXED = /^ +[!x⚠×] (.*)\n +(?:,-|╭─)\[(.*:\d+:\d+)\](?:\n +\S.*)*/gm;
/** A hunk of a formatter's diff. rustfmt heads it with its place. */
const HUNK = /^(?:@@ .*|Diff in (.*))((?:\n[ +\-\\].*|\n(?=\n))*)/gm;
/** A line of source with marks beneath it, unless it names a place. */
const UNDERLINED = /^(?!.*\.\w+[:(]\d).*\n[ \t]*[\^~]+$/gm;

/** A linter's output with each error's place ahead of its message, and without the code that it only quotes. */
export function withoutQuotes(output: string): string {
  return output.replace(POINTING, "$2: $1").replace(BOXED, "$2: $1").replace(HUNK, editsOf)
    .replace(UNDERLINED, "");
}

function editsOf(_: string, place: string | undefined, lines: string): string {
  return lines.split("\n").filter((line) => /^[+-]/.test(line))
    .map((line) => place ? `${place} ${line}` : line).join("\n");
}
