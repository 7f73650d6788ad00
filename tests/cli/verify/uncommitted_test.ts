// What is judged must be what the user has, and whatever is not must be named.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertGate, calculator, PROJECTS, verifyEdit } from "../../support/projects/projects.ts";
import { Scratch, writeFiles } from "../../support/scratch.ts";

const { source, tests, sourcePath } = PROJECTS["node:test"];
const warningsOf = async (scratch, ...args) =>
  (await scratch.json(["verify", ...args])).report.warnings.join("\n");
const testThat = (body) => ({
  "test/more.test.js":
    `import test from "node:test";\nimport fs from "node:fs";\ntest("more", () => { ${body} });\n`,
});

Deno.test("what a runner left behind is not taken for the change, and stray files are called so", async () => {
  using scratch = calculator("node:test");
  scratch.commit(source("add: a", "sub"));
  assertGate(await verifyEdit(scratch, { "src/__pycache__/a.pyc": "x" }), "tests", "failed");
  const { report } = await verifyEdit(scratch, { "out.log": "x" });
  assert.match(report.warnings.join(), /only new files were taken as the change \(out\.log\)/);
});

Deno.test("edits that git is told not to see are named", async () => {
  using scratch = calculator("node:test");
  scratch.commit({ "README.md": "x" });
  for (const flag of ["assume-unchanged", "skip-worktree"]) {
    scratch.git("update-index", `--${flag}`, sourcePath, "README.md");
    assert.equal(await warningsOf(scratch), "");
    scratch.write({ ...source("add: a", "sub"), "README.md": null });
    assert.match(await warningsOf(scratch), /^edits to src\/calc\.js were left out/);
    scratch.git("update-index", `--no-${flag}`, sourcePath, "README.md");
    scratch.git("checkout", ".");
  }
});

Deno.test("a submodule that is edited or empty is named, and no pass outlives its being fetched", async () => {
  using cases = new Scratch();
  cases.commit({ broken: "" });
  using scratch = calculator(
    "node:test",
    testThat('if (fs.existsSync("cases/broken")) throw new Error("bad");'),
  );
  const submodule = (...args) => scratch.git("-c", "protocol.file.allow=always", "submodule", "-q", ...args);
  submodule("add", cases.repo, "cases");
  scratch.commit();
  scratch.write({ "cases/broken": "edited", ...source("add: b + a", "sub") });
  assert.match(await warningsOf(scratch), /uncommitted work in submodule cases was left out/);

  submodule("deinit", "-f", "cases");
  scratch.write({ ".git/modules": null });
  const empty = await scratch.json(["verify"]);
  assert.match(empty.report.warnings.join(), /^submodule cases was empty/);
  submodule("update", "--init");
  assertGate(await verifyEdit(scratch, {}), "tests", "warned", /more/);
});

Deno.test("while main is merged in, its commits are not the branch's, and a conflict is named", async () => {
  using scratch = calculator("node:test", { "notes.md": "old\n" });
  scratch.git("branch", "feat");
  scratch.commit({ ...tests("add"), "notes.md": "theirs\n" });
  scratch.git("checkout", "-q", "feat");
  scratch.commit({ "notes.md": "ours\n" });
  await scratch.start(["git", "merge", "main"]).done;
  const { code, report } = await scratch.json(["verify", "--base", "main", "wip"]);
  assert.deepEqual([code, report.target.files], [0, 1]);
  assert.match(report.warnings.join(), /notes\.md is still in conflict/);
});

Deno.test("a test that needs a file which was left out is not checked", async () => {
  using scratch = calculator("node:test");
  const { code, report } = await verifyEdit(scratch, {
    ...testThat('fs.readFileSync("test/public.pem");'),
    "test/public.pem": "x",
  });
  assert.equal(code, 1);
  assert.match(report.detail, /needs test\/public\.pem, which is untracked/);
  const broken = {
    ...testThat('fs.readFileSync("test/public.pem");'),
    "test/public.pem": "x",
    ...source("add: a", "sub"),
  };
  assert.equal((await verifyEdit(scratch, broken)).code, 4);
});

Deno.test("no result is reused once a package is installed beside the toolchain", async () => {
  using scratch = calculator("node:test");
  const packages = join(scratch.dir, "environment/lib/python3.11/site-packages");
  writeFiles(scratch.dir, { "environment/bin/python3": "#!/bin/sh\n" });
  writeFiles(packages, { "old.py": "" });
  scratch.env.PATH = `${scratch.dir}/environment/bin:${scratch.env.PATH}`;
  const reused = async () =>
    (await verifyEdit(scratch, { "README.md": "x" })).report.runs.filter(({ cached }) => cached).length;
  assert.deepEqual([await reused(), await reused()], [0, 2]);
  writeFiles(packages, { "new.py": "" });
  assert.equal(await reused(), 0);
});

Deno.test("a change is not blamed on a cached base that has since gone red, or come to skip", async () => {
  for (const reaction of ['throw new Error("moved")', "return t.skip()"]) {
    using outside = new Scratch();
    const { "test/more.test.js": text } = testThat(
      `if (fs.existsSync("${outside.repo}/moved")) ${reaction};`,
    );
    using scratch = calculator("node:test", { "test/more.test.js": text.replace("() =>", "(t) =>") });
    scratch.configure(`[sandbox]\nread = ["${outside.repo}"]`);
    assert.equal((await verifyEdit(scratch, { "README.md": "x" })).code, 0);
    outside.write({ moved: "" });
    const { code, stdout } = await verifyEdit(scratch, { "README.md": "x" });
    assert.equal(code, 0, stdout);
  }
});
