import { join } from "node:path";
import { runIn } from "../../checks/project.ts";
import { isToolCache } from "../../checks/tool_cache.ts";
import { holds } from "../../core/paths.ts";
import { escapeName } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { byteSize } from "../../core/wording.ts";
import type { Git } from "../../git/git.ts";
import { encodeRecords } from "../../git/path_bytes.ts";
import { copyIndex, type Store, writeTree } from "../../git/store.ts";
import { encryptedAmong, scratchView } from "../../git/working_tree.ts";
import { removeTree } from "../../process/files.ts";
import { ending } from "../../verify/reading/failures.ts";
import { buildAgentCheckout, syntheticCommits } from "../../workspace/agent_checkout.ts";
import type { Context } from "../../workspace/context.ts";
import { findDependencies } from "../../workspace/dependencies.ts";
import { poetryEnvironment } from "../../workspace/python_environment.ts";
import type { RealCheckout } from "../../workspace/real_checkout.ts";
import { agentTree } from "../../workspace/withhold.ts";
import { type Edits, filesHolding, plainEdits } from "./edits.ts";

const MAX_FILES = 2000;
const MAX_BYTES = 64 * 1024 ** 2;

/** What an agent's checkout holds when its turn begins. */
export interface Beginning {
  tree: string;
  setup: string | null;
  /** Edits that are there already, and count as the agent's. */
  patch?: Uint8Array;
  /** The user's own ignored paths, which no edit may replace. */
  ignored: readonly string[];
  /** The folders of packages that the plan has installed. */
  installed?: readonly string[];
}

/** The checkout that one attempt works in. */
export interface Draft extends AsyncDisposable {
  dir: string;
  dependencies: string[];
  /** Reads the edits once the agent has gone. */
  capture(loginValues: readonly string[]): Promise<Edits>;
}

/** A checkout with the usual files withheld. What `setup` writes there is no part of the edits. */
export async function openDraft(
  context: Context,
  { tree: base, setup, patch, ignored, installed = [] }: Beginning,
): Promise<Draft> {
  const { store, newDir } = context.workspace;
  const [dir, shown, dependencies] = await Promise.all([
    newDir("attempt"),
    agentTree(store, base, true),
    findDependencies(context),
  ]);
  await buildAgentCheckout(store, await syntheticCommits(store, shown.tree, shown.tree), dir);
  const git = await privateIndex(store, dir);

  async function look(): Promise<{ tree: string | undefined; ignored: string[]; problems: string[] }> {
    const found = await changedPaths(store, git, [...ignored, ...dependencies, ...installed]);
    const problems = await refusals(dir, found.paths);
    const tree = problems.length === 0 ? await stage(git, found.paths, problems) : undefined;
    return {
      tree,
      ignored: found.ignored.filter((path) => !installed.some((folder) => holds(folder, path))),
      problems,
    };
  }

  if (setup !== null) {
    await runSetup(context, setup, { dir, tree: shown.tree, dependencies, ignored: [...ignored] });
  }
  const start = setup === null ? undefined : await look();
  if (patch && await git.optional(["apply", "--whitespace=nowarn"], { stdin: patch }) === undefined) {
    context.warnings.push("earlier edits did not apply to an agent's checkout, so it began without them");
  }

  async function capture(loginValues: readonly string[]): Promise<Edits> {
    const { tree: captured, ignored, problems } = await look();
    if (captured === undefined) return { ...plainEdits(base, base, []), problems };
    const [written, after] = await Promise.all([
      store.changedFiles(start?.tree ?? shown.tree, captured),
      agentTree(store, captured, true),
    ]);
    const tree = await store.editTree(base, written);
    const files = start?.tree && start.tree !== shown.tree ? await store.changedFiles(base, tree) : written;
    const hidden = [shown, after].flatMap((
      view,
    ) => [...view.neutralized, ...view.filtered.map(({ path }) => path)]);
    const touchesHidden = (path: string): boolean =>
      hidden.some((each) => holds(each, path) || holds(path, each));
    const paths = files.map(({ path }) => path);
    return {
      ...plainEdits(base, tree, files),
      // No filter runs as nox commits, so these would be stored in the clear.
      withheld: [...paths.filter(touchesHidden), ...await encryptedAmong(store, undefined, paths)],
      leaks: await filesHolding(store, files, loginValues),
      ignored: ignored.filter((path) => !start?.ignored.includes(path)),
    };
  }
  return { dir, dependencies, capture, [Symbol.asyncDispose]: () => removeTree(dir) };
}

