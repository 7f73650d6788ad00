import { NAME_A_CHECK } from "../config/repository_file.ts";
import { allFinished } from "../core/limiter.ts";
import type { Failure } from "../core/outcome.ts";
import { Refusal } from "../core/refusal.ts";
import { unusedWaivers } from "../core/waiver.ts";
import { listNames } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import { requireCodeCanRun } from "../process/sandbox.ts";
import { holdsUntrustedCode } from "../process/sandbox_abilities.ts";
import { unconfinedCaveat } from "../replay/caveats.ts";
import type { Context } from "../workspace/context.ts";
import { findDependencies } from "../workspace/dependencies.ts";
import { absentSubmodules } from "../workspace/submodules.ts";
import { judgeChange } from "./engine.ts";
import { runAhead } from "./evidence/ahead.ts";
import { evidenceOn, type Gatherers } from "./evidence/gather.ts";
import { Trials } from "./evidence/trials.ts";
import { gatherEarlier } from "./history/gather_earlier.ts";
import type { Policy } from "./policy.ts";
import type { Ruling } from "./ruling.ts";
import { type Verification, VERIFICATION_VERSION } from "./verification.ts";

/** The project has no checks, as opposed to checks that could not run. */
export class NothingToRun extends Refusal {}

/** Holds a change to a policy, and reports on it. Refuses when there is nothing to run. */
export async function verifyChange(
  context: Context,
  change: Change,
  policy: Policy,
  own?: Partial<Gatherers>,
): Promise<Verification> {
  const started = performance.now();
  requireCodeCanRun(context.sandbox, "verify");
  const trials = new Trials(context);
  const setting = { context, change, terms: policy, trials };
  const get = evidenceOn(setting, { earlier: gatherEarlier, ...own });
  const [{ inForce: checks }, leftOut] = await allFinished([get("commands"), change.warnings()]);
  if (checks.lint === null && checks.test === null && !policy.task) {
    throw new NothingToRun(
      "invalid_config",
      "no-checks",
      "nothing was checked: no test or lint command was found",
      NAME_A_CHECK,
    );
  }
  await using _early = runAhead(setting, get);
  const rulings = await judgeChange(get, policy);
  const gates = rulings.map(({ gate }) => gate);
  const findings = rulings.flatMap((ruling) => ruling.findings)
    .sort((a, b) =>
      Number(a.dismissed) - Number(b.dismissed) ||
      Number(b.severity === "high") - Number(a.severity === "high")
    );
  const failure = whyUnchecked(rulings);
  const isReached = (row: string): boolean =>
    gates.some(({ name, status }) => name === row && status !== "not-reached");
  const head = isReached("tests") ? (await get("suites")).head : null;
  const caveat = context.sandbox.abilities.replacesRepository
    ? null
    : unconfinedCaveat(context, await findDependencies(context));
  return {
    version: VERIFICATION_VERSION,
    status: failure?.status ?? "ok",
    verdict: failure || gates.some(({ status }) => status === "failed") ? "fail" : "pass",
    reason: failure?.reason ?? null,
    cause: failure?.cause ?? null,
    detail: failure?.detail ?? null,
    target: {
      label: change.label,
      base: change.base.commit ?? change.base.tree,
      head: change.head.commit ?? change.head.tree,
      files: change.files.length,
    },
    checks,
    gates,
    findings,
    skipped: head?.tests?.filter(({ status }) => status === "skipped").map(({ id }) => id) ?? [],
    mutants: isReached("tests_bite") ? await get("mutants") : null,
    runs: trials.record.toSorted((a, b) =>
      Number(b.purpose === "the change") - Number(a.purpose === "the change")
    ),
    sandboxed: holdsUntrustedCode(context.sandbox),
    duration_s: Math.round(performance.now() - started) / 1000,
    warnings: [
      ...context.warnings,
      ...leftOut,
      ...await unjudged(context, change),
      ...caveat ? [caveat] : [],
      ...unusedWaivers(policy.waivers, findings),
    ],
  };
}

/** What a reader could take for checked. */
async function unjudged(context: Context, { omitted, head }: Change): Promise<string[]> {
  const empty = await absentSubmodules(context, head.tree);
  return [
    omitted.length > 0 && `left out of the checkout: ${listNames(omitted)}`,
    empty.length > 0 &&
    `submodule ${listNames(empty, 5)} was empty in the checkout; \`git submodule update --init\` fetches it`,
  ].filter((warning) => warning !== false);
}

/** A gate that did judge and failed is an answer, whatever kept another from judging. Otherwise that is no pass. */
function whyUnchecked(rulings: readonly Ruling[]): Failure | undefined {
  if (rulings.some(({ gate, fault }) => gate.status === "failed" && fault === undefined)) return undefined;
  const fault = rulings.findLast((ruling) => ruling.fault)?.fault;
  if (fault) {
    return {
      status: "error",
      reason: "absent",
      cause: "broken-environment",
      detail: `the checks cannot run on this machine as it is: ${fault}`,
    };
  }
  const stopped = rulings.find(({ gate }) => gate.status === "not-reached")?.gate;
  return stopped && {
    status: "indeterminate",
    reason: "unsupported",
    cause: "gate-not-reached",
    detail: `${stopped.name} was not reached (${
      stopped.reasons.join("; ")
    }). Mend the waived failure, so that the run goes on to its end.`,
  };
}
