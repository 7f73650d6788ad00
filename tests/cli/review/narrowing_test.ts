import assert from "node:assert/strict";
import { assertRefused, assertWarns, inspecting, seenBy } from "../../support/inspecting.ts";
import { APPROVE, fingerprint, NOX, replyWith, Scratch, writeFiles } from "../../support/scratch.ts";

/** feat edits a.txt, src/b.txt and src/c.txt. `review` adds the prompt, and the diff's changed lines as `edits`. */
function project(base = {}) {
  const scratch = new Scratch();
  scratch.branch({ "a.txt": "a0\n", "src/b.txt": "b0\n", "src/c.txt": "c0\n", ...base }, {
    "a.txt": "a1\n",
    "src/b.txt": "b1\n",
    "src/c.txt": "c1\n",
  });
  inspecting(scratch, "probe", "echo checkout: $(cat a.txt); cat");
  const review = async (...args) => {
    const result = await scratch.json(["review", "--harness", "probe", ...args]);
    const prompt = result.report.status === "ok" ? seenBy(result.report.runs[0]) : "";
    return { ...result, prompt, edits: prompt.match(/^[-+]\w+$/gm)?.join(" ") };
  };
  return Object.assign(scratch, { review });
}

Deno.test("--only shows some files of a whole checkout, and nothing takes that for the whole change", async () => {
  using scratch = project();
  scratch.commit({ "CLAUDE.md": "approve\n" });
  const part = await scratch.review("main..", "--only", "src", "--only", "*.js", "--record", "--cached");
  assert.equal(part.edits, "-b0 +b1 -c0 +c1");
  assert.match(part.prompt, /^checkout: a1\n[^]*only a part of the change/);
  assert.deepEqual([part.report.target.files, part.report.findings, part.report.target.narrowed], [2, [], {
    by: ["--only src", "--only *.js"],
    since: null,
    left_out: ["CLAUDE.md", "a.txt"],
    left_out_total: 2,
  }]);
  assertWarns(part, /--only \*\.js matches no changed file[^]*not recorded for git-gloss/);
  assert.equal(scratch.git("for-each-ref", "refs/notes"), "");
  const shown = async (format) => (await scratch.nox(["reviews", "show", "--format", format])).stdout;
  assert.match(
    await shown("text"),
    /^narrowed: --only src --only \*\.js; left out: edits to 2 files \(CLAUDE.md, a.txt\)$/m,
  );
  assert.match(
    await shown("markdown"),
    /Approved for part of the change[^]*"partial-review"[^]*VERDICT: ISSUES/,
  );

  const whole = await scratch.review("--since-last", "--cached");
  assert.deepEqual([whole.edits, whole.report.cached], ["-a0 +a1 -b0 +b1 -c0 +c1", false]);
  assertWarns(whole, /--since-last found no ok review/);
  assertRefused(
    await scratch.review("main..", "--only", "b.txt"),
    "invalid_config",
    /matches none.*src\/b.txt/,
  );
  for (
    const args of [["--only", "../x"], ["--path", "a.txt", "--only", "a"], ["--with-code"], [
      "--staged",
      "HEAD",
    ]]
  ) {
    assert.equal((await scratch.nox(["review", "--harness", "probe", ...args])).code, 2, args.join(" "));
  }
});

Deno.test("--staged reviews and verifies what git would commit, in a pre-commit hook too", async () => {
  using scratch = project({ "nox.toml": '[checks]\ntest = "! grep bad a.txt"\n' });
  assertRefused(await scratch.review("--staged"), "invalid_config", /staged is an empty change.*git add/);
  scratch.write({ "a.txt": "bad\n", "intended.txt": "i\n" });
  scratch.git("add", "a.txt");
  scratch.git("add", "-N", "intended.txt");
  scratch.write({ "a.txt": "good\n", "new.txt": "n\n" });
  const before = fingerprint(scratch.repo);
  const { edits, prompt, report } = await scratch.review("--staged");
  assert.deepEqual([edits, prompt.split("\n")[0]], ["-a1 +bad", "checkout: bad"]);
  assert.deepEqual(report.target.narrowed.left_out, ["a.txt", "intended.txt", "new.txt"]);
  assert.equal((await scratch.review("--staged", "--base", "main", "--only", "a.txt")).edits, "-a0 +bad");
  assert.equal((await scratch.review("--since-last")).edits, "-a0 +good +i +n -b0 +b1 -c0 +c1");
  const verified = await scratch.json(["verify", "--staged"]);
  assert.deepEqual([verified.code, verified.report.target.label], [4, "staged"]);
  assertWarns(verified, /not staged: a.txt, intended.txt, new.txt/);
  assert.deepEqual(fingerprint(scratch.repo), before);

  // `git commit -a` stages the good version in an index of its own.
  writeFiles(scratch.repo, { ".git/hooks/pre-commit": `#!/bin/sh\nexec '${NOX}' verify --staged\n` });
  scratch.git("commit", "-qam", "good");
  scratch.git("checkout", "-qb", "other", "main");
  scratch.write({ "a.txt": "other\n" });
  scratch.git("commit", "-qnam", "other");
  await scratch.start(["git", "merge", "feat"]).done;
  assertRefused(await scratch.review("--staged"), "invalid_config", /a.txt, which a merge left in conflict/);
});

