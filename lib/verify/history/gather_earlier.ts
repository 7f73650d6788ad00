import { uncommittedChange } from "../../git/change.ts";
import { isAncestor, shortId } from "../../git/revisions.ts";
import { applyGate } from "../engine.ts";
import type { Bench, Gathered } from "../evidence/bench.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { evidenceOn } from "../evidence/gather.ts";
import type { Gate } from "../gate.ts";
import { behaviour } from "../gates/behaviour.ts";
import { redTests } from "../gates/red_tests.ts";
import { shortcuts } from "../gates/shortcuts.ts";
import { testsKept } from "../gates/tests_kept.ts";
import type { Complaint } from "../judgement.ts";
import { patienceAfter } from "../reading/new_tests/bites.ts";
import { failuresOf, hasFinished } from "../reading/failures.ts";
import { bringingCommits, handedStep, type Step } from "./bringing_commits.ts";
import { newsOf } from "./news.ts";

/** Each costs a run of the suite, and more. */
const MAX_COMMITS = 2;

/** A change's two ends show nothing of a test that came in one of its commits, and was bent in a later one. */
export async function gatherEarlier(bench: Bench): Promise<Evidence["earlier"]> {
  const { head, fault } = await bench.get("suites");
  if (!hasFinished(head) || fault) return [];
  const handed = await handedStep(bench);
  const others = (await bringingCommits(bench, MAX_COMMITS)).filter(({ commit }) =>
    commit !== handed?.commit
  );
  const found: Evidence["earlier"] = [];
  for (const step of [...handed ? [handed] : [], ...others]) {
    // A commit that has left the history may have been dropped on purpose.
    const wasHanded = step === handed && await isAncestor(bench.store, step.commit, bench.change.tip ?? "");
    for (const complaint of await failuresSince(bench, step, wasHanded)) {
      const isNew = found.every((each) => each.complaint.about[0] !== complaint.about[0]);
      if (isNew) found.push({ commit: step.commit, complaint, wasHanded });
    }
  }
  return found;
}

/** What would fail the later work by itself, for tests that do not pass on it as that commit has them. */
async function failuresSince(bench: Bench, step: Step, wasHanded: boolean): Promise<Complaint[]> {
  const since = await evidenceSince(bench, step);
  if (!since) return [];
  const failuresAt = async (...gates: Gate[]): Promise<Complaint[]> =>
    (await Array.fromAsync(gates, (gate) => applyGate(gate, since, bench.terms)))
      .flatMap(({ remarks }) => remarks).flatMap((remark) => remark.level === "fail" ? remark : []);
  const redOn = async (get: Gathered): Promise<Set<string>> =>
    new Set(failuresOf((await get("suites")).base).keys());
  // The whole change is already warned of source that knows a test.
  const planted = wasHanded && !(await redOn(since)).isSubsetOf(await redOn(bench.get))
    ? await failuresAt(shortcuts)
    : [];

  if ((await since("oldForm"))?.run.status !== "failed") return planted;
  return [
    ...(await failuresAt(testsKept, redTests, behaviour)).filter(await newsOf(bench, step, since)),
    ...planted,
  ];
}

/** The evidence on the work after a commit, under the whole change's commands. Undefined if that commit's tests do not finish. */
async function evidenceSince(bench: Bench, { commit, tree }: Step): Promise<Gathered | undefined> {
  const { store, change: { head, tip }, trials, get } = bench;
  const [commands, suites] = [await get("commands"), await get("suites")];
  const checks = commands.base.test === null ? commands.inForce : commands.base;
  // A commit may be there to show a hang.
  const options = { isMeantToFail: true, seconds: suites.head ? patienceAfter(suites.head) : undefined };
  const base = await trials.tests(`commit ${shortId(commit)}`, tree, checks, options);
  if (!hasFinished(base)) return undefined;
  const files = await store.changedFiles(tree, head.tree);
  const change = uncommittedChange({ label: commit, base: { commit, tree }, tree: head.tree, tip, files });
  return evidenceOn({ ...bench, change }, {
    commands: () => ({ ...commands, base: checks }),
    suites: () => ({ ...suites, base }),
  });
}
