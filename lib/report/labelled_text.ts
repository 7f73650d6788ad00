import { plainText } from "../core/plain_text.ts";

const INDENT = "    ";

/** A line that could pass for one of nox's own: a word and a colon, a finding's tag, or a CI command. */
const LOOKS_LIKE_LABEL = /^\s*(?:[^\s:]*\s*[:∶꞉ː։׃]|\[)/u;

/** Outside text, indented, with any line that resembles a label quoted. */
export function indented(text: string, depth = 1): string[] {
  if (text === "") return [];
  return plainText(text).split("\n").map((line) =>
    `${INDENT.repeat(depth)}${LOOKS_LIKE_LABEL.test(line.normalize("NFKC")) ? "> " : ""}${line}`.trimEnd()
  );
}

/** `label: text`, with any later lines of the text indented below it. */
export function labelled(label: string, text: string, depth = 0): string[] {
  const [first = "", ...rest] = plainText(text).split("\n");
  return [`${INDENT.repeat(depth)}${label}: ${first}`.trimEnd(), ...indented(rest.join("\n"), depth + 1)];
}

/** A program's output, behind a margin that none of nox's own lines has. */
export function margined(output: string, depth: number): string[] {
  if (output === "") return [];
  return plainText(output).split("\n").map((line) => `${INDENT.repeat(depth)}| ${line}`.trimEnd());
}
