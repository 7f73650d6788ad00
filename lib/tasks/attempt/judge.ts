import type { Checks, TestRun } from "../../checks/results.ts";
import { coverageHint } from "../../checks/runners/registry.ts";
import { maskCredentials } from "../../core/credentials.ts";
import type { Finding } from "../../core/finding.ts";
import { once } from "../../core/once.ts";
import { oneLine } from "../../core/plain_text.ts";
import { listNames } from "../../core/wording.ts";
import { waivedIds } from "../../review/findings/waived.ts";
import { applyGate, judgeChange } from "../../verify/engine.ts";
import type { Gathered } from "../../verify/evidence/bench.ts";
import type { Suites } from "../../verify/evidence/evidence.ts";
import { evidenceOn } from "../../verify/evidence/gather.ts";
import { shortcuts } from "../../verify/gates/shortcuts.ts";
import { suspendedTests } from "../../verify/gates/tests_kept.ts";
import { failuresOf } from "../../verify/reading/failures.ts";
import { leaving } from "../gates/moves.ts";
import { DORMANT, type TaskGate } from "../log/events.ts";
import type { Session } from "../session.ts";
import { replayed, unmended } from "./earlier_proofs.ts";
import { asChange, type Edits } from "./edits.ts";
import { reviewWork, type WorkReview } from "./review_work.ts";
import { taskGatherers, taskPolicy } from "./task_policy.ts";
import type { AttemptTerms } from "./task_terms.ts";

const MAX_SUMMARY = 400;

/** Edits that are ready for the gates. */
export interface Trial {
  label: string;
  /** The commit under the edits. */
  tip: string;
  edits: Edits;
  terms: AttemptTerms;
  /** What a reviewer is told of the task. */
  focus?: string;
  /** What reviews of earlier attempts proved. */
  proofs: readonly Finding[];
  /** The edits, with what a person has committed to the task's files since its first attempt. */
  byHand?: Edits;
}

/** What the gates made of one attempt. */
export interface Decision {
  gates: TaskGate[];
  /** The first failure on one line; undefined when every gate let the edits through. */
  failure: string | undefined;
  /** The checks as the edited tree defines them. */
  checks: Checks;
  suspended: string[];
  redBefore: string[];
  /** A check cannot run on this machine, so another attempt would fail the same way. */
  isEnvironment: boolean;
  /** Of edits that passed: what nothing could show. */
  unchecked: string;
  /** What the gates warned of, on one line. */
  warning: string;
  review: WorkReview | undefined;
}

/** Holds edits to a task's gates, with the session's reviewer if it has one. */
export async function judgeEdits(
  session: Session,
  { label, tip, edits, terms, focus, proofs, byHand }: Trial,
  loginValues: readonly string[],
): Promise<Decision> {
  const { context, trials, waivers, crew: { reviewer } } = session;
  const change = asChange(edits, label, tip);
  const coverageFloor = context.config.checks.coverage_floor;
  const policy = taskPolicy(terms, { coverageFloor, waivers, isReviewed: reviewer !== null });
  let review: WorkReview | undefined;
  const earlier = once(async () => {
    const waived = await waivedIds(context);
    return await replayed(context, change, proofs.filter(({ id }) => !waived.has(id)));
  });
  const get = evidenceOn({ context, change, terms: policy, trials }, {
    work: () => edits,
    async review() {
      if (!reviewer || terms.type === "test_authoring") return null;
      const { failing } = await earlier();
      if (failing.length > 0) return { reviewer: reviewer.name, findings: failing };
      if (edits.files.length === 0) return null;
      review = await reviewWork(session, reviewer, change, focus);
      return { reviewer: reviewer.name, findings: review.findings };
    },
    ...taskGatherers(terms),
  });
  context.host.progress(label, "running the checks");
  const rulings = await judgeChange(get, policy);

  const mask = (text: string): string => maskCredentials(text, loginValues);
  const leftBehind = edits.ignored.length > 0
    ? [`ignored by git, and so left behind: ${listNames(edits.ignored)}`]
    : [];
  const gates = rulings.map(({ gate: { name, status, reasons, output }, fault }): TaskGate => {
    const cause = fault && !reasons.some((reason) => reason.includes(fault)) ? [fault] : [];
    return {
      name,
      status,
      reasons: [...cause, ...reasons, ...status === "failed" ? leftBehind : []].map(mask),
      ...output && { output: mask(output) },
    };
  });
  const failed = gates.find(({ status }) => status === "failed");
  // It may be a rejected attempt, but a person has taken it, so it only warns.
  const taken = byHand && !failed
    ? (await applyGate(
      shortcuts,
      evidenceOn({ context, change: asChange(byHand, label, tip), terms: policy, trials }),
      policy,
    )).remarks
    : [];
  const cautions = new Set([
    // To go on without the reviewer is a person's choice, and does not make its proof untrue.
    ...failed || proofs.length === 0 ? [] : unmended(await earlier()),
    ...taken.flatMap(({ level, text }) => level === "note" ? [] : text),
    ...rulings.flatMap(({ cautions = [] }) => cautions),
  ]);
  return {
    gates,
    failure: failed && oneLine(`${failed.name}: ${failed.reasons.join("; ")}`, MAX_SUMMARY),
    checks: (await get("commands")).own,
    suspended: failed ? [] : suspendedIds(terms, await get("suites")),
    redBefore: failed ? [] : redInCitedFiles(terms, (await get("suites")).base),
    // A scaffold may be there to mend the checks.
    isEnvironment: terms.type !== "scaffold" && rulings.some(({ fault }) => fault !== undefined),
    unchecked: failed ? "" : await uncheckedIn(terms, get, coverageFloor > 0),
    warning: oneLine(mask([...cautions].join("; ")), MAX_SUMMARY),
    review,
  };
}

function suspendedIds(terms: AttemptTerms, suites: Suites): string[] {
  const leaves = leaving(terms.moves, suites.base?.tests ?? []);
  return suspendedTests(terms, suites).filter((test) => !leaves(test)).map(({ id }) => id);
}

function redInCitedFiles({ kind, cited }: AttemptTerms, base: TestRun | null): string[] {
  const tests = kind === "test_authoring" ? base?.tests ?? [] : [];
  return tests.filter((test) => test.status === "failed" && cited.some(({ file }) => file === test.file))
    .map(({ id }) => id);
}

/** What edits that passed their gates are still not shown to do; empty if nothing. */
async function uncheckedIn(
  { kind, dormant, restsOnOldWork }: AttemptTerms,
  get: Gathered,
  isMeasured: boolean,
): Promise<string> {
  if (restsOnOldWork && (await get("work")).files.length === 0) {
    return "whether its old work meets the new wording, as no file was changed";
  }
  const { head } = await get("suites");
  const hasPassed = head?.tests?.some(({ status }) => status === "passed") ?? head?.status === "passed";
  if (kind !== "test_authoring" && !hasPassed) {
    return head?.status === "failed" && failuresOf(head).size > 0 ? "no test passed" : "no test ran";
  }
  const reported = new Set(head?.tests?.map(({ id }) => id));
  const unrun = kind === "test_authoring" || kind === "docs" ? [] : dormant.filter((id) => !reported.has(id));
  if (unrun.length > 0) return `${listNames(unrun, 3)}, ${DORMANT}`;
  if (kind === "refactor" && !head?.coverage) {
    const remedy = isMeasured ? coverageHint(head?.runners ?? []) : "raise coverage_floor";
    return `whether the tests run the changed lines; to see that, ${remedy}`;
  }
  return kind === "characterize" && await get("mutants") === null ? "whether the tests catch mutants" : "";
}
