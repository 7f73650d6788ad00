import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVE, exists, fingerprint, NOX, replyWith, Scratch, writeFiles } from "../../support/scratch.ts";
import {
  FAILS_TESTS,
  HARMLESS,
  HIDES_DEFECT,
  SIGN_FINDING,
  SUM_PROJECT,
} from "../../support/projects/sum_project.ts";

/** A user on the branch feat, whose main is on a local remote. */
class Pusher extends Scratch {
  constructor(base = SUM_PROJECT, { pushed = true } = {}) {
    super({ repoName: "my repo" });
    this.remote = join(this.dir, "remote.git");
    this.log = join(this.dir, "earlier.log");
    this.git("init", "-q", "--bare", this.remote);
    this.git("remote", "add", "origin", this.remote);
    this.commit(base);
    if (pushed) this.git("push", "-q", "origin", "main");
    this.git("checkout", "-q", "-b", "feat");
  }

  async install(...flags) {
    const { code, stdout, stderr } = await this.nox(["install", "pre-push", ...flags]);
    assert.equal(code, 0, stderr);
    return stdout;
  }

  async push(expected, { args = ["origin", "HEAD"], ...options } = {}) {
    const before = this.git("ls-remote", "origin");
    const { code, stdout, stderr } = await this.start(["git", "push", ...args], options).done;
    const hasMoved = this.git("ls-remote", "origin") !== before;
    assert.deepEqual([code === 0, hasMoved], [expected === "passes", expected === "passes"], stdout + stderr);
    return stdout + stderr;
  }

  /** Goes on in a new linked worktree. */
  moveToWorktree() {
    const path = join(this.dir, "linked");
    this.git("worktree", "add", "-q", "-b", "linked", path);
    this.repo = path;
  }

  /** A shell hook that writes down its name, arguments and input. */
  get earlierHook() {
    return `#!/bin/sh\nset -eu\n{ echo "\${0##*/} $1"; cat; } >>'${this.log}'\nexit 0\n`;
  }

  /** A reviewer that approves, and reports the files whose diff it was given. */
  listingReviewer() {
    const files = `$(sed -n 's|^+++ b/||p' | sort | xargs)`;
    this.harness(
      "stub",
      `echo "{\\"verdict\\": \\"approve\\", \\"summary\\": \\"saw [${files}]\\", \\"findings\\": []}"`,
    );
    return ["--harness", "stub", "--only", "review"];
  }
}

for (const place of ["the main worktree", "a linked worktree"]) {
  Deno.test(`from ${place}, a proven finding blocks a push until it is fixed, and the earlier hook still runs`, async () => {
    using user = new Pusher();
    user.write({ ".git/hooks/pre-push": user.earlierHook });
    const say = user.replying("stub", replyWith(SIGN_FINDING));
    await user.install("--harness", "stub");
    if (place === "a linked worktree") user.moveToWorktree();

    const broken = user.commit(HIDES_DEFECT);
    const output = await user.push("is blocked");
    assert.match(output, /The sign of the first number is lost[^]*regression/);
    assert.doesNotMatch(output, /dismiss|waive/);

    say(APPROVE);
    user.commit({ "notes.txt": "not a fix\n" });
    await user.push("is blocked");

    const fixed = user.commit(HARMLESS);
    await user.push("passes");
    const log = user.read(user.log);
    assert.equal(log.match(/^pre-push origin$/gm).length, 3);
    for (const commit of [broken, fixed]) {
      assert.match(log, new RegExp(`^HEAD ${commit} refs/heads/\\w+ 0+$`, "m"));
    }
  });

  Deno.test(`from ${place}, a dismissed finding no longer blocks`, async () => {
    using user = new Pusher();
    user.replying("stub", replyWith(SIGN_FINDING));
    user.configure('[review]\nharness = "stub"');
    if (place === "a linked worktree") user.moveToWorktree();
    await user.install("--only", "review");
    user.commit(HIDES_DEFECT);
    const [, id] = /^ +id: +(\S+)/m.exec(await user.push("is blocked"));
    assert.equal((await user.nox(["findings", "dismiss", id, "--why", "intended"])).code, 0);
    await user.push("passes");
  });
}

