import { sha256 } from "../../core/digest.ts";
import type { TargetRequest } from "../../git/change.ts";
import type { Answer } from "../../hooks/answer.ts";
import { openHookMemory } from "../../hooks/hook_memory.ts";
import { judgeStop, readStopEvent, type StopReply } from "../../hooks/judge_stop.ts";
import { sessionStart } from "../../hooks/session_commits.ts";
import { waivedIds } from "../../review/findings/waived.ts";
import { type App, repositoryOf } from "../app.ts";
import type { ReviewContext } from "../review/run_review.ts";
import { isInRepository, workSince } from "./agents_work.ts";
import { handedCommit, withoutOldCautions, workSinceHanding } from "./handed_tests.ts";
import type { HookFlags } from "./options.ts";
import { openUnlessEmpty, runHookSteps } from "./steps.ts";

/** `input` is what the agent's client wrote to the hook. */
export async function checkStop(caller: App, input: string, flags: HookFlags): Promise<StopReply> {
  const event = readStopEvent(input);
  // An agent that is planning may not edit, so it could mend nothing.
  if (event.permission_mode === "plan") return {};
  const app = { ...caller, repoPath: () => event.cwd ?? caller.repoPath() };
  // In direct mode a reviewer has the user's own hooks, and its copy is nobody's work.
  if (`${app.repoPath()}/`.includes(`/nox-${Deno.uid()}/`)) return {};
  if (!isInRepository(app)) return {};
  const repository = await repositoryOf(app);
  const memory = await openHookMemory(app.host.env, repository, `stop ${event.session_id}`);
  if (memory.start === "") {
    Object.assign(memory, await sessionStart(repository, event.transcript_path));
    await memory.save();
  }
  await using stack = new AsyncDisposableStack();
  const opened: { work: TargetRequest; context: ReviewContext }[] = [];
  const open = async (work: TargetRequest | undefined): Promise<void> => {
    const context = work && stack.use(await openUnlessEmpty(app, work, flags));
    if (context) opened.push({ work, context });
  };
  for (const work of await workSince(app, memory)) await open(work);
  if (opened.length === 0) await open(await workSinceHanding(app, memory));
  const [first] = opened;
  if (!first) return {};
  // The longer stretch is reviewed. Only the shorter shows the loss of a test that the conversation itself had added.
  const check = async (): Promise<Answer[]> => {
    const handed = await handedCommit(repository, memory, first.context.change.base.commit);
    let answers: Answer[] = [];
    for (const [at, { work, context }] of opened.entries()) {
      const isLast = at === opened.length - 1;
      if (!isLast && flags.only === "review") continue;
      const now = await runHookSteps(
        app,
        context,
        work,
        isLast ? flags : { ...flags, only: "verify" },
        handed,
      );
      const unsaid = answers.filter(({ result, headline }) =>
        result === "unchecked" && !now.some((each) => each.headline === headline)
      );
      answers = [...unsaid, ...now];
      if (answers.some(({ result }) => result === "no")) break;
    }
    memory.hasPassed ||= answers.findLast(({ step }) => step === "verify")?.result === "pass";
    return await withoutOldCautions(first.context, memory.start, answers);
  };
  const waived = [...await waivedIds(first.context)].sort();
  const trees = [
    ...opened.map(({ context: { change } }) => `${change.base.tree} ${change.head.tree}`),
    // The same files may get another answer once a finding is waived.
    ...waived.length > 0 ? [sha256(waived.join())] : [],
  ].join(" ");
  const reply = await judgeStop(event, { trees, check }, memory, flags.maxRounds);
  // A round that could not be counted must not be taken, so the reply waits for this.
  await memory.save();
  return reply;
}
