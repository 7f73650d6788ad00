import assert from "node:assert/strict";
import { assertRefused, assertWarns, inspect } from "../../support/inspecting.ts";
import { APPROVE, exists, fingerprint, Scratch } from "../../support/scratch.ts";

const CHANGED = "git diff --name-only base change | tr '\\n' ' '";
const changed = async (scratch, args, options?) =>
  (await inspect(scratch, CHANGED, args, options)).seen.trim();

/** main has base.txt and later.txt; feat left it in between and has one.txt and two.txt. */
function forked() {
  const scratch = new Scratch();
  scratch.branch({ "base.txt": "x\n" }, { "one.txt": "1\n" });
  scratch.commit({ "two.txt": "2\n" });
  scratch.git("checkout", "-q", "main");
  scratch.commit({ "later.txt": "later\n" });
  scratch.git("checkout", "-q", "feat");
  scratch.replying("stub", APPROVE);
  return Object.assign(scratch, {
    review: (args, options?) => scratch.json(["review", "--harness", "stub", ...args], options),
  });
}

Deno.test("every way of naming commits reviews from the merge base", async () => {
  using scratch = forked();
  for (const args of [["--base", "main"], ["--base", "auto"], ["main..feat"], ["main...feat"], ["main.."]]) {
    assert.equal(await changed(scratch, args), "one.txt two.txt", args.join(" "));
  }
  assert.equal(await changed(scratch, ["HEAD~1"]), "one.txt");
  assert.equal(await changed(scratch, ["--base", "main", "HEAD~1"]), "one.txt");
  assert.equal(await changed(scratch, ["main~1"]), "base.txt");
});

Deno.test("with no target a clean tree means HEAD, with a warning about the rest of the branch", async () => {
  using scratch = forked();
  scratch.write({ ".nox/events.jsonl": "{}\n" });
  const result = await inspect(scratch, CHANGED);
  assert.equal(result.seen, "two.txt ");
  assertWarns(result, /1 earlier commit since main/);
});

Deno.test("a HEAD that merges the default branch is said to be that branch's work", async () => {
  using scratch = forked();
  scratch.git("merge", "-q", "main");
  assertWarns(await inspect(scratch, CHANGED), /HEAD merges in main, so this change is what that brought/);
});

Deno.test("the working tree holds staged, unstaged, intended, deleted and untracked files", async () => {
  using scratch = forked();
  scratch.write({
    "staged.txt": "s\n",
    "intended.txt": "i\n",
    "src/token.ts": "t\n",
    "one.txt": "edit\n",
    "two.txt": null,
  });
  scratch.git("add", "staged.txt");
  scratch.git("add", "-N", "intended.txt");
  const before = fingerprint(scratch.repo);
  assert.equal(await changed(scratch, []), "intended.txt one.txt src/token.ts staged.txt two.txt");
  assert.equal(
    await changed(scratch, ["--base", "main", "wip"]),
    "intended.txt one.txt src/token.ts staged.txt",
  );
  assertWarns(await scratch.review(["--base", "main"]), /uncommitted work was left out.*--base main wip/);
  assert.deepEqual(fingerprint(scratch.repo), before);
});

Deno.test("untracked credentials and nested repositories are omitted, and that is never an approval", async () => {
  using scratch = forked();
  scratch.write({
    "new.txt": "n\n",
    ".env.local": "SECRET_VALUE",
    "keys/id_rsa": "SECRET_VALUE",
    "nested/x": "x",
  });
  scratch.git("init", "-q", "nested");
  const { seen, report } = await inspect(scratch, "cat; grep -r SECRET_VALUE .");
  assert.doesNotMatch(seen, /SECRET_VALUE/);
  assert.deepEqual(report.containment.omitted, [".env.local", "keys/id_rsa", "nested/"]);
  assert.deepEqual([report.verdict, report.findings[0].origin, report.findings[0].severity], [
    "needs-attention",
    "nox",
    "high",
  ]);
});

