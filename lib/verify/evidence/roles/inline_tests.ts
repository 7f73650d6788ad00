import { posix } from "node:path";
import { isTestPath } from "../../../languages/paths.ts";
import { isWithinSpans, type Version } from "../../reading/edited_file.ts";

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
