import { failureOf, messageOf, UsageError } from "../core/refusal.ts";
import type { Waiver } from "../core/waiver.ts";
import { listNames } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import { isTestPath, languageOf } from "../languages/paths.ts";
import { hasExpired, PAST_DEADLINE } from "../process/deadline.ts";
import { dismissalsIn, rememberGateFindings } from "../review/findings/gate_findings.ts";
import { verifyTask } from "../tasks/verify_task.ts";
import { unverified, type Verification } from "../verify/verification.ts";
import { verifyChange } from "../verify/verify_change.ts";
import { type VerifyOptions, verifyPolicy } from "../verify/verify_policy.ts";
import type { Context } from "../workspace/context.ts";
import { type App, within } from "./app.ts";
import { type ContextFlags, openChange, openContext, type TargetFlags } from "./open_context.ts";

export const DEFAULT_MUTATE_SECONDS = 600;

export interface VerifyFlags extends ContextFlags, Partial<TargetFlags> {
  task?: string;
  mutate?: boolean;
  mutateSeconds?: number;
  strict?: boolean;
  /** Bounds the whole call, in milliseconds. */
  deadline?: number;
}

/** Whatever goes wrong, short of a usage error or a signal, comes back as a report. */
export async function verify(
  caller: App,
  target: string | undefined,
  flags: VerifyFlags,
): Promise<Verification> {
  if (flags.task !== undefined && target !== undefined) {
    throw new UsageError("--task checks the working tree; leave out the target");
  }
  const { base, pr, staged, untracked, task, timeout, deadline, mutate, strict = false, ...contextFlags } =
    flags;
  const app = within(caller, deadline);
  const mutateSeconds = flags.mutateSeconds ?? (mutate ? DEFAULT_MUTATE_SECONDS : null);
  const warnings: string[] = [];
  const adjust = (context: Context): Context => {
    warnings.push(...context.warnings);
    if (timeout !== undefined) context.config.checks.timeout = timeout / 1000;
    return context;
  };
  // A check that was cut short has shown nothing, whatever a gate made of it.
  const inTime = (report: Verification): Verification => {
    app.host.signal.throwIfAborted();
    return report;
  };
  try {
    if (task !== undefined) {
      await using context = await openContext(app, contextFlags);
      return inTime(await verifyOneTask(adjust(context), task, strict));
    }
    await using context = await openChange(app, { target, base, pr, staged, untracked }, contextFlags);
    if (target === undefined && base === undefined && !staged) {
      context.warnings.push(...strayWarnings(context.change));
    }
    return inTime(await verifyAndRemember(adjust(context), context.change, { mutateSeconds, strict }));
  } catch (error) {
    if (error instanceof UsageError || caller.host.signal.aborted) throw error;
    return { ...unverified(hasExpired(app.host.signal) ? PAST_DEADLINE : failureOf(error)), warnings };
  }
}

/** A log or a note that lies about makes the default target uncommitted work, and not the commit that was just made. */
function strayWarnings({ kind, files }: Change): string[] {
  const paths = files.map(({ path }) => path);
  if (kind !== "wip" || files.some(({ path, before }) => before || languageOf(path) || isTestPath(path))) {
    return [];
  }
  return [
    `only new files were taken as the change (${
      listNames(paths, 3)
    }); \`nox verify HEAD\` checks the last commit`,
  ];
}

/** Verifies a change under the waivers and dismissals in force, and remembers its findings so that they can be dismissed. */
export async function verifyAndRemember(
  context: Context,
  change: Change,
  options: Omit<VerifyOptions, "waivers">,
): Promise<Verification> {
  const policy = verifyPolicy(
    { ...options, waivers: await waiversIn(context) },
    context.config.checks.coverage_floor,
  );
  const report = await verifyChange(context, change, policy);
  context.host.signal.throwIfAborted();
  if (report.status !== "ok") return report;
  await rememberGateFindings(context, change, report.findings).catch((error: unknown) =>
    report.warnings.push(`the findings were not saved: ${messageOf(error)}`)
  );
  return report;
}

async function verifyOneTask(context: Context, id: string, strict: boolean): Promise<Verification> {
  return await verifyTask(context, id, { strict, waivers: await waiversIn(context) });
}

/** A ledger that cannot be read waives nothing, which errs on the side of failing. */
export async function waiversIn(context: Context): Promise<Waiver[]> {
  const dismissals = await dismissalsIn(context).catch((error: unknown) => {
    context.warnings.push(`dismissals were not applied: ${messageOf(error)}`);
    return [];
  });
  return [...context.waivers, ...dismissals];
}