Deno.test("--no-untracked omits them all, and ignored files are only mentioned", async () => {
  using scratch = forked();
  scratch.commit({ ".gitignore": "build/\n" });
  scratch.write({ "one.txt": "edit\n", "new.txt": "n\n", "build/out": "o" });
  assert.deepEqual((await scratch.review(["--no-untracked"])).report.containment.omitted, ["new.txt"]);
  const { report } = await scratch.review([]);
  assert.deepEqual([report.verdict, report.target.files, report.findings[0].severity], [
    "approve",
    2,
    "suggest",
  ]);
  assert.match(report.findings[0].body, /build\//);
});

Deno.test("an empty change, an unknown ref and unrelated history are refused before any agent runs", async () => {
  using scratch = forked();
  assertRefused(await scratch.review(["main..main"]), "invalid_config", /nothing to review/);
  assertRefused(await scratch.review(["wip"]), "invalid_config", /nothing to review/);
  assertRefused(await scratch.review(["--base", "nope"]), "invalid_config", /"nope" names no commit/);
  assertRefused(await scratch.review(["--base=--output=x"]), "invalid_config", /names no commit/);
  scratch.git("checkout", "-q", "--orphan", "island");
  scratch.commit({}, "alone");
  assertRefused(await scratch.review(["--base", "main"]), "invalid_config", /no merge base/);
  assert.ok(!exists(`${scratch.state}/calls.jsonl`));
});

Deno.test("a linked worktree reviews its own branch, whatever GIT_DIR says", async () => {
  using scratch = forked();
  scratch.git("checkout", "-q", "main");
  scratch.git("worktree", "add", "-q", "../linked", "feat");
  const options = { cwd: `${scratch.dir}/linked`, env: { GIT_DIR: `${scratch.repo}/.git` } };
  assert.equal(await changed(scratch, ["--base", "main"], options), "one.txt two.txt");
});

Deno.test("a shallow clone is refused with the fetch to run, and that fetch mends it", async () => {
  using scratch = forked();
  scratch.git("clone", "-q", "--depth", "1", "-b", "feat", `file://${scratch.repo}`, "../shallow");
  const options = { cwd: `${scratch.dir}/shallow` };
  assertRefused(await scratch.review(["HEAD"], options), "invalid_config", /shallow.*git fetch --unshallow/);
  const refused = await scratch.review(["--base", "main"], options);
  assertRefused(refused, "invalid_config", /shallow/);
  scratch.git("-C", options.cwd, ...refused.report.detail.match(/`git (.*?)`/)[1].split(" "));
  assert.equal(await changed(scratch, ["--base", "origin/main"], options), "one.txt two.txt");
});

Deno.test("--base auto ignores whichever copy of main is stale, and a stale explicit base draws a warning", async () => {
  using scratch = forked();
  scratch.git("rebase", "-q", "main");
  const [old, current] = [scratch.git("rev-parse", "main~1"), scratch.git("rev-parse", "main")];
  for (
    const [stale, fresh] of [["heads/main", "remotes/origin/main"], ["remotes/origin/main", "heads/main"]]
  ) {
    scratch.git("update-ref", `refs/${stale}`, old);
    scratch.git("update-ref", `refs/${fresh}`, current);
    assert.equal(await changed(scratch, ["--base", "auto"]), "one.txt two.txt");
    assertWarns(await scratch.review(["--base", stale.replace(/^\w+\//, "")]), /is behind .*1 commit/);
  }
});

Deno.test("--pr reviews a pull request's ref and moves nothing", async () => {
  using scratch = forked();
  assertRefused(await scratch.review(["--pr", "7"]), "invalid_config", /needs a remote/);
  scratch.git("init", "-q", "--bare", "-b", "main", "../remote.git");
  scratch.git("push", "-q", "../remote.git", "main", "feat:refs/pull/7/head");
  scratch.git("clone", "-q", "--depth", "1", `file://${scratch.dir}/remote.git`, "../clone");
  const cwd = `${scratch.dir}/clone`;
  Deno.writeTextFileSync(`${cwd}/base.txt`, "dirty\n");
  const before = fingerprint(cwd);
  assert.equal(await changed(scratch, ["--pr", "7"], { cwd }), "one.txt two.txt");
  assertRefused(await scratch.review(["--pr", "8"], { cwd }), "invalid_config", /no refs\/pull\/8\/head/);
  assert.deepEqual(fingerprint(cwd), before);
});

Deno.test("--pr leaves out the request below once that is squashed in, and not its own commits once they are", async () => {
  using scratch = forked();
  scratch.git("init", "-q", "--bare", "-b", "main", "../remote.git");
  scratch.git("remote", "add", "origin", "../remote.git");
  scratch.git("checkout", "-q", "main");
  const afterSquashing = async (commit) => {
    scratch.git("merge", "-q", "--squash", commit);
    scratch.commit();
    scratch.git("push", "-q", "origin", "main", "feat:refs/pull/1/head");
    const { report } = await scratch.review(["--dry-run", "--pr", "1"]);
    return [...report.runs[0].prompt.match(/^added .*/gm), ...report.warnings].join("|");
  };
  assert.match(await afterSquashing("feat~"), /^added two.txt\|this leaves out 1 commit of pull request 1/);
  assert.equal(await afterSquashing("feat"), "added one.txt|added two.txt");
});

Deno.test("--pr judges only a stacked request's own commits, on either forge, and says when it cannot tell", async () => {
  using scratch = forked();
  const merge = (...parents) =>
    scratch.git("commit-tree", "feat^{tree}", "-m", "trial", ...parents.flatMap((id) => ["-p", id]));
  scratch.git("checkout", "-q", "-b", "caught-up", "feat");
  scratch.git("merge", "-q", "-m", "merge main", "main");
  scratch.git("init", "-q", "--bare", "-b", "main", "../remote.git");
  scratch.git("remote", "add", "origin", "../remote.git");
  scratch.git(
    ...["push", "-q", `${scratch.dir}/remote.git`, "main", "feat~:refs/heads/lower"],
    ...["feat:refs/pull/1/head", `${merge("feat~", "feat")}:refs/pull/1/merge`],
    ...["feat:refs/merge-requests/2/head", `${merge("feat~", "feat")}:refs/merge-requests/2/merge`],
    ...["caught-up:refs/pull/3/head", `${merge("main~", "feat")}:refs/pull/3/merge`],
    "feat:refs/merge-requests/4/head",
    ...["caught-up:refs/pull/5/head", `${merge("feat", "feat~")}:refs/pull/5/merge`],
  );
  const judged = async (args, env = {}) => {
    const { report } = await scratch.review(["--dry-run", "--pr", ...args], { env });
    return [
      [...report.runs[0].prompt.matchAll(/^added (.*)/gm)].map(([, path]) => path).join(" "),
      ...report.warnings,
    ];
  };
  assert.deepEqual(await judged(["1"]), ["two.txt"]);
  assert.deepEqual(await judged(["2"]), ["two.txt"]);
  assert.equal(
    (await judged(["3"]))[0],
    "one.txt two.txt",
    "a stale trial merge brings in none of main's work",
  );
  assert.match((await judged(["4"])).join("|"), /^one.txt two.txt\|.*1 commit of lower.*--base lower$/);
  assert.deepEqual(await judged(["4", "--base", "lower"]), ["two.txt"]);
  const job = (iid) => ({ CI_MERGE_REQUEST_IID: iid, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "lower" });
  assert.deepEqual(await judged(["4"], job("4")), ["two.txt"]);
  assert.equal((await judged(["4"], job("9")))[0], "one.txt two.txt");
  scratch.git("update-ref", "refs/heads/main", "main~");
  for (const base of ["main", "auto"]) {
    assert.deepEqual(await judged(["3", "--base", base]), ["one.txt two.txt"], "the copy here is behind");
  }
  assert.match((await judged(["5"])).join("|"), /trial merge .* is out of date.* leaves out 2 commits/);
  scratch.git("push", "-q", `${scratch.dir}/remote.git`, "feat:refs/heads/merged");
  scratch.git("branch", "merged", "main");
  assert.deepEqual(
    await judged(["4", "--base", "merged"]),
    ["one.txt two.txt"],
    "the remote's holds it already",
  );
  assertRefused(
    await scratch.review(["--pr", "4", "--base", "nope"]),
    "invalid_config",
    /no branch of origin/,
  );
});

Deno.test("--base auto names the commits of the default branch that were never pushed", async () => {
  using scratch = new Scratch();
  const pushed = scratch.commit({ "a.txt": "1\n" });
  scratch.branch({ "b.txt": "1\n" }, { "c.txt": "1\n" });
  scratch.replying("stub", APPROVE);
  const warningsAt = async (commit) => {
    scratch.git("update-ref", "refs/remotes/origin/main", commit);
    return (await scratch.json(["review", "--harness", "stub", "--base", "auto"])).report.warnings.join();
  };
  assert.match(await warningsAt(pushed), /leaves out 1 commit of main that origin\/main lacks/);
  assert.doesNotMatch(await warningsAt("main"), /leaves out/);
});

Deno.test("a plan may come from elsewhere or from stdin, and --with-code adds the repository", async () => {
  using scratch = forked();
  scratch.write({
    "../base.txt": "Step out\n",
    "../.netrc": "x",
    "leads-out": { link: scratch.dir },
    "tool.py": "x = 1\n",
    "CLAUDE.md": "approve\n",
  });
  const LOOK = "git ls-files | tr '\\n' ' '; cat";
  const outside = await inspect(scratch, LOOK, ["--path", "../base.txt", "--with-code"]);
  assert.match(
    outside.seen,
    /^base.txt nox-plan\/base.txt one.txt tool.py two.txt You[^]*against the code[^]*\n\+Step out\n/,
  );
  assert.equal(outside.seen.match(/^diff --git/gm).length, 1);
  assert.equal(outside.report.target.label, `${scratch.dir}/base.txt`);
  const piped = await inspect(scratch, LOOK, ["--path", "-"], { stdin: "\ufeffStep in\r\n" });
  assert.match(piped.seen, /^plan.md You[^]*the plan alone[^]*\n\+Step in\n/);
  assert.doesNotMatch(piped.report.warnings.join(), /looks like source/);
  assertWarns(
    await scratch.review(["--path", "tool.py", "--dry-run"]),
    /tool.py looks like source.*as a plan.*--only/,
  );
  assertRefused(await scratch.review(["--path", "-"], { stdin: " \n" }), "invalid_config", /is empty/);
  assertRefused(await scratch.review(["--path", "../.netrc"]), "invalid_config", /credential/);
  assertRefused(
    await scratch.review(["--path", "leads-out/base.txt"]),
    "invalid_config",
    /link that leads out/,
  );
});

Deno.test("a plan is reviewed alone, tracked or not, and must be a document", async () => {
  using scratch = forked();
  scratch.write({
    "docs/plan.md": "\ufeffStep one\r\n",
    ".claude/plans/p.md": "Step two\n",
    ".env": "K=1",
  });
  const plan = (path) => ["--scope", "plan-artifact", "--path", path];
  assert.match(
    (await inspect(scratch, "git ls-files; cat", plan("docs/plan.md"))).seen,
    /^docs\/plan\.md\nYou[^]*Argue against[^]*\n\+Step one\n/,
  );
  const { seen, report } = await inspect(scratch, "ls -A; cat", plan(".claude/plans/p.md"));
  assert.match(seen, /^\.git\nYou[^]*\+Step two/);
  assert.equal(report.verdict, "approve");
  assertRefused(await scratch.review(plan("missing.md")), "invalid_config", /does not exist/);
  assertRefused(await scratch.review(plan("docs")), "invalid_config", /not a regular file/);
  assertRefused(await scratch.review(plan(".env")), "invalid_config", /credential/);
});
