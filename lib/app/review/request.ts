import type { Config, StageName } from "../../config/schema.ts";
import { globProblem } from "../../core/globs.ts";
import { escapeName } from "../../core/plain_text.ts";
import { Refusal, UsageError } from "../../core/refusal.ts";
import { listNames } from "../../core/wording.ts";
import type { TargetRequest } from "../../git/change.ts";
import type { Format } from "../../report/formats.ts";
import type { ReviewOptions } from "../../review/options.ts";
import { harnessNames, resolveAgent } from "../../turn/agent.ts";
import type { Harness } from "../../turn/harness.ts";
import type { SandboxFlags, TargetFlags } from "../open_context.ts";
import type { Bar } from "./bar.ts";

/** Each field is the flag of `nox review` with that name. */
export interface ReviewRequest extends Partial<TargetFlags>, SandboxFlags, Bar {
  scope?: "code-diff" | "plan-artifact";
  path?: string;
  /** The plan itself, with `path` as "-". */
  planText?: string;
  withCode?: boolean;
  only?: string[];
  sinceLast?: boolean;
  harness?: string[];
  agent?: string[];
  exclude?: string;
  authoredBy?: string;
  stage?: StageName[];
  focus?: string;
  claims?: string;
  evidence?: string[];
  evidenceStage?: StageName[];
  max?: number;
  showAgentFiles?: boolean;
  /** Only hooks set this. */
  quoteRecords?: boolean;
  execute?: boolean;
  history?: boolean;
  replay?: boolean;
  secondTry?: boolean;
  jobs?: number;
  timeout?: number;
  deadline?: number;
  shard?: { index: number; count: number };
  record?: boolean;
  cached?: boolean;
  detach?: boolean;
  /** Saved with the review, for whoever waits for it. */
  format?: Format;
  keep?: boolean;
  waive?: string[];
}

/** The change that the flags name. Flags that contradict each other are a usage error. */
export function targetRequest(target: string | undefined, flags: ReviewRequest): TargetRequest {
  const { scope, path, planText, withCode, base, pr, staged, untracked, only = [], sinceLast } = flags;
  if (flags.detach && flags.record === false) {
    throw new UsageError("--detach must save the review, which --no-record forbids");
  }
  if (flags.evidenceStage && !flags.evidence) throw new UsageError("--evidence-stage needs --evidence");
  if (scope === "code-diff" && path !== undefined) {
    throw new UsageError("--path goes with --scope plan-artifact");
  }
  if (scope === "plan-artifact" && path === undefined) {
    throw new UsageError("--scope plan-artifact needs --path <file>");
  }
  for (const glob of only) {
    const problem = globProblem(glob);
    if (problem) throw new UsageError(`--only ${escapeName(glob)} ${problem}`);
  }
  if (path === undefined) {
    if (withCode) {
      throw new UsageError("--with-code goes with --path; a change's reviewer always has the code");
    }
    return { target, base, pr, staged, untracked };
  }
  if (staged || sinceLast || only.length > 0) {
    throw new UsageError("--path names one document; leave out --staged, --only and --since-last");
  }
  if ((target ?? base ?? pr) !== undefined) {
    throw new UsageError("--path names one document; leave out the target, --base and --pr");
  }
  return { plan: path, planText, withCode, untracked };
}

/** The flags, with the configuration filling what they leave open. */
export function reviewOptions(
  flags: ReviewRequest,
  config: Config,
  harnesses: readonly Harness[],
): ReviewOptions {
  const known = harnessNames(config, harnesses);
  const refuse = (cause: string, hint: string): never => {
    throw new Refusal(
      "invalid_config",
      "bad-harness",
      cause,
      `${hint} The harnesses are ${listNames(known, 50)}.`,
    );
  };
  const named = [...flags.harness ?? [], ...flags.agent ?? []];
  const specs = named.length > 0 ? named : config.review.harness;
  if (specs.length === 0) {
    refuse("no reviewer was chosen", "Pass --harness <name>, or set [review] harness in nox.toml.");
  }
  const resolved = specs.map((spec) => resolveAgent(spec, config, harnesses));
  const agents = [...new Map(resolved.map((agent) => [agent.label, agent])).values()];

  const exclude = flags.exclude?.trim().toLowerCase();
  const isExcluded = (name: string): boolean => name.toLowerCase() === exclude;
  if (exclude !== undefined && !known.some(isExcluded)) {
    refuse(`--exclude ${escapeName(exclude)} is not a harness`, "Name the one that wrote the change.");
  }
  if (agents.some(({ name }) => isExcluded(name))) {
    refuse(
      `${exclude} is both the reviewer and excluded from reviewing`,
      "Choose another with --harness. A hook can do without one, by --only verify.",
    );
  }

  const stages = [
    ...new Set(flags.stage ?? (config.review.stages?.length ? config.review.stages : ["bugs" as const])),
  ];
  if (flags.evidenceStage && !flags.evidenceStage.some((stage) => stages.includes(stage))) {
    throw new UsageError(`--evidence-stage names none of the stages that run (${stages.join(",")})`);
  }
  const { execute, history, showAgentFiles, focus, claims, evidence, max, replay, jobs, shard, authoredBy } =
    flags;
  return {
    ...{ execute, history, showAgentFiles, focus, claims, evidence, max, replay, jobs, shard, authoredBy },
    agents,
    stages,
    only: flags.only,
    quoteRecords: flags.quoteRecords,
    secondTry: flags.secondTry,
    evidenceStages: flags.evidenceStage,
    timeoutMs: flags.timeout,
  };
}
