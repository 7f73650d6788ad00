import { dirname, join } from "node:path";
import { decodeText } from "../core/decode_text.ts";
import { Refusal } from "../core/refusal.ts";
import { byteSize } from "../core/wording.ts";
import type { Store } from "../git/store.ts";
import { unlessMissing } from "../process/files.ts";
import { readUserFile } from "../process/read_user_file.ts";

export const CONFIG_NAME = "nox.toml";
export const MAX_CONFIG_BYTES = 1024 ** 2;
const MAX_LEVELS = 20;

export interface ConfigFile {
  path: string;
  text: string;
}

/** The repository's `nox.toml` as a commit has it. */
export async function committedConfig(store: Store, commit: string): Promise<ConfigFile | undefined> {
  const bytes = await store.readFile(commit, CONFIG_NAME, MAX_CONFIG_BYTES + 1);
  if (bytes === undefined) return undefined;
  if (bytes.length > MAX_CONFIG_BYTES) {
    throw new Refusal(
      "invalid_config",
      "file-too-large",
      `${CONFIG_NAME} is over ${byteSize(MAX_CONFIG_BYTES)}`,
      "Shorten it.",
    );
  }
  return { path: join(store.repository.root, CONFIG_NAME), text: decodeText(bytes, CONFIG_NAME) };
}

/** The first regular `nox.toml` at or above `start`, on the same file system. */
export async function configOnDisk(start: string): Promise<ConfigFile | undefined> {
  const { dev } = await Deno.stat(start);
  for (let folder = start, level = 0; level < MAX_LEVELS; folder = dirname(folder), level++) {
    if ((await Deno.stat(folder)).dev !== dev) break;
    const path = join(folder, CONFIG_NAME);
    if ((await unlessMissing(Deno.lstat(path)))?.isFile) {
      return { path, text: await readUserFile("the configuration", path, MAX_CONFIG_BYTES) };
    }
    if (folder === "/") break;
  }
  return undefined;
}

export const NAME_A_CHECK = 'Name one in nox.toml, such as test = "./run-tests" under [checks]. ' +
  "A change cannot choose its own checks, so a new file applies once it is in the base, or after `nox trust`.";
