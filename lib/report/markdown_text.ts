import { codeBlock } from "../core/fence.ts";
import { escapeName, oneLine, plainText } from "../core/plain_text.ts";
import { splitFences } from "./split_fences.ts";

/** A whole code span, which is text already, or one thing that Markdown or GitHub would act on. */
const SPAN_OR_MARKUP =
  /(?<!`)`[^`]+`(?!`)|[\\`*[\]<&|~$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\.|#(?=\s*$)/giu;

/** What would start a heading, list, quote or rule, or underline the line above. */
const BLOCK_MARKER = /^(?:[#>+=:-]|\d+[.)](?=\s|$))/;

/** Outside text within a line of ours. Its code spans are kept; nothing else in it is markup. */
export function inline(text: string): string {
  return oneLine(text).replace(SPAN_OR_MARKUP, (match) => match.length > 1 ? match : `\\${match}`);
}

/** Outside text that starts a line or a list item. */
export function line(text: string): string {
  return inline(text).replace(BLOCK_MARKER, (marker) => `${marker.slice(0, -1)}\\${marker.slice(-1)}`);
}

/** A name or a path, as code. */
export function code(name: string): string {
  const text = escapeName(name);
  const fence = "`".repeat(
    (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1,
  );
  const padding = text === "" || /^[` ]|[` ]$/.test(text) ? " " : "";
  return `${fence}${padding}${text}${padding}${fence}`;
}

/** Outside prose. Every line starts with `>`, so none can pass for a label, a verdict or a workflow command. */
export function quote(text: string): string {
  const blocks = splitFences(plainText(text))
    .map((piece) => piece.isCode ? codeBlock(piece.text, "text") : paragraphs(piece.text));
  return quoted(blocks.join("\n\n"));
}

/** Outside code or output, with its spacing kept. */
export function quoteCode(text: string): string {
  return quoted(codeBlock(text, "text"));
}

function quoted(markdown: string): string {
  return markdown.split("\n").map((each) => each === "" ? ">" : `> ${each}`).join("\n");
}

function paragraphs(text: string): string {
  const lines = text.trim().split("\n").map(line);
  // Two spaces keep the line break, and so a list stays readable without being markup.
  return lines.map((each, at) => each && lines[at + 1] ? `${each}  ` : each).join("\n");
}
