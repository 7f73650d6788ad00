import * as z from "zod";

export const STAGE_NAMES = ["bugs", "honesty", "improve", "adversarial", "mutate"] as const;
export type StageName = typeof STAGE_NAMES[number];

export const MODEL_CLASSES = ["fast-balanced", "deep-reasoning"] as const;
export type ModelClass = typeof MODEL_CLASSES[number];

const MIN_TIMEOUT_S = 60;

const text = z.string().trim().min(1, "must not be empty");
const argv = z.array(z.string()).min(1, "must name a program");
const positive = z.int().positive();

/** One printable word that cannot be taken for a flag. */
export const word = text.regex(/^[!-,.-~][!-~]*$/, "must be one word that does not start with -");

export const domain = text.toLowerCase().regex(
  /^(?:(?:\*\.)?[a-z0-9_][a-z0-9_.-]*|\[[0-9a-f:.]+\])(?::\d{1,5})?$/,
  'must be "host", "*.host" or "host:port", with no scheme or path',
);

function choice<const T extends readonly [string, ...string[]]>(values: T): z.ZodType<T[number], string> {
  return z.string().trim().toLowerCase().pipe(z.enum(values));
}

function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => typeof value === "string" ? [value] : value, z.array(item));
}

const harness = z.object({
  model: choice(MODEL_CLASSES).optional(),
  timeout: z.number().positive().transform((seconds) => Math.max(seconds, MIN_TIMEOUT_S)).optional(),
  model_literal: word.optional(),
  effort: word.optional(),
  launcher: argv.optional(),
  passthrough: z.array(z.string()).default([]),
  tools_allowed: z.array(text).optional(),
  read_only: z.literal(true).optional(),
  isolation: z.literal("worktree").optional(),
  pass_env: oneOrMore(text.regex(/^[A-Za-z_]\w*$/, "must be a variable's name")).default([]),
  allow_domains: oneOrMore(domain).default([]),
  base_url: text.pipe(z.url({ protocol: /^https?$/ })).optional(),
  command: argv.optional(),
  max_input_bytes: positive.optional(),
});

/** The tables of `nox.toml`, each with its keys and their defaults. `harness` describes one `[harness.NAME]`. */
export const TABLES = {
  review: z.object({
    harness: oneOrMore(text).default([]),
    stages: oneOrMore(choice(STAGE_NAMES)).optional(),
    rules: text.optional(),
    max_prompt_bytes: positive.default(96 * 1024 ** 2),
    max_parts: positive.default(8),
  }),
  harness,
  run: z.object({
    harness: text.optional(),
    reviewer: text.optional(),
    executable: text.optional(),
    max_iterations: positive.max(1000).default(50),
    max_seconds: positive.default(7200),
    max_consecutive_failures: positive.default(5),
    max_turns: positive.default(25),
    max_cost_usd: z.number().positive().optional(),
  }),
  sandbox: z.object({
    mode: choice(["auto", "required", "off"]).default("auto"),
    read: oneOrMore(text.regex(/^(?:\/|~\/)/, "must start with / or ~/")).default([]),
    network: z.boolean().default(false),
    allow_domains: oneOrMore(domain).default([]),
    browser: z.boolean().default(false),
  }),
  checks: z.object({
    setup: text.optional(),
    test: text.optional(),
    lint: text.optional(),
    coverage_floor: z.number().min(0).max(1).default(0.85),
    timeout: z.number().positive().default(900),
  }),
};

export const configSchema = z.object({
  review: TABLES.review.prefault({}),
  harness: z.record(z.string(), harness).default({}),
  run: TABLES.run.prefault({}),
  sandbox: TABLES.sandbox.prefault({}),
  checks: TABLES.checks.prefault({}),
});

/** The settings in force, under the names they have in `nox.toml`. `sandbox.read` has `~` expanded. */
export type Config = z.output<typeof configSchema>;
export type HarnessSettings = z.output<typeof harness>;

export function harnessSettings(config: Config, name: string): HarnessSettings {
  return (Object.hasOwn(config.harness, name) ? config.harness[name] : undefined) ?? harness.parse({});
}
