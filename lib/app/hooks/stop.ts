import { sha256 } from "../../core/digest.ts";
import type { Answer } from "../../hooks/answer.ts";
import { openHookMemory } from "../../hooks/hook_memory.ts";
import { judgeStop, readStopEvent, type StopReply } from "../../hooks/judge_stop.ts";
import { sessionStart } from "../../hooks/session_commits.ts";
import { waivedIds } from "../../review/findings/waived.ts";
import { type App, repositoryOf } from "../app.ts";
import type { ReviewContext } from "../review/run_review.ts";
import { isInRepository, type Work, workSince } from "./agents_work.ts";
import type { HookFlags } from "./options.ts";
import { openUnlessEmpty, reviewStep, verifyStep } from "./steps.ts";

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
  const { branch, longer, parts } = await workSince(app, memory);
  const opened: { work: Work; context: ReviewContext }[] = [];
  for (const work of [branch, ...flags.only === "review" ? [] : parts, ...longer ? [longer] : []]) {
    const context = stack.use(await openUnlessEmpty(app, work, flags));
    if (context) opened.push({ work, context });
  }
  const [first] = opened;
  if (!first) return {};
  // Each stretch is verified, and the longest reviewed.
  const check = async (): Promise<Answer[]> => {
    const answers = new Map<string, Answer>();
    for (const { context } of flags.only === "review" ? [] : opened) {
      const answer = await verifyStep(context, flags);
      answers.set(answer.headline, answer);
      if (answer.result === "no") return [...answers.values()];
    }
    const whole = opened.findLast(({ work }) => !parts.includes(work));
    return [...answers.values(), ...whole ? await reviewStep(app, whole.context, whole.work, flags) : []];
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