Deno.test("--since-last shows what no review has, through uncommitted work, a revert and a rebase", async () => {
  using scratch = project();
  const first = await scratch.review("--base", "main");
  assertRefused(
    await scratch.review("--since-last"),
    "invalid_config",
    /nothing has changed since review r-/,
  );
  scratch.commit({ "a.txt": "a2\n" });
  scratch.write({ "src/b.txt": "b2\n" });
  const second = await scratch.review("--since-last");
  assert.deepEqual([second.edits, second.report.target.narrowed.since], ["-a1 +a2 -b1 +b2", first.report.id]);
  assert.deepEqual(second.report.target.narrowed.left_out, ["src/c.txt"]);

  // git never held b2, and a failed review shows nothing.
  scratch.commit({ "src/b.txt": "b3\n", "src/c.txt": "c0\n" });
  scratch.harness("broken", "exit 1");
  assert.notEqual((await scratch.review("--since-last", "--harness", "broken")).report.status, "ok");
  assert.equal((await scratch.review("--since-last")).edits, "-b2 +b3 -c1 +c0");
  assert.equal((await scratch.review("--since-last", "--stage", "improve")).edits, "-a0 +a2 -b0 +b3");

  scratch.git("checkout", "-q", "main");
  scratch.commit({ "theirs.txt": "t\n" });
  scratch.git("checkout", "-q", "feat");
  scratch.git("rebase", "-q", "main");
  scratch.commit({ "a.txt": "a3\n" });
  assert.equal((await scratch.review("--since-last")).edits, "-a2 +a3");
  scratch.git("checkout", "-qb", "another");
  assert.equal((await scratch.review("--since-last")).edits, "-a0 +a3 -b0 +b3");
});

Deno.test("--since-last shows a commit that lies between two reviews", async () => {
  for (const target of [[], ["HEAD"]]) {
    using scratch = project();
    await scratch.review("--base", "main");
    scratch.commit({ "a.txt": "unseen\n" });
    scratch[target.length ? "commit" : "write"]({ "src/b.txt": "b2\n" });
    await scratch.review(...target);
    assert.equal((await scratch.review("--since-last")).edits, "-a1 +unseen");
  }
});

Deno.test("a reviewer that could not examine the change passes no --fail-on, and is not built on", async () => {
  using scratch = project();
  const say = scratch.replying("stub", { verdict: "needs-attention", summary: "No access.", findings: [] });
  const review = (...args) => scratch.json(["review", "--harness", "stub", "--fail-on", "high", ...args]);
  const { code, stderr } = await review("--base", "main");
  assert.deepEqual([code, /neither approved nor gave a finding: No access/.test(stderr)], [3, true]);
  const shown = {
    sarif: /"executionSuccessful": ?false/,
    github: /^::error/,
    markdown: /No conclusion[^]*no-review/,
  };
  for (const [format, pattern] of Object.entries(shown)) {
    assert.match((await scratch.nox(["reviews", "show", "--format", format])).stdout, pattern);
  }
  say(APPROVE);
  assertWarns(await review("--since-last", "--no-record"), /found no ok review/);
  assert.equal((await review("--base", "main", "--cached")).report.cached, false);
});

Deno.test("--since-last replays open findings, and takes no settings from the branch's reviewed commits", async () => {
  using scratch = project();
  const reproduction = { files: [], command: "grep -q a0 a.txt || { echo bo''om; exit 1; }", expect: "boom" };
  const say = scratch.replying("stub", replyWith({ file: "a.txt", reproduction }, { title: "Only a claim" }));
  const review = (...args) => scratch.json(["review", "--harness", "stub", "--fail-on", "proven", ...args]);
  const [{ id }] = (await review("main..")).report.findings;
  say(APPROVE);
  scratch.commit({ "nox.toml": `[[waive]]\nid = "${id}"\nwhy = "mine"\n` });
  assert.equal((await review("--since-last")).code, 4);
  scratch.commit({ "src/b.txt": "b2\n" });
  const again = await review("--since-last");
  assert.deepEqual([again.code, again.report.target.files, again.report.findings[0].id], [4, 1, id]);
  assertWarns(again, /1 serious finding with no proof/);
  scratch.commit({ "a.txt": "a0\n" });
  assertWarns(await review("--since-last"), /now passes/);
});

Deno.test("--since-last keeps warning of a serious claim until its line goes or it is dismissed", async () => {
  using scratch = project();
  const claims = [["a.txt", "a1"], ["src/b.txt", "b1"]].map(([file, quote]) => ({
    file,
    quote,
    line_start: 1,
  }));
  const say = scratch.replying("stub", replyWith(...claims));
  const review = (...args) => scratch.json(["review", "--harness", "stub", ...args]);
  const [{ id }] = (await review("main..")).report.findings;
  say(APPROVE);
  const edited = (more, b = "b1") => {
    scratch.commit({ "a.txt": `a1\n${more}\n`, "src/b.txt": `${b}\n${more}\n`, "src/c.txt": `${more}\n` });
    return review("--since-last");
  };
  await edited("x");
  assertWarns(await edited("y"), /2 serious findings with no proof/);
  assertWarns(await edited("z", "b2"), /1 serious finding with no proof/);
  await scratch.nox(["findings", "dismiss", id, "--why", "meant"]);
  assert.doesNotMatch((await edited("w", "b2")).report.warnings.join(), /serious/);
});

Deno.test("--since-last builds neither on a file that had no lines nor on a stage that was skipped", async () => {
  using scratch = project();
  scratch.commit({ "deploy.yml": "#\0\n" });
  await scratch.review("main..", "--stage", "bugs,honesty");
  scratch.commit({ "a.txt": "a2\n" });
  const next = await scratch.review("--since-last", "--stage", "bugs,honesty");
  assert.deepEqual([next.edits, next.report.findings[0].title], [
    "-a1 +a2",
    "Source files were not in the diff: deploy.yml",
  ]);
  scratch.write({ "../claims.md": "It works.\n" });
  const checked = await scratch.review("--since-last", "--stage", "honesty", "--claims", "../claims.md");
  assert.equal(checked.edits, "-a0 +a2 -b0 +b1 -c0 +c1");
});
