import { Buffer } from "node:buffer";
import { Refusal } from "../core/refusal.ts";
import { byteSize } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import type { Store } from "../git/store.ts";
import { unquotePath } from "../git/unquote_path.ts";
import type { CommitPair } from "./agent_checkout.ts";
import { hazardOf } from "./neutralized.ts";

const MAX_EXPORT_BYTES = 256 * 1024 ** 2;

/**
 * The change's own ancestry, ending at the given trees. Every commit is rewritten without the files that
 * agents may not see, so authors, dates and blame survive while commit ids do not.
 */
export async function rewrittenHistory(
  store: Store,
  change: Change,
  baseTree: string,
  headTree: string,
): Promise<CommitPair> {
  const { git } = store;
  const ends = Object.entries({ base: change.base.commit, tip: change.tip })
    .flatMap(([name, commit]) => commit ? [{ ref: `refs/history/${name}`, commit }] : []);
  if (ends.length > 0) {
    await git.bytes(["update-ref", "--stdin"], {
      stdin: ends.map(({ ref, commit }) => `update ${ref} ${commit}\n`).join(""),
    });
    const stream = withoutWithheld(await exportRefs(store, ends.map(({ ref }) => ref)));
    await git.bytes(["-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--force"], {
      stdin: stream,
    });
  }
  const endingAt = async (name: string, tree: string, message: string): Promise<string> => {
    const found = await git.optional(["rev-parse", `refs/history/${name}`, `refs/history/${name}^{tree}`]);
    const [commit, itsTree] = found?.split("\n") ?? [];
    return commit && itsTree === tree ? commit : await store.commitTree(tree, message, commit);
  };
  return {
    base: await endingAt("base", baseTree, "base\n"),
    head: await endingAt("tip", headTree, "change\n"),
  };
}

async function exportRefs({ git }: Store, refs: string[]): Promise<Buffer> {
  const stream = await git.upTo(MAX_EXPORT_BYTES, ["fast-export", "--no-data", "--reencode=yes", ...refs]);
  if (stream.length <= MAX_EXPORT_BYTES) return stream;
  throw new Refusal(
    "invalid_config",
    "change-too-large",
    `the history's file lists and messages are over ${byteSize(MAX_EXPORT_BYTES)}`,
    "Leave out --history, or review from a shallow clone.",
  );
}

/** Turns each `M mode id path` of a withheld file, link or submodule into a deletion. Messages pass unread. */
function withoutWithheld(stream: Buffer): Buffer {
  const kept: Buffer[] = [];
  let copied = 0;
  for (let at = 0; at < stream.length;) {
    const end = stream.indexOf("\n", at) + 1 || stream.length;
    const line = stream.toString("latin1", at, end - 1);
    const [, mode, path = ""] = /^M (\d+) \w+ (.*)$/s.exec(line) ?? [];
    if (mode && (!mode.startsWith("100") || hazardOf(unquotePath(path)) !== undefined)) {
      kept.push(stream.subarray(copied, at), Buffer.from(`D ${path}\n`, "latin1"));
      copied = end;
    }
    at = end + Number(/^data (\d+)$/.exec(line)?.[1] ?? 0);
  }
  return Buffer.concat([...kept, stream.subarray(copied)]);
}
