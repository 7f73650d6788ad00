import { allFinished, limiter } from "../../core/limiter.ts";
import { once } from "../../core/once.ts";
import type { Failure } from "../../core/outcome.ts";
import { failureOf } from "../../core/refusal.ts";
import type { Change } from "../../git/change.ts";
import type { Prover } from "../../replay/prover.ts";
import { type Context, until } from "../../workspace/context.ts";
import { findDependencies } from "../../workspace/dependencies.ts";
import { assembleReport, blankParts, type ReportParts } from "../assemble_report.ts";
import { SharedCheckout } from "./checkout.ts";
import { executeRun } from "./execute_run.ts";
import { locator } from "./locate.ts";
import { DEFAULT_JOBS, type ReviewOptions } from "../options.ts";
import { type Agenda, drawUpAgenda } from "./agenda.ts";
import { reviewReply } from "./reply.ts";
import type { Report, RunRecord } from "../report.ts";
import { targetOf, withheldOf } from "../prompt/material.ts";

const NOTHING_SHOWN: Failure = {
  status: "error",
  reason: "invalid_config",
  cause: "empty-change",
  detail:
    "nothing to review: every changed file is one that reviewers are not shown. Read the edits yourself, " +
    "or pass --show-agent-files to quote agent files as data.",
};

/** A review that knows nothing of earlier ones and saves nothing. A refusal comes back as a report. */
export async function reviewChange(
  context: Context,
  change: Change,
  options: ReviewOptions,
): Promise<Report> {
  try {
    await using checkout = new SharedCheckout(context);
    const agenda = await drawUpAgenda(context, change, options, { checkout });
    return assembleReport(await conductReview(context, agenda, checkout, null, proverFor(context, agenda)));
  } catch (error) {
    return assembleReport({ ...blankParts(null), target: targetOf(change), failure: failureOf(error) });
  }
}

/** Its code is loaded with the first claim, and many reviews make none. */
export function proverFor(
  context: Context,
  { material: { change }, options }: Agenda,
): Prover | undefined {
  if (options.replay === false || change.kind === "plan") return undefined;
  let opened: Prover | undefined;
  const open = once(async () => {
    const { openProver } = await import("../../replay/prover.ts");
    return opened = openProver(until(context, options.deadline ?? context.host.signal), change);
  });
  return {
    replay: async (reproduction) => await (await open()).replay(reproduction),
    prove: async (...claim) => await (await open()).prove(...claim),
    mutate: async (mutation) => await (await open()).mutate(mutation),
    problem: () => opened?.problem(),
  };
}

/** Carries out every run of the agenda in the one checkout. */
export async function conductReview(
  context: Context,
  agenda: Agenda,
  checkout: SharedCheckout,
  id: string | null,
  prover: Prover | undefined,
): Promise<ReportParts> {
  const { material, options } = agenda;
  const parts: ReportParts = {
    ...blankParts(id),
    target: targetOf(material.change, material),
    shard: options.shard ? { ...options.shard, key: agenda.key } : null,
    otherFindings: agenda.findings,
    withheld: withheldOf(material),
    warnings: agenda.warnings,
  };
  if (material.diff.length === 0) return { ...parts, failure: NOTHING_SHOWN };
  const runs = agenda.runs.length > 0 ? await executeRuns(context, agenda, checkout, prover) : [];
  checkout.release();
  const problem = prover && (context.sandbox.problem ?? prover.problem());
  return {
    ...parts,
    runs,
    replayed: prover !== undefined && problem === undefined,
    warnings: problem
      ? [...agenda.warnings, `reproductions cannot be replayed: ${problem}`]
      : agenda.warnings,
    duration_s: Math.round(performance.now() - agenda.started) / 1000,
  };
}

async function executeRuns(
  context: Context,
  agenda: Agenda,
  shared: SharedCheckout,
  prover: Prover | undefined,
): Promise<RunRecord[]> {
  const { workspace, repository } = context;
  const bounded = until(context, agenda.options.deadline ?? context.host.signal);
  const { change, base, head } = agenda.material;
  const needsDependencies = agenda.execute && (change.kind !== "plan" || change.withCode);
  const reply = reviewReply();
  const [checkout, dependencies] = await allFinished([
    shared.path({ ...agenda, change, trees: () => Promise.resolve({ base, head }) }),
    needsDependencies ? findDependencies(bounded) : [],
  ]);
  const panel = {
    context: bounded,
    agenda,
    checkout,
    dependencies,
    reply,
    prover,
    setupMs: performance.now() - agenda.started,
    queue: limiter(agenda.options.jobs ?? DEFAULT_JOBS),
    locate: locator(workspace.store, head.tree, [checkout, repository.root]),
  };
  return await allFinished(agenda.runs.map((run) => executeRun(panel, run)));
}
