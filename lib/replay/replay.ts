import type { Project } from "../checks/project.ts";
import type { Observation, Proof, Reproduction } from "../core/finding.ts";
import type { Store } from "../git/store.ts";
import type { Context } from "../workspace/context.ts";
import { unconfinedCaveat } from "./caveats.ts";
import { type Appearance, endedInMisuse, isOwnCrash } from "./printed/printed.ts";
import { ranNothing } from "./printed/tally.ts";
import { collision, malformed, namedSources } from "./reproduction_files.ts";
import { runTwice, type Sighting } from "./sighting.ts";

/** The two checkouts of a change, each built when first asked for. */
export interface Sides {
  change(): Promise<Project>;
  base(): Promise<Project>;
  /** The base with each file that the change moves at its new path too. Undefined if it moves none. */
  movedBase(): Promise<{ project: Project; keepsFolders: boolean } | undefined>;
  /** Set when the change alters dependencies. */
  caveat(): Promise<string | null>;
}

/** What a replay saw, and the line on the machine's state that it ended on, if it ended on one. */
export interface Replayed extends Pick<Proof, "status" | "change" | "base" | "detail"> {
  environment: string | null;
}

/** A saved reproduction was proven once, and the user may since have exported its files into the tree. */
export type Origin = "fresh" | "saved";

const STILL_PRINTS = "it printed the expected text, but exited 0";

const UNPRINTED = "it failed without printing the expected text";

const NOT_PRINTED: Partial<Record<Appearance, string>> = {
  quoted: `${UNPRINTED}, which is in the output only as quoted source code`,
  named: `${UNPRINTED}, which is in the output only as the name of a test, a function or a file`,
};

const TOO_GENERIC = "`expect` is text that other failures print too, so this one may be a mere crash";

const OWN_CRASH = "it crashed in its own code, outside the project's; assert what the call should give";

/** Runs a reproduction twice on the change and, if it shows there, twice on the base. */
export async function replay(
  context: Context,
  sides: Sides,
  reproduction: Reproduction,
  origin: Origin,
): Promise<Replayed> {
  const { store } = context.workspace;
  const isSaved = origin === "saved";
  const refusal = malformed(reproduction) ??
    await collision((await sides.change()).checkout, reproduction, isSaved) ??
    await collision((await sides.base()).checkout, reproduction, isSaved);
  if (refusal) {
    return {
      status: "could-not-run",
      change: null,
      base: null,
      detail: `refused: ${refusal}`,
      environment: null,
    };
  }
  const project = await sides.change();
  const change = await runTwice(
    store,
    project,
    reproduction,
    isSaved ? [] : namedSources(project.checkout, reproduction),
  );
  const { base, note } = change.kind === "shows" ? await onBase(store, sides, reproduction) : {};
  const caveat = await sides.caveat();
  const judged = base ? compare(change, base, reproduction, caveat !== null) : withoutBase(change);
  const paths = project.checkout.entries.map(({ path }) => path);
  const [status, why]: Judgement =
    judged[0] === "new-code" && isOwnCrash(reproduction, change.run.output, paths)
      ? ["could-not-run", OWN_CRASH]
      : judged;
  const detail = [why, note, caveat, unconfinedCaveat(context, project.checkout.dependencies)].filter(
    Boolean,
  );
  return {
    status,
    change: observed(change),
    base: observed(base),
    detail: detail.join("; ") || null,
    environment: base?.kind === "stopped" ? why ?? null : change.run.environment,
  };
}

/** A reproduction that knows a file by its new path cannot load on the base, which would make any old defect look new. */
async function onBase(
  store: Store,
  sides: Sides,
  reproduction: Reproduction,
): Promise<{ base?: Sighting; note?: string }> {
  const base = await runTwice(store, await sides.base(), reproduction);
  if (base.kind === "passes") {
    return { base, note: isPass(base, reproduction) ? undefined : "on the base it ran no test" };
  }
  const moved = /^(?:shows|differs|stopped)$/.test(base.kind) ? undefined : await sides.movedBase();
  const again = moved && await runTwice(store, moved.project, reproduction);
  // In another folder, the move itself may be what breaks a file.
  return again && ((again.kind === "shows" && moved.keepsFolders) || isPass(again, reproduction))
    ? { base: again, note: "the base was given the moved files' new paths" }
    : { base };
}

/** One with no file of its own may ask for a test that only the change has. */
function isPass({ kind, run }: Sighting, { files }: Reproduction): boolean {
  return kind === "passes" && (files.length > 0 || !ranNothing(run));
}

type Judgement = [Proof["status"], string?];

function withoutBase({ kind, run, expect }: Sighting): Judgement {
  if (kind === "passes" && ranNothing(run)) return ["could-not-run", "it ran no test"];
  if (kind === "passes") {
    return ["not-reproduced", expect === "printed" ? STILL_PRINTS : undefined];
  }
  if (kind === "edits") return ["could-not-run", "refused: it rewrites a source file"];
  if (kind === "differs") return ["flaky", "two runs on the change differed"];
  if (kind === "stopped") return ["could-not-run", run.environment ?? "it timed out on the change"];
  return ["could-not-run", run.environment ?? NOT_PRINTED[expect] ?? UNPRINTED];
}

function compare(
  change: Sighting,
  base: Sighting,
  reproduction: Reproduction,
  altersDependencies: boolean,
): Judgement {
  if (base.kind === "differs") return ["flaky", "two runs on the base differed"];
  if (base.kind === "stopped") {
    return ["could-not-run", `on the base, ${base.run.environment ?? "it timed out"}`];
  }
  // Something missing is the change's own fault only if the base does without it and nothing new was declared.
  const { environment } = change.run;
  if (environment && (base.kind !== "passes" || altersDependencies)) return ["could-not-run", environment];

  const status = isPass(base, reproduction)
    ? "regression"
    : base.kind === "shows"
    ? "also-on-base"
    : "new-code";
  if (change.expect !== "generic") return [status];
  // The text says little, so the rest must: a base that passes shows that the calls were right, or one that fails alike.
  const [here, there] = [change, base].map(({ run }) => run.output.replace(/0x\w+|[\d.]+/g, ""));
  const isClear = status === "regression"
    ? !endedInMisuse(change.run.output, reproduction.expect)
    : here === there;
  return isClear ? [status] : ["could-not-run", TOO_GENERIC];
}

function observed(sighting: Sighting | undefined): Observation | null {
  return sighting ? { exit_code: sighting.run.exitCode, output: sighting.run.output } : null;
}
