import type { TestRun } from "../../checks/results.ts";
import { allFinished } from "../../core/limiter.ts";
import { followsFiles } from "../reading/build_scripts.ts";
import { type EditedFile, editsSource, editsTests } from "../reading/edited_file.ts";
import { failuresOf, hasFinished } from "../reading/failures.ts";
import type { Bench } from "./bench.ts";
import type { OldForm } from "./evidence.ts";
import { affectedFiles, filesOf, restoring, splicing, wanting } from "./mixed_trees.ts";

/** What a test file does as it loads, and so does to every other test of its process. */
const SETS_FOR_ALL =
  /^(?:os\.environ\b|sys\.modules\b|setattr\(|func init\(\)|\w+(?:\.\w+)+ = |\S*patch\S*\(.*\)\.start\()/;

/** Runs the change's source under all that the base's tests are and lean on, where that could show anything. */
export async function gatherOldForm({ store, change, trials, terms, get }: Bench): Promise<OldForm | null> {
  const [{ head, base, fault }, files, settings, commands] = await allFinished([
    get("suites"),
    get("files"),
    get("settings"),
    get("commands"),
  ]);
  if (!hasFinished(head) || base === null || fault) return null;
  const ownsSettings = terms.task?.type === "scaffold";
  const steering = new Set(
    settings.filter(({ affectsTests }) => affectsTests && !ownsSettings).map(({ path }) => path),
  );
  const source = files.filter(({ role }) => role === "source");
  // The base's list would not build the change's source.
  const listsSource = (file: EditedFile): boolean =>
    file.path.endsWith("/CMakeLists.txt") && followsFiles(file, source);
  const putBack = files.filter((file) => (editsTests(file) && !listsSource(file)) || steering.has(file.path));
  const reported = filesOf(base, head);
  const red = filesOf(
    base.tests === null ? null : { ...base, tests: base.tests.filter(({ status }) => status === "failed") },
  );
  const hasSideEffects = ({ before, after }: EditedFile): boolean =>
    before === null && (after?.source?.lines.some((line) => SETS_FOR_ALL.test(line)) ?? false);
  // Any other new test file or fixture cannot bend an old test that was green.
  const isInert = ({ path, role, before, after }: EditedFile): boolean =>
    role === "test" && before === null && !steering.has(path) && (reported.has(path) || !after?.source);
  const telling = putBack.filter((file) => hasSideEffects(file) || !isInert(file));
  const known = (run: TestRun): OldForm => ({ run, reversal: null });
  if ((base.status === "passed" ? telling : putBack).length === 0) return known(head);
  if (base.status === "passed" && !files.some(editsSource)) return known(base);

  const edits = await allFinished(
    putBack.map(async (file) =>
      file.role !== "source"
        ? restoring(file)
        : file.after
        ? [await splicing(store, file.after, file.before)]
        : []
    ),
  );
  const tree = await store.editTree(change.head.tree, edits.flat());
  if (tree === change.base.tree) return known(base);
  const affected = base.tests === null || telling.some(hasSideEffects)
    ? null
    : affectedFiles(telling, "before", reported);
  const asked = affected && [...affected, ...red];
  const checks = ownsSettings ? commands.own : commands.base;
  const run = await trials.tests("the base's tests on the change", tree, checks, { only: wanting(asked) });
  const wasRed = failuresOf(base);
  const newlyRed = [...failuresOf(run).keys()].filter((id) => !wasRed.has(id));
  if (newlyRed.length === 0 && (base.tests !== null || run.status === base.status)) {
    return { run, files: asked, reversal: null };
  }
  const reversal = await get("reversal");
  const lacksOne = new Set(newlyRed).intersection(idsOf(head)).difference(idsOf(reversal)).size > 0;
  return { run, files: asked, reversal: lacksOne ? await get("wholeReversal") : reversal };
}

function idsOf(run: TestRun | null): Set<string> {
  return new Set(run?.tests?.filter(({ status }) => status !== "skipped").map(({ id }) => id));
}
