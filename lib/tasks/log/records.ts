import { join } from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { isWorkRecord } from "../../git/nox_records.ts";
import { unlessMissing, writeAtomically } from "../../process/files.ts";

/** The paths of nox's records, relative to the repository's root. */
export const RECORDS = {
  folder: ".nox",
  ignore: ".nox/.gitignore",
  log: ".nox/events.jsonl",
  spec: ".nox/spec/spec.json",
  graph: ".nox/task_graph.json",
  runs: ".nox/runs",
  stop: ".nox/STOP",
  lock: ".nox/locks/run.lock",
} as const;

const UNCOMMITTED = "/locks/\n/STOP\n*.tmp\n";
/** Python's nox keeps its environments in a folder of the same name, and has git ignore all of it. */
const COMMITTED = "!/.gitignore\n!/events.jsonl\n!/task_graph.json\n!/spec/\n!/spec/**\n!/runs/\n!/runs/**\n";

export function iterationFiles(
  iterationId: string,
): { prompt: string; verdict: string; patch: string; rest: string; unfinished: string } {
  const folder = `${RECORDS.runs}/${iterationId}`;
  return {
    prompt: `${folder}/prompt.txt`,
    verdict: `${folder}/proof/verdict.json`,
    patch: `${folder}/proof/diff.patch`,
    rest: `${folder}/proof/out_of_scope.patch`,
    unfinished: `${folder}/proof/unfinished.patch`,
  };
}

/** Has git ignore a run's prompts and patches, and the file that says so. */
export async function ignoreWorkingPapers(root: string, runId: string): Promise<void> {
  await writeRecord(root, `${RECORDS.runs}/${runId}/.gitignore`, "/.gitignore\nprompt.txt\n*.patch\n");
}

/** Whether a path is part of the audit trail. Whatever else a user keeps in `.nox/` is never committed for them. */
export function isAuditTrail(path: string): boolean {
  return isWorkRecord(path) || path === RECORDS.ignore || path === RECORDS.spec;
}

/** The absolute path of a record. `.nox/` is committed, so a link in it could send nox's writes anywhere. */
export async function recordPath(root: string, record: string): Promise<string> {
  const parts = record.split("/");
  for (let depth = 1; depth <= parts.length; depth++) {
    const path = parts.slice(0, depth).join("/");
    const found = await unlessMissing(Deno.lstat(join(root, path)));
    if (found === undefined) break;
    if (!found.isDirectory && !(found.isFile && depth === parts.length)) {
      const cause = found.isSymlink ? "is a link" : "is not a folder or a regular file where nox needs one";
      throw new Refusal("invalid_config", "file-in-the-way", `${path} ${cause}`, "Move it out of the way.");
    }
  }
  return join(root, record);
}

export async function hasRecord(root: string, record: string): Promise<boolean> {
  return await unlessMissing(Deno.lstat(await recordPath(root, record))) !== undefined;
}

export async function writeRecord(root: string, record: string, data: string | Uint8Array): Promise<void> {
  await writeAtomically(await recordPath(root, record), data, 0o644);
}

export async function readRecord(root: string, record: string): Promise<Uint8Array | undefined> {
  return await unlessMissing(Deno.readFile(await recordPath(root, record)));
}

export async function requireInitialized(root: string): Promise<void> {
  if (await hasRecord(root, RECORDS.log)) return;
  throw new Refusal(
    "invalid_config",
    "no-plan",
    `this repository has no ${RECORDS.log}`,
    "Run `nox init` first.",
  );
}

/** Writes `.nox/`, and nothing else. The log comes last, so an `init` that was cut short can be run again. */
export async function initialize(root: string): Promise<void> {
  if (await hasRecord(root, RECORDS.log)) {
    throw new Refusal(
      "invalid_config",
      "wrong-state",
      `${RECORDS.folder}/ already exists`,
      "See `nox status` for where it stands.",
    );
  }
  const theirs = new TextDecoder().decode(await readRecord(root, RECORDS.ignore));
  if (!theirs.endsWith(UNCOMMITTED)) {
    await writeRecord(root, RECORDS.ignore, (theirs && `${theirs.trimEnd()}\n${COMMITTED}`) + UNCOMMITTED);
  }
  await writeRecord(root, RECORDS.log, "");
}
