import type { Waiver } from "../../core/waiver.ts";
import type { Gatherers } from "../../verify/evidence/gather.ts";
import { defineGate, type Gate } from "../../verify/gate.ts";
import { behaviour } from "../../verify/gates/behaviour.ts";
import { coverage, UNCOVERED, UNMEASURED } from "../../verify/gates/coverage.ts";
import {
  greenCriteria,
  pinnedCriteria,
  redCriteria,
  revisedCriteria,
  someRed,
} from "../../verify/gates/criteria.ts";
import { frozen } from "../../verify/gates/frozen.ts";
import { hollowTests } from "../../verify/gates/hollow_tests.ts";
import { leftovers } from "../../verify/gates/leftovers.ts";
import { lint } from "../../verify/gates/lint/lint.ts";
import { mutants } from "../../verify/gates/mutants.ts";
import { reproduction, review } from "../../verify/gates/proofs.ts";
import { redTests } from "../../verify/gates/red_tests.ts";
import { scope } from "../../verify/gates/scope.ts";
import { shortcuts } from "../../verify/gates/shortcuts.ts";
import { EXCLUDED, SUPPRESSED, suppressions } from "../../verify/gates/lint/suppressions.ts";
import { tests } from "../../verify/gates/tests.ts";
import { testsKept } from "../../verify/gates/tests_kept.ts";
import { notApplicable } from "../../verify/judgement.ts";
import type { Policy } from "../../verify/policy.ts";
import { soundTests } from "../gates/cited_tests.ts";
import { lintBeforeCode } from "../gates/early_lint.ts";
import { following, movedAsPlanned } from "../gates/moved_tests.ts";
import { oldTestsWhole } from "../gates/old_tests.ts";
import { pinnedMutants } from "../gates/pinned_mutants.ts";
import { mutantsCaught, onlyDocumentation, safetyNet } from "../gates/task_types.ts";
import { GATE_NAMES, type TaskGate } from "../log/events.ts";
import type { AttemptTerms } from "./task_terms.ts";

export interface TaskSetting {
  coverageFloor: number;
  waivers: readonly Waiver[];
  isReviewed: boolean;
}

const noCode = defineGate([], () => notApplicable("the task changes no code"));

/** The gates of one attempt. Those after the first failure are not reached. */
export function taskPolicy(
  task: AttemptTerms,
  { coverageFloor, waivers, isReviewed }: TaskSetting,
): Policy<TaskGate["name"]> {
  const { kind, moves } = task;
  const changesCode = kind !== "characterize" && kind !== "docs";
  const gates: Record<TaskGate["name"], readonly Gate[]> = {
    scope: [scope],
    frozen: [frozen],
    lint: [kind === "test_authoring" ? lintBeforeCode : lint, suppressions],
    tests: [
      ...[tests, leftovers, ...[testsKept, redTests, behaviour].map((gate) => following(moves, gate))],
      movedAsPlanned(moves, task.isFrozenTest, kind === "refactor"),
      ...kind === "test_authoring" || kind === "characterize" ? [oldTestsWhole(moves)] : [],
      ...kind === "test_authoring" && !task.mayBeGreen ? [someRed] : [],
    ],
    criteria: criteriaGates(task),
    coverage: [changesCode ? coverage : noCode],
    review: [review],
  };
  const names = GATE_NAMES.filter((name) => name !== "review" || isReviewed);
  return {
    rows: names.map((name, at) => ({ name, gates: gates[name], after: names.slice(0, at) })),
    commands: "own",
    coverageFloor: changesCode ? coverageFloor : 0,
    mutateSeconds: null,
    // Nobody reads a warning before the commit. A fix has its reproduction for evidence, so its coverage only warns.
    raised: task.reproduction ? [SUPPRESSED] : [SUPPRESSED, UNCOVERED, UNMEASURED, EXCLUDED],
    task,
    waivers,
  };
}

/** A characterization changes no source, so its mutants are of the code that it freezes. */
export function taskGatherers({ kind, frozenGlobs }: AttemptTerms): Partial<Gatherers> {
  return kind === "characterize" ? { mutants: (bench) => pinnedMutants(bench, frozenGlobs) } : {};
}

function criteriaGates(task: AttemptTerms): Gate[] {
  switch (task.kind) {
    case "test_authoring":
      return [task.mayBeGreen ? revisedCriteria : redCriteria, soundTests(task.feature)];
    case "characterize":
      return [pinnedCriteria, soundTests(task.feature), mutantsCaught, mutants];
    case "refactor":
      return [safetyNet, shortcuts];
    case "docs":
      return [onlyDocumentation];
    default:
      return [task.reproduction ? reproduction : greenCriteria, shortcuts, hollowTests];
  }
}
