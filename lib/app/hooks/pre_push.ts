import type { Answer } from "../../hooks/answer.ts";
import { openHookMemory } from "../../hooks/hook_memory.ts";
import { judgePush } from "../../hooks/judge_push.ts";
import { pushedChanges, readRefUpdates } from "../../hooks/pushed_ranges.ts";
import { type App, repositoryOf } from "../app.ts";
import { isInRepository } from "./agents_work.ts";
import { type HookFlags, wantsReview } from "./options.ts";
import { openUnlessEmpty, runHookSteps } from "./steps.ts";

export interface Push {
  remote: string;
  /** What git wrote to the hook. */
  input: string;
  /** The hook lies in a folder that other repositories use too, where nobody asked for it. */
  isShared?: boolean;
  /** Is given each step's report, before its ref is judged. */
  onReport(text: string): void;
}

/** Judges each ref in turn, up to the first that may not be pushed. */
export async function checkPush(
  app: App,
  { remote, input, isShared = false, onReport }: Push,
  flags: HookFlags,
): Promise<{ allowed: boolean; hasFindings: boolean; wasJudged: boolean }> {
  const allow = { allowed: true, hasFindings: false, wasJudged: true };
  const updates = readRefUpdates(input);
  if (updates.length === 0) return allow;
  if (isShared && !isInRepository(app)) {
    app.host.note("nox: not checked: this repository has no working tree");
    return allow;
  }
  const repository = await repositoryOf(app);
  for (const { ref, targets } of await pushedChanges(repository, remote, updates)) {
    const answers = await checkPushed(app, targets, flags);
    for (const { text } of answers) if (text) onReport(text);
    if (answers.length === 0) {
      const why = targets.length === 0 ? "it has no commit of its own" : "its commits change no file";
      if (!ref.startsWith("refs/tags/")) app.host.note(`nox: ${ref}: nothing to review: ${why}`);
      continue;
    }
    const memory = await openHookMemory(app.host.env, repository, `push ${ref}`);
    const { allowed, notes } = judgePush(answers, memory, { maxRounds: flags.maxRounds, isShared });
    await memory.save();
    for (const note of notes) app.host.note(`nox: ${ref}: ${note}`);
    if (!allowed) {
      return {
        allowed,
        hasFindings: answers.some(({ findings }) => findings.length > 0),
        wasJudged: answers.some(({ result }) => result === "no"),
      };
    }
  }
  return allow;
}

/** Every target is reviewed. Only the newest is verified: the tests of an older one may have been mended since. */
async function checkPushed(app: App, targets: readonly string[], flags: HookFlags): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const target of targets) {
    await using context = await openUnlessEmpty(app, { target }, flags);
    if (!context || (answers.length > 0 && !wantsReview(flags, context.config))) continue;
    answers.push(
      ...await runHookSteps(
        app,
        context,
        { target },
        answers.length > 0 ? { ...flags, only: "review" } : flags,
      ),
    );
  }
  return answers;
}
