const MAX_LENGTH = 16 * 1024;
const PIECE = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/gsy;

/** The words a POSIX shell would split `line` into, with nothing expanded. */
export function shellWords(line: string): { words: string[] } | { problem: string } {
  if (line.length > MAX_LENGTH) return { problem: `is over ${MAX_LENGTH} characters` };
  const words: (string | undefined)[] = [undefined];
  let read = 0;
  for (const [piece, blank, single, double, escaped, bare] of line.matchAll(PIECE)) {
    read += piece.length;
    const text = single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? bare;
    words.push(blank ? undefined : `${words.pop() ?? ""}${text}`);
  }
  if (read < line.length) return { problem: "has a quote that is never closed, or ends in a backslash" };
  return { words: words.filter((word) => word !== undefined) };
}
