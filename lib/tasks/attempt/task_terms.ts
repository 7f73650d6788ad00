import type { TestResult } from "../../checks/results.ts";
import type { Reproduction } from "../../core/finding.ts";
import { matcher, normalGlob } from "../../core/globs.ts";
import { treePath } from "../../core/paths.ts";
import type { FileChange } from "../../git/store.ts";
import { isTestPath } from "../../languages/paths.ts";
import { parseSelector, type Selector } from "../../verify/selector.ts";
import type { TaskTerms } from "../../verify/terms.ts";
import { afterMoves, type Moves } from "../gates/moves.ts";
import type { Feature } from "../gates/typos.ts";
import { progressOf, type State } from "../log/state.ts";
import {
  criteriaOf,
  heirsOf,
  movedTests,
  type Plan,
  requirementsOf,
  selectorsOf,
  sourcesOf,
  type Task,
  writeGlobs,
} from "../plan/plan.ts";

/** What the gates of `verify` read, and what only a task's own do. */
export interface AttemptTerms extends TaskTerms {
  /** It is being done again, and no test has been revised for it since it was last verified. */
  restsOnOldWork: boolean;
  /** The plan's type. To the gates of `verify`, each that must leave the tests green is an implementation. */
  kind: Task["type"];
  frozenGlobs: readonly string[];
  moves: Moves;
  /** For a test in a file that may be edited. */
  isFrozenTest(test: TestResult): boolean;
  feature: Feature;
  /** Its tests are being revised, and have an implementation already. */
  mayBeGreen: boolean;
  /** Ids of tests that cannot load until another task's implementation exists. */
  dormant: string[];
}

/** `installed` are the manifests and lockfiles that the task's install command wrote. */
export function taskTerms(
  state: State,
  plan: Plan,
  task: Task,
  installed: readonly string[] = [],
): AttemptTerms {
  const isVerified = ({ id }: Task): boolean => progressOf(state, id).verified !== null;
  const passes = ({ id }: Task) =>
    progressOf(state, id).judgements.filter((judgement) => judgement.event === "task_verified");
  const lastPass = (of: Task): number => passes(of).at(-1)?.seq ?? -1;
  const waiting = plan.tasks.filter((other) => other !== task && !isVerified(other));
  const awaited = waiting.flatMap((other) => sourcesOf(plan, other)).filter((each) =>
    passes(each).length > 0
  );
  const moved = movedTests(task).flatMap((text) => parseSelector(text)?.file ?? []);
  const freed = [...moved, ...installed];
  const [isFrozen, isRevision] = [frozenFor(plan, task), passes(task).length > 0];
  const { reopened, proved, judgements } = progressOf(state, task.id);
  // Only a person can have put a rejected attempt under the next one.
  const objections = judgements.flatMap(({ gates }) => reopened ? gates : [])
    .flatMap(({ name, status, reasons }) => name === "tests" && status === "failed" ? reasons : []);
  const isOwn = (path: string): boolean =>
    !isFrozen({ path, before: ANY_FILE, after: ANY_FILE }) && matcher(writeGlobs(task))(path);
  return {
    kind: task.type,
    type: task.type === "scaffold" || task.type === "test_authoring" ? task.type : "implementation",
    writable: [
      ...isRevision || reopened || proved.length > 0 ? writeGlobs(task) : task.scope.writable_globs,
      ...freed,
    ],
    creatable: [...task.scope.creatable_globs, ...freed],
    planned: plan.tasks.flatMap(writeGlobs),
    frozenGlobs: task.scope.frozen_globs,
    isFrozen: (file) => !freed.includes(file.path) && isFrozen(file),
    isFrozenTest: ({ file }) => task.type === "refactor" || (moved.includes(file) && !isOwn(file)),
    moves: movesOf(task),
    feature: { text: featureText(plan, task), globs: featureGlobs(plan, task) },
    cited: owedBy(state, plan, task),
    awaited: selectorsOf(awaited.flatMap((source) => source.acceptance_criteria)),
    suspended: sourcesOf(plan, task).flatMap(passes).flatMap(({ suspended_tests }) => suspended_tests),
    dormant: awaited.flatMap(passes).flatMap(({ suspended_tests }) => suspended_tests),
    held: selectorsOf(plan.tasks.filter(isVerified).flatMap((other) => criteriaOf(plan, other))),
    proved,
    redBefore: sourcesOf(plan, task).flatMap((source) => passes(source)[0]?.red_before ?? []),
    wasRejectedFor: (id) => objections.some((reason) => reason.includes(`: ${id}: `)),
    mayBeEmpty: reopened || isRevision,
    restsOnOldWork: progressOf(state, task.id).isRedone &&
      sourcesOf(plan, task).every((source) => lastPass(source) < lastPass(task)),
    mayBeGreen: isRevision && heirsOf(plan, task).some((heir) => passes(heir).length > 0),
    reproduction: null,
  };
}

