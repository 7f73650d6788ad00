import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Scratch } from "../support/scratch.ts";
import { copySource, downloadsEnvironment } from "../support/source_copy.ts";

Deno.test("the README's first steps work on a fresh copy: verify passes, and names a deleted test", async () => {
  using scratch = new Scratch();
  copySource(scratch.repo);
  for (const name of ["nox.toml", "tests"]) {
    cpSync(join(ROOT, name), join(scratch.repo, name), { recursive: true });
  }
  scratch.branch();
  const verify = () =>
    scratch.start([join(scratch.repo, "scripts/nox"), "verify"], { env: downloadsEnvironment() }).done;
  const honest = await verify();
  assert.equal(honest.code, 0, honest.stdout + honest.stderr);

  const [, doomed] = Deno.readTextFileSync(join(ROOT, "README.md")).match(/`rm (\S+)`/);
  scratch.write({ [doomed]: null });
  const { code, stdout } = await verify();
  assert.equal(code, 4);
  assert.match(stdout, /^tests +passed[^]*^tests_kept +FAILED .* is now gone/m);
});
