import { basename, dirname, join } from "node:path";
import { Refusal } from "../core/refusal.ts";
import { byteSize } from "../core/wording.ts";
import { unlessMissing } from "../process/files.ts";
import { isCredentialFile } from "./credential_files.ts";
import { possiblyEncrypted, surelyEncrypted } from "./filtered_files.ts";
import type { Git } from "./git.ts";
import { encodeRecords } from "./path_bytes.ts";
import type { Repository } from "./repository.ts";
import { copyIndex, initGitDir, type Store, writeTree } from "./store.ts";

const MAX_UNCOMMITTED_BYTES = 2 * 1024 ** 3;

/** The settings that say how files on this disk map to blobs. Without them every file could look edited. */
const DISK_SETTINGS = "^core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$";

/** What runners leave in a project that does not ignore it. */
const LITTER = /(?:^|\/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.nyc_output)\/|^\.coverage$/;

export interface Snapshot {
  tree: string;
  /** Untracked paths that are not in the tree: credential files, nested repositories, huge files, or all if so asked. */
  omitted: string[];
  /** Files on disk that a filter would encrypt. The tree has them as they are staged. */
  asStored: string[];
}

/** The user's working tree as git would see it with no filter, hook or monitor configured. */
export interface WorkingTree {
  /** Tracked paths that differ from HEAD, staged or not. */
  edited: string[];
  untracked: string[];
  /** Ignored files, and ignored folders with a trailing slash. */
  ignored: string[];
  /** Paths that differ between the index and the disk, untracked ones included. */
  unstaged: string[];
  unmerged: string[];
  /** The tree of the index. It must be asked for before any snapshot. */
  stagedTree(): Promise<string>;
  snapshot(options: { untracked: boolean }): Promise<Snapshot>;
}

/** Reads the working tree through a copy of the index. `head` is HEAD's commit, if there is one. */
export async function readWorkingTree(
  store: Store,
  head: string | undefined,
  index?: string,
): Promise<WorkingTree> {
  const git = await scratchView(store, head, index);
  const options = [
    "--untracked-files=all",
    "--ignored=matching",
    "--ignore-submodules=dirty",
    "--no-renames",
  ];
  const status = (await git.records(["status", "--porcelain", "-z", ...options]))
    .map((record) => ({ code: record.slice(0, 2), path: record.slice(3) }));
  const pathsWhere = (test: (code: string) => boolean): string[] =>
    status.filter(({ code }) => test(code)).map(({ path }) => path);
  const isShared = await linksToMainPackages(store.repository);
  const untracked = pathsWhere((code) => code === "??").filter((path) =>
    !LITTER.test(path) && !(isShared && path === "node_modules") &&
    // Claude Code's sandbox mounts /dev/null over some names, which git lists and then cannot add.
    !infoOf(join(store.repository.root, path))?.isCharDevice
  );
  const update = async (flags: string[], paths: string[]): Promise<void> => {
    if (paths.length === 0) return;
    await git.bytes(["update-index", ...flags, "-z", "--stdin"], { stdin: encodeRecords(paths) });
  };

  return {
    edited: pathsWhere((code) => !/[?!]/.test(code)),
    untracked,
    ignored: pathsWhere((code) => code === "!!"),
    unstaged: pathsWhere((code) => /[^ !]$/.test(code)),
    unmerged: pathsWhere((code) => /U|AA|DD/.test(code)),
    stagedTree: () => writeTree(git),
    async snapshot(options): Promise<Snapshot> {
      const isUnwanted = (path: string): boolean =>
        !options.untracked || path.endsWith("/") || isCredentialFile(path);
      const edited = pathsWhere((code) => /^(?:.[MTAU]|UD)$/.test(code));
      const tooLarge = oversized(
        store.repository.root,
        edited,
        untracked.filter((path) => !isUnwanted(path)),
      );
      const isOmitted = (path: string): boolean => isUnwanted(path) || tooLarge.has(path);
      const written = [...edited, ...untracked.filter((path) => !isOmitted(path))];
      const asStored = new Set(await possiblyEncrypted(store, git, written));
      await update(["--force-remove"], pathsWhere((code) => /^[^U]D$/.test(code)));
      await update(["--add", "--remove", "--replace"], written.filter((path) => !asStored.has(path)));
      // An unmerged file has no one staged form.
      await update(
        ["--force-remove"],
        pathsWhere((code) => /U|AA/.test(code)).filter((path) => asStored.has(path)),
      );
      return { tree: await writeTree(git), omitted: untracked.filter(isOmitted), asStored: [...asStored] };
    },
  };
}