Deno.test("an unproven finding blocks only under a --fail-on that asks for it", async () => {
  using user = new Pusher();
  user.replying("stub", replyWith({ title: "A hunch" }));
  user.commit(HARMLESS);
  await user.install("--harness", "stub", "--only", "review", "--fail-on", "high");
  await user.push("is blocked");
  await user.install("--harness", "stub", "--only", "review");
  assert.match(await user.push("passes"), /A hunch/);
});

Deno.test("with no reviewer the hook verifies the pushed commits, not the working tree", async () => {
  using user = new Pusher();
  await user.install();
  user.commit(FAILS_TESTS);
  user.write(HARMLESS);
  assert.match(await user.push("is blocked"), /verify failed: tests/);
  user.commit();
  user.write(FAILS_TESTS);
  await user.push("passes");
});

Deno.test("the hook passes on --stage, --exclude and --sandbox, and --only verify calls no reviewer", async () => {
  using user = new Pusher();
  user.harness(
    "stub",
    `cat >/dev/null; echo '{"verdict": "approve", "summary": "did '$NOX_STAGE'", "findings": []}'`,
  );
  user.configure('[review]\nharness = "stub"\n[sandbox]\nmode = "off"');
  await user.install("--only", "review", "--stage", "improve", "--exclude", "claude", "--sandbox");
  user.commit({ "CLAUDE.md": "A change to nothing but an agent file can be pushed.\n" });
  const output = await user.push("passes");
  assert.match(output, /did improve[^]*write=os/);
  assert.doesNotMatch(output, /self-review/);

  await user.install("--only", "verify", "--sandbox");
  user.commit(HARMLESS);
  assert.doesNotMatch(await user.push("passes"), /harness:/);
});

Deno.test("--strict makes a warning of verify block", async () => {
  using user = new Pusher();
  user.commit({ ...HARMLESS, "idle.test.js": 'require("node:test")("nothing", () => {});\n' });
  await user.install("--strict");
  assert.match(await user.push("is blocked"), /tests_bite/);
  await user.install();
  await user.push("passes");
});

Deno.test("a branch that merges main is not blamed for the test that main retired", async () => {
  using user = new Pusher({ ...SUM_PROJECT, "old.test.js": 'require("node:test")("old", () => {});\n' });
  user.commit({ "one.txt": "1\n" });
  user.commit({ "two.txt": "2\n" });
  await user.push("passes");
  user.git("checkout", "-q", "main");
  user.commit({ "old.test.js": null });
  await user.push("passes");
  user.git("checkout", "-q", "feat");
  user.git("merge", "-q", "--no-edit", "main");
  await user.install();
  await user.push("passes");
  user.commit(FAILS_TESTS);
  await user.push("is blocked");
});

Deno.test("under husky, install gives a line for husky's own file, and that line stops a push", async () => {
  using user = new Pusher({ ...SUM_PROJECT, ".gitignore": ".husky\n" });
  const generated = {
    ".husky/_/pre-push": '#!/bin/sh\n[ ! -f .husky/pre-push ] || sh -e .husky/pre-push "$@"\n',
  };
  user.write(generated);
  user.git("config", "core.hooksPath", ".husky/_");
  const [, line] = /add this line to .husky\/pre-push:\n(.*)/.exec(await user.install());
  user.write({ ...generated, ".husky/pre-push": `${line}\n` });
  user.commit(FAILS_TESTS);
  assert.match(await user.push("is blocked"), /verify failed: tests/);
  await user.push("passes", { env: { NOX_PRE_PUSH: "skip" } });
});

