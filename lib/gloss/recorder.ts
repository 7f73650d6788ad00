import { allFinished, limiter } from "../core/limiter.ts";
import { oneLine } from "../core/plain_text.ts";
import { messageOf } from "../core/refusal.ts";
import type { Change } from "../git/change.ts";
import type { Store } from "../git/store.ts";
import { harnessSandbox } from "../process/sandbox.ts";
import { holdsUntrustedCode } from "../process/sandbox_abilities.ts";
import type { Context } from "../workspace/context.ts";
import { appendNotes } from "./append_notes.ts";
import { GlossProgram } from "./gloss_program.ts";
import { REVIEWS_REF } from "./notes.ts";
import { type Stamp, stampOf } from "./stamp.ts";
import { recordText, type ReviewedRun } from "./record_text.ts";
import { currentHunks, type Subject, subjectsOf } from "./subjects.ts";

const DIFFS_AT_ONCE = 4;

/** git-gloss cannot read a longer line. */
const MAX_RECORD = 8 * 1024 ** 2;

const NO_SNAPSHOT =
  "the review of the uncommitted work was not recorded: git-gloss has no current snapshot of it " +
  "(`git gloss hunks wip` takes one; --no-record skips recording)";

const NOT_CLEAN = "nor were the commits under it recorded as clean: it may have mended what they got wrong";

export interface Recorder {
  /** Safe to call concurrently. A failure is a warning, never an error. */
  record(run: ReviewedRun): Promise<string[]>;
}

/** Stamps the change now, before any reviewer starts, so that a record claims only what was reviewed. */
export async function openRecorder(context: Context, change: Change): Promise<Recorder> {
  const failed = (error: unknown): string[] => [
    `the review was not recorded for git-gloss: ${oneLine(messageOf(error), 700)}`,
  ];
  try {
    const write = await stampedWriter(context, change);
    const inTurn = limiter(1);
    return { record: (run) => inTurn(() => write(run)).catch(failed) };
  } catch (error) {
    return { record: () => Promise.resolve(failed(error)) };
  }
}

async function stampedWriter(context: Context, change: Change): Promise<Recorder["record"]> {
  if (change.kind === "plan") throw new Error("a plan has no commit to hold the record");
  const { store } = context.workspace;
  const all = await subjectsOf(store, change);
  const subjects = all.filter(({ commit, isLeftover }) => commit !== undefined && !isLeftover);
  const warnings = subjects.length < all.length ? [NO_SNAPSHOT] : [];
  if (subjects.length === 0) return () => Promise.resolve(warnings);

  const target = targetOf(change, subjects);
  const { GIT_GLOSS_BIN } = context.host.env;
  const program = GIT_GLOSS_BIN ? new GlossProgram(context, GIT_GLOSS_BIN) : undefined;
  // git-gloss would stamp its stored snapshot, and what is reviewed is the live working tree.
  const stamp = program && change.kind !== "wip"
    ? await program.stamp(target)
    : await stampsOf(store, change, subjects);
  const mode = holdsUntrustedCode(harnessSandbox(context.sandbox)) ? "sandboxed" : "direct";

  return async (run) => {
    if (warnings.length > 0 && run.verdict === "clean") return [...warnings, NOT_CLEAN];
    const { text: findings, items } = recordText(run);
    const review = {
      stage: run.stage,
      agent: run.agent,
      model: run.model ?? undefined,
      mode,
      target,
      findings,
    };
    if (program) await program.record({ ...review, stamp });
    else {await appendNotes(
        store,
        REVIEWS_REF,
        recordLines({ ...review, items, verdict: run.verdict }, stamp),
      );}
    return warnings;
  };
}

function targetOf({ base, tip }: Change, subjects: readonly Subject[]): string {
  const last = subjects.at(-1);
  if (subjects.length === 1) return last?.tree ? "wip" : last?.commit ?? "";
  return `${base.commit}..${last?.tree ? last.commit : tip}`;
}

async function stampsOf(store: Store, change: Change, subjects: Subject[]): Promise<Record<string, Stamp>> {
  const inTurn = limiter(DIFFS_AT_ONCE);
  const stamp = async (subject: Subject): Promise<[string, Stamp]> => [
    subject.commit ?? "",
    stampOf(await currentHunks(store, change, subject), subject.gloss?.annotation),
  ];
  return Object.fromEntries(await allFinished(subjects.map((subject) => inTurn(() => stamp(subject)))));
}

/** One line for each commit: the same review, with that commit's own stamp. */
function recordLines(review: object, stamps: Record<string, Stamp>): Map<string, string> {
  const shared = { review: 1, id: crypto.randomUUID(), at: new Date().toISOString(), ...review };
  return new Map(
    Object.entries(stamps).map(([commit, stamp]) => {
      const line = JSON.stringify({ ...shared, ...stamp });
      if (line.length > MAX_RECORD) throw new Error(`commit ${commit} changes too many lines for one record`);
      return [commit, line];
    }),
  );
}
