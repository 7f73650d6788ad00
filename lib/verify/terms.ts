import type { Reproduction } from "../core/finding.ts";
import type { FileChange } from "../git/store.ts";
import type { Rule } from "./judgement.ts";
import type { Selector } from "./selector.ts";

/** The part of a policy that gates and gatherers read. */
export interface Terms {
  /** Whose commands are run. A task's are its own, since `frozen` has let them through. */
  commands: "base" | "own";
  /** The share of changed lines that should run. At 0 nothing is measured. */
  coverageFloor: number;
  /** How long may go to mutants. Null for none. */
  mutateSeconds: number | null;
  /** Rules whose warnings are failures. */
  raised: readonly Rule[] | "all";
  task: TaskTerms | null;
  /** A commit whose tests the change's author was given, and may not bend although the base lacks them. */
  handed?: string;
}

/** What one attempt is held to. A planned task and a fix both come down to this. */
export interface TaskTerms {
  type: "scaffold" | "test_authoring" | "implementation";
  /** Globs for files that exist, and for new ones. */
  writable: readonly string[];
  creatable: readonly string[];
  /** What any task of the plan may write. A module that is missing there is unwritten, not uninstalled. */
  planned: readonly string[];
  isFrozen(file: FileChange): boolean;
  cited: Selector[];
  /** Written and still red, because their implementation is a later task's. */
  awaited: Selector[];
  /** Ids of tests that passed until the cited ones were written. */
  suspended: string[];
  /** What other tasks have proved, and a test task must therefore leave green. */
  held: Selector[];
  /** Cited tests that it proved before the plan gave it more, and that may be green by now. */
  proved: string[];
  /** Ids of tests in the cited files that were red before the cited ones were written. */
  redBefore: string[];
  /** Whether this test's failure has got the task rejected before, so that it is no old one. */
  wasRejectedFor(id: string): boolean;
  /** A person may have done the work already. */
  mayBeEmpty: boolean;
  /** For a fix: what must turn green in place of cited tests. */
  reproduction: Reproduction | null;
}
