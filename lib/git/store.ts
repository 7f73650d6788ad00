import { join } from "node:path";
import { sha256 } from "../core/digest.ts";
import { allFinished } from "../core/limiter.ts";
import { unlessMissing } from "../process/files.ts";
import { FIXED_IDENTITY, type Git } from "./git.ts";
import { decodeRecords, encodeRecords } from "./path_bytes.ts";
import { Remembered } from "./remembered.ts";
import type { Repository } from "./repository.ts";

export const MODE = { file: "100644", program: "100755", link: "120000", submodule: "160000" } as const;

const SET_ENTRIES = ["update-index", "-z", "--replace", "--index-info"];

export interface TreeObject {
  mode: string;
  id: string;
}

export interface TreeEntry extends TreeObject {
  path: string;
}

/** One path that differs between two trees. A rename is a removal and an addition. */
export interface FileChange {
  path: string;
  before: TreeObject | null;
  after: TreeObject | null;
}

/** A commit's tree, and its parents as it names them, even past a shallow boundary. */
export interface CommitLinks {
  tree: string;
  parents: string[];
}

const MAX_REMEMBERED_PATHS = 400_000;
const MAX_REMEMBERED_BYTES = 16 * 1024 ** 2;

/** Only what is named by id may be remembered. */
const FIXED_NAME = /^[0-9a-f]{40,64}(?::|$)/;

class Memory {
  readonly listings = new Remembered<readonly TreeEntry[]>(MAX_REMEMBERED_PATHS, ({ length }) => length);
  readonly changes = new Remembered<readonly FileChange[]>(MAX_REMEMBERED_PATHS, ({ length }) => length);
  readonly blobs = new Remembered<Uint8Array>(MAX_REMEMBERED_BYTES, ({ length }) => length);
  /** Each is an object's id. */
  readonly written = new Remembered<string>(1000, () => 0);
  readonly commits = new Map<string, CommitLinks>();
}

/**
 * A scratch object store that borrows the user's objects and none of their settings, refs or hooks. All of
 * nox's trees, diffs and checkouts are made here, so nothing is written to the user's repository.
 */
export class Store {
  private constructor(
    readonly repository: Repository,
    readonly dir: string,
    readonly git: Git,
    private readonly memory = new Memory(),
  ) {}

  /** Makes a store in `dir`, which must not exist yet. */
  static async create(repository: Repository, dir: string): Promise<Store> {
    initGitDir(dir, repository.objectFormat, { bare: true });
    await unlessMissing(Deno.copyFile(join(repository.commonDir, "shallow"), join(dir, "shallow")));
    const git = repository.git.with({
      ...FIXED_IDENTITY,
      GIT_DIR: dir,
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      // Quoted, because the variable is a list and the path may hold a colon.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.commonDir, "objects")),
    }, dir);
    return new Store(repository, dir, git);
  }

  /** The same store, with its commands stopped by another signal. */
  until(signal: AbortSignal): Store {
    const repository = { ...this.repository, git: this.repository.git.until(signal) };
    return new Store(repository, this.dir, this.git.until(signal), this.memory);
  }

  /** git that reads this store, and writes objects into the folder `objects` of another. */
  writingTo(objects: string): Git {
    const borrowed = `${
      JSON.stringify(join(this.dir, "objects"))
    }:${this.git.env.GIT_ALTERNATE_OBJECT_DIRECTORIES}`;
    return this.git.with({ GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed });
  }

  /** git with an index of its own, and a working tree if one is given. */
  withIndex(workTree?: string): Git {
    const index = { GIT_INDEX_FILE: join(this.dir, `index-${crypto.randomUUID()}`) };
    return this.git.with(workTree ? { ...index, GIT_WORK_TREE: workTree } : index, workTree);
  }

  /** Every file, link and submodule in a tree, or those at or below `paths`. */
  async listTree(tree: string, paths: readonly string[] = []): Promise<TreeEntry[]> {
    const { listings, commits } = this.memory;
    const key = commits.get(tree)?.tree ?? tree;
    if (!FIXED_NAME.test(tree) || (paths.length > 0 && !(listings.has(key) && paths.every(isPlainPath)))) {
      return await this.#list(tree, paths);
    }
    const all = await listings.get(key, () => this.#list(tree, []));
    return paths.length === 0
      ? [...all]
      : all.filter(({ path }) =>
        paths.some((asked) => path.startsWith(asked) && (path[asked.length] ?? "/") === "/")
      );
  }

  async #list(tree: string, paths: readonly string[]): Promise<TreeEntry[]> {
    return (await this.git.records(["ls-tree", "-r", "-z", tree, "--", ...paths])).map((record) => {
      const tab = record.indexOf("\t");
      return {
        mode: record.slice(0, 6),
        id: record.slice(record.indexOf(" ", 7) + 1, tab),
        path: record.slice(tab + 1),
      };
    });
  }

