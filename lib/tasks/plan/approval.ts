import { join } from "node:path";
import { detectChecks } from "../../checks/detect_checks.ts";
import type { Checks } from "../../checks/results.ts";
import { stateDirectory } from "../../config/directories.ts";
import { sha256 } from "../../core/digest.ts";
import { oneLine } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { listNames } from "../../core/wording.ts";
import { encodeRecords } from "../../git/path_bytes.ts";
import type { Repository } from "../../git/repository.ts";
import { unlessMissing, writeAtomically } from "../../process/files.ts";
import type { Host } from "../../process/host.ts";
import type { Context } from "../../workspace/context.ts";
import type { Journal } from "../log/journal.ts";
import { hashOf, lateChores, type Plan, specHash, writeGlobs } from "./plan.ts";
import { editAdvice, editedPlan, requireUnedited } from "./plan_on_disk.ts";
import { requirePlan } from "../log/queue.ts";
import { unwritableFiles } from "./plan_problems.ts";
import { progressOf, type State, verifiedIds } from "../log/state.ts";
import { unmergedBranch } from "../land/destination.ts";
import { requireWorkingChecks } from "./preflight.ts";
import { Trials } from "../../verify/evidence/trials.ts";
import { requireHead } from "../land/user_tree.ts";

const APPROVE = "`nox approve --by <name>`";

type Clone = { host: Host; repository: Repository };

/** The hash of spec, tasks and checks together. */
export function approvalHash({ config }: Context, plan: Plan, checks: Checks): string {
  return hashOf({ plan, checks, coverage_floor: config.checks.coverage_floor });
}

/** The log travels with the repository, so the approval that counts is kept in the user's state directory. */
export async function grantHere(clone: Clone, hash: string): Promise<void> {
  const record = { version: 1, repository: clone.repository.commonDir, hash };
  await writeAtomically(grantPath(clone, hash), `${JSON.stringify(record)}\n`);
}

export async function isGrantedHere(clone: Clone, hash: string): Promise<boolean> {
  return await unlessMissing(Deno.stat(grantPath(clone, hash))) !== undefined;
}

/** Approves the plan as its files have it, once its checks are seen to run, first taking any edit to them into the log. */
export async function approve(
  context: Context,
  journal: Journal,
  by: string,
): Promise<{ plan: Plan; hash: string; checks: Checks }> {
  const edit = await editedPlan(journal.root, journal.state);
  if (edit && "problems" in edit) throw new Refusal("invalid_config", "bad-input", ...editAdvice(edit));
  const plan = edit?.value ?? requirePlan(journal.state);
  const unwritable = unwritableFiles({
    tasks: plan.tasks.filter(({ id }) => !progressOf(journal.state, id).verified),
  });
  if (unwritable.length > 0) {
    throw new Refusal(
      "invalid_config",
      "bad-input",
      oneLine(unwritable.join("; "), 1000),
      "Take that out of the task's scope in .nox/task_graph.json.",
    );
  }

  const [late] = lateChores(journal.state.plan ?? plan, plan, verifiedIds(journal.state, plan));
  if (late) {
    throw new Refusal("invalid_config", "bad-input", late, "Edit .nox/task_graph.json, and approve again.");
  }
  const tip = (await unmergedBranch(context.repository, journal.state))?.tip ??
    await requireHead(context.repository);
  const checks = await detectChecks(context, tip);
  const hash = approvalHash(context, plan, checks);
  const { approval } = journal.state;
  if (!edit && approval && await isGrantedHere(context, hash)) {
    const cause = `the plan is already approved, by ${oneLine(approval.approved_by)}`;
    throw new Refusal("invalid_config", "wrong-state", cause, "Start it with `nox run`.");
  }
  context.warnings.push(...await ignoredScopes(context.repository, plan));
  if (context.sandbox.problem === undefined) {
    const awaitsPackages = plan.tasks.some(({ install }) => install);
    await requireWorkingChecks(context, new Trials(context), {
      state: journal.state,
      plan,
      tip,
      checks,
      awaitsPackages,
    });
  } else {context.warnings.push(
      `the checks were not tried, because there is no sandbox: ${context.sandbox.problem}`,
    );}
  if (edit) {
    await journal.append(
      { event: "plan_edited", plan, rechecks: true, records: journal.state.plan ? undefined : "apart" },
      by,
    );
  }
  await journal.append({
    event: "plan_approved",
    approved_by: by,
    spec_hash: specHash(plan.spec),
    approval_hash: hash,
  }, by);
  await grantHere(context, hash);
  await journal.project();
  return { plan, hash, checks };
}

async function ignoredScopes({ git }: Repository, { tasks }: Plan): Promise<string[]> {
  const stdin = encodeRecords(tasks.flatMap(writeGlobs));
  const listing = await git.with({ GIT_LITERAL_PATHSPECS: "0" })
    .optional(["check-ignore", "-z", "--stdin"], { stdin });
  const ignored = new Set(listing?.split("\0"));
  return tasks.flatMap((task) => {
    const lost = writeGlobs(task).filter((glob) => ignored.has(glob));
    return lost.length === 0
      ? []
      : `git ignores ${listNames(lost)}, so nothing new that ${task.id} writes there is checked or committed`;
  });
}

/** The plan, if this user has approved it in this clone, as it stands and with these checks. */
export async function requireApproved(context: Context, state: State, checks: Checks): Promise<Plan> {
  await requireUnedited(context.repository.root, state);
  const plan = requirePlan(state);
  if (state.approval === null) {
    throw new Refusal(
      "invalid_config",
      "not-approved",
      "the plan is a draft",
      `Read .nox/task_graph.json, then run ${APPROVE}.`,
    );
  }
  if (await isGrantedHere(context, approvalHash(context, plan, checks))) return plan;
  const cause = await isGrantedHere(context, state.approval.approval_hash)
    ? "the plan or the project's checks have changed since the plan was approved"
    : `the plan was approved by ${oneLine(state.approval.approved_by)}, but not by you in this clone`;
  throw new Refusal(
    "invalid_config",
    "not-approved",
    cause,
    `Read the plan and the checks that \`nox doctor\` shows, then run ${APPROVE}.`,
  );
}

function grantPath({ host, repository }: Clone, hash: string): string {
  const name = sha256(`${repository.commonDir}\0${hash}`);
  return join(stateDirectory(host.env, repository.root), "approvals", `${name}.json`);
}