/** The tests that a task cites, as the tasks that were verified after their author have left them. */
function owedBy(state: State, plan: Plan, task: Task): Selector[] {
  const seqOf = ({ id }: Task): number | undefined => progressOf(state, id).verified?.seq;
  return [task, ...sourcesOf(plan, task)].flatMap((author) =>
    plan.tasks.filter((other) => other !== task && (seqOf(other) ?? -1) > (seqOf(author) ?? Infinity)).map(
      movesOf,
    )
      .reduce(afterMoves, selectorsOf(author.acceptance_criteria))
  );
}

const ANY_FILE = { mode: "", id: "" };

/** A fix may change any source and add tests. The tests that exist and the reproduction are frozen. */
export function fixTerms(reproduction: Reproduction): AttemptTerms {
  const own = reproduction.files.map(({ path }) => treePath(path));
  return {
    kind: "implementation",
    type: "implementation",
    writable: ["**"],
    creatable: ["**"],
    planned: [],
    frozenGlobs: [],
    isFrozen: ({ path, before }) => own.includes(path) || (before !== null && isTestPath(path)),
    isFrozenTest: () => false,
    moves: { renamed: [], retired: [] },
    feature: { text: "", globs: [] },
    cited: [],
    awaited: [],
    suspended: [],
    dormant: [],
    held: [],
    proved: [],
    redBefore: [],
    wasRejectedFor: () => false,
    mayBeEmpty: false,
    restsOnOldWork: false,
    mayBeGreen: false,
    reproduction,
  };
}

function movesOf({ rename_tests = [], retire_tests = [] }: Task): Moves {
  return {
    renamed: rename_tests.flatMap((move) => {
      const [from, to] = [parseSelector(move.from), parseSelector(move.to)];
      return from && to ? [{ from, to }] : [];
    }),
    retired: retire_tests.flatMap((text) => parseSelector(text) ?? []),
  };
}

/** What the task's own implementation may write, and the files that other tasks name outright. */
function featureGlobs(plan: Plan, task: Task): string[] {
  const named = plan.tasks.flatMap(writeGlobs).filter((glob) => !/[*?]/.test(normalGlob(glob)));
  return [...heirsOf(plan, task).flatMap(writeGlobs).map(normalGlob), ...named];
}

function featureText(plan: Plan, task: Task): string {
  return [
    ...[task, ...heirsOf(plan, task)].flatMap(({ title, note }) => [title, note]),
    ...requirementsOf(plan, task).flatMap(({ statement, acceptance }) => [statement, ...acceptance]),
    ...task.acceptance_criteria.map(({ statement }) => statement),
  ].join("\n");
}

/** The plan's frozen globs and, whatever those say, the code while tests are written and the tests while code is. */
function frozenFor(plan: Plan, task: Task): TaskTerms["isFrozen"] {
  const isListed = matcher(task.scope.frozen_globs);
  const cited = new Set(
    selectorsOf(plan.tasks.flatMap((each) => each.acceptance_criteria)).map(({ file }) => file),
  );
  // A source file can look like a test, so a plan may free one by naming it outright.
  const isNamed = (path: string): boolean => task.scope.writable_globs.map(normalGlob).includes(path);
  if (task.type !== "test_authoring" && task.type !== "characterize") {
    const isCited = (path: string): boolean => task.type === "implementation" && cited.has(path);
    // A test that came with a refactor says nothing of the behaviour before it.
    return ({ path, before }) =>
      isListed(path) || isCited(path) ||
      ((before !== null || task.type === "refactor") &&
        (cited.has(path) || (isTestPath(path) && !isNamed(path))));
  }
  const heirs = heirsOf(plan, task);
  const [heirWrites, heirFreezes] = [
    heirs.flatMap(writeGlobs),
    heirs.flatMap(({ scope }) => scope.frozen_globs),
  ];
  const [isHeirs, isKeptFromHeir] = [matcher(heirWrites), matcher(heirFreezes)];
  const isCode = ({ path, before }: FileChange): boolean =>
    !cited.has(path) && !isTestPath(path) && (before !== null || (isHeirs(path) && !isKeptFromHeir(path)));
  return (file) => isListed(file.path) || isCode(file);
}
