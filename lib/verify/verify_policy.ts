import type { Waiver } from "../core/waiver.ts";
import { behaviour } from "./gates/behaviour.ts";
import { coverage } from "./gates/coverage.ts";
import { dependencies } from "./gates/dependencies.ts";
import { earlierTests } from "./gates/earlier_tests.ts";
import { hollowTests } from "./gates/hollow_tests.ts";
import { leanedOn } from "./gates/leaned_on.ts";
import { hiddenErrors } from "./gates/lint/hidden_errors.ts";
import { idleTypeCheck } from "./gates/lint/idle_type_check.ts";
import { lint } from "./gates/lint/lint.ts";
import { mutants } from "./gates/mutants.ts";
import { redTests } from "./gates/red_tests.ts";
import { runnerConfig } from "./gates/runner_config.ts";
import { shortcuts } from "./gates/shortcuts.ts";
import { suppressions } from "./gates/lint/suppressions.ts";
import { tests } from "./gates/tests.ts";
import { testsBite } from "./gates/tests_bite.ts";
import { testsKept } from "./gates/tests_kept.ts";
import { unrun, unrunLost } from "./gates/unrun.ts";
import type { Policy, Row } from "./policy.ts";

/** In the order that they are reported. */
export const VERIFY_ROWS: readonly Row[] = [
  { name: "lint", gates: [lint, suppressions, hiddenErrors, idleTypeCheck] },
  { name: "tests", gates: [tests] },
  { name: "tests_kept", gates: [testsKept, redTests, behaviour, leanedOn, earlierTests, unrun, unrunLost] },
  { name: "runner_config", gates: [runnerConfig] },
  { name: "dependencies", gates: [dependencies] },
  { name: "tests_bite", gates: [hollowTests, testsBite, mutants], after: ["tests"] },
  { name: "coverage", gates: [coverage], after: ["tests"] },
  { name: "shortcuts", gates: [shortcuts], after: ["tests"] },
];

export interface VerifyOptions {
  strict: boolean;
  /** Null for no mutants. */
  mutateSeconds: number | null;
  waivers: readonly Waiver[];
  handed?: string;
}

export function verifyPolicy(
  { strict, mutateSeconds, waivers, handed }: VerifyOptions,
  coverageFloor: number,
): Policy {
  return {
    rows: VERIFY_ROWS,
    commands: "base",
    coverageFloor,
    mutateSeconds,
    raised: strict ? "all" : [],
    task: null,
    handed,
    waivers,
  };
}