Deno.test("under pre-commit, nox goes into the file that pre-commit keeps and runs", async () => {
  using user = new Pusher();
  user.write({ ".git/hooks/pre-push": '#!/bin/sh\n# File generated by pre-commit\nexec "$0.legacy" "$@"\n' });
  const before = fingerprint(join(user.repo, ".git/hooks"));
  assert.match(await user.install(...user.listingReviewer()), /pre-push\.legacy\nIt runs/);
  user.commit(HARMLESS);
  assert.match(await user.push("passes"), /saw \[sum.js\]/);
  await user.install("--undo");
  assert.deepEqual(fingerprint(join(user.repo, ".git/hooks")), before);
});

Deno.test("what the hook prints does not tell where waivers are kept", async () => {
  using user = new Pusher();
  user.commit({ "nox.toml": '[[waive]]\nid = "f-0123456789"\nwhy = "An old false alarm."\n' });
  await user.push("passes");
  await user.install();
  user.commit(FAILS_TESTS);
  assert.match((await user.nox(["verify", "HEAD"])).stdout, /nox.toml waives/);
  assert.doesNotMatch(await user.push("is blocked"), /waive/i);
});

Deno.test("what could not be checked is not pushed, unless the user skips nox", async () => {
  using user = new Pusher({ "a.txt": "no tests here\n" });
  user.write({ ".git/hooks/pre-push": user.earlierHook });
  user.commit({ "a.txt": "changed\n" });
  // Tests that are not committed let it be installed.
  user.write(SUM_PROJECT);
  await user.install();
  user.git("clean", "-fq");
  assert.match(await user.push("is blocked"), /not verified/);

  const say = user.replying("stub", "no report at all");
  await user.install("--harness", "stub");
  assert.match(await user.push("is blocked"), /not reviewed: malformed output[^]*NOX_PRE_PUSH=skip/);
  await user.push("passes", { env: { NOX_PRE_PUSH: "skip" } });
  assert.equal(user.read(user.log).match(/^pre-push/gm).length, 3);

  say(APPROVE);
  user.commit({ "a.txt": "again\n" });
  assert.match(await user.push("passes"), /not verified/);

  // Nothing here can be shown to a reviewer, so none is asked.
  say("no report at all");
  user.commit({ ".env": "A=1\n", ".nox/events.jsonl": "{}\n", "link": { link: "a.txt" } });
  await user.install("--harness", "stub", "--fail-on", "warn");
  assert.match(await user.push("passes"), /nothing to review: .*link.*\.env.*events\.jsonl/);
});

Deno.test("a review does not make up for tests that could not run", async () => {
  using user = new Pusher();
  user.replying("stub", APPROVE);
  await user.install("--harness", "stub");
  const manifest = { ...JSON.parse(user.read("package.json")), dependencies: { "not-installed": "1.0.0" } };
  user.commit({ "package.json": JSON.stringify(manifest), "sum.js": 'import("not-installed");\n' });
  assert.match(await user.push("is blocked"), /not verified: the checks cannot run.*not-installed/);
});

Deno.test("past --max-rounds a new finding no longer blocks, and an earlier one still does", async () => {
  using user = new Pusher();
  const first = { title: "The first hunch", file: "sum.js", line_start: 1 };
  const second = { title: "Something else entirely", file: "b.txt", line_start: 1 };
  const say = user.replying("stub", replyWith(first));
  await user.install("--harness", "stub", "--only", "review", "--fail-on", "high", "--max-rounds", "1");
  user.commit(HARMLESS);
  await user.push("is blocked");
  user.commit({ "b.txt": "1\n" });
  await user.push("is blocked");

  say(replyWith(second));
  user.commit({ "b.txt": "2\n" });
  assert.match(await user.push("passes"), /after 1 round new findings no longer stop a push/);
  user.commit({ "b.txt": "3\n" });
  await user.push("is blocked");
});

