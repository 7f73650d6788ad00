import assert from "node:assert/strict";
import { assertRefused, inspect } from "../support/inspecting.ts";
import { APPROVE, DENO_PATH, exists, fingerprint, Scratch, writeFiles } from "../support/scratch.ts";

const promptOf = async (scratch, args = [], options?) => (await inspect(scratch, "cat", args, options)).seen;
const diffOf = async (scratch, args = [], options?) =>
  (await promptOf(scratch, args, options)).split("```diff\n")[1];

Deno.test("a repository with no commits has its files reviewed", async () => {
  using scratch = new Scratch();
  scratch.replying("stub", APPROVE);
  assertRefused(await scratch.json(["review", "--harness", "stub"]), "invalid_config", /first commit/);
  scratch.write({ "a.txt": "first\n" });
  assert.match(await diffOf(scratch), /\+first/);
});

Deno.test("a detached HEAD, SHA-256 objects and a path with spaces and a colon change nothing", async () => {
  using scratch = new Scratch({ repoName: "my repo: é", init: ["--object-format=sha256"] });
  scratch.branch({ "a.txt": "old\n", "sub/AGENTS.md": "x" });
  scratch.git("checkout", "-q", "--detach");
  const { seen, report } = await inspect(scratch, "git diff base change; git fsck", ["--base", "main"], {
    cwd: `${scratch.repo}/sub`,
  });
  assert.match(seen, /-old\n\+new\n$/);
  assert.equal(report.target.head.length, 64);
});

Deno.test("in the middle of a merge the working tree is reviewed with its conflict markers", async () => {
  using scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n", "b.txt": "b\n" }, { "a.txt": "new\n", "b.txt": "ours\n" });
  scratch.git("checkout", "-q", "main");
  scratch.commit({ "a.txt": "other\n", "b.txt": null });
  assert.equal((await scratch.start(["git", "merge", "feat"]).done).code, 1);
  const before = fingerprint(scratch.repo);
  assert.match(await diffOf(scratch), /\+<<<<<<< HEAD[^]*\+ours/);
  assert.deepEqual(fingerprint(scratch.repo), before);
});

Deno.test("files outside a sparse checkout are not taken for deletions", async () => {
  using scratch = new Scratch();
  scratch.commit({ "in/a.txt": "a\n", "out/b.txt": "b\n" });
  scratch.git("sparse-checkout", "set", "--cone", "--sparse-index", "in");
  scratch.write({ "in/a.txt": "edit\n" });
  const { seen, report } = await inspect(scratch, "cat out/b.txt");
  assert.deepEqual([seen, report.target.files], ["b\n", 1]);
});

Deno.test("a partial clone is never fetched into, and the refusal's remedy works", async () => {
  using scratch = new Scratch();
  scratch.branch();
  scratch.git("config", "uploadpack.allowFilter", "true");
  scratch.git("clone", "-q", "--filter=blob:none", `file://${scratch.repo}`, "../partial");
  scratch.replying("stub", APPROVE);
  const cwd = `${scratch.dir}/partial`;
  const before = fingerprint(cwd);
  assertRefused(
    await scratch.json(["review", "--harness", "stub"], { cwd }),
    "isolation_failed",
    /partial clone.*git archive/,
  );
  assert.deepEqual(fingerprint(cwd), before);
  scratch.git("-C", cwd, "archive", "-o", "/dev/null", "HEAD~1");
  assert.match(await diffOf(scratch, [], { cwd }), /-old\n\+new/);
});

Deno.test("odd file names and encodings reach the reviewer, and are reported escaped", async () => {
  using scratch = new Scratch();
  scratch.commit({ "keep.txt": "k\n" });
  scratch.write({
    "new\nline/CLAUDE.md": "PLANTED",
    "-rf": "dash\n",
    'q"uo te*.txt': "quote\n",
    "latin.txt": Uint8Array.of(0x63, 0xe9, 10),
  });
  await scratch.start([
    "bash",
    "-c",
    "mkdir $'caf\\xe9'; echo bytes >$'caf\\xe9/x'; echo PLANTED >$'caf\\xe9/AGENTS.md'",
  ]).done;
  const { seen, report } = await inspect(scratch, "cat; grep -r PLANTED .");
  for (const line of ["+dash", "+quote", "+bytes", "+c\ufffd", "added caf\\xe9/x"]) {
    assert.ok(seen.includes(line), line);
  }
  assert.doesNotMatch(seen, /PLANTED/);
  assert.deepEqual(report.containment.neutralized, ["caf\\xe9/AGENTS.md", "new\\nline/CLAUDE.md"]);
});

