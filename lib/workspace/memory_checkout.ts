import { join } from "node:path";
import { allFinished } from "../core/limiter.ts";
import { isRegular, type Store, type TreeObject } from "../git/store.ts";
import { OutputTail } from "../process/output_tail.ts";
import { type Service, startService } from "../process/run_process.ts";
import { type CommitPair, writeGitDir } from "./agent_checkout.ts";
import { freezeIndex, writeInSlices } from "./write_in_slices.ts";

/** A smaller tree is written to disk in less time than it takes to measure it. */
export const MIN_MEMORY_FILES = 400;
/** For the files and their pack together. A checkout also takes no more than a quarter of what is free. */
const MAX_MEMORY_BYTES = 512 * 1024 ** 2;
const PAGE_BYTES = 4096;

/**
 * Deno keeps /dev from nox, so a shell owns the folder and only git and the sandbox enter it. The shell prints the
 * free space and the folder, moves in the git directory when told of it, and removes all once its stdin closes: also
 * when nox is killed, and a git of its may still be writing. Two halves of the folders go side by side.
 */
const KEEPER = `
dir=$(mktemp -d /dev/shm/nox-XXXXXXXX) || exit
half() { find "$dir" -mindepth 2 -maxdepth 2 -type d "$@" -name '*[13579acegikmoqsuwy]' -exec rm -rf {} +; }
trap 'half & half !; wait; rm -rf "$dir" || { sleep 5; rm -rf "$dir"; }' EXIT
trap exit HUP INT TERM PIPE
mkdir "$dir/.git" || exit
echo $(stat -f -c '%T %a %S' "$dir") "$dir"
while read -r _; do mv "$1"/* "$dir/.git" && echo moved || exit; done`;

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
  const [needed, greeting] = await allFinished([
    bytesOf(store, blobs, link),
    keeper.nextLine(),
    contents.then(({ head }) => git.bytes(["read-tree", head])),
  ]);
  const [type, blocks, blockSize, dir = ""] = greeting.split(" ");
  if (type !== "tmpfs" || !(needed <= Math.min(MAX_MEMORY_BYTES, Number(blocks) * Number(blockSize) / 4))) {
    return undefined;
  }
  const { head, commits } = await contents;
  const paths = (await store.listTree(head)).map(({ path }) => path);
  const addGitDir = async (): Promise<string> => {
    await allFinished([
      commits.then((pair) => writeGitDir(store, pair, gitDir)),
      freezeIndex(git, dir, paths),
    ]);
    await Deno.link(index, join(gitDir, "index"));
    return await keeper.nextLine("move\n");
  };
  const [, answer] = await allFinished([writeInSlices(git, dir, paths), addGitDir()]);
  if (answer !== "moved") return undefined;
  await Deno.symlink(dir, link);
  return stack.move();
}

/** An upper bound: each file in whole pages, and a pack that is no larger than all of them. */
async function bytesOf(store: Store, blobs: readonly TreeObject[], stem: string): Promise<number> {
  const ids = blobs.filter(isRegular).map(({ id }) => id);
  // Through pipes, git would wait for nox, which is busy with the prompts.
  const [fromFile, toFile] = [`${stem}.ids`, `${stem}.sizes`];
  Deno.writeTextFileSync(fromFile, `${ids.join("\n")}\n`);
  await store.git.bytes(["cat-file", "--buffer", "--batch-check=%(objectsize)"], { fromFile, toFile });
  return Deno.readTextFileSync(toFile).trimEnd().split("\n").reduce(
    (sum, size) => sum + 2 * Number(size) + PAGE_BYTES,
    0,
  );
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
