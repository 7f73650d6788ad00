import { join } from "node:path";
import { allFinished } from "../core/limiter.ts";
import type { Git } from "../git/git.ts";
import { encodeRecords } from "../git/path_bytes.ts";
import { isRegular, type Store, type TreeObject } from "../git/store.ts";
import { OutputTail } from "../process/output_tail.ts";
import { type Service, startService } from "../process/run_process.ts";
import { type CommitPair, writeBranches, writePack } from "./agent_checkout.ts";
import { writeInSlices } from "./write_in_slices.ts";

/** A smaller tree is written to disk in less time than it takes to measure it. */
export const MIN_MEMORY_FILES = 400;
/** For the files and their pack together. A checkout also takes no more than a quarter of what is free. */
const MAX_MEMORY_BYTES = 512 * 1024 ** 2;
const PAGE_BYTES = 4096;

/**
 * Deno keeps /dev from nox, so a shell owns the folder and only git and the sandbox enter it. The shell prints the
 * free space and the folder, copies in the git directory when told of it, and removes all once its stdin closes: also
 * when nox is killed, and a git of its may still be writing. Two halves of the folders go side by side.
 */
const KEEPER = `
dir=$(mktemp -d /dev/shm/nox-XXXXXXXX) || exit
half() { find "$dir" -mindepth 2 -maxdepth 2 -type d "$@" -name '*[13579acegikmoqsuwy]' -exec rm -rf {} +; }
trap 'half & half !; wait; rm -rf "$dir" || { sleep 5; rm -rf "$dir"; }' EXIT
trap exit HUP INT TERM PIPE
mkdir -p "$dir/.git/objects/pack" || exit
echo $(stat -f -c '%T %a %S' "$dir") "$dir"
while read -r _; do cp -R "$1"/. "$dir/.git" && echo copied || exit; done`;

/** What a checkout is to hold. `head` is a tree. */
export interface Contents {
  head: string;
  commits: Promise<CommitPair>;
}

/**
 * A read-only agent checkout in memory, which is written and removed several times faster than on a disk. `link` is
 * made to lead to it. `blobs` are all that it may come to hold, which are measured while its contents are settled.
 * Undefined where there is no such storage, or they are too large for it.
 */
export async function openMemoryCheckout(
  store: Store,
  blobs: readonly TreeObject[],
  contents: Promise<Contents>,
  link: string,
): Promise<AsyncDisposable | undefined> {
  await using stack = new AsyncDisposableStack();
  const [gitDir, index] = [`${link}.git`, `${link}.index`];
  const keeper = stack.use(startKeeper(store, gitDir));
  const git = store.git.with({ GIT_INDEX_FILE: index });
  const [needed, greeting, paths] = await allFinished([
    bytesOf(store, blobs),
    keeper.nextLine(),
    contents.then(({ head }) => writeFrozenIndex(store, git, head)),
  ]);
  const [type, blocks, blockSize, dir = ""] = greeting.split(" ");
  if (type !== "tmpfs" || !(needed <= Math.min(MAX_MEMORY_BYTES, Number(blocks) * Number(blockSize) / 4))) {
    return undefined;
  }
  const { commits } = await contents;
  const addGitDir = async (): Promise<string> => {
    writeBranches(store, await commits, gitDir);
    await Deno.link(index, join(gitDir, "index"));
    return await keeper.nextLine("copy\n");
  };
  const [, answer] = await allFinished([
    writeInSlices(git, dir, paths),
    addGitDir(),
    commits.then((pair) => writePack(store, pair, join(dir, ".git"))),
  ]);
  if (answer !== "copied") return undefined;
  await Deno.symlink(dir, link);
  return stack.move();
}

/**
 * Returns the paths. The index has no timestamps, so `git status` would read every file unless told that none can
 * change, which this setting does.
 */
async function writeFrozenIndex(store: Store, git: Git, tree: string): Promise<string[]> {
  const entries = await store.listTree(tree);
  const input = encodeRecords(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
  await throughFiles(
    git,
    ["-c", "core.ignoreStat=true", "update-index", "-z", "--index-info"],
    input,
    store.dir,
  );
  return entries.map(({ path }) => path);
}

/** An upper bound: each file in whole pages, and a pack that is no larger than all of them. */
async function bytesOf(store: Store, blobs: readonly TreeObject[]): Promise<number> {
  const ids = blobs.filter(isRegular).map(({ id }) => id);
  const args = ["cat-file", "--buffer", "--batch-check=%(objectsize)"];
  const sizes = await throughFiles(
    store.git,
    args,
    new TextEncoder().encode(`${ids.join("\n")}\n`),
    store.dir,
  );
  return sizes.trimEnd().split("\n").reduce((sum, size) => sum + 2 * Number(size) + PAGE_BYTES, 0);
}

/** Through pipes, git would wait for nox, which is busy with the prompts. */
async function throughFiles(git: Git, args: string[], input: Uint8Array, dir: string): Promise<string> {
  const fromFile = join(dir, `input-${crypto.randomUUID()}`);
  const toFile = `${fromFile}.out`;
  Deno.writeFileSync(fromFile, input);
  await git.bytes(args, { fromFile, toFile });
  return Deno.readTextFileSync(toFile);
}

/** `nextLine` is empty once the shell has ended. */
function startKeeper(
  { git }: Store,
  gitDir: string,
): AsyncDisposable & { nextLine(order?: string): Promise<string> } {
  let said = new OutputTail(1024);
  let line = Promise.withResolvers<string>();
  // No signal may stop it: it would be killed before it had removed anything.
  const shell: Service = startService({
    argv: ["/bin/sh", "-c", KEEPER, "nox", gitDir],
    env: { PATH: git.env.PATH ?? "" },
    cwd: "/",
    isFrequent: true,
  }, {
    signal: new AbortController().signal,
    onStdout(chunk): void {
      said.add(chunk);
      if (said.text().endsWith("\n")) line.resolve(said.text().trim());
    },
  });
  return {
    nextLine(order): Promise<string> {
      if (order !== undefined) {
        [said, line] = [new OutputTail(1024), Promise.withResolvers()];
        shell.stdin.write(new TextEncoder().encode(order)).catch(() => {});
      }
      return Promise.race([line.promise, shell.exited.then(() => "")]);
    },
    async [Symbol.asyncDispose](): Promise<void> {
      await shell.stdin.close().catch(() => {});
      await shell.exited;
    },
  };
}
