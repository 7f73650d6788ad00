import { oneLine } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { runCommand } from "../../tasks/decisions.ts";
import { readLog } from "../../tasks/log/event_log.ts";
import type { Event } from "../../tasks/log/events.ts";
import { Journal } from "../../tasks/log/journal.ts";
import { isSettled, leftRedBy, requirePlan, requireTask, stateOf } from "../../tasks/log/queue.ts";
import { compareStateFiles, writeStateFiles } from "../../tasks/log/rebuild.ts";
import { initialize, RECORDS } from "../../tasks/log/records.ts";
import { isRunning, requestStop } from "../../tasks/log/stop.ts";
import { heirsOf, selectorsOf, sourcesOf, type Task } from "../../tasks/plan/plan.ts";
import { type LoopStatus, loopStatus } from "../../tasks/status.ts";
import { type App, repositoryOf } from "../app.ts";
import { requireWords } from "./words.ts";

const MAX_NOTE = 4000;

export async function initRecords(app: App): Promise<void> {
  const repository = await repositoryOf(app);
  await initialize(repository.root);
  const git = repository.git.with({ GIT_LITERAL_PATHSPECS: "0" });
  if (await git.optional(["check-ignore", RECORDS.log]) === undefined) return;
  const [rule = ""] = (await git.text(["check-ignore", "--verbose", RECORDS.log])).split("\t");
  app.host.note(
    `warning: git ignores ${RECORDS.folder}/ (${
      oneLine(rule)
    }), as Python's usual .gitignore does for another ` +
      "tool of that name. The plan and its log will not be committed, and `git clean -X` would delete them. " +
      `To keep them, end .gitignore with the line !/${RECORDS.folder}/`,
  );
}

export async function taskStatus(app: App): Promise<LoopStatus> {
  return await loopStatus(app.host, await repositoryOf(app));
}

/** Asks for a stop, and returns whether a run is in progress. */
export async function stopRun(app: App): Promise<boolean> {
  const { root } = await repositoryOf(app);
  await requestStop(root);
  return await isRunning(root);
}

/** Reopens a task that is escalated, stale or skipped, and gives it with those that were reopened along with it. */
export async function retryTask(
  app: App,
  id: string,
  text?: string,
): Promise<{ task: Task; others: Task[]; command: string }> {
  const note = text === undefined ? undefined : requireWords("--note", text, MAX_NOTE);
  using journal = await Journal.open((await repositoryOf(app)).root, app.host.signal);
  const { state } = journal;
  const [plan, task] = [requirePlan(state), requireTask(state, id)];
  const standing = stateOf(state, task);
  if (standing !== "escalated" && standing !== "stale" && standing !== "skipped") {
    throw new Refusal(
      "invalid_config",
      "wrong-state",
      `${task.id} is ${standing}, not escalated`,
      "See `nox status`.",
    );
  }
  // Tests and their implementation are done again together.
  const others = standing === "escalated" ? [] : [
    ...sourcesOf(plan, task).filter((source) => /stale|skipped/.test(stateOf(state, source))),
    ...heirsOf(plan, task).filter((heir) => /verified|stale|skipped/.test(stateOf(state, heir))),
  ];
  for (const { id } of [task, ...others]) {
    await journal.append({ event: "task_reopened", task_id: id, note }, "user");
  }
  await journal.project();
  return { task, others, command: runCommand(state) };
}

/** Gives up on a task, and on the implementation of a test task. `red` are the files of tests that stay without one. */
export async function skipTask(
  app: App,
  id: string,
): Promise<{ skipped: string[]; freed: string[]; red: string[]; command: string }> {
  using journal = await Journal.open((await repositoryOf(app)).root, app.host.signal);
  const { state } = journal;
  const [plan, task] = [requirePlan(state), requireTask(state, id)];
  if (isSettled(state, task.id)) {
    throw new Refusal(
      "invalid_config",
      "wrong-state",
      `${task.id} is ${stateOf(state, task)} already`,
      "See `nox status`.",
    );
  }
  const skipped = [task, ...heirsOf(plan, task).filter((heir) => !isSettled(state, heir.id))];
  for (const { id } of skipped) await journal.append({ event: "task_skipped", task_id: id }, "user");
  await journal.project();
  const written = skipped.flatMap((each) => leftRedBy(state, plan, each));
  return {
    command: runCommand(state),
    skipped: skipped.map(({ id }) => id),
    freed: plan.tasks.filter(({ id, depends_on }) =>
      !isSettled(state, id) && skipped.some((each) => depends_on.includes(each.id))
    ).map(({ id }) => id),
    red: [
      ...new Set(selectorsOf(written.flatMap((each) => each.acceptance_criteria)).map(({ file }) => file)),
    ],
  };
}

/** The whole log as it was written, with nothing masked. */
export async function taskEvents(app: App): Promise<Event[]> {
  const events: Event[] = [];
  await readLog((await repositoryOf(app)).root, (event) => events.push(event));
  return events;
}

/** Writes the state files that are missing and, with `write`, those that differ from the log. */
export async function rebuildState(
  app: App,
  { write }: { write?: boolean },
): Promise<{ events: number; matching: string[]; written: string[]; differing: string[] }> {
  const { root } = await repositoryOf(app);
  using journal = await Journal.open(root, app.host.signal);
  const { matching, missing, differing } = await compareStateFiles(root, journal.state);
  const written = write ? [...missing, ...differing] : missing;
  await writeStateFiles(root, journal.state, written);
  return { events: journal.state.events, matching, written, differing };
}
