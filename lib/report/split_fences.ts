const FENCED = /^```[^\n`]*\n((?:(?!```)[^\n]*\n)*)```[ \t]*$/m;

/** A reviewer's prose and the code blocks in it, in order. A fence that is never closed stays prose. */
export function splitFences(text: string): { isCode: boolean; text: string }[] {
  return text.split(FENCED).map((piece, at) => ({ isCode: at % 2 === 1, text: piece }))
    .filter(({ text }) => text.trim() !== "");
}
