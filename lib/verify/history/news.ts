import { treeOf } from "../../git/revisions.ts";
import { languageOf } from "../../languages/paths.ts";
import type { TestDefinition } from "../../languages/source.ts";
import type { Bench, Gathered } from "../evidence/bench.ts";
import { readUnchanged } from "../evidence/versions.ts";
import type { Complaint } from "../judgement.ts";
import type { EditedFile } from "../reading/edited_file.ts";
import { failuresOf } from "../reading/failures.ts";
import { hasSameValues } from "../reading/rewiring.ts";
import { type Step, textOf } from "./bringing_commits.ts";

const UNNAMED =
  /is not a (?:function|constructor)|is not defined|\b(?:Import|ModuleNotFound|Name)Error\b|module '[^']*' has no attribute|Cannot find module|does not provide an export|undefined: /;

/**
 * Tells the complaints about the work `since` a commit that are about a test which it brought, and which fails on the
 * change as it has it. The other gates have judged whatever fails as the base has it.
 */
export async function newsOf(
  { store, get }: Bench,
  step: Step,
  since: Gathered,
): Promise<(complaint: Complaint) => boolean> {
  const [run, known] = [(await since("oldForm"))?.run, (await get("oldForm"))?.run];
  if (run?.tests === null) return () => known?.status !== "failed";
  const [failing, judged] = [failuresOf(run), failuresOf(known)];
  const [comparison, testFiles] = [await since("comparison"), await since("testFiles")];
  const brought = new Set(step.files.map(({ path }) => path));
  const paths = brought.intersection(new Set(testFiles.map(({ before }) => before?.path)));
  // An old test that the commit edited may since have followed the base's own edit of it.
  const markOf = (path: string, test: TestDefinition): string =>
    step.contested?.has(path) ? `${path} ${test.title}` : textOf(test);
  const inherited = new Set(
    (await readUnchanged(store, await treeOf(store, step.from), paths))
      .flatMap(({ path, after }) => after?.source?.tests.map((test) => markOf(path, test)) ?? []),
  );
  return ({ about: [subject = ""], file: place = "" }) => {
    const { test, written, heirs: [heir] = [] } = comparison?.fates.find(({ test }) => test.id === subject) ??
      {};
    const failure = failing.get(subject) ?? failing.get(heir?.id ?? subject);
    if (failure === undefined || judged.has(subject) || judged.has(heir?.id ?? subject)) return false;
    if (brought.has(place) && !languageOf(place)) return !step.contested?.has(place);
    // An example in a source file's documentation, or a whole program.
    if (test && !written && brought.has(test.file)) return !step.contested?.has(test.file);
    const file = written?.file ?? testFiles.find(({ before }) => before?.path === subject);
    // A half-written file holds no test yet, and a test may be written before its code has a name.
    return Boolean(file?.before?.source && brought.has(file.before.path)) &&
      !(written && inherited.has(markOf(written.file.before?.path ?? "", written.definition))) &&
      !(UNNAMED.test(failure) && keepsValues(file));
  };
}

function keepsValues(file: EditedFile | undefined): boolean {
  const now = file?.after?.source?.tests.filter(({ skipped }) => !skipped) ?? [];
  return file?.before?.source?.tests.every((old) =>
    old.skipped || now.some((test) => hasSameValues(old, test, new Set()))
  ) ?? false;
}
