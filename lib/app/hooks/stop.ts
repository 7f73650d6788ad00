import type { Answer } from "../../hooks/answer.ts";
import { openHookMemory } from "../../hooks/hook_memory.ts";
import { judgeStop, readStopEvent, type StopReply } from "../../hooks/judge_stop.ts";
import { sessionStart } from "../../hooks/session_commits.ts";
import { type App, repositoryOf } from "../app.ts";
import { agentsWork, isInRepository } from "./agents_work.ts";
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
    memory.start = await sessionStart(repository, event.transcript_path);
    await memory.save();
  }
  const work = await agentsWork(app, memory.start);
  await using context = work && await openUnlessEmpty(app, work, flags);
  if (!work || !context) return {};
  const { change } = context;
  const check = (): Promise<Answer[]> => runHookSteps(app, context, work, flags);
  const reply = await judgeStop(
    event,
    { trees: `${change.base.tree} ${change.head.tree}`, check },
    memory,
    flags.maxRounds,
  );
  // A round that could not be counted must not be taken, so the reply waits for this.
  await memory.save();
  return reply;
}
