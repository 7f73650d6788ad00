import { type Finding, type MutationResult, SEVERITIES } from "../../core/finding.ts";
import { count } from "../../core/wording.ts";
import { hasExpired, PAST_DEADLINE } from "../../process/deadline.ts";
import { harnessSandbox } from "../../process/sandbox.ts";
import type { Prover } from "../../replay/prover.ts";
import { runTurn } from "../../turn/run_turn.ts";
import { addUsage } from "../../turn/output/transcript.ts";
import type { Turn, TurnOutcome } from "../../turn/turn.ts";
import type { Context } from "../../workspace/context.ts";
import { claimId } from "../findings/finding_identity.ts";
import { maskMutation } from "../findings/mask_finding.ts";
import { secondTryPrompt } from "../prompt/second_try_prompt.ts";
import { afterSecondTry, secondReply } from "./second_try.ts";
import type { Locator } from "./locate.ts";
import { withDistinctIds } from "../findings/merge_findings.ts";
import { stayedGreenFinding } from "../findings/nox_findings.ts";
import { DEFAULT_MAX_SUGGESTIONS, wallClockMs } from "../options.ts";
import { pairingWarnings } from "./pairing.ts";
import type { Agenda, AgendaRun } from "./agenda.ts";
import type { Claim, Reply } from "./reply.ts";
import type { RunRecord } from "../report.ts";
import { STAGES } from "../prompt/stages.ts";
import { allFinished, type Limiter } from "../../core/limiter.ts";

/** What the runs of one review share. */
export interface Panel {
  context: Context;
  agenda: Agenda;
  checkout: string;
  dependencies: readonly string[];
  reply: Turn<Reply>["reply"];
  /** How long planning and building the checkout took. */
  setupMs: number;
  queue: Limiter;
  locate: Locator;
  /** Undefined when replays are turned off. */
  prover: Prover | undefined;
}

type Checked = Pick<RunRecord, "findings" | "mutations" | "warnings"> & {
  /** The ids of the findings whose reproductions failed through their own fault. */
  mendable: string[];
};

/** Asks one reviewer, then checks what it claims. Replays do not hold up the queue of reviewers. */
export async function executeRun(panel: Panel, run: AgendaRun): Promise<RunRecord> {
  const { agent, label } = run;
  const { outcome, duration_s } = await ask(panel, run, { label, prompt: run.prompt, reply: panel.reply });
  const reply = outcome.status === "ok" ? outcome.value : undefined;
  const checked = reply
    ? await check(panel, run, reply)
    : { findings: [], mutations: [], warnings: [], mendable: [] };

  const record: RunRecord = {
    number: run.number,
    stage: run.stage,
    reviewer: agent.label,
    harness: agent.name,
    harness_version: outcome.harnessVersion,
    verified_against: agent.verifiedAgainst,
    model: outcome.model,
    model_class: agent.modelClass,
    heartbeat: outcome.heartbeat,
    part: run.part,
    parts: run.parts,
    status: outcome.status,
    reason: outcome.status === "ok" ? null : outcome.reason,
    cause: outcome.status === "ok" ? null : outcome.cause,
    detail: outcome.status === "ok" ? null : outcome.detail,
    verdict: reply?.verdict ?? null,
    summary: reply?.summary ?? null,
    findings: checked.findings,
    mutations: checked.mutations,
    raw: outcome.raw,
    containment: outcome.containment,
    usage: outcome.usage,
    duration_s,
    warnings: [
      ...outcome.warnings,
      ...checked.warnings,
      ...pairingWarnings(panel.agenda.options.authoredBy, outcome.model),
    ],
    second_try: null,
  };
  return await withSecondTry(panel, run, record, checked.mendable);
}

/** One more turn for all of a run's mendable findings. Whatever becomes of it, the review stands. */
async function withSecondTry(
  panel: Panel,
  run: AgendaRun,
  record: RunRecord,
  mendable: readonly string[],
): Promise<RunRecord> {
  const { prover, agenda } = panel;
  const sent = record.findings.filter(({ id }) => mendable.includes(id));
  if (prover === undefined || sent.length === 0 || agenda.options.secondTry === false) return record;
  const label = `second try of ${run.label}`;
  const prompt = secondTryPrompt(run.prompt, run.head, sent, run.agent.maxInputBytes);
  const { outcome, duration_s } = await ask(
    panel,
    run,
    { label, prompt, reply: secondReply() },
    record.duration_s,
  );
  const reply = outcome.status === "ok" ? outcome.value : undefined;
  const revised = await afterSecondTry(prover, sent, reply);
  const { status, usage, containment } = outcome;
  return {
    ...record,
    verdict: reply?.verdict === "approve" && revised.some(({ withdrawn }) => withdrawn)
      ? "approve"
      : record.verdict,
    findings: record.findings.map((finding) => revised.find(({ id }) => id === finding.id) ?? finding),
    containment: { ...record.containment, secrets: record.containment.secrets || containment.secrets },
    usage: addUsage(record.usage, usage),
    duration_s: Math.round((record.duration_s + duration_s) * 1000) / 1000,
    warnings: [
      ...new Set([...record.warnings, ...outcome.warnings]),
      ...outcome.status === "ok"
        ? []
        : [`the ${label} failed, so its findings stand as they were: ${outcome.detail}`],
    ],
    second_try: { findings: sent.length, status, usage, duration_s },
  };
}

