import { knownOf } from "../known_findings.ts";
import { currentEnds, type PullRequest } from "./client.ts";
import { keepComment, type Section } from "./comment.ts";
import { type Discussion, readDiscussion } from "./discussion.ts";
import { placeFindings } from "./line_comments.ts";
import { readWaivers } from "./waivers.ts";
import { footerText, sectionText, type Subject } from "./wording.ts";

/** One run of nox on the commit `head`. `key` names its section of the comment. The lines of a merge are not the head's. */
export type Outcome = Subject & Pick<Section, "key" | "head"> & { isMerge?: boolean };

/** Posts the comment and the findings on lines. Either may be refused without costing the other. */
export async function publish(
  pull: PullRequest,
  outcomes: readonly Outcome[],
  settleMs?: number,
): Promise<{ what: string; error: unknown }[]> {
  const refusals: { what: string; error: unknown }[] = [];
  const refused = (what: string) => (error: unknown): undefined => void refusals.push({ what, error });
  const discussion = await readDiscussion(pull).catch(refused("The comment"));
  if (discussion === undefined) return refusals;
  await Promise.all([
    comment(pull, discussion, outcomes, settleMs).catch(refused("The comment")),
    annotateLines(pull, discussion, outcomes).catch(refused("The findings on lines")),
  ]);
  return refusals;
}

async function comment(
  pull: PullRequest,
  discussion: Discussion,
  outcomes: readonly Outcome[],
  settleMs?: number,
): Promise<void> {
  const waivers = await readWaivers(pull, discussion);
  const sections = outcomes.map((outcome): Section => ({
    key: outcome.key,
    head: outcome.head,
    at: Date.now(),
    // Waived ones first: they are the last to be forgotten when room runs out.
    known: (outcome.result?.report.findings ?? []).filter(({ origin }) => origin === "harness")
      .sort((a, b) => Number(b.dismissed) - Number(a.dismissed)).map(knownOf),
    text: sectionText(outcome, waivers.granted),
  }));
  await keepComment(pull, discussion.self, sections, (shown) => footerText(waivers, shown), settleMs);
}

/** GitHub gives the diff of the head alone, so a review of an earlier commit is not placed. */
async function annotateLines(
  pull: PullRequest,
  { lineComments }: Discussion,
  outcomes: readonly Outcome[],
): Promise<void> {
  const { head } = await currentEnds(pull);
  const findings = outcomes.flatMap((outcome) =>
    outcome.head === head && !outcome.isMerge ? outcome.result?.report.findings ?? [] : []
  );
  await placeFindings(pull, head, findings, lineComments);
}
