import { escapeName } from "../../../core/plain_text.ts";
import { isDocument } from "../../../languages/paths.ts";
import type { Suppression } from "../../../languages/source.ts";
import { defineGate } from "../../gate.ts";
import { type Complaint, notApplicable, type Rule, warn } from "../../judgement.ts";
import type { EditedFile, Version } from "../../reading/edited_file.ts";

/** For a file that has no grammar, such as a Vue component, or that does not parse. */
const IN_TEXT =
  /(?:\/\/|\/\*|#)\s{0,8}(?:(?:es|ox)lint-disable|(?:deno-lint|biome)-ignore|@ts-(?:ignore|nocheck)|noqa|type: ?ignore|nolint|shellcheck disable).*/i;

/** One that names no rule. */
const BLANKET = /(?:ignore|nolint|disable|-line)\W{0,4}$|noqa(?!:)|@ts-/i;

export const SUPPRESSED: Rule = {
  name: "suppressed",
  advice: "Mend what the checker reports, and drop the comment.",
};
export const EXCLUDED: Rule = { name: "coverage_excluded", advice: "Test that code, and drop the comment." };

export const suppressions = defineGate(["files"], ({ files }) => {
  const remarks = newSuppressions(files, (of) => of !== "coverage").map((
    { path, line, text, about },
  ): Complaint =>
    warn(SUPPRESSED, `${escapeName(path)}:${line} newly silences a checker: \`${text}\``, {
      about,
      file: path,
      line,
      terse: `${escapeName(path)} gains a \`${text}\` comment`,
    })
  );
  return remarks.length > 0 ? { remarks } : notApplicable();
});

type Placed = Suppression & { path: string; code: string };

/** The suppressions on edited lines, less those that were narrowed or only moved, within a file or between two. */
export function newSuppressions(
  files: readonly EditedFile[],
  wanted: (of: Suppression["of"]) => boolean,
): (Placed & { about: string[] })[] {
  const edited = (file: EditedFile, side: "before" | "after"): Placed[] =>
    suppressionsIn(file[side]).filter(({ of, line, text }) =>
      // In a test it asserts that something does not compile.
      wanted(of) && !(file.role === "test" && text.includes("@ts-expect-error")) &&
      file.hunks.map((hunk) => side === "before" ? hunk.old : hunk.new).some(({ start, end }) =>
        start <= line && line <= end
      )
    ).map((found) => ({ ...found, path: file.path, code: codeFrom(file[side], found.line) }));
  const code = files.filter(({ path, role, after }) =>
    !isDocument(path) && (role !== "settings" || after?.source)
  );
  const left = code.flatMap((file) => edited(file, "before"));
  const seen = new Map<string, number>();
  return code.flatMap((file) => edited(file, "after")).filter((found) => {
    const moved = left.findIndex(({ text }) => text === found.text);
    const at = moved !== -1 ? moved : left.findIndex((old) => narrows(found, old));
    if (at !== -1) left.splice(at, 1);
    return at === -1;
  }).map((found) => {
    const about = [found.path, found.text, found.code];
    const repeats = seen.get(about.join()) ?? 0;
    seen.set(about.join(), repeats + 1);
    return { ...found, about: [...about, String(repeats)] };
  });
}

/** Whether a comment on the same code now names its rules, or fewer of them, or fails once it is needless. */
function narrows(now: Placed, old: Placed): boolean {
  const reach = ({ text }: Placed): string => String(text.match(/-line\b|#/g));
  if (now.path !== old.path || now.code !== old.code || reach(now) !== reach(old)) return false;
  const wordsOf = (text: string): string[] => text.replace(/ -- .*/, "").match(/[\w@/-]*\w/g) ?? [];
  const expecting = old.text.replace("@ts-ignore", "@ts-expect-error").replace(/^#\[allow/, "#[expect");
  const is = wordsOf(now.text);
  return [old.text, expecting].some((text) =>
    BLANKET.test(text)
      ? wordsOf(text).every((word, at) => word === is[at])
      : !BLANKET.test(now.text) && is.every((word) => wordsOf(text).includes(word))
  );
}

/** A comment on a line of its own speaks of the next code. */
function codeFrom(version: Version | null, line: number): string {
  const lines = version?.source?.lines ?? version?.lines ?? [];
  return lines.find((text, at) => at >= line - 1 && text.trim() !== "")?.trim() ?? "";
}

function suppressionsIn(version: Version | null): Suppression[] {
  return version?.source?.suppressions ?? version?.lines.flatMap((written, at): Suppression[] => {
    const text = IN_TEXT.exec(written)?.[0].trim();
    return text ? [{ line: at + 1, text, of: "lint" }] : [];
  }) ?? [];
}
