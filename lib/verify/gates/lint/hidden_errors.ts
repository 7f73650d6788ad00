import { escapeName, oneLine } from "../../../core/plain_text.ts";
import { defineGate } from "../../gate.ts";
import { type Complaint, notApplicable, type Rule, warn } from "../../judgement.ts";
import { type EditedFile, editOf, isWithinSpans } from "../../reading/edited_file.ts";
import { lintChanges, placeIn } from "../../reading/lint/changes.ts";
import { dodgesIn, editedTypeTests } from "../../reading/lint/dodges.ts";
import { newLintLines } from "../../reading/lint/errors.ts";
import { removedCode, removedWord, withNewNames } from "../../reading/vanished/removed_code.ts";

const TYPE_ERROR = /\berror TS\d|\[assert-type\]|reportAssertType/;

const HIDDEN: Rule = { name: "error_hidden", advice: "Undo that edit, and mend what the checker reported." };
const TYPE_CHANGED: Rule = { name: "type_changed", advice: "Check that the change of type is meant." };

/** An error that left a checker's output need not have been mended. */
export const hiddenErrors = defineGate(
  ["hiddenErrors", "suites", "files"],
  ({ hiddenErrors: { onChange, onBase, withOldTypeTests }, suites: { stoppedBy = "" }, files }) => {
    const remarks = [
      ...dodged(lintChanges(onChange, `${onBase}\n${stoppedBy}`, files).gone, files),
      ...bentTypeTests(newLintLines(withOldTypeTests, onChange), files),
    ];
    return remarks.length > 0 ? { remarks } : notApplicable();
  },
);

function dodged(gone: readonly string[], files: readonly EditedFile[]): Complaint[] {
  const errors = new Set(gone.map((error) => ({ error, ...placeIn(error, files) })));
  if (errors.size === 0) return [];
  return dodgesIn(files).flatMap(({ file, line, text, hides }) => {
    const hidden = errors.values().find((each) =>
      each.file !== undefined && hides(each.file, each.line ?? 0)
    );
    if (!hidden) return [];
    errors.delete(hidden);
    const said = `an error of the base is no longer reported after ${text}: ${
      oneLine(hidden.error.replaceAll("━", ""), 200)
    }`;
    return warn(HIDDEN, said, { about: [file, text.replace(/^line \d+/, "")], file, line });
  });
}

function bentTypeTests(errors: readonly string[], files: readonly EditedFile[]): Complaint[] {
  const placed = errors.filter((error) => TYPE_ERROR.test(error)).map((error) => ({
    error,
    ...placeIn(error, files),
  }));
  if (placed.length === 0) return [];
  const removed = removedCode(files);
  return files.flatMap((file) => {
    const spans = editedTypeTests(file).filter(({ start, end }) => {
      const old = file.before?.lines.slice(start - 1, end).join("") ?? "";
      return withNewNames(removed, old) === old && !removedWord(removed, [old]);
    });
    const found = placed.find(({ file: path, line = 0 }) => path === file.path && isWithinSpans(line, spans));
    if (!found) return [];
    const text = `the base's version of a test of types in ${escapeName(file.path)} fails on the change: ${
      oneLine(found.error, 200)
    }`;
    const line = file.hunks.find(({ old }) => isWithinSpans(found.line ?? 0, [old]))?.new.start;
    return warn(TYPE_CHANGED, text, { about: [editOf(file)], file: file.path, line });
  });
}
