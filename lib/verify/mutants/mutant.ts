import { mutantsOf, type Style } from "../../languages/mutants.ts";
import { type EditedFile, linesOf, type Version, withoutHunk } from "../reading/edited_file.ts";

/** A changed file with one fault put into it. */
export interface Mutant {
  version: Version;
  line: number;
  before: string;
  after: string;
  /** The whole file. */
  text: string;
}

/** At most one mutant for each of these lines. In a file that has no grammar, a mutant is a hunk undone. */
export async function mutantsIn(
  file: EditedFile,
  lines: readonly number[],
  style?: Style,
): Promise<Mutant[]> {
  const { before, after: version, hunks } = file;
  if (version === null || lines.length === 0) return [];
  const wanted = new Set(lines);
  if (version.source) {
    return (await mutantsOf(file.path, version.lines.join(""), wanted, style)).map((mutant) => ({
      ...mutant,
      version,
    }));
  }
  return hunks.filter((hunk) => before !== null && linesOf(hunk.new).some((line) => wanted.has(line))).map((
    hunk,
  ) => ({
    version,
    line: hunk.new.start,
    before: version.lines.slice(hunk.new.start - 1, hunk.new.end).join(""),
    after: before?.lines.slice(hunk.old.start - 1, hunk.old.end).join("") ?? "",
    text: withoutHunk(file, hunk),
  }));
}

/** The first of each list, then the second of each, so that a limit on time does not leave whole files out. */
export function interleaved<T>(lists: readonly (readonly T[])[]): T[] {
  return lists.flatMap((list) => list.map((item, rank) => ({ item, rank }))).sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
