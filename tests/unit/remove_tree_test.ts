import assert from "node:assert/strict";
import { removeTree } from "../../lib/process/files.ts";
import { fingerprint, Scratch, writeFiles } from "../support/scratch.ts";

Deno.test("removing a tree follows no link, at its top or inside it", async () => {
  using scratch = new Scratch();
  writeFiles(scratch.home, { "precious/deep/file": "x" });
  const link = { link: scratch.home };
  writeFiles(scratch.tmp, { "top": link, "tree/link": link, "tree/a/link": link, "tree/a/b/c/d/link": link });
  const before = fingerprint(scratch.home);
  for (const name of ["top", "tree", "missing"]) await removeTree(`${scratch.tmp}/${name}`);
  assert.deepEqual([fingerprint(scratch.tmp), fingerprint(scratch.home)], [{}, before]);
});