/** The turn goes ahead after a failure, which may be the very thing that its task is to mend. */
async function runSetup(
  context: Context,
  setup: string,
  draft: Pick<RealCheckout, "dir" | "tree" | "dependencies" | "ignored">,
): Promise<void> {
  const { host, repository, workspace: { store } } = context;
  const checkout: RealCheckout = {
    ...draft,
    index: "",
    entries: await store.listTree(draft.tree),
    poetry: await poetryEnvironment(host.env, repository.root),
    emptySubmodules: [],
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
  const run = await runIn(context, checkout, setup, { writes: "keep" });
  if (run.status !== "passed") context.warnings.push(`in an agent's checkout, setup failed: ${ending(run)}`);
}

/** git on the checkout's files through the store. The checkout's own `.git` is the agent's, and is never read again. */
async function privateIndex(store: Store, dir: string): Promise<Git> {
  const git = store.withIndex(dir);
  await copyIndex(join(dir, ".git/index"), git.env.GIT_INDEX_FILE ?? "");
  return git;
}

async function changedPaths(
  store: Store,
  git: Git,
  userIgnored: readonly string[],
): Promise<{ paths: string[]; ignored: string[] }> {
  const { GIT_INDEX_FILE = "", GIT_WORK_TREE = "" } = git.env;
  const withUserExcludes = (await scratchView(store, undefined)).with(
    { GIT_INDEX_FILE, GIT_WORK_TREE },
    git.cwd,
  );
  const others = ["ls-files", "-z", "--others", "--exclude-standard"];
  const [edited, added, ignored] = await Promise.all([
    git.records(["diff-files", "-z", "--name-only"]),
    withUserExcludes.records(others),
    withUserExcludes.records([...others, "--ignored", "--directory", "--no-empty-directory"]),
  ]);
  const wanted = added.filter((path) => !isToolCache(path));
  const isUsers = (path: string): boolean => userIgnored.some((each) => holds(each.replace(/\/$/, ""), path));
  return {
    paths: [...edited, ...wanted.filter((path) => !isUsers(path))],
    ignored: [...ignored.filter((path) => !isToolCache(path)), ...wanted.filter(isUsers)],
  };
}

async function refusals(dir: string, paths: readonly string[]): Promise<string[]> {
  const nested = paths.filter((path) => path.endsWith("/"));
  if (nested.length > 0) return nested.map((path) => `nested_repository: ${escapeName(path)}`);
  if (paths.length > MAX_FILES) {
    return [`too_large: ${paths.length} files changed, over the limit of ${MAX_FILES}`];
  }
  const sizeOf = (path: string): Promise<number> =>
    Deno.lstat(join(dir, path)).then(({ size }) => size, () => 0);
  const size = (await Promise.all(paths.map(sizeOf))).reduce((sum, each) => sum + each, 0);
  return size > MAX_BYTES
    ? [`too_large: the changed files hold ${byteSize(size)}, over ${byteSize(MAX_BYTES)}`]
    : [];
}

/** The checkout's tree. A file that git cannot take, such as a pipe, is the attempt's fault and not nox's. */
async function stage(git: Git, paths: readonly string[], problems: string[]): Promise<string | undefined> {
  const update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
  try {
    await git.bytes(update, { stdin: encodeRecords(paths) });
  } catch (error) {
    const cause = /(?:error|fatal): (.*?(?:unsupported file type|Permission denied|beyond a symbolic link))/;
    const [, problem] = error instanceof Refusal && cause.exec(error.message) || [];
    if (problem === undefined) throw error;
    problems.push(`unreadable_file: ${problem}`);
    return undefined;
  }
  return await writeTree(git);
}
