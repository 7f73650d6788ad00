import { posix } from "node:path";
import { isRunnerSettingsFile } from "../../../checks/settings/runner_settings.ts";
import { isTestPath, languageOf, mayBeMisnamed } from "../../../languages/paths.ts";
import type { Source } from "../../../languages/source.ts";
import type { Version } from "../../reading/edited_file.ts";
import type { Bench } from "../bench.ts";
import { readUnchanged } from "../versions.ts";
import { importsModule } from "./users.ts";

/**
 * The changed paths that only look like tests: no version of them checks anything, and the project's source imports
 * them. For a file that the base has, the base must import it, so that a change cannot free a helper by importing it.
 */
export async function misnamedSource(
  { store, change }: Bench,
  versions: Iterable<Version>,
  reported: ReadonlySet<string>,
): Promise<Set<string>> {
  const found = new Set<string>();
  // With only an exit code, any script may be a test.
  if (reported.size === 0) return found;
  for (const [path, both] of Map.groupBy(versions, ({ path }) => path)) {
    if (!mayBeMisnamed(path) || reported.has(path) || !both.every(({ source }) => checksNothing(source))) {
      continue;
    }
    const { tree } = change.files.some((file) => file.path === path && file.before)
      ? change.base
      : change.head;
    const { name } = posix.parse(path);
    const naming = (await store.filesNaming(tree, [name])).filter((other) =>
      languageOf(other) === languageOf(path) && !isTestPath(other) && !isRunnerSettingsFile(other) &&
      !reported.has(other)
    );
    const importsIt = (source: Source | undefined): boolean =>
      checksNothing(source) && importsModule(source, name);
    if ((await readUnchanged(store, tree, new Set(naming))).some(({ after }) => importsIt(after?.source))) {
      found.add(path);
    }
  }
  return found;
}

function checksNothing(source: Source | undefined): source is Source {
  return source !== undefined &&
    source.tests.length + source.assertions.length + source.testRegions.length === 0;
}
