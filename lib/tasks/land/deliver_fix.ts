import { join } from "node:path";
import { stateDirectory } from "../../config/directories.ts";
import type { Finding } from "../../core/finding.ts";
import { listNames } from "../../core/wording.ts";
import { shortId } from "../../git/revisions.ts";
import { writeAtomically } from "../../process/files.ts";
import { requireFinding, updateLedger } from "../../review/findings/ledger.ts";
import { closedOn, type Work } from "../../review/findings/line_of_work.ts";
import { recheckFindings } from "../../review/findings/recheck.ts";
import type { Context } from "../../workspace/context.ts";
import type { Ending } from "../ending.ts";
import { commitTree } from "./commit.ts";
import { commitMessage } from "./commit_message.ts";
import { type Edits, patchOf } from "../attempt/edits.ts";
import type { Decision } from "../attempt/judge.ts";
import { interference, layEdits, readUserTree, type UserTree } from "./user_tree.ts";

export interface FixJob {
  context: Context;
  finding: Finding;
  /** The tree that the fix was made on. */
  user: UserTree;
}

/** Puts verified edits into the user's files and, given `attempt`, commits them. */
export async function deliverFix(
  job: FixJob,
  edits: Edits,
  { gates, unchecked, warning }: Decision,
  attempt?: readonly [number, number],
): Promise<Ending> {
  const { context, finding: { id, title }, user } = job;
  const { store } = context.workspace;
  const now = await readUserTree(store);
  const disturbed = await interference(store, user, now);
  if (disturbed) {
    const detail = `${disturbed}, so the fix was not applied. Your work is untouched.${await keepPatch(
      job,
      edits,
    )}`;
    return { reason: "error", detail };
  }
  const tree = await store.editTree(attempt ? now.head : now.snapshot, edits.files);
  const notes = { subject: `Fix: ${title}`, gates, unchecked, warning, fields: { finding: id } };
  const commit = attempt && await commitTree(context, now, tree, commitMessage({ ...notes, attempt }));
  if (!commit) await layEdits(store, now.head, edits.files);
  if (warning) context.warnings.push(warning);
  const where = commit ? `in commit ${shortId(commit)}` : "in the working tree";
  const detail = `${id}, ${where}: ${listNames(edits.files.map(({ path }) => path))}`;
  return await closeFinding(context, id, { tip: commit ?? now.head, tree })
    ? { reason: "complete", detail }
    : {
      reason: "blocked",
      detail:
        `One proof is mended (${detail}), but another of the same finding does not pass. Run \`nox fix ${id}\` again.`,
    };
}

/** False if it has other proofs, and they do not all pass. */
async function closeFinding(context: Context, id: string, work: Omit<Work, "branch">): Promise<boolean> {
  const fixed = await requireFinding(context, id);
  if (fixed.joined) return (await recheckFindings(context, [id])).every(({ result }) => result === "fixed");
  const closed = await closedOn(context.workspace.store, fixed, work);
  await updateLedger(
    context,
    (entries) =>
      entries.filter(({ finding, state }) => finding.id === id && state === "open")
        .map((entry) => ({ ...entry, ...closed })),
  );
  return true;
}

/** A fix has no scope of its own and may stand on uncommitted work, so a failed one is never mixed into that. */
export async function giveUpFix(
  job: FixJob,
  edits: Edits,
  cause: string,
): Promise<Ending> {
  const detail = `${job.finding.id} needs a human: ${cause}\nYour files are as they were.${await keepPatch(
    job,
    edits,
  )}`;
  return { reason: "blocked", detail };
}

async function keepPatch(
  { context: { host, repository, workspace }, finding }: FixJob,
  edits: Edits,
): Promise<string> {
  if (edits.files.length === 0) return "";
  const path = join(
    stateDirectory(host.env, repository.root),
    "fixes",
    `${encodeURIComponent(finding.id)}.patch`,
  );
  await writeAtomically(path, await patchOf(workspace.store, edits));
  return ` The agent's edits are in ${path}`;
}
