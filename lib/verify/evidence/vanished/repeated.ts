import { allFinished } from "../../../core/limiter.ts";
import { locator } from "../../reading/definitions.ts";
import { repeatersOf } from "../../reading/vanished/repeats.ts";
import { calledBy } from "../../reading/words.ts";
import type { Bench } from "../bench.ts";
import { withTestFilesNaming } from "../comparison.ts";
import type { Evidence } from "../evidence.ts";

const MAX_TESTS = 100;
const MAX_FILES = 100;

/** Finds the green tests that are gone, and whose assertions are all made by tests that pass on the change. */
export async function gatherRepeated(bench: Bench): Promise<Evidence["repeated"]> {
  const { terms, get } = bench;
  if (terms.task) return [];
  const [comparison, { head }] = await allFinished([get("comparison"), get("suites")]);
  const gone = (comparison?.fates ?? []).flatMap(({ now, test, written }) =>
    now === "gone" && test.status === "passed" && written ? { id: test.id, old: written } : []
  );
  if (gone.length === 0 || gone.length > MAX_TESTS || !head?.tests) return [];
  const called = new Set(gone.flatMap(({ old }) => calledBy(old.definition)));
  const locate = locator(await withTestFilesNaming(bench, [...called], MAX_FILES), "after");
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
