import { posix } from "node:path";
import type { TestResult } from "../../../checks/results.ts";
import { isTestPath, languageOf } from "../../../languages/paths.ts";
import { isWithinSpans, type Version } from "../../reading/edited_file.ts";

/**
 * Whether its `results` make a file one of the tests, whatever its name. Source may assert too, and is reported for its
 * inline tests, for its doctests, by a linter's plugin, or as the root of a crate.
 */
export function isRunAsTests({ path, source }: Version, results: readonly TestResult[]): boolean {
  if (results.length === 0) return false;
  if (!source) return !languageOf(path);
  if (source.testRegions.length > 0 || source.assertions.length === 0) return false;
  if (path.endsWith(".rs")) return source.tests.length > 0;
  if (!path.endsWith(".py")) return true;
  // A module's own doctest has its name, which one of its functions may have too.
  const { dir, name: stem } = posix.parse(path);
  const own = new Set(source.definitions.map(({ name }) => name));
  own.delete(stem === "__init__" ? posix.basename(dir) : stem);
  return results.some(({ name }) => own.has(name.replace(/(?: > |::|\[).*/s, "")));
}

/** A Python module that the runner reports, and whose tests are of its own functions, is source around those tests. One that loads another of the tree's `paths` may only wrap that. */
export function withInlineTests(version: Version, paths: readonly string[]): Version {
  const { path, source } = version;
  if (!source || !path.endsWith(".py") || isTestPath(path) || /test|check|spec/.test(posix.basename(path))) {
    return version;
  }
  const { tests, definitions } = source;
  const own = definitions.filter(({ start }) => !isWithinSpans(start, tests));
  const isOfOwn = tests.flatMap(({ assertions }) => assertions)
    .some(({ subject }) => own.some(({ name }) => subject.startsWith(`${name}(`)));
  const isLocal = (module: string): boolean =>
    module.startsWith(".") || paths.some((other) => other.split(/[/.]/).includes(module.replace(/\..*/, "")));
  if (!isOfOwn || source.imports.some(isLocal)) return version;
  const classes = definitions.filter(({ name }) => tests.some(({ suites }) => suites[0] === name));
  const regions = [...classes, ...tests.filter(({ suites }) => suites.length === 0)].sort((a, b) =>
    a.start - b.start
  );
  return {
    ...version,
    source: { ...source, testRegions: regions.map(({ start, end }) => ({ start, end })) },
  };
}
