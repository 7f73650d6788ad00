import { join } from "node:path";
import * as z from "zod";
import { stateDirectory } from "../config/directories.ts";
import { sha256 } from "../core/digest.ts";
import type { Repository } from "../git/repository.ts";
import { unlessMissing, writeAtomically } from "../process/files.ts";
import type { Environment } from "../process/host.ts";
import { readUserFile } from "../process/read_user_file.ts";

const MAX_MEMORY_BYTES = 1024 ** 2;
const KEEP_MS = 30 * 24 * 3_600_000;

function memorySchema() {
  return z.object({
    version: z.literal(1),
    /** How many times in a row the hook has said no. */
    rounds: z.number().default(0),
    /** The findings for which it did or, in a conversation, of which the user has been told. */
    findings: z.array(z.string()).default([]),
    /** The trees it last checked, and what it had to say of them. */
    checked: z.string().default(""),
    headlines: z.array(z.string()).default([]),
    wasAnswered: z.boolean().default(false),
    /** The commit at which a conversation began, and when, in seconds. */
    start: z.string().default(""),
    began: z.number().default(0),
    /** Whether `verify` has passed at one of its stops. */
    hasPassed: z.boolean().default(false),
  });
}

export type HookMemory = z.infer<ReturnType<typeof memorySchema>> & { save(): Promise<void> };

/** What a hook remembers about `subject`, a branch or a conversation. A damaged record counts as none. */
export async function openHookMemory(
  env: Environment,
  repository: Repository,
  subject: string,
): Promise<HookMemory> {
  const folder = join(stateDirectory(env, repository.root), "hooks");
  const path = join(folder, `${sha256(`${repository.commonDir}\0${subject}`)}.json`);
  const stored = await readUserFile("the hook's memory", path, MAX_MEMORY_BYTES).then((text) =>
    memorySchema().parse(JSON.parse(text))
  )
    .catch(() => memorySchema().parse({ version: 1 }));
  return {
    ...stored,
    async save(): Promise<void> {
      await writeAtomically(path, JSON.stringify(this));
      await forgetOld(folder);
    },
  };
}

async function forgetOld(folder: string): Promise<void> {
  for await (const { name } of Deno.readDir(folder)) {
    const written = (await unlessMissing(Deno.stat(join(folder, name))))?.mtime;
    if (written && Date.now() - written.getTime() > KEEP_MS) {
      await unlessMissing(Deno.remove(join(folder, name)));
    }
  }
}
