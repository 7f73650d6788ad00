import type { TestRun, WantedTest } from "../../checks/results.ts";
import { allFinished } from "../../core/limiter.ts";
import { bitesIn, patienceAfter } from "../reading/new_tests/bites.ts";
import { registersTests } from "../reading/build_scripts.ts";
import { locator } from "../reading/definitions.ts";
import { type EditedFile, editsSource, editsTests } from "../reading/edited_file.ts";
import { hasFinished } from "../reading/failures.ts";
import type { Bench } from "./bench.ts";
import {
  affectedFiles,
  filesOf,
  restoring,
  splicing,
  type TreeEdit,
  wanting,
  writing,
} from "./mixed_trees.ts";
import { commandsOf, PAST_LINTERS } from "./suites/suites.ts";

/** To spare fewer tests than this, or a smaller share of the suite, a second start of the runner is not worth its time. */
const MIN_SPARED = { tests: 10, share: 0.1 };

/**
 * Runs the tests that the change adds or edits with all its source edits undone. Null unless it edits both. Their
 * files run whole only if they alone show nothing.
 */
export async function gatherReversal(bench: Bench): Promise<TestRun | null> {
  const { change, trials, get } = bench;
  const [{ head, base }, files] = await allFinished([get("suites"), get("files")]);
  const reversed = await reversedSource(bench);
  const only = reversed?.files && ownTests(reversed.files, files, head, base);
  if (!only) return await get("wholeReversal");
  const [run, alone] = await allFinished([
    reversed.run(only),
    // A test that leans on an earlier one fails alone with any source.
    trials.tests("the change's tests alone", change.head.tree, await commandsOf(bench), { only }),
  ]);
  const { biting, needsNewCode } = bitesIn(run, files, base);
  const isTelling = biting.length > 0 || needsNewCode || run.status === "timed-out";
  return alone.status === "passed" && isTelling ? run : await get("wholeReversal");
}

export async function gatherWholeReversal(bench: Bench): Promise<TestRun | null> {
  const reversed = await reversedSource(bench);
  return reversed && await reversed.run(wanting(reversed.files));
}

interface Reversed {
  /** The files whose tests the change's edits of tests can affect. Null for all. */
  files: string[] | null;
  run(only: WantedTest[] | undefined): Promise<TestRun>;
}

async function reversedSource(bench: Bench): Promise<Reversed | null> {
  const { store, change, trials, get } = bench;
  const [{ head, base, fault }, files] = await allFinished([get("suites"), get("files")]);
  const source = files.filter((file) => editsSource(file) && !registersTests(file, files));
  const tests = files.filter((file) => editsTests(file) && file.after !== null);
  if (!hasFinished(head) || fault || source.length === 0 || tests.length === 0) return null;
  const reported = filesOf(head, base);
  // A new fixture or helper is used by the tests that came with it.
  const users = tests.filter(({ path, before }) => before !== null || reported.has(path));
  const keepsList = files.some((file) => registersTests(file, files));
  const undoing = async (file: EditedFile): Promise<TreeEdit[]> => {
    const { before, after } = file;
    if (before && before.path === after?.path) {
      return editsTests(file) ? [await splicing(store, before, after)] : restoring(file);
    }
    // CMake wants each file that its list names.
    return [
      ...restoring(file),
      ...keepsList && after ? [await writing(store, after, before?.lines.join("") ?? "")] : [],
    ];
  };
  return {
    files: users.length > 0 ? affectedFiles(users, "after", reported) : null,
    async run(only): Promise<TestRun> {
      const tree = await store.editTree(change.head.tree, (await allFinished(source.map(undoing))).flat());
      return await trials.tests("the change's tests without its source", tree, await commandsOf(bench), {
        ...(await get("suites")).stoppedBy !== undefined && !only ? PAST_LINTERS : { only },
        isMeantToFail: true,
        seconds: patienceAfter(head),
      });
    },
  };
}

/** The tests in these files that are new, edited or newly green, if that leaves out enough. */
function ownTests(
  paths: readonly string[],
  files: readonly EditedFile[],
  head: TestRun | null,
  base: TestRun | null,
): WantedTest[] | undefined {
  const [before, after] = [locator(files, "before"), locator(files, "after")];
  const wasGreen = new Set(base?.tests?.filter(({ status }) => status === "passed").map(({ id }) => id));
  const all = head?.tests?.filter(({ file, status }) => paths.includes(file) && status === "passed") ?? [];
  const own = all.filter((test) => {
    const [old, now] = [before(test)?.definition.tokens, after(test)?.definition.tokens];
    return !wasGreen.has(test.id) || (now !== undefined && old?.join(" ") !== now.join(" "));
  });
  const least = Math.max(MIN_SPARED.tests, MIN_SPARED.share * (head?.tests?.length ?? 0));
  if (own.length === 0 || all.length - own.length < least) return undefined;
  return own.toSorted((a, b) => a.id < b.id ? -1 : 1).map(({ file, name }) => ({ file, name }));
}