  /** Undefined if the store has no commit of this id. */
  async readCommit(id: string): Promise<CommitLinks | undefined> {
    const known = this.memory.commits.get(id);
    if (known) return known;
    // The message may be of any size, so reading stops where it begins.
    let read = "";
    await this.git.attempt(["cat-file", "commit", id], {
      onStdout: (chunk) => !(read += new TextDecoder().decode(chunk)).includes("\nauthor "),
    });
    const [tree, ...parents] = read.split("\nauthor ", 1)[0]?.match(/(?<=^(?:tree|parent) )\w+$/gm) ?? [];
    if (tree !== undefined && FIXED_NAME.test(id)) this.memory.commits.set(id, { tree, parents });
    return tree === undefined ? undefined : { tree, parents };
  }

  async changedFiles(base: string, head: string): Promise<FileChange[]> {
    const compare = (): Promise<FileChange[]> => this.#compare(base, head);
    if (!FIXED_NAME.test(base) || !FIXED_NAME.test(head)) return await compare();
    return [...await this.memory.changes.get(`${base} ${head}`, compare)];
  }

  /** The files that git takes for renamed. */
  async movedFiles(base: string, head: string): Promise<{ from: string; to: string }[]> {
    const records = await this.git.records([
      "diff-tree",
      "-r",
      "-z",
      "-M",
      "--diff-filter=R",
      "--name-status",
      base,
      head,
    ]);
    return records.flatMap((from, at) => at % 3 === 1 ? { from, to: records[at + 1] ?? "" } : []);
  }

  /** `changedFiles`, with both trees listed for later. The base's listing is the head's with the changes undone. */
  async listChange(base: string, head: string): Promise<FileChange[]> {
    const [files, entries] = await allFinished([this.changedFiles(base, head), this.listTree(head)]);
    const changed = new Set(files.map(({ path }) => path));
    const undone = (): TreeEntry[] =>
      entries.filter(({ path }) => !changed.has(path))
        .concat(files.flatMap(({ path, before }) => before ? [{ ...before, path }] : []))
        .sort((a, b) => a.path < b.path ? -1 : 1);
    await this.memory.listings.get(base, () => Promise.resolve(undone()));
    return files;
  }

