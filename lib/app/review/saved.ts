import { stateDirectory } from "../../config/directories.ts";
import { isProven } from "../../core/finding.ts";
import { Refusal } from "../../core/refusal.ts";
import { listNames } from "../../core/wording.ts";
import type { Repository } from "../../git/repository.ts";
import { pause } from "../../process/host.ts";
import { readLedger } from "../../review/findings/ledger.ts";
import { type Tally, tallyReviewers } from "../../review/findings/tally.ts";
import { decidedSince } from "../../review/findings/waived.ts";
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
  const reviewers = tallyReviewers(asked, await readLedger({ host: app.host, repository }));
  const rows = reviews.map(({ state, report }) => ({
    id: report.id,
    created_at: report.created_at,
    state,
    status: state === "running" ? null : report.status,
    verdict: report.verdict,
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
  if (id !== undefined) return await (await savedReviews(app)).require(id);
  const [latest] = (await reviewsHere(app)).reviews;
  if (latest) return latest;
  throw new Refusal(
    "invalid_config",
    "unknown-id",
    "no review of this repository is saved",
    "Run `nox review`.",
  );
}

/** A review is shown as it was saved. Later dismissals are known only inside its repository. */
export async function noteLaterDecisions(app: App, saved: SavedReview): Promise<void> {
  const repository = await repositoryOf(app).catch(() => undefined);
  if (repository?.commonDir !== saved.repository) return;
  const news = decidedSince(saved.report, await readLedger({ host: app.host, repository }).catch(() => []));
  if (news.length === 0) return;
  app.host.note(
    `warning: this is the review as it was saved, and since then ${
      listNames(news)
    }; \`nox findings list\` shows what is open`,
  );
}

export async function savedDiff(app: App, id: string): Promise<string | undefined> {
  return await (await savedReviews(app)).diff(id);
}

/** The review once it has ended, or still running after `timeoutMs`. */
export async function waitForReview(app: App, id: string, timeoutMs?: number): Promise<SavedReview> {
  return await settled(app, await savedReviews(app), id, timeoutMs);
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