/** `spent` is how many seconds of the run's wall clock an earlier turn took. */
function ask<T>(
  { context, agenda, checkout, dependencies, setupMs, queue }: Panel,
  { agent, stage }: AgendaRun,
  request: Pick<Turn<T>, "label" | "prompt" | "reply">,
  spent = 0,
): Promise<{ outcome: TurnOutcome<T>; duration_s: number }> {
  const ownArgs = harnessSandbox(context.sandbox).abilities.limitsFiles
    ? undefined
    : agenda.options.ownArgs?.(agent.name);
  return queue(async () => {
    const started = performance.now();
    const ended = await runTurn(context, {
      ...request,
      agent,
      role: "review",
      stage,
      access: agenda.execute ? "execute" : "read",
      checkout,
      dependencies,
      attachments: agenda.attachments,
      timeoutMs: wallClockMs(agenda.options, agent) - setupMs - spent * 1000,
      clockSetting: agenda.options.clockSetting,
      ownSettings: ownArgs && { args: ownArgs },
    });
    const wasCut = ended.status !== "ok" && ended.cause === "interrupted" &&
      hasExpired(agenda.options.deadline);
    const outcome = wasCut ? { ...ended, ...PAST_DEADLINE } : ended;
    const duration_s = Math.round(performance.now() - started) / 1000;
    const ending = outcome.status === "ok" ? "done" : `failed (${outcome.reason})`;
    context.host.progress(request.label, `${ending} after ${Math.round(duration_s)}s`, "done");
    return { outcome, duration_s };
  });
}

async function check(panel: Panel, run: AgendaRun, reply: Reply): Promise<Checked> {
  const { prover, agenda, locate } = panel;
  const warnings = reply.warnings.map((warning) => `${run.label} ${warning}`);
  const most = run.stage === "improve" ? agenda.options.max ?? DEFAULT_MAX_SUGGESTIONS : Infinity;
  const claims = withinLimit(reply.findings, most);
  const dropped = reply.findings.length - claims.length;
  if (dropped > 0) {
    warnings.push(`${run.label} made ${count(dropped, "more suggestion")} than --max ${most} lets through`);
  }
  if (run.stage === "mutate" && reply.mutations.length === 0) {
    warnings.push(`${run.label} proposed no mutation, so no test was shown to bite`);
  }
  const toRerun = prover
    ? reply.mutations.length + claims.filter(({ reproduction }) => reproduction).length
    : 0;
  const progress = (text: string, state?: "done"): void =>
    toRerun > 0 ? panel.context.host.progress(`proofs for ${run.label}`, text, state) : undefined;
  progress(`rerunning ${count(toRerun, "claim")}`);

  const [tried, results] = await allFinished([
    allFinished(claims.map((claim) => findingOf(panel, run, claim))),
    Promise.all(
      reply.mutations.map((mutation): Promise<MutationResult> | MutationResult =>
        prover?.mutate(mutation) ??
          { ...mutation, result: "could-not-run", detail: "replays were turned off" }
      ),
    ),
  ]);
  progress("done", "done");
  const [findings, mutations] = [tried.map(({ finding }) => finding), results.map(maskMutation)];
  for (const mutation of mutations.filter(({ result }) => result === "stayed-green")) {
    const finding = stayedGreenFinding(mutation, run.stage);
    findings.push({ ...finding, ...await locate(finding), reviewers: [run.agent.label] });
  }
  const distinct = withDistinctIds(findings);
  const mendable = distinct.filter((_, at) => tried[at]?.isOwnFault).map(({ id }) => id);
  return { findings: distinct, mutations, warnings, mendable };
}

/** The first `most` claims, and any later one that is too severe to drop. */
function withinLimit(claims: readonly Claim[], most: number): Claim[] {
  return claims.filter(({ severity }, index) =>
    index < most || SEVERITIES.indexOf(severity) < SEVERITIES.indexOf("warn")
  );
}

async function findingOf(
  { locate, prover }: Panel,
  { stage, agent }: AgendaRun,
  claim: Claim,
): Promise<{ finding: Finding; isOwnFault: boolean }> {
  const placed = { ...claim, ...await locate(claim) };
  const tried = claim.reproduction && await prover?.prove(claim.reproduction, claim.fix);
  const finding: Finding = {
    id: claimId(placed),
    origin: "harness",
    stage,
    reviewers: [agent.label],
    ...placed,
    kind: claim.kind ?? STAGES[stage].kind,
    proof: tried?.proof ?? null,
    second_try: null,
    withdrawn: false,
    dismissed: false,
  };
  return { finding, isOwnFault: tried?.isOwnFault ?? false };
}
