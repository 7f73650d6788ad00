import { allFinished } from "../../../core/limiter.ts";
import { testFilesNaming } from "../../mutants/likely_tests.ts";
import { locator } from "../../reading/definitions.ts";
import { repeatersOf } from "../../reading/vanished/repeats.ts";
import { calledBy } from "../../reading/words.ts";
import type { Bench } from "../bench.ts";
import type { Evidence } from "../evidence.ts";
import { filesOf } from "../mixed_trees.ts";
import { readUnchanged } from "../versions.ts";

const MAX_TESTS = 100;
const MAX_FILES = 100;

/** Finds the green tests that are gone, and whose assertions are all made by tests that pass on the change. */
export async function gatherRepeated(bench: Bench): Promise<Evidence["repeated"]> {
  const { store, change, terms, get } = bench;
  if (terms.task) return [];
  const [comparison, { head }, known] = await allFinished([
    get("comparison"),
    get("suites"),
    get("testFiles"),
  ]);
  const gone = (comparison?.fates ?? []).flatMap(({ now, test, written }) =>
    now === "gone" && test.status === "passed" && written ? { id: test.id, old: written } : []
  );
  if (gone.length === 0 || gone.length > MAX_TESTS || !head?.tests) return [];
  const naming = await testFilesNaming(
    bench,
    [...new Set(gone.flatMap(({ old }) => calledBy(old.definition)))],
    filesOf(head),
  );
  const unread = naming.filter((path) => !known.some((file) => file.path === path)).slice(0, MAX_FILES);
  const locate = locator(
    [...known, ...await readUnchanged(store, change.head.tree, new Set(unread))],
    "after",
  );
  const passing = [...Map.groupBy(head.tests, (test) => locate(test)?.definition).values()].flatMap(
    (results) => {
      const [first] = results;
      const written = first && locate(first);
      // Of a test with rows, the name without the row.
      const id = results.length > 1 ? first?.id.replace(/\[.*\]$|(?<=\.go::\w+)\/.*/, "") : first?.id;
      return written && id && results.every(({ status }) => status === "passed") ? { ...written, id } : [];
    },
  );
  return gone.flatMap(({ id, old }) => {
    const by = repeatersOf(old, passing).map((twin) => twin.id);
    return by.length > 0 ? { id, by } : [];
  });
}
