import { Buffer } from "node:buffer";
import { stateDirectory } from "../../config/directories.ts";
import { maskCredentials } from "../../core/credentials.ts";
import { allFinished } from "../../core/limiter.ts";
import { oneLine } from "../../core/plain_text.ts";
import { failureOf, messageOf, UsageError } from "../../core/refusal.ts";
import type { Change, TargetRequest } from "../../git/change.ts";
import { diffSize } from "../../git/diff.ts";
import { EmptyChange } from "../../git/resolve_change.ts";
import type { Repository } from "../../git/repository.ts";
import { findCommit } from "../../git/revisions.ts";
import type { Store } from "../../git/store.ts";
import { hasExpired, PAST_DEADLINE } from "../../process/deadline.ts";
import { harnessSandbox } from "../../process/sandbox.ts";
import { assembleReport, blankParts, newReviewId } from "../../review/assemble_report.ts";
import { readLedger } from "../../review/findings/ledger.ts";
import { startOfLast, unreviewedIn } from "../../review/narrow/since_last.ts";
import type { ReviewOptions } from "../../review/options.ts";
import { targetOf } from "../../review/prompt/material.ts";
import type { Report } from "../../review/report.ts";
import { type Agenda, drawUpAgenda } from "../../review/run/agenda.ts";
import { SharedCheckout } from "../../review/run/checkout.ts";
import { cacheKey, rememberedReview } from "../../review/saved/remembered_review.ts";
import { type ReviewRecord, SavedReviews } from "../../review/saved/saved_reviews.ts";
import { sightOf } from "../../review/saved/seen.ts";
import { until } from "../../workspace/context.ts";
import { type App, within } from "../app.ts";
import { openChange, type OpenContext } from "../open_context.ts";
import { reviewOptions, type ReviewRequest, targetRequest } from "./request.ts";

const MAX_KEPT_DIFF_BYTES = 8 * 1024 ** 2;

/** What a command built on `review` changes beyond its flags. */
export interface ReviewPreset {
  /** The command's name in titles. */
  command?: string;
  /** Direct mode: where there is no sandbox, harnesses run with the user's own settings and these arguments. */
  ownArgs?: ReviewOptions["ownArgs"];
}

export interface ReviewResult {
  report: Report;
  diff?: string;
  /** It was refused because the target holds no change at all. */
  empty: boolean;
}

export type ReviewContext = OpenContext & { change: Change };

/** Reviews and saves. Whatever goes wrong, short of a usage error, comes back as a report. */
export async function runReview(
  app: App,
  target: string | undefined,
  flags: ReviewRequest,
  preset: ReviewPreset = {},
  id = newReviewId(),
): Promise<ReviewResult> {
  const bounded = within(app, flags.deadline);
  let context: ReviewContext;
  try {
    context = await openReview(bounded, target, flags, preset);
  } catch (error) {
    return { report: refusalReport(bounded, null, error), empty: error instanceof EmptyChange };
  }
  return await reviewAndSave(bounded, until(context, app.host.signal), flags, preset, id).finally(() =>
    Promise.resolve(context[Symbol.asyncDispose]()).catch((error: unknown) =>
      app.host.note(`nox: ${messageOf(error)}`)
    )
  );
}

export async function openReview(
  app: App,
  target: string | undefined,
  flags: ReviewRequest,
  preset: ReviewPreset,
): Promise<ReviewContext> {
  const request = targetRequest(target, flags);
  const resumes = flags.sinceLast && (request.base ?? request.pr) === undefined && !target?.includes("..");
  const resumed = async (store: Store): Promise<TargetRequest> => {
    const tip = await findCommit(
      store.repository,
      target === undefined || target === "wip" ? "HEAD" : target,
    );
    return { ...request, from: await startOfLast(store, savedFor(app, store.repository), tip) };
  };
  const context = await openChange(app, resumes ? resumed : request, flags);
  const { problem } = harnessSandbox(context.sandbox);
  if (preset.ownArgs && problem !== undefined) {
    context.warnings.push(`there is no sandbox, so this review ran in direct mode: ${problem}`);
    const direct = await app.openSandbox(app.host, "off");
    context.sandbox = context.sandbox.forHarnesses ? { ...context.sandbox, forHarnesses: direct } : direct;
  }
  if (preset.ownArgs && !harnessSandbox(context.sandbox).abilities.limitsFiles) {
    app.host.note("Reviewers run with your own settings and permissions, outside any sandbox.");
  }
  return context;
}