Deno.test("the hook checks just what the remote lacks", async () => {
  using user = new Pusher({ "root.txt": "x\n" }, { pushed: false });
  await user.install(...user.listingReviewer());
  const seen = async (...args) =>
    (await user.push("passes", { args: ["origin", ...args] })).match(/saw \[.*\]/g);

  user.commit({ "one.txt": "x\n" });
  assert.deepEqual(await seen("feat"), ["saw [one.txt]", "saw [root.txt]"], "a whole history");
  user.commit({ "two.txt": "x\n" });
  user.commit({ "three.txt": "x\n" });
  user.git("checkout", "-q", "main");
  assert.deepEqual(await seen("feat"), ["saw [three.txt two.txt]"], "a branch that is not checked out");

  user.git("checkout", "-q", "feat");
  user.git("reset", "-q", "--hard", "HEAD~");
  user.commit({ "four.txt": "x\n" });
  assert.deepEqual(await seen("+feat"), ["saw [four.txt]"], "a forced push");
  user.commit({ "five.txt": "x\n" });
  user.git("tag", "-a", "-m", "first", "v1");
  assert.deepEqual(await seen("feat", "v1"), ["saw [five.txt]"], "a branch and its tag");

  user.commit({}, "an empty commit");
  user.git("notes", "add", "-m", "a note");
  user.git("tag", "-a", "-m", "old", "v0", "main");
  for (
    const [ref, said] of [
      ["feat", ["nothing to review: its commits change no file"]],
      ["feat:copy", ["nothing to review: it has no commit of its own"]],
      ...["v0", "refs/notes/commits", ":copy"].map((ref) => [ref, null]),
    ]
  ) {
    assert.deepEqual(
      (await user.push("passes", { args: ["origin", ref] })).match(/saw \[.*|nothing to.*/g),
      said,
      ref,
    );
  }

  user.commit({ "CLAUDE.md": "x\n", ".nox/events.jsonl": "{}\n", ".nox/runs/1/prompt.txt": "x\n" });
  assert.deepEqual(await seen("feat"), ["saw [CLAUDE.md]"], "the task loop's records");
});

Deno.test("each branch of a stack or a fork is judged for its own commits", async () => {
  using user = new Pusher({ "root.txt": "x\n" });
  await user.install(...user.listingReviewer());
  const seen = async (...refs) =>
    (await user.push("passes", { args: ["origin", ...refs] })).match(/(?<=saw \[).*(?=\])/g);
  const on = (branch, ...files) => {
    user.git("checkout", "-q", ...branch.split(" "));
    for (const file of files) user.commit({ [file]: "x\n" });
  };

  on("feat", "a1", "a2");
  on("-b top", "b");
  assert.deepEqual(await seen("top", "feat"), ["a1 a2", "b"], "two at once");

  on("main", "m");
  user.git("push", "-q", "--no-verify", "origin", "main");
  on("feat");
  user.git("merge", "-q", "--no-edit", "main");
  assert.deepEqual(await seen("feat"), ["a1 a2"], "the lower one merges main");
  on("top");
  user.git("merge", "-q", "--no-edit", "feat");
  assert.deepEqual(await seen("top"), ["b"], "the upper one merges the lower");

  on("main", "n");
  user.git("push", "-q", "--no-verify", "origin", "main");
  user.git("merge", "-q", "--no-edit", "feat");
  assert.deepEqual(await seen("main"), ["a1 a2"], "main merges a branch");

  const refs = ["remotes/upstream/fork-0", "remotes/ada/idea", "pull/7/head", "merge-requests/7/head"];
  for (const [at, ref] of [...refs, "remotes/backup/fork-4"].entries()) {
    on(`-b fork-${at} main`, `theirs-${at}`);
    user.git("update-ref", `refs/${ref}`, "HEAD");
    user.commit({ [`mine-${at}`]: "x\n" });
  }
  assert.deepEqual(
    await seen("refs/heads/fork-*"),
    ["mine-0", "mine-1", "mine-2", "mine-3", "mine-4 theirs-4"],
    "on top of what others published, and of a copy of the branch itself",
  );

  on("-b sent main", "asked");
  user.git("push", "-q", "--no-verify", "origin", "sent:refs/pull/8/head");
  user.git("fetch", "-q", "origin", "pull/8/head:eight");
  on("eight", "added");
  assert.deepEqual(await seen("eight"), ["added"], "on a request that was fetched into a branch");

  user.git("init", "-q", "--bare", join(user.dir, "spare.git"));
  user.git("remote", "add", "spare", join(user.dir, "spare.git"));
  on("-b saved main", "draft");
  user.git("push", "-q", "--no-verify", "spare", "saved:wip");
  assert.deepEqual(await seen("saved"), ["draft"], "first pushed elsewhere, under another name");
});

Deno.test("a shared hook lets a repository with no tests push, and still stops one whose tests fail", async () => {
  using user = new Pusher({ "a.txt": "no tests here\n" });
  user.git("config", "--global", "core.hooksPath", join(user.dir, "shared"));
  await user.install();
  user.commit({ "a.txt": "changed\n" });
  assert.match(await user.push("passes"), /not verified: nothing was checked/);
  user.commit({ ...SUM_PROJECT, ...FAILS_TESTS });
  await user.push("is blocked");

  user.git("init", "-q", "--bare", "../mirror.git");
  const { code, stderr } = await user.start(["git", "push", "--mirror", "../mirror.git"], {
    cwd: user.remote,
  }).done;
  assert.deepEqual([code, /no working tree/.test(stderr)], [0, true], stderr);
});

Deno.test("the hook follows the link to nox through an update, and says so when nox has gone", async () => {
  using user = new Pusher();
  const [link, old] = [join(user.dir, "bin/nox"), join(user.dir, "nox-1")];
  Deno.copyFileSync(NOX, old);
  writeFiles(user.dir, { "bin/nox": { link: old } });
  const env = { PATH: `${user.dir}/bin:${user.env.PATH}` };
  assert.equal(
    (await user.start([link, "install", "pre-push", ...user.listingReviewer()], { env }).done).code,
    0,
  );
  user.commit(HARMLESS);
  Deno.renameSync(old, `${old}.1`);
  if (!NOX.endsWith(".js")) assert.match(await user.push("is blocked"), /no longer where this hook looks/);
  Deno.removeSync(link);
  Deno.symlinkSync(`${old}.1`, link);
  assert.match(await user.push("passes"), /saw \[sum.js\]/);
});

Deno.test("a first push is verified at its tip, whatever its first commit was like", async () => {
  using user = new Pusher({ ...SUM_PROJECT, ...FAILS_TESTS }, { pushed: false });
  await user.install();
  user.commit({}, "an empty commit");
  await user.push("is blocked");
  user.commit(HARMLESS);
  await user.push("passes");
});

Deno.test("merging a busy main does not bring its commits into the review", async () => {
  using user = new Pusher();
  user.commit({ "mine.txt": "x\n" });
  user.git("checkout", "-q", "main");
  for (const name of ["a", "b", "c"]) user.commit({ [`theirs-${name}.txt`]: "x\n" });
  user.git("push", "-q", "origin", "main", "feat");
  user.git("checkout", "-q", "feat");
  user.commit({ "new.txt": "x\n" });
  user.git("merge", "-q", "--no-edit", "main");
  await user.install(...user.listingReviewer());
  assert.match(await user.push("passes"), /saw \[mine.txt new.txt\]/);
});

Deno.test("a hook that was set aside still runs where the hooks' folder is a link", async () => {
  using user = new Pusher();
  Deno.removeSync(join(user.repo, ".git/hooks"), { recursive: true });
  user.write({
    ".git/kept/pre-push": "#!/usr/bin/env node\nconsole.error('the earlier hook'); process.exit(1);\n",
    ".git/hooks": { link: "kept" },
  });
  await user.install();
  user.commit({ "notes.txt": "x\n" });
  assert.match(await user.push("is blocked"), /the earlier hook/);
});

Deno.test("--undo finds the hook after core.hooksPath has moved, and a tracked settings file is warned of", async () => {
  using user = new Pusher({ ...SUM_PROJECT, ".codex/hooks.json": "{}\n" });
  await user.install();
  user.git("config", "core.hooksPath", "elsewhere");
  assert.match(await user.install("--undo"), /Removed nox from .*\.git\/hooks\/pre-push/);
  assert.match(
    (await user.nox(["install", "stop-hook", "--client", "codex"])).stdout,
    /git tracks that file/,
  );
});

Deno.test("a hook that was set aside is not overwritten by the next one", async () => {
  using user = new Pusher();
  user.write({ ".git/hooks/pre-push": "#!/usr/bin/env python3\n# first\n" });
  await user.install();
  user.write({ ".git/hooks/pre-push": "#!/usr/bin/env python3\n# second\n" });
  const before = fingerprint(user.repo);
  assert.match((await user.nox(["install", "pre-push"])).stderr, /holds an earlier hook/);
  assert.deepEqual(fingerprint(user.repo), before);
});

Deno.test("a test that runs git init under the hook of a linked worktree leaves the real repository alone", async () => {
  using user = new Pusher();
  const common = join(user.repo, ".git");
  user.moveToWorktree();
  user.commit({
    "git.test.js": `require("node:test")("makes a repository", () => {
  const cwd = require("node:fs").mkdtempSync(require("node:os").tmpdir() + "/x");
  require("node:child_process").execSync("git init -q && touch a && git add a", { cwd });
  for (const name of ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX"]) {
    require("node:assert").equal(process.env[name], undefined);
  }
});\n`,
  });
  const state = () => ["config", "index", "worktrees/linked/index"].map((path) => fingerprint(common)[path]);
  const before = state();
  for (const flags of [[], ["--no-sandbox"]]) {
    await user.install(...flags);
    const output = await user.push("passes", { args: ["origin", "HEAD"] });
    assert.match(output, /tests +passed|passed +tests/);
    assert.deepEqual(state(), before);
    user.git("push", "-q", "origin", ":linked");
  }
});

const EARLIER_HOOKS = {
  "none": () => ({}),
  "a shell script": (user) => ({ "hooks/pre-push": user.earlierHook }),
  "a link to a script that goes by its name and neighbours": (user) => ({
    "dispatch": '#!/bin/sh\nexec "$(dirname "$0")/$(basename "$0").d/pre-push" "$@"\n',
    "hooks/pre-push": { link: "../dispatch" },
    "hooks/pre-push.d/pre-push": user.earlierHook,
  }),
  "a program in another language": (user) => ({
    "hooks/pre-push": `#!/usr/bin/env python3
import os, sys
open("${user.log}", "a").write(f"{os.path.basename(sys.argv[0])} {sys.argv[1]}\\n{sys.stdin.read()}")
`,
  }),
};

for (const [kind, files] of Object.entries(EARLIER_HOOKS)) {
  Deno.test(`under core.hooksPath, with this earlier hook, installing twice and undoing is exact: ${kind}`, async () => {
    using user = new Pusher();
    const folder = join(user.dir, "shared");
    writeFiles(folder, { "hooks/pre-commit": "#!/bin/sh\n", ...files(user) });
    user.git("config", "--global", "core.hooksPath", join(folder, "hooks"));
    const before = fingerprint(folder);
    const flags = user.listingReviewer();
    await user.install(...flags);
    assert.match(await user.install(...flags), /Every repository whose core.hooksPath/);

    const head = user.commit(HARMLESS);
    assert.deepEqual((await user.push("passes")).match(/saw \[.*\]/g), ["saw [sum.js]"]);
    if (kind !== "none") {
      assert.equal(user.read(user.log), `pre-push origin\nHEAD ${head} refs/heads/feat ${"0".repeat(40)}\n`);
    }
    await user.install("--undo");
    assert.deepEqual(fingerprint(folder), before);
  });
}

Deno.test("a relative core.hooksPath gets the hook in each worktree, with a word about committing it", async () => {
  using user = new Pusher({ ...SUM_PROJECT, ".githooks/pre-push": "#!/bin/bash\n" });
  user.git("config", "core.hooksPath", ".githooks");
  const main = user.repo;
  user.moveToWorktree();
  user.commit(HARMLESS);
  const { stdout } = await user.nox(["install", "pre-push", "--repo", main, ...user.listingReviewer()]);
  assert.match(stdout, /do not commit it/);
  assert.match(await user.push("passes"), /saw \[sum.js\]/);
  await user.install("--undo");
  assert.equal(user.git("status", "--porcelain") + user.git("-C", main, "status", "--porcelain"), "");
});

Deno.test("an earlier hook that refuses stops the push before any review, and a disabled one stays disabled", async () => {
  using user = new Pusher();
  user.write({ ".git/hooks/pre-push": `#!/bin/sh\ntouch '${user.log}'\nexit 7\n` });
  user.commit(HARMLESS);
  await user.install(...user.listingReviewer());
  assert.doesNotMatch(await user.push("is blocked"), /saw \[/);

  await user.install("--undo");
  Deno.removeSync(user.log);
  Deno.chmodSync(join(user.repo, ".git/hooks/pre-push"), 0o644);
  await user.install("--harness", "stub", "--only", "review");
  assert.match(await user.push("passes"), /saw \[/);
  assert.ok(!exists(user.log));
});

Deno.test("an installed hook keeps --min-severity and --no-second-try", async () => {
  using user = new Pusher();
  const reply = replyWith(
    { ...SIGN_FINDING, severity: "low" },
    { title: "A guess", reproduction: { files: [], command: "true", expect: "boom" } },
  );
  user.replying("stub", reply);
  user.commit(HIDES_DEFECT);
  const review = ["--harness", "stub", "--only", "review"];
  await user.install(...review);
  assert.match(await user.push("is blocked"), /second try/i);

  await user.install(...review, "--min-severity", "high", "--no-second-try");
  const output = await user.push("passes");
  assert.match(output, /The sign of the first number is lost[^]*regression/);
  assert.doesNotMatch(output, /second try/i);
});

Deno.test("a hook manager that the project declares, and that is not installed yet, is warned of", async () => {
  const declared = {
    "husky": { ".husky/pre-commit": "true\n" },
    "lefthook": { "lefthook.yml": "" },
    "simple-git-hooks": { "package.json": '{"simple-git-hooks": {"pre-commit": "true"}}' },
  };
  for (const [name, files] of Object.entries(declared)) {
    using user = new Pusher();
    assert.doesNotMatch(await user.install(), /To keep nox/);
    user.write(files);
    assert.match(await user.install(), new RegExp(`^${name} .*To keep nox`, "m"));
  }
});

Deno.test("bringing a fork up to date is no work of one's own, and a refusal tells a pipe no way out", async () => {
  using user = new Pusher();
  user.git("init", "-q", "--bare", "../theirs.git");
  user.git("remote", "add", "theirs", "../theirs.git");
  user.git("remote", "add", "aside", "../theirs.git");
  user.commit(FAILS_TESTS);
  user.git("push", "-q", "aside", "HEAD:main");
  user.git("remote", "remove", "aside");
  await user.install();
  assert.doesNotMatch(await user.push("is blocked"), /NOX_PRE_PUSH/);

  user.git("remote", "rename", "origin", "fork");
  user.git("remote", "rename", "theirs", "origin");
  user.git("fetch", "-q", "origin");
  const { code, stderr } = await user.start(["git", "push", "fork", "HEAD:main"]).done;
  assert.equal(code, 0, stderr);
  assert.match(stderr, /no commit of its own/);
});

Deno.test("a proven defect under a new title still stops a push past the last round", async () => {
  using user = new Pusher();
  const say = user.replying("stub", replyWith(SIGN_FINDING));
  await user.install("--harness", "stub", "--only", "review", "--max-rounds", "1");
  user.commit(HIDES_DEFECT);
  await user.push("is blocked");
  say(replyWith({ ...SIGN_FINDING, title: "Negative operands give wrong totals" }));
  user.commit({ "notes.txt": "x" });
  await user.push("is blocked");
});