  async #compare(base: string, head: string): Promise<FileChange[]> {
    const records = await this.git.records(["diff-tree", "-r", "-z", "--no-renames", base, head]);
    return records.filter((_, at) => at % 2 === 0).map((header, at) => {
      const [oldMode = "", newMode = "", oldId = "", newId = ""] = header.slice(1).split(" ");
      const side = (mode: string, id: string): TreeObject | null => mode === "000000" ? null : { mode, id };
      return { path: records[2 * at + 1] ?? "", before: side(oldMode, oldId), after: side(newMode, newId) };
    });
  }

  /** A blob's bytes, or as many of its first bytes as `limit` allows. */
  async readBlob(id: string, limit = Infinity): Promise<Uint8Array> {
    const read = (): Promise<Uint8Array> => this.#read(id, limit);
    return await (FIXED_NAME.test(id) ? this.memory.blobs.get(`${id} ${limit}`, read) : read());
  }

  async #read(id: string, limit: number): Promise<Uint8Array> {
    const args = ["-c", "core.bigFileThreshold=1m", "cat-file", "blob", id];
    return new Uint8Array((await this.git.upTo(limit, args)).subarray(0, limit));
  }

  /** A regular file of a tree, cut at `limit`. Undefined for a missing path, a folder or a link. */
  async readFile(tree: string, path: string, limit = Infinity): Promise<Uint8Array | undefined> {
    const entry = (await this.listTree(tree, [path])).find((entry) => entry.path === path);
    return entry && isRegular(entry) ? await this.readBlob(entry.id, limit) : undefined;
  }

  /** The text files of a tree that hold one of these words. */
  async filesNaming(tree: string, words: readonly string[]): Promise<string[]> {
    if (words.length === 0) return [];
    const patterns = [...new Set(words)].flatMap((word) => ["-e", word]);
    const { stdout } = await this.git.attempt(["grep", "-z", "-l", "-I", "-w", "-F", ...patterns, tree]);
    return decodeRecords(stdout).map((place) => place.slice(tree.length + 1));
  }

  async writeBlob(content: string | Uint8Array): Promise<string> {
    return await unborrowed(this.git).text(["hash-object", "-w", "--stdin"], { stdin: content });
  }

  /** A tree with each path set to `after`, or removed where that is null. */
  async editTree(tree: string, edits: readonly Pick<FileChange, "path" | "after">[]): Promise<string> {
    if (edits.length === 0) return tree;
    const stdin = this.#indexInfo(edits);
    const edit = async (): Promise<string> => {
      const git = this.withIndex();
      if (tree !== this.repository.emptyTree) await git.bytes(["read-tree", tree]);
      await git.bytes(SET_ENTRIES, { stdin });
      return await writeTree(git);
    };
    return await (FIXED_NAME.test(tree) ? this.memory.written.get(`${tree} ${sha256(stdin)}`, edit) : edit());
  }

  /** Writes each file's `after` into `dir`, which must exist. */
  async writeFiles(files: readonly Pick<FileChange, "path" | "after">[], dir: string): Promise<void> {
    const git = this.withIndex(dir);
    await git.bytes(SET_ENTRIES, { stdin: this.#indexInfo(files) });
    await git.bytes(["checkout-index", "--all"]);
  }

  #indexInfo(edits: readonly Pick<FileChange, "path" | "after">[]): Uint8Array {
    const absent = { mode: "0", id: "0".repeat(this.repository.emptyTree.length) };
    return encodeRecords(
      edits.toSorted((a, b) => Number(a.after !== null) - Number(b.after !== null))
        .map(({ path, after }) => `${(after ?? absent).mode} ${(after ?? absent).id}\t${path}`),
    );
  }

  /** Writes a tree's files into `dir`, which must exist, with no `.git`. Returns the path of its index. */
  async checkout(tree: string, dir: string): Promise<string> {
    const git = this.withIndex(dir);
    await git.bytes(["-c", "checkout.workers=0", "read-tree", "--reset", "-u", tree]);
    return git.env.GIT_INDEX_FILE ?? "";
  }

  /** A commit by nobody, dated always the same. */
  async commitTree(tree: string, message: string, parent?: string): Promise<string> {
    const args = ["commit-tree", tree, ...(parent ? ["-p", parent] : [])];
    const commit = (): Promise<string> => this.git.text(args, { stdin: message });
    const isFixed = FIXED_NAME.test(tree) && FIXED_NAME.test(parent ?? tree);
    return await (isFixed ? this.memory.written.get(sha256(`${args} ${message}`), commit) : commit());
  }
}

/** Whether git would take a path as it stands. */
function isPlainPath(path: string): boolean {
  return !path.split("/").some((part) => ["", ".", ".."].includes(part));
}

export function isRegular({ mode }: TreeObject): boolean {
  return mode.startsWith("100");
}

/** git trusts a file's timestamp only if it is older than the index, so the copy keeps the index's age. */
export async function copyIndex(original: string, copy: string): Promise<void> {
  const { mtime } = await Deno.stat(original);
  await Deno.copyFile(original, copy);
  if (mtime) await Deno.utime(copy, mtime, mtime);
}

/** The tree of an index in the store. */
export async function writeTree(git: Git): Promise<string> {
  return await unborrowed(git).text(["write-tree", "--missing-ok"]);
}

/** Asked to write an object that a borrowed store already has, git would touch the user's file instead. */
export function unborrowed(git: Git): Git {
  return git.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: "" });
}

/** An empty git directory with no template, written directly because that is several times quicker. */
export function initGitDir(
  dir: string,
  objectFormat: Repository["objectFormat"],
  { bare, head = "ref: refs/heads/main" }: { bare: boolean; head?: string },
): void {
  const format = objectFormat === "sha1"
    ? "repositoryformatversion = 0"
    : `repositoryformatversion = 1\n[extensions]\n\tobjectformat = ${objectFormat}`;
  for (const folder of ["objects/pack", "refs/heads", "info"]) {
    Deno.mkdirSync(join(dir, folder), { recursive: true });
  }
  Deno.writeTextFileSync(join(dir, "HEAD"), `${head}\n`);
  Deno.writeTextFileSync(join(dir, "config"), `[core]\n\tbare = ${bare}\n\tfsync = none\n\t${format}\n`);
}