export async function agendaFor(
  app: App,
  context: ReviewContext,
  flags: ReviewRequest,
  { ownArgs }: ReviewPreset,
  checkout?: SharedCheckout,
): Promise<Agenda> {
  const { host, change, workspace, repository } = context;
  const options = { ...reviewOptions(flags, context.config, app.harnesses), ownArgs, deadline: host.signal };
  // A ledger that cannot be read is reported when the review comes to apply it.
  const ledger = await readLedger(context).catch(() => []);
  if (flags.sinceLast) {
    options.unreviewed = await unreviewedIn(
      workspace.store,
      savedFor(app, repository),
      change,
      options,
      ledger,
    );
    if (options.unreviewed === undefined) {
      context.warnings.push(
        `--since-last found no ok review of this branch to build on (of ${options.stages.join(",")}, ` +
          "without --only or --shard, from the files as this base has them), so nothing was taken off",
      );
    }
  }
  return await drawUpAgenda(context, change, options, { ledger, checkout });
}

function savedFor({ host }: App, { root }: Repository): SavedReviews {
  return new SavedReviews(stateDirectory(host.env, root));
}

export function refusalReport(
  { host }: App,
  id: string | null,
  error: unknown,
  context?: ReviewContext,
): Report {
  if (error instanceof UsageError) throw error;
  const failure = hasExpired(host.signal) ? PAST_DEADLINE : host.signal.aborted
    ? {
      status: "error",
      reason: "killed",
      cause: "interrupted",
      detail: "the review was stopped by a signal. Run it again.",
    } as const
    : failureOf(error);
  return assembleReport({
    ...blankParts(id),
    target: context ? targetOf(context.change) : null,
    warnings: context?.warnings ?? [],
    failure: { ...failure, detail: maskCredentials(failure.detail) },
  });
}

/** The signal of `app` ends at the deadline, and that of `context` does not, so that what was found is still saved. */
async function reviewAndSave(
  app: App,
  context: ReviewContext,
  flags: ReviewRequest,
  preset: ReviewPreset,
  id: string,
): Promise<ReviewResult> {
  const { host, repository, change } = context;
  const warnings: string[] = [];
  // git-gud is for a person at a shell, who has no harness of their own to exclude.
  if (flags.exclude === undefined && preset.command === undefined) {
    warnings.push("self-review was not excluded; name the harness that wrote the change with --exclude");
  }
  let savedId: string | null = null;
  const unsaved = (error: unknown): undefined => {
    savedId = null;
    warnings.push(oneLine(`the review was not saved: ${messageOf(error)}`));
  };
  const saved = savedFor(app, repository);
  const keeps = flags.record !== false;

  using stack = new DisposableStack();
  let record: ReviewRecord | undefined;
  try {
    await using checkout = new SharedCheckout(context);
    // An answer from the cache needs none, nor does a shard with no run.
    const ahead = flags.cached || flags.shard ? undefined : checkout;
    const agenda = await agendaFor(app, until(context, app.host.signal), flags, preset, ahead);
    const about = {
      repository: repository.commonDir,
      format: flags.format ?? "text",
      fail_on: flags.failOn ?? null,
      min_severity: flags.minSeverity ?? null,
    };
    record = stack.use(
      keeps ? await saved.begin(id, about, targetOf(change, agenda.material)).catch(unsaved) : undefined,
    );
    if (record) savedId = id;
    const memory = {
      id: savedId,
      cache: flags.cached ? saved : undefined,
      ledger: keeps,
      notes: flags.record === true,
    };
    const [reviewed, sight] = await allFinished([
      rememberedReview(context, agenda, checkout, memory),
      record && sightOf(context.workspace.store, agenda).catch(() => undefined),
    ]);
    const report = (): Report => ({
      ...reviewed,
      id: savedId,
      warnings: [...new Set([...context.warnings, ...warnings, ...reviewed.warnings])],
    });
    const diff = keptDiff(agenda);
    await record?.finish(report(), {
      diff,
      sight,
      cacheKey: reviewed.cached ? undefined : cacheKey(context, agenda),
    })
      .catch(unsaved);
    return { report: report(), diff, empty: false };
  } catch (error) {
    const report = refusalReport(app, savedId, error, context);
    if (!host.signal.aborted) await record?.finish(report, {}).catch(unsaved);
    return { report: { ...report, id: savedId }, empty: error instanceof EmptyChange };
  }
}

function keptDiff({ material: { diff } }: Agenda): string | undefined {
  if (diffSize(diff) > MAX_KEPT_DIFF_BYTES) return undefined;
  return maskCredentials(Buffer.concat(diff.map(({ patch }) => patch)).toString("utf8"));
}
