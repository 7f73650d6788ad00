import * as z from "zod";
import { findingSchema } from "../../review/saved/report_schema.ts";
import { planSchema } from "../plan/plan.ts";

export const LOG_VERSION = 1;

export const GATE_NAMES = ["scope", "frozen", "lint", "tests", "criteria", "coverage", "review"] as const;
export const OUTCOMES = ["completed", "blocked", "scope_insufficient", "test_wrong"] as const;
export const BLOCKER_CATEGORIES = [
  "ambiguous_task",
  "missing_dependency",
  "environment_broken",
  "contradictory_rules",
] as const;

const text = z.string();
const amount = z.int().nonnegative();
const objectId = text.regex(/^[0-9a-f]{40,64}$/);

/** The folder of one iteration. It becomes a path, so a log from elsewhere may not choose it freely. */
export const iterationId = text.regex(/^[\w-]{1,64}\/iterations\/\d{4}$/);
const cost = z.number().nullable();
/** Set on a plan whose records stay out of its tasks' commits. Plans of the first release lack it. */
const records = z.literal("apart").optional();

/** The findings that nox reproduced, to be replayed on later work. */
const proofs = z.array(findingSchema).optional();

const gate = z.object({
  name: z.enum(GATE_NAMES),
  status: z.enum(["passed", "warned", "failed", "not-applicable", "not-reached"]),
  reasons: z.array(text),
  output: text.optional(),
});

const judgement = {
  task_id: text,
  attempt: amount,
  proof_id: iterationId,
  gates: z.array(gate),
  review_cost_usd: cost,
  /** How the iteration's time divides: the agents' turns, the project's checks, and nox's own work. */
  timing_ms: z.object({ agent: amount, checks: amount, nox: amount }),
};

const envelope = { version: z.literal(LOG_VERSION), seq: amount, ts: text, actor: text };

function event<Name extends string, Shape extends z.ZodRawShape>(
  name: Name,
  shape: Shape,
): z.ZodObject<typeof envelope & { event: z.ZodLiteral<Name> } & Shape> {
  return z.object({ ...envelope, event: z.literal(name), ...shape });
}

/** How `unchecked` ends where tests wait for a later task. */
export const DORMANT = "which cannot load until another task is done";

/** The reason of an escalation that takes a task's verification back. */
export const UNDONE = "undone";

/** Every kind of line in `events.jsonl`. */
export const eventSchema = z.discriminatedUnion("event", [
  event("plan_generated", { plan: planSchema, source: text, harness: text, cost_usd: cost, records }),
  event("plan_edited", {
    plan: planSchema,
    amendment: text.optional(),
    cost_usd: cost.optional(),
    records,
    /** Verified tasks that it rewords are stale. An edit by the first release kept them as they were. */
    rechecks: z.literal(true).optional(),
  }),
  event("plan_approved", { approved_by: text, spec_hash: text, approval_hash: text }),
  event("run_started", {
    run_id: text,
    base_commit: objectId,
    harness: text,
    reviewer: text.nullable(),
    budget: z.record(text, z.number().nullable()),
    branch: text.optional(),
    /** Those of its flags that the next run is likely to want too. */
    flags: z.array(text).optional(),
  }),
  event("run_waiting", { until: text, detail: text }),
  /** The review of the whole result. `tree` is the project without nox's records. */
  event("plan_reviewed", {
    tree: objectId,
    reviewer: text,
    proven: z.array(z.object({ id: text.optional(), title: text, detail: text })),
    unproven: z.array(text),
    proofs,
    cost_usd: cost,
  }),
  event("run_ended", { run_id: text, reason: text, detail: text, counts: z.record(text, amount) }),
  event("run_aborted", { run_id: text }),
  event("task_claimed", { task_id: text, attempt: amount, base_commit: objectId }),
  event("prompt_dispatched", { task_id: text, prompt_path: text, prompt_sha256: text }),
  event("turn_completed", {
    task_id: text,
    outcome: text,
    summary: text,
    cost_usd: cost,
    /** A limit cut the turn off, and the next attempt continues from its edits. */
    unfinished: z.boolean().optional(),
  }),
  event("task_verified", {
    ...judgement,
    gates_passed: z.array(text),
    base_commit: objectId,
    /** What to commit, less nox's records. Its objects are in the repository before this line is written. */
    tree: objectId,
    message: text,
    /** Tests that passed, and cannot load until the implementation exists. It has to bring them back. */
    suspended_tests: z.array(text),
    /** Of a test task: the tests of its cited files that were red before it. */
    red_before: z.array(text).optional(),
    /** What nothing could show. */
    unchecked: text.optional(),
    warning: text.optional(),
  }),
  event("task_committed", { task_id: text, commit: objectId, duration_ms: amount }),
  event("task_rejected", {
    ...judgement,
    failed_gates: z.array(text),
    attempts_remaining: amount,
    proofs,
    summary: text,
  }),
  event("task_escalated", {
    task_id: text,
    reason: text,
    category: text.nullable(),
    detail: text,
    /** Of a task that was parked: where its edits are, or null for none. Otherwise they are in the user's files. */
    patch: text.nullish(),
    cost_usd: cost.optional(),
  }),
  /** An implementer holds the tests of `authors` to be wrong, and they go back there. */
  event("test_disputed", { task_id: text, authors: z.array(text), reason: text }),
  /** A stale task was checked against its new wording, and holds. */
  event("task_confirmed", { task_id: text, reviewer: text, cost_usd: cost }),
  event("task_skipped", { task_id: text }),
  /** The task goes back into the queue and is charged nothing. */
  event("task_released", { task_id: text, reason: text }),
  event("task_reopened", { task_id: text, note: text.optional() }),
]);

export type Event = z.output<typeof eventSchema>;
export type EventOf<Name extends Event["event"]> = Extract<Event, { event: Name }>;

/** An event before the writer stamps it. */
export type NewEvent<E = Event> = E extends Event ? Omit<E, keyof typeof envelope> : never;

export type JudgementFields = z.output<z.ZodObject<typeof judgement>>;

export type TaskGate = z.output<typeof gate>;

/** The verdict on one attempt. */
export type Judgement = EventOf<"task_verified" | "task_rejected">;
