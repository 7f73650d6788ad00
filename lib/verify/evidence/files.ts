import { Buffer } from "node:buffer";
import { allFinished } from "../../core/limiter.ts";
import { isNoxRecord } from "../../git/nox_records.ts";
import type { Store, TreeEntry } from "../../git/store.ts";
import { isDocument, isTestPath, languageOf } from "../../languages/paths.ts";
import type { Span } from "../../languages/source.ts";
import type { EditedFile, Hunk, Role, Version } from "../reading/edited_file.ts";
import type { Bench } from "./bench.ts";
import { isRunAsTests, withInlineTests } from "./roles/inline_tests.ts";
import { misnamedSource } from "./roles/misnamed.ts";
import { supportAmong } from "./roles/support.ts";
import { testDataAmong } from "./roles/test_data.ts";
import { MAX_SOURCE_BYTES, readVersions } from "./versions.ts";

const DIFF = ["-c", `core.bigFileThreshold=${MAX_SOURCE_BYTES}`, "diff-tree", "-r", "-M"];

/** Reads every changed file, and says what each is for. */
export async function gatherFiles(bench: Bench): Promise<EditedFile[]> {
  const { store, change, get } = bench;
  const trees = [change.base.tree, change.head.tree];
  const [pairs, hunks] = await allFinished([changedPairs(store, trees), hunksByBlobs(store, trees)]);
  const [versions, { head, base }, settings, dependencies] = await allFinished([
    readVersions(store, pairs.flat().filter((entry) => entry !== null)),
    get("suites"),
    get("settings"),
    get("dependencies"),
  ]);
  const configuring = new Set([...settings.map(({ path }) => path), ...dependencies]);
  const results = Map.groupBy([...head?.tests ?? [], ...base?.tests ?? []], ({ file }) => file);
  const reported = new Set(results.keys());
  const paths = (await store.listTree(change.base.tree)).map(({ path }) => path);
  for (const [entry, version] of versions) {
    if (reported.has(version.path)) versions.set(entry, withInlineTests(version, paths));
  }
  const misnamed = await misnamedSource(bench, versions.values(), reported);
  const support = (await supportAmong(bench, versions.values())).union(
    await testDataAmong(bench, versions.values()),
  );
  const roleOf = (version: Version): Role => {
    const { path } = version;
    if (isNoxRecord(path) && !languageOf(path)) return "document";
    const isTest = isTestPath(path) ? !misnamed.has(path) : support.has(path);
    if (isTest || isRunAsTests(version, results.get(path) ?? [])) return "test";
    return configuring.has(path) ? "settings" : isDocument(path) ? "document" : "source";
  };

  return pairs.flatMap(([old, now]) => {
    const [before, after] = [old && versions.get(old) || null, now && versions.get(now) || null];
    const whole = (version: Version | null): Span => ({ start: 1, end: version?.lines.length ?? 0 });
    const file = (before: Version | null, after: Version | null): EditedFile[] => {
      const either = after ?? before;
      const edits = before && after
        ? hunks.get(`${before.id}..${after.id}`) ?? []
        : [{ old: whole(before), new: whole(after) }];
      return either ? [{ path: either.path, role: roleOf(either), before, after, hunks: edits }] : [];
    };
    // A test that is moved out of the tests has been removed from them.
    const changesRole = before && after && roleOf(before) !== roleOf(after) && before.path !== after.path;
    return changesRole ? [...file(before, null), ...file(null, after)] : file(before, after);
  });
}

async function changedPairs(store: Store, trees: string[]): Promise<[TreeEntry | null, TreeEntry | null][]> {
  const records = await store.git.records([...DIFF, "-z", ...trees]);
  const pairs: [TreeEntry | null, TreeEntry | null][] = [];
  for (let at = 0; at < records.length; at++) {
    const [oldMode = "", mode = "", oldId = "", id = "", status = ""] = (records[at] ?? "").slice(1).split(
      " ",
    );
    const from = records[++at] ?? "";
    const path = status.startsWith("R") ? records[++at] ?? "" : from;
    pairs.push([
      status === "A" ? null : { path: from, mode: oldMode, id: oldId },
      status === "D" ? null : { path, mode, id },
    ]);
  }
  return pairs;
}

/** The hunks of every edited text file, by `old..new`. Only their headings are kept, so a large diff costs no memory. */
async function hunksByBlobs(store: Store, trees: string[]): Promise<Map<string, Hunk[]>> {
  const found = new Map<string, Hunk[]>();
  const span = (first = "0", length = "1"): Span => {
    const start = Number(first) + Number(length === "0");
    return { start, end: start + Number(length) - 1 };
  };
  let [hunks, partial]: [Hunk[], string] = [[], ""];
  await store.git.bytes([...DIFF, "--diff-filter=MR", "--patch", "--unified=0", "--full-index", ...trees], {
    onStdout(chunk): void {
      const lines = (partial + Buffer.from(chunk).toString("latin1")).split("\n");
      partial = lines.pop()?.slice(0, 200) ?? "";
      for (const line of lines) {
        const [, blobs, a, b, c, d] =
          /^index (\w+\.\.\w+)|^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
        if (blobs) found.set(blobs, hunks = []);
        else if (a) hunks.push({ old: span(a, b), new: span(c, d) });
      }
    },
  });
  return found;
}
