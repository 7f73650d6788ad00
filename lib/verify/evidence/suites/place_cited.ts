import type { TestRun } from "../../../checks/results.ts";
import type { Store } from "../../../git/store.ts";
import { selects } from "../../selector.ts";
import type { TaskTerms } from "../../terms.ts";

/** Some reports give a class, or nothing, in place of a file. Such a test is taken to be where the plan cites its name. */
export async function placeCited(
  store: Store,
  tree: string,
  task: TaskTerms | null,
  run: TestRun,
): Promise<TestRun> {
  if (!task || !run.tests || !run.runners.includes("junit")) return run;
  const paths = new Set((await store.listTree(tree)).map(({ path }) => path));
  const written = [...task.cited, ...task.awaited].filter(({ file }) => paths.has(file));
  const tests = run.tests.map((test) => {
    const home = written.find((selector) => selects(selector, { ...test, file: selector.file }));
    return home && !paths.has(test.file) ? { ...test, file: home.file } : test;
  });
  return { ...run, tests };
}