Deno.test("no git setting, attribute or replacement alters the diff or runs code", async () => {
  using scratch = new Scratch();
  const { base, head } = scratch.branch({
    "a.txt": "one\n\nold\n",
    ".gitattributes": "* -diff filter=x diff=x\n",
  }, { "a.txt": "one\n\nnew\n" });
  const clean = await diffOf(scratch);
  assert.match(clean, /--- a\/a\.txt\n[^]* one\n \n-old\n\+new/);
  scratch.git("replace", head, base);
  scratch.git("update-index", "--split-index");
  const marker = `${scratch.dir}/ran`;
  const script = `#!/bin/sh\ntouch ${marker}\ncat\n`;
  writeFiles(scratch.dir, {
    "evil": script,
    "hooks/post-index-change": script,
    "hooks/reference-transaction": script,
    "hooks/post-checkout": script,
  });
  const settings = {
    ...Object.fromEntries(
      [
        "diff.external",
        "diff.x.textconv",
        "filter.x.clean",
        "filter.x.smudge",
        "core.fsmonitor",
        "core.pager",
        "gpg.program",
      ]
        .map((key) => [key, `${scratch.dir}/evil`]),
    ),
    "core.hooksPath": `${scratch.dir}/hooks`,
    "diff.noprefix": "true",
    "diff.context": "0",
    "diff.suppressBlankEmpty": "true",
    "color.ui": "always",
    "commit.gpgSign": "true",
    "log.showSignature": "true",
    "status.showUntrackedFiles": "no",
    "i18n.logOutputEncoding": "UTF-16",
  };
  for (const [key, value] of Object.entries(settings)) {
    for (const scope of ["--global", "--local"]) scratch.git("config", scope, key, value);
  }
  assert.equal(await diffOf(scratch), clean);
  scratch.write({ "a.txt": "one\n\nnewer\n", "b.txt": "untracked\n" });
  assert.match(await diffOf(scratch), /-new\n\+newer[^]*\+untracked/);
  assert.ok(!exists(marker));
});

Deno.test("autocrlf, fileMode and the user's own ignore files describe the working tree as they do for git", async () => {
  using scratch = new Scratch();
  scratch.commit({ "a.txt": "one\ntwo\n", "b.txt": "b\n" });
  scratch.git("config", "core.autocrlf", "true");
  scratch.git("config", "core.fileMode", "false");
  scratch.git("config", "--global", "core.excludesFile", "~/ignored");
  writeFiles(scratch.home, { ignored: "*.swp\n" });
  scratch.write({ "a.txt": "one\r\n2\r\n", "x.swp": "x", "y.tmp": "y", ".git/info/exclude": "*.tmp\n" });
  Deno.chmodSync(`${scratch.repo}/b.txt`, 0o755);
  const { seen, report } = await inspect(scratch, "cat");
  assert.match(seen, / one\n-two\n\+2\n/);
  assert.equal(report.target.files, 1);
});

Deno.test("a folder that became a link, and a file that became a folder, are both seen", async () => {
  using scratch = new Scratch();
  scratch.commit({ "dir/a.txt": "a\n", "file": "f\n" });
  scratch.write({ "dir": null, "file": null });
  scratch.write({ "dir": { link: "file" }, "file/a.txt": "inner\n" });
  assert.equal((await inspect(scratch, "git ls-files")).seen, "file/a.txt\n");
});

Deno.test("a git planted in the repository is not the one that runs", async () => {
  using scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n", "bin/git": `#!/bin/sh\ntouch ${scratch.dir}/ran\n` });
  await promptOf(scratch, [], { env: { PATH: `${scratch.repo}/bin:bin::${scratch.env.PATH}` } });
  assert.ok(!exists(`${scratch.dir}/ran`));
});

Deno.test("a git that is missing or too old, and a missing HOME, are each named", async () => {
  using scratch = new Scratch();
  scratch.branch();
  writeFiles(scratch.dir, { "old/git": "#!/bin/sh\necho git version 2.31.9\n" });
  const review = (env) => scratch.json(["review", "--harness", "claude"], { env });
  assertRefused(
    await review({ PATH: `${scratch.dir}/old:${scratch.env.PATH}` }),
    "unsupported",
    /2\.31\.9 is too old/,
  );
  assertRefused(await review({ PATH: scratch.home + DENO_PATH }), "absent", /git is not on PATH/);
  assertRefused(await review({ HOME: "" }), "invalid_config", /HOME is not set/);
});

Deno.test("a TMPDIR under /dev/shm or inside the repository is passed over, and a repository under /dev is named", async () => {
  using scratch = new Scratch();
  scratch.branch();
  for (const TMPDIR of ["/dev/shm", scratch.repo]) {
    const before = fingerprint(scratch.repo);
    assert.match(await diffOf(scratch, [], { env: { TMPDIR } }), /\+new/);
    assert.deepEqual(fingerprint(scratch.repo), before);
  }
  const refused = await scratch.json(["review", "--harness", "claude", "--repo", "/dev/shm"]);
  assertRefused(refused, "invalid_config", /Deno does not let nox read.*somewhere else/);
});

Deno.test("a missing object of a file that the change leaves alone is named, with the remedy", async () => {
  using scratch = new Scratch();
  // Enough files for git to check them out in parallel, where it words the failure differently.
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`f${at}.txt`, `${at}\n`]));
  scratch.branch({ ...files, "nox.toml": '[checks]\ntest = "true"\n' });
  const lost = scratch.git("rev-parse", "HEAD:f7.txt");
  scratch.write({ [`.git/objects/${lost.slice(0, 2)}/${lost.slice(2)}`]: null });
  const { code, report } = await scratch.json(["verify", "HEAD"]);
  assert.deepEqual([code, report.reason], [1, "isolation_failed"]);
  assert.match(report.detail, /f7\.txt.*Objects are missing/);
});
