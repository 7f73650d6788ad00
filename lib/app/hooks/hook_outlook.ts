import { loadConfig, mergeLayers } from "../../config/load_config.ts";
import { Refusal } from "../../core/refusal.ts";
import { harnessSandbox } from "../../process/sandbox.ts";
import { STAGES } from "../../review/prompt/stages.ts";
import { harnessStatuses } from "../../turn/harness_status.ts";
import type { Surroundings } from "../../turn/setup/honour_setup.ts";
import type { App } from "../app.ts";
import { openContext } from "../open_context.ts";
import { checksState, reviewOutlook } from "../readiness.ts";
import { reviewOptions } from "../review/request.ts";
import { type HookFlags, wantsReview } from "./options.ts";

export interface HookOutlook {
  /** What the hook will do, as configured today. */
  steps: string;
  /** Why it could check nothing as things are, with the remedy. */
  obstacle?: string;
}

/** Refuses a hook that has no sandbox to run code in, or a reviewer that it may not use. */
export async function hookOutlook(
  app: App,
  flags: HookFlags,
  { inRepository, needsChecks }: { inRepository: boolean; needsChecks: boolean },
): Promise<HookOutlook> {
  await using context = inRepository ? await openContext(app, { sandbox: flags.sandbox }) : undefined;
  const around = context ?? await usersSurroundings(app, flags);
  const verifies = flags.only !== "review";
  const review = wantsReview(flags, around.config)
    ? reviewOptions({ ...flags, only: undefined }, around.config, app.harnesses)
    : undefined;

  const needsProofs = flags.failOn === "proven" || flags.failOn === "regression";
  const runsCode = review?.stages.some((name) => STAGES[name].runsCode);
  const problem = (verifies || needsProofs ? around.sandbox.problem : undefined) ??
    (runsCode ? harnessSandbox(around.sandbox).problem : undefined);
  if (problem !== undefined) {
    throw new Refusal(
      "unsupported",
      "no-sandbox",
      `the hook was not installed, since it has to run code and there is no sandbox: ${problem}`,
      "For code you trust, install it with --no-sandbox.",
    );
  }

  const labels = review?.agents.map(({ label }) => label) ?? [];
  const runs = review
    ? `It runs ${verifies ? "`nox verify`, then " : ""}a review by ${labels.join(", ")}.`
    : "It runs `nox verify`. For a review too, install it with --harness <name>.";
  const checks = verifies && context ? await checksState(context, context.loaded.layers) : undefined;
  const steps = [runs, ...checks?.state === "ready" ? checks.caveats : []].join(" ");
  const isExcused = checks?.state === "no-checks" && (review !== undefined || !needsChecks);
  if (checks && checks.state !== "ready" && !isExcused) {
    const orReview = checks.state === "no-checks" ? " Or have it review, with --harness <name>." : "";
    return { steps, obstacle: checks.problem + orReview };
  }
  if (!review) return { steps };
  const chosen = await harnessStatuses(around, app.harnesses, labels);
  const { works, detail } = await reviewOutlook(around, { chosen, all: chosen, stages: review.stages });
  return { steps, obstacle: works === "no" ? `${detail} Or pass --only verify.` : undefined };
}

export async function usersSurroundings(
  { host, openSandbox }: App,
  { sandbox }: { sandbox?: boolean },
): Promise<Surroundings> {
  const config = mergeLayers(host.env, (await loadConfig(host.env)).layers);
  const mode = sandbox === undefined ? config.sandbox.mode : sandbox ? "required" : "off";
  return { host, config, sandbox: await openSandbox(host, mode) };
}
