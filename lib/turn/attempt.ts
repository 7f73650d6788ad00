import { join } from "node:path";
import { allFinished } from "../core/limiter.ts";
import type { Job, JobExit } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { followFile } from "./follow_file.ts";
import type { Harness } from "./harness.ts";
import type { HarnessEvent } from "./harness_event.ts";
import { HarnessOutput } from "./harness_output.ts";
import { promptBytes, writePrompt } from "./prompt_file.ts";
import { readPlantedFile } from "./read_planted_file.ts";
import type { Transcript } from "./transcript.ts";
import type { Prompt } from "./turn.ts";

/** Without the proxy, a model that is thinking cannot be told from a harness that hangs. */
const UNWATCHED_SILENCE_MS = 600_000;

export interface AttemptPlan {
  harness: Harness;
  job: Job;
  report?: string;
  prompt: Prompt;
  transcript: Transcript;
  /** Aborts at the end of the wall clock, and on a termination signal. */
  clock: AbortSignal;
  /** A 401 may be the harness's cue to refresh its token, so it is left to decide. */
  mayRefresh: boolean;
  onActivity(text: string): void;
}

/** One start of a harness, from its prompt to its exit. */
export interface Attempt {
  transcript: Transcript;
  output: HarnessOutput;
  exit: JobExit;
  /** The silence bound, if that is what ended it. */
  silentMs?: number;
}

export async function runAttempt({ sandbox, workspace }: Context, plan: AttemptPlan): Promise<Attempt> {
  const { harness, job, transcript } = plan;
  // Outside the harness's home, so that it cannot swap them for links.
  const folder = await workspace.newDir("streams");
  const files = { stdin: join(folder, "prompt"), stdout: join(folder, "output") };
  await allFinished([
    writePrompt(files.stdin, plan.prompt, harness.quoting),
    Deno.writeFile(files.stdout, new Uint8Array(), { mode: 0o600 }),
  ]);

  const stop = new AbortController();
  const output = new HarnessOutput(harness, transcript, promptBytes(plan.prompt), watcher(plan, stop));
  const withinCaps = (): boolean => {
    if (output.overflow) stop.abort();
    return !output.overflow;
  };

  const isWatched = !harness.decode || (sandbox.confined && job.network !== "open");
  const silenceMs = isWatched ? harness.silenceMs : Math.max(harness.silenceMs, UNWATCHED_SILENCE_MS);
  let openRequests = 0;
  let silentMs: number | undefined;
  const onTraffic = (open: number): void => {
    openRequests = open;
    output.heardAt = performance.now();
  };
  const checkSilence = (): void => {
    if (openRequests > 0 || transcript.openCommands.size > 0) output.heardAt = performance.now();
    if (stop.signal.aborted || performance.now() - output.heardAt < silenceMs) return;
    silentMs = silenceMs;
    stop.abort();
  };

  const running = sandbox.run({ ...job, onTraffic }, {
    signal: AbortSignal.any([plan.clock, stop.signal]),
    files,
    onStderr: (chunk) => (output.addStderr(chunk), withinCaps()),
  });
  const following = followFile(
    files.stdout,
    running,
    (chunk) => (output.addStdout(chunk), withinCaps()),
    checkSilence,
  );
  following.catch(() => stop.abort());
  const [exit] = await allFinished([running, following]);
  output.end();
  const report = plan.report && await readPlantedFile(job.home, plan.report);
  if (report) output.addLine(report);
  return { transcript, output, exit, silentMs };
}

/** Shows what the harness is doing, and stops one that would go on retrying a login that was turned down. */
function watcher(plan: AttemptPlan, stop: AbortController): (event: HarnessEvent) => void {
  let refusalsLeft = plan.mayRefresh ? 2 : 1;
  return (event) => {
    if (event.kind === "tool-start") plan.onActivity(event.summary);
    if (event.kind !== "retrying") return;
    plan.onActivity(`retrying: ${event.error.message}`);
    if (event.error.status !== 401 || --refusalsLeft > 0) return;
    plan.transcript.add({ kind: "failed", error: event.error });
    stop.abort();
  };
}
