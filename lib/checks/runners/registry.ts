import type { TreeFiles } from "../tree_files.ts";
import { CTEST } from "./ctest.ts";
import { GO } from "./go.ts";
import { AVA } from "./javascript/ava.ts";
import { BUN } from "./javascript/bun.ts";
import { DENO } from "./javascript/deno.ts";
import { JASMINE } from "./javascript/jasmine.ts";
import { JEST } from "./javascript/jest.ts";
import { MOCHA } from "./javascript/mocha.ts";
import { NODE_TEST } from "./javascript/node_runner.ts";
import { TAP } from "./javascript/tap.ts";
import { TAPE } from "./javascript/tape.ts";
import { UVU } from "./javascript/uvu.ts";
import { VITEST } from "./javascript/vitest.ts";
import { GRADLE } from "./jvm/gradle.ts";
import { MAVEN } from "./jvm/maven.ts";
import { PYTEST } from "./python/pytest.ts";
import { TOX } from "./python/tox.ts";
import { UNITTEST } from "./python/unittest.ts";
import { MINITEST } from "./ruby/minitest.ts";
import { RSPEC } from "./ruby/rspec.ts";
import { TEST_UNIT } from "./ruby/test_unit.ts";
import type { Ecosystem, Runner } from "./runner.ts";
import { CARGO } from "./rust/cargo.ts";
import { NEXTEST } from "./rust/nextest.ts";

/** Within an ecosystem, the first that detects itself gives the default command. */
export const RUNNERS: readonly Runner[] = [
  VITEST,
  JEST,
  BUN,
  NODE_TEST,
  DENO,
  MOCHA,
  JASMINE,
  AVA,
  TAP,
  // These two add an option to every start of `node`, so they come after those that look at its arguments.
  TAPE,
  UVU,
  TOX,
  PYTEST,
  UNITTEST,
  GO,
  NEXTEST,
  CARGO,
  MAVEN,
  GRADLE,
  RSPEC,
  MINITEST,
  TEST_UNIT,
  CTEST,
];

export const ECOSYSTEMS: readonly Ecosystem[] = [...new Set(RUNNERS.map(({ ecosystem }) => ecosystem))];

/** The runners that could have tests in a tree, or that a command may start and that would then find none. */
export function runnersFor({ paths }: TreeFiles, command: string): Runner[] {
  const present = ECOSYSTEMS.filter(({ files, testedBy }) =>
    testedBy(command) || paths.some((path) => files.test(path))
  );
  return RUNNERS.filter(({ ecosystem }) => present.includes(ecosystem));
}

/** Completes "to get coverage, ..." for a run of these runners, named as in `TestRun.runners`. */
export function coverageHint(names: readonly string[]): string {
  return RUNNERS.find(({ name, coverageHint }) => coverageHint && names.includes(name))?.coverageHint ??
    "write LCOV to $NOX_LCOV";
}
