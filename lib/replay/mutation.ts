import { buildFailure } from "../checks/build_failure.ts";
import type { Project } from "../checks/project.ts";
import type { CommandRun } from "../checks/results.ts";
import type { Mutation, MutationResult } from "../core/finding.ts";
import { treePath } from "../core/paths.ts";
import { oneLine, tailOf } from "../core/plain_text.ts";
import type { Store } from "../git/store.ts";
import { readSource } from "../languages/read_source.ts";
import { OutputTail } from "../process/output_tail.ts";
import { applyEdits } from "./apply_edits.ts";
import { ranNothing } from "./printed/tally.ts";
import { commandProblem } from "./reproduction_files.ts";

const READ_BYTES = 1024 ** 2;

type Outcome = Pick<MutationResult, "result" | "detail">;

/** Runs the command on the change as it is, and then on a checkout of its own with the edit made and `setup` rerun. */
export async function applyMutation(
  store: Store,
  change: Project,
  open: (tree: string) => Promise<Project>,
  mutation: Mutation,
): Promise<Outcome> {
  const { command, file } = mutation;
  const problem = commandProblem(command);
  if (problem) return couldNotRun(problem);
  const edited = await applyEdits(store, change.checkout.tree, [mutation]);
  if ("problem" in edited) return couldNotRun(edited.problem);

  const [before, after] = [new OutputTail(READ_BYTES), new OutputTail(READ_BYTES)];
  const baseline = await change.run(command, { writes: "discard", onOutput: before.add });
  if (baseline.status !== "passed") {
    return couldNotRun(`it is not green before the edit: ${whyNot(baseline)}`);
  }
  if (ranNothing({ command, output: before.text() })) return couldNotRun("it ran no test");
  await using mutant = await open(edited.tree);
  const run = await mutant.run(command, { writes: "discard", onOutput: after.add });
  if (run.status === "passed") return { result: "stayed-green", detail: null };
  if (run.status !== "failed") return couldNotRun(`after the edit: ${whyNot(run)}`);
  const path = treePath(file) ?? file;
  const parses = async (tree: string): Promise<boolean> =>
    await readSource(path, new TextDecoder().decode(await store.readFile(tree, path, READ_BYTES))) !==
      undefined;
  const unbuilt = buildFailure(after.text(), {
    edited: [path],
    passing: before.text(),
    edit: mutation,
  });
  // A command may print nothing of why it failed.
  const cause = unbuilt ??
    (!await parses(edited.tree) && await parses(change.checkout.tree) && "a syntax error");
  return cause
    ? couldNotRun(`the mutant does not build or load, so it shows nothing: ${cause}`)
    : { result: "red", detail: null };
}

function whyNot({ status, environment, exitCode, output }: CommandRun): string {
  if (status === "timed-out") return "it timed out";
  return environment ?? `it exited ${exitCode}: ${oneLine(tailOf(output, 300))}`;
}

function couldNotRun(detail: string): Outcome {
  return { result: "could-not-run", detail };
}
