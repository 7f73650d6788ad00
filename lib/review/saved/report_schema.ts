import * as z from "zod";
import {
  CONFIDENCES,
  type Finding,
  FIX_RESULTS,
  KINDS,
  type MutationResult,
  PROOF_STATUSES,
  SEVERITIES,
} from "../../core/finding.ts";
import { CAUSES, REASONS } from "../../core/outcome.ts";
import { oneLine, plainText } from "../../core/plain_text.ts";
import { type Report, REPORT_VERSION, type RunRecord } from "../report.ts";

// A report read back may come from another machine, so its text is cleaned again on the way in.
const text = z.string().transform(plainText);
const line = z.string().transform((value) => plainText(value).replaceAll("\n", " "));
const lines = z.array(line);
const observation = z.object({ exit_code: z.number().nullable(), output: text }).nullable();
const status = z.enum(["ok", "error", "indeterminate"]);
const usage = z.object({
  input_tokens: z.number().nullable(),
  output_tokens: z.number().nullable(),
  cost_usd: z.number().nullable(),
});
const stamp = z.enum(["os", "harness", "attested"]).nullable();

// A field with a default is one that the first release did not write.
export const findingSchema: z.ZodType<Finding> = z.object({
  id: line,
  origin: z.enum(["harness", "nox"]),
  stage: line.nullable(),
  reviewers: lines,
  severity: z.enum(SEVERITIES),
  title: line,
  body: text,
  kind: z.enum(KINDS),
  confidence: z.enum(CONFIDENCES),
  file: line.nullable(),
  line_start: z.int().nullable(),
  line_end: z.int().nullable(),
  located: z.boolean(),
  scope: line.nullable().default(null),
  quote: text.nullable(),
  recommendation: text.nullable(),
  reproduction: z.object({
    files: z.array(z.object({ path: z.string(), content: z.string() })),
    command: z.string(),
    expect: text,
  }).nullable(),
  fix: z.array(z.object({ file: z.string(), find: z.string(), replace: z.string() })).nullable().default(
    null,
  ),
  proof: z.object({
    status: z.enum(PROOF_STATUSES),
    command: text,
    change: observation,
    base: observation,
    detail: text.nullable(),
    fix: z.enum(FIX_RESULTS).nullable().default(null),
    fix_detail: text.nullable().default(null),
  }).nullable(),
  second_try: z.object({
    first: z.enum(PROOF_STATUSES),
    result: z.enum(["replaced", "withdrawn", "unchanged"]),
    detail: line.nullable(),
  }).nullable().default(null),
  withdrawn: z.boolean().default(false),
  dismissed: z.boolean(),
  binding: z.literal(true).optional(),
});

const mutation: z.ZodType<MutationResult> = z.object({
  test: line,
  command: text,
  file: z.string(),
  find: z.string(),
  replace: z.string(),
  result: z.enum(["red", "stayed-green", "could-not-run"]),
  detail: text.nullable(),
});

const containment = z.object({
  mechanism: z.enum(["os-sandbox", "tool-removal", "config-deny"]).nullable(),
  write: stamp,
  network: stamp,
  secrets: z.boolean(),
  truncated: z.boolean(),
  read_only: z.boolean(),
  env_scrubbed: z.boolean(),
});

/** The fields that a run and a whole report have in common. */
const outcome = {
  status,
  verdict: z.enum(["approve", "needs-attention"]).nullable(),
  reason: z.enum(REASONS).nullable(),
  cause: z.enum(CAUSES).nullable().default(null),
  detail: line.nullable(),
  summary: text.nullable(),
  findings: z.array(findingSchema),
  mutations: z.array(mutation),
  harness_version: line.nullable(),
  verified_against: line.nullable(),
  model: line.nullable(),
  model_class: line.nullable(),
  raw: text,
  duration_s: z.number(),
  warnings: lines,
};

const run: z.ZodType<RunRecord> = z.object({
  number: z.int(),
  stage: line,
  reviewer: line,
  harness: line,
  heartbeat: z.enum(["events", "bytes"]),
  part: z.int(),
  parts: z.int(),
  ...outcome,
  containment,
  usage,
  second_try: z.object({ findings: z.int(), status, usage, duration_s: z.number() }).nullable().default(null),
});

const narrowed = z.object({ by: lines, since: line.nullable(), left_out: lines, left_out_total: z.int() });

export const reportSchema = z.object({
  version: z.literal(REPORT_VERSION),
  id: line.nullable(),
  created_at: line,
  ...outcome,
  target: z.object({
    label: line,
    base: line,
    head: line,
    files: z.int(),
    lockfiles: lines,
    binaries: lines,
    narrowed: narrowed.nullable().default(null),
  })
    .nullable(),
  runs: z.array(run),
  harness: line.nullable(),
  heartbeat: line.nullable(),
  truncated: z.boolean(),
  containment: containment.extend({
    neutralized: lines,
    neutralized_total: z.int(),
    omitted: lines,
    omitted_total: z.int(),
    filtered: lines,
    filtered_total: z.int(),
  }),
  replayed: z.boolean(),
  shard: z.object({ index: z.int().positive(), count: z.int().positive().max(1000), key: line }).nullable(),
  cached: z.boolean(),
  cost_usd: z.number().nullable(),
}) satisfies z.ZodType<Report>;

export const OTHER_VERSION = "its format is not version 1";

/** Parses stored JSON, or throws an error whose message says in a line what is wrong with it. */
export function parseStored<T>(schema: z.ZodType<T>, json: string): T {
  const { data, error } = schema.safeParse(JSON.parse(json));
  if (error === undefined) return data;
  const [{ path, message } = { path: [], message: "" }] = error.issues;
  throw new Error(
    path[0] === "version" ? OTHER_VERSION : oneLine(`${path.join(".")}: ${message}`, 200),
  );
}
