import { stateDirectory } from "../../config/directories.ts";
import { isProven } from "../../core/finding.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Repository } from "../../git/repository.ts";
import { pause } from "../../process/host.ts";
import { readLedger } from "../../review/findings/ledger.ts";
import { type Tally, tallyReviewers } from "../../review/findings/tally.ts";
import { asDecided } from "../../review/findings/waived.ts";
import type { Report } from "../../review/report.ts";
import { type SavedReview, SavedReviews } from "../../review/saved/saved_reviews.ts";
import { type App, repositoryOf } from "../app.ts";
import { type Bar, barOf } from "./bar.ts";

export { mergeReviews } from "./merge.ts";

const POLL_MS = 100;

export interface ReviewSummary
  extends Pick<SavedReview["report"], "id" | "created_at" | "verdict" | "reason" | "harness" | "target"> {
  state: SavedReview["state"];
  status: Report["status"] | null;
  findings: number;
  proven: number;
}

/** This repository's reviews, and how each reviewer's claims fared. */
export async function listReviews(app: App): Promise<{ reviews: ReviewSummary[]; reviewers: Tally[] }> {
  const { reviews, repository } = await reviewsHere(app);
  const asked = reviews.map(({ report }) => report).filter(({ cached }) => !cached);
  const ledger = await readLedger({ host: app.host, repository });
  const reviewers = tallyReviewers(asked, ledger);
  const rows = reviews.map(({ state, report }) => ({
    id: report.id,
    created_at: report.created_at,
    state,
    status: state === "running" ? null : report.status,
    verdict: asDecided(report, ledger).verdict,
    reason: state === "running" ? null : report.reason,
    harness: report.harness,
    target: report.target,
    findings: report.findings.length,
    proven: report.findings.filter(isProven).length,
  }));
  return { reviews: rows, reviewers };
}

/** Without an id, the latest of this repository. */
export async function savedReview(app: App, id?: string): Promise<SavedReview> {
  if (id !== undefined) return await upToDate(app, await (await savedReviews(app)).require(id));
  const [latest] = (await reviewsHere(app)).reviews;
  if (latest) return await upToDate(app, latest);
  throw new Refusal(
    "invalid_config",
    "unknown-id",
    "no review of this repository is saved",
    "Run `nox review`.",
  );
}

export async function savedDiff(app: App, id: string): Promise<string | undefined> {
  return await (await savedReviews(app)).diff(id);
}

/** The review once it has ended, or still running after `timeoutMs`. */
export async function waitForReview(app: App, id: string, timeoutMs?: number): Promise<SavedReview> {
  return await upToDate(app, await settled(app, await savedReviews(app), id, timeoutMs));
}

/** A new threshold replaces the review's own, together with what narrowed that. */
export function barAfterWaiting(saved: SavedReview, asked: Bar): Bar {
  const own = asked.failOn
    ? {}
    : { failOn: saved.fail_on ?? undefined, minSeverity: saved.min_severity ?? undefined };
  return barOf({ ...own, ...asked });
}

/** False if it had already ended. */
export async function cancelReview(app: App, id: string): Promise<boolean> {
  const store = await savedReviews(app);
  const { state, pid } = await store.require(id);
  if (state !== "running") return false;
  // The review's lock is held, so this process id is still the review's own.
  Deno.kill(pid, "SIGTERM");
  return (await settled(app, store, id)).state === "interrupted";
}

/** Dismissals are known only inside the review's repository. */
async function upToDate(app: App, saved: SavedReview): Promise<SavedReview> {
  const repository = await repositoryOf(app).catch(() => undefined);
  if (repository?.commonDir !== saved.repository) return saved;
  const ledger = await readLedger({ host: app.host, repository }).catch(() => []);
  return { ...saved, report: asDecided(saved.report, ledger) };
}

/** An id is enough to find a review, so these also work outside its repository. */
async function savedReviews(app: App): Promise<SavedReviews> {
  const repository = await repositoryOf(app).catch(() => undefined);
  return new SavedReviews(stateDirectory(app.host.env, repository?.root));
}

async function reviewsHere(app: App): Promise<{ reviews: SavedReview[]; repository: Repository }> {
  const repository = await repositoryOf(app);
  const { reviews, warnings } = await new SavedReviews(stateDirectory(app.host.env, repository.root)).list(
    repository.commonDir,
  );
  for (const warning of warnings) app.host.note(`warning: ${warning}`);
  return { reviews, repository };
}

async function settled(
  { host }: App,
  store: SavedReviews,
  id: string,
  timeoutMs = Infinity,
): Promise<SavedReview> {
  for (const end = Date.now() + timeoutMs;; await pause(POLL_MS, host.signal)) {
    const saved = await store.require(id);
    if (saved.state !== "running" || Date.now() >= end) return saved;
  }
}
