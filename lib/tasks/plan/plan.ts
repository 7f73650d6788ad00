import * as z from "zod";
import { sha256 } from "../../core/digest.ts";
import { parseSelector, type Selector } from "../../verify/selector.ts";
import { canonicalJson } from "./canonical_json.ts";

const MAX_TASKS = 1000;
const MAX_LIST = 200;

const id = z.string().trim().regex(/^[A-Za-z0-9][\w.-]{0,39}$/, "must be a short id such as T-0001");
const text = z.string().trim().min(1, "must not be blank").max(4000);
const remark = z.string().trim().max(4000).default("");
const globs = z.array(text.max(300)).max(MAX_LIST).default([]);
const ids = z.array(id).max(MAX_TASKS).default([]);

const requirement = z.object({
  id,
  kind: z.enum(["functional", "non_functional"]).default("functional"),
  statement: text,
  rationale: remark,
  acceptance: z.array(text).max(MAX_LIST).default([]),
  priority: z.enum(["must", "should", "could"]).default("must"),
});

const spec = z.object({
  project: z.object({ name: remark, root_globs: globs }).default({ name: "", root_globs: [] }),
  out_of_scope: z.array(text).max(MAX_LIST).default([]),
  requirements: z.array(requirement).min(1).max(MAX_TASKS),
});

const criterion = z.object({
  id,
  statement: text,
  verified_by: z.object({ kind: z.enum(["test"]).default("test"), selector: text }),
});

/** A key that was added after the first release is optional and has no default, so older plans keep their hashes. */
const task = z.object({
  id,
  type: z.enum(["scaffold", "test_authoring", "implementation", "refactor", "characterize", "docs"]),
  title: text,
  spec_refs: ids,
  depends_on: ids,
  scope: z.object({ writable_globs: globs, creatable_globs: globs, frozen_globs: globs }),
  acceptance_criteria: z.array(criterion).max(MAX_LIST).default([]),
  inherits_criteria_from: ids,
  max_attempts: z.int().min(1).max(20).default(3),
  note: remark,
  rename_tests: z.array(z.object({ from: text, to: text })).max(MAX_LIST).optional(),
  retire_tests: z.array(text).max(MAX_LIST).optional(),
  install: z.object({ packages: z.array(text.max(300)).min(1).max(MAX_LIST), command: text }).optional(),
});

/** What a planner replies and a person approves: the definitions alone, with no progress and no hash. */
export const planSchema = z.object({
  spec,
  tasks: z.array(task).min(1).max(MAX_TASKS),
  questions: z.array(text).max(MAX_LIST).optional(),
});

export type Plan = z.output<typeof planSchema>;
export type Spec = Plan["spec"];
export type Task = Plan["tasks"][number];
export type Criterion = Task["acceptance_criteria"][number];

export function specHash({ requirements, out_of_scope }: Spec): string {
  const byId = requirements.toSorted((a, b) => a.id < b.id ? -1 : 1);
  return hashOf({ requirements: byId, out_of_scope: out_of_scope.toSorted() });
}

export function hashOf(value: unknown): string {
  return `sha256:${sha256(canonicalJson(value))}`;
}

/** The test tasks whose criteria this task inherits. */
export function sourcesOf({ tasks }: Plan, task: Task): Task[] {
  return tasks.filter(({ id }) => task.inherits_criteria_from.includes(id));
}

/** The implementation tasks that inherit this task's criteria. */
export function heirsOf({ tasks }: Plan, task: Task): Task[] {
  return tasks.filter((other) => other.inherits_criteria_from.includes(task.id));
}

/** A task's own criteria, or those it inherits. */
export function criteriaOf(plan: Plan, task: Task): Criterion[] {
  return [task, ...sourcesOf(plan, task)].flatMap((owner) => owner.acceptance_criteria);
}

export function requirementsOf({ spec }: Plan, task: Task): Spec["requirements"] {
  return spec.requirements.filter(({ id }) => task.spec_refs.includes(id));
}

/** What a task has to prove. Progress is worth nothing once this changes. */
export function goalOf(plan: Plan, task: Task): string {
  return hashOf([task.type, criteriaOf(plan, task).map(({ verified_by }) => verified_by.selector)]);
}

/** Why the `finished` tasks cannot be as a revised plan has them: they will not run again to do it. */
export function lateChores(old: Plan, revised: Plan, finished: readonly string[]): string[] {
  const chores = (
    { install, retire_tests = [], rename_tests = [] }: Task,
  ): string[] => [
    ...install?.packages ?? [],
    ...retire_tests,
    ...rename_tests.map(({ from, to }) => `${from} ${to}`),
  ];
  return revised.tasks.filter((task) => {
    const before = old.tasks.find(({ id }) => id === task.id);
    return before && finished.includes(task.id) && goalOf(old, before) === goalOf(revised, task) &&
      chores(task).some((chore) => !chores(before).includes(chore));
  }).map(({ id }) =>
    `${id} is finished, so give the new install, retire_tests or rename_tests to a new task`
  );
}

/** What a task's requirements and criteria say. Work that was verified against other words is stale. */
export function wordingOf(plan: Plan, task: Task): string {
  return JSON.stringify([
    requirementsOf(plan, task).map(({ statement, acceptance }) => [statement, ...acceptance.toSorted()])
      .sort(),
    criteriaOf(plan, task).map(({ statement }) => statement),
  ]).replace(/(?:\s|\\[nrt])+/g, " ");
}

/** The selectors of the tests that a task renames or retires, old names and new. */
export function movedTests({ rename_tests = [], retire_tests = [] }: Task): string[] {
  return [...rename_tests.flatMap(({ from, to }) => [...new Set([from, to])]), ...retire_tests];
}

export function selectorsOf(criteria: readonly Criterion[]): Selector[] {
  return criteria.flatMap(({ verified_by }) => parseSelector(verified_by.selector) ?? []);
}

export function writeGlobs({ scope }: Task): string[] {
  return [...new Set([...scope.writable_globs, ...scope.creatable_globs])];
}
