import { uncommittedChange } from "../../git/change.ts";
import { shortId } from "../../git/revisions.ts";
import { applyGate } from "../engine.ts";
import type { Bench } from "../evidence/bench.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { evidenceOn } from "../evidence/gather.ts";
import { behaviour } from "../gates/behaviour.ts";
import { redTests } from "../gates/red_tests.ts";
import { testsKept } from "../gates/tests_kept.ts";
import type { Complaint } from "../judgement.ts";
import { failuresOf, hasFinished } from "../reading/failures.ts";
import { bringingCommits, type Step } from "./bringing_commits.ts";

/** Each costs a run of the suite, and more. */
const MAX_COMMITS = 2;

/** A change's two ends show nothing of a test that came in one of its commits, and was bent in a later one. */
export async function gatherEarlier(bench: Bench): Promise<Evidence["earlier"]> {
  const { head, fault } = await bench.get("suites");
  if (!hasFinished(head) || fault) return [];
  const found: Evidence["earlier"] = [];
  for (const step of await bringingCommits(bench, MAX_COMMITS)) {
    for (const complaint of await failuresSince(bench, step)) {
      const isNew = found.every((each) => each.complaint.about[0] !== complaint.about[0]);
      if (isNew) found.push({ commit: step.commit, complaint });
    }
  }
  return found;
}

/** What would fail the later work by itself, for tests that do not pass on it as that commit has them. */
async function failuresSince(bench: Bench, { commit, tree }: Step): Promise<Complaint[]> {
  const { store, change: { head, tip }, trials, terms, get } = bench;
  const [commands, suites] = [await get("commands"), await get("suites")];
  const checks = commands.base.test === null ? commands.inForce : commands.base;
  const base = await trials.tests(`commit ${shortId(commit)}`, tree, checks, { isMeantToFail: true });
  if (!hasFinished(base)) return [];
  const files = await store.changedFiles(tree, head.tree);
  const change = uncommittedChange({ label: commit, base: { commit, tree }, tree: head.tree, tip, files });
  const since = evidenceOn({ ...bench, change }, {
    commands: () => ({ ...commands, base: checks }),
    suites: () => ({ ...suites, base }),
  });
  const [run, known] = [(await since("oldForm"))?.run, (await get("oldForm"))?.run];
  if (run?.status !== "failed") return [];
  // The other gates have judged whatever fails as the base has it.
  const failing = new Set(failuresOf(run).keys()).difference(failuresOf(known));
  const isNews = ({ about: [subject = ""] }: Complaint): boolean =>
    failing.has(subject) || (run.tests === null && known?.status !== "failed");
  const judgements = await Array.fromAsync(
    [testsKept, redTests, behaviour],
    (gate) => applyGate(gate, since, terms),
  );
  return judgements.flatMap(({ remarks }) => remarks)
    .flatMap((remark) => remark.level === "fail" && isNews(remark) ? remark : []);
}