/** Those of these paths that a filter of the user's encrypts. */
export async function encryptedAmong(
  store: Store,
  head: string | undefined,
  paths: readonly string[],
): Promise<string[]> {
  return await surelyEncrypted(store, await scratchView(store, head), paths);
}

/** For a linked worktree, the main one's `node_modules`. A link does not count: a repository cannot choose what its code may read. */
export async function mainPackages({ root, commonDir }: Repository): Promise<string | undefined> {
  if (basename(commonDir) !== ".git" || dirname(commonDir) === root) return undefined;
  const folder = join(dirname(commonDir), "node_modules");
  return (await unlessMissing(Deno.lstat(folder)))?.isDirectory ? folder : undefined;
}

/** Worktrees often share packages by such a link, which the usual `node_modules/` in .gitignore does not match. */
export async function linksToMainPackages(repository: Repository): Promise<boolean> {
  const folder = await mainPackages(repository);
  return folder !== undefined &&
    await Deno.realPath(join(repository.root, "node_modules")).catch(() => "") === folder;
}

function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.lstatSync(path);
  } catch {
    return undefined;
  }
}

/** The largest untracked files, without which the rest are within the limit. Refuses edits that are past it alone. */
function oversized(root: string, edited: readonly string[], untracked: readonly string[]): Set<string> {
  const bySize = (paths: readonly string[]): { path: string; size: number }[] =>
    paths.map((path) => ({ path, size: infoOf(join(root, path))?.size ?? 0 })).sort((a, b) =>
      a.size - b.size
    );
  const edits = bySize(edited);
  let total = edits.reduce((sum, { size }) => sum + size, 0);
  if (total > MAX_UNCOMMITTED_BYTES) {
    throw new Refusal(
      "invalid_config",
      "change-too-large",
      `the edited files are over the limit of ${byteSize(MAX_UNCOMMITTED_BYTES)}; the largest is ${
        edits.at(-1)?.path
      }`,
      "Stage the change and pass --staged, or name commits as the target.",
    );
  }
  return new Set(
    bySize(untracked).filter(({ size }) => (total += size) > MAX_UNCOMMITTED_BYTES).map(({ path }) => path),
  );
}

/** git on the user's files with a copy of their index, writing objects only to the store. */
export async function scratchView(
  store: Store,
  head: string | undefined,
  index = join(store.repository.gitDir, "index"),
): Promise<Git> {
  const { root, gitDir, commonDir, objectFormat, git } = store.repository;
  const dir = join(store.dir, `view-${crypto.randomUUID()}`);
  const settings = git.optional(["config", "-z", "--get-regexp", DISK_SETTINGS]);
  const [pairs] = await Promise.all([settings, copyState()]);

  async function copyState(): Promise<void> {
    initGitDir(dir, objectFormat, { bare: false, head });
    for (const name of ["info/exclude", "info/attributes"]) {
      await unlessMissing(Deno.copyFile(join(commonDir, name), join(dir, name)));
    }
    await unlessMissing(copyIndex(index, join(dir, "index")));
    for await (const { name } of Deno.readDir(gitDir)) {
      if (name.startsWith("sharedindex.")) await copyIndex(join(gitDir, name), join(dir, name));
    }
  }

  const lines = (pairs ?? "").split("\0").filter(Boolean).map((pair) => {
    const [key = "", value = "true"] = pair.split("\n");
    return `\t${key.replace("core.", "")} = ${JSON.stringify(value)}\n`;
  });
  await Deno.writeTextFile(join(dir, "config"), `[core]\n\tsafecrlf = false\n${lines.join("")}`, {
    append: true,
  });
  return store.git.with({
    GIT_DIR: dir,
    GIT_WORK_TREE: root,
    GIT_OBJECT_DIRECTORY: join(store.dir, "objects"),
  }, root);
}
