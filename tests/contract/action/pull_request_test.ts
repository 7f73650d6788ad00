// The whole action on a pull request, against a stand-in for GitHub.
import assert from "node:assert/strict";
import { REFUSALS } from "../../support/github/api_server.ts";
import { commandsIn, DOCUMENTED, Forge } from "../../support/github/workflow_runner.ts";
import { HIDES_DEFECT, SIGN_FINDING, SUM_PROJECT } from "../../support/projects/sum_project.ts";
import { APPROVE, replyWith, writeFiles } from "../../support/scratch.ts";

const WRITE = { access: "write" };
const FIXABLE = {
  ...SIGN_FINDING,
  quote: "Math.abs(a)",
  fix: [{ file: "sum.js", find: "Math.abs(a)", replace: "a" }],
};

Deno.test("two pushes leave one comment and one suggestion; a reader's waiver is ignored, and a writer's outlasts new words", async () => {
  await using forge = new Forge();
  const { api } = forge;
  forge.openPullRequest(forge.branch(SUM_PROJECT, HIDES_DEFECT).head);
  const inputs = forge.stubbed(replyWith(FIXABLE));
  const first = await forge.runAction(inputs, WRITE);
  assert.equal(first.code, 4, first.log);
  const [{ id }] = JSON.parse(forge.read(first.outputs.report)).findings;
  assert.match(api.ours[0].body, /^## nox review: .*this fails the job/m);
  assert.match(first.log, /^::error.*does not pass `fail-on/m);
  assert.deepEqual(api.lineComments.map(({ path, line }) => [path, line]), [["sum.js", 1]]);
  assert.match(api.lineComments[0].body, /^```suggestion\nmodule\.exports = \(a, b\) => a \+ b;\n```$/m);

  api.say("rita", `/nox waive ${id} I do not mind.`);
  forge.push({ "sum.js": `// Adds.\n${HIDES_DEFECT["sum.js"]}` });
  forge.say(replyWith({ ...FIXABLE, title: "The first number's sign is lost", line_start: 2 }));
  const second = await forge.runAction(inputs, WRITE);
  assert.equal(second.code, 4, second.log);
  assert.deepEqual([api.ours.length, api.lineComments.length, api.reviews.length], [1, 1, 1]);
  assert.match(api.ours[0].body, new RegExp(`${api.pull.head.slice(0, 12)}[^]*${id}[^]*by rita was ignored`));
  assert.equal(api.ours[0].body.match(/^## nox review/gm).length, 1);

  api.say(
    "wanda",
    "/nox waive Negative numbers are gone.",
    { in_reply_to_id: api.lineComments[0].id },
    api.lineComments,
  );
  api.say("wanda", "/nox waive f-0123456789 This one is of another job.");
  forge.say(replyWith({ ...FIXABLE, title: "Sign of the first number lost in sum", line_start: 2 }));
  const third = await forge.runAction({ ...inputs, comment: "false" }, { access: "read" });
  assert.equal(third.code, 0, third.log);
  assert.deepEqual(
    JSON.parse(forge.read(third.outputs.report)).findings.map((each) => [each.id, each.dismissed]),
    [[id, true]],
  );
  assert.doesNotMatch(third.log + third.summary, /names no finding/);
});

Deno.test("verify's findings are posted by a job of its own, and a waiver holds in the merge queue", async () => {
  await using forge = new Forge();
  const { api } = forge;
  const test = `echo '<testsuite><testcase name="a"/></testsuite>' >$NOX_JUNIT`;
  const check = { "nox.toml": `[checks]\ntest = ${JSON.stringify(test)}\n` };
  forge.openPullRequest(forge.branch(check, { "requirements.txt": "left-pad\n" }).head);
  const workflow = DOCUMENTED["nox, posting apart"].replace("comment: false", "$&\n          args: --strict");
  const { verify: [verify], comment: [comment] } = await forge.runWorkflow(workflow);
  assert.deepEqual([verify.code, comment.code], [4, 0], verify.log + comment.log);
  assert.doesNotMatch(JSON.stringify(verify.environments), /ghs_write/);
  const [{ id }] = JSON.parse(forge.read(verify.outputs.report)).findings;
  assert.match(
    api.ours[0].body,
    new RegExp(`^## nox verify: fail[^]*^- \`${id}\` · \`requirements.txt\``, "m"),
  );

  writeFiles(forge.dir, { "artifacts/nox-verify/nox-verify.json": "{}" });
  const { comment: [damaged] } = await forge.runWorkflow(workflow, ["comment"]);
  assert.equal(damaged.code, 1);
  assert.match(damaged.log, /^::error.*nox-verify\.json is not a JSON report/m);

  api.say("ada", `That test is obsolete.\r\n/nox waive ${id}\r\n`);
  const merge_group = {
    base_sha: api.pull.base,
    head_ref: `refs/heads/gh-readonly-queue/main/pr-7-${api.pull.base}`,
  };
  forge.announce("merge_group", "refs/pull/7/merge", { merge_group });
  api.requests = [];
  const queued = await forge.runAction({ args: "--strict\n--format\nmarkdown" }, WRITE);
  assert.equal(queued.code, 0, queued.log);
  assert.match(queued.log, /^# nox verify[^]*waived/m);
  assert.deepEqual(api.requests.filter((route) => !/^GET|graphql/.test(route)), []);
});

Deno.test("a request is verified with the settings that its base branch has now, and each use has a section", async () => {
  await using forge = new Forge();
  const { head } = forge.branch({ "nox.toml": '[checks]\ntest = "true"\n' }, { "junk": "" });
  forge.openPullRequest(head);
  const base = forge.commit({ "nox.toml": '[checks]\ntest = "true"\nlint = "! ls junk"\n' });
  forge.pointPullRequest({ head, base, branch: "main" });
  const { code, log } = await forge.runAction({}, WRITE);
  assert.equal(code, 4, log);
  await forge.runAction({ base: "main" }, WRITE);
  const { body } = forge.api.ours[0];
  assert.deepEqual(body.match(/^## nox verify: \w+|For an earlier/gm), [
    "## nox verify: fail",
    "## nox verify: pass",
  ]);
});

Deno.test("a missing token or a refused comment is a clear error, and the review is kept", async () => {
  await using forge = new Forge();
  forge.openPullRequest(forge.branch().head);
  const inputs = forge.stubbed(APPROVE);
  forge.api.intercept = (route) => route === "POST /issues/7/comments" && REFUSALS.locked();
  for (
    const [more, code, said] of [
      [{ token: "" }, 0, /the token input is empty/],
      [
        { comment: "true" },
        1,
        /The comment could not be posted\. GitHub answered 403.*Unlock the conversation/,
      ],
    ]
  ) {
    const result = await forge.runAction({ ...inputs, ...more }, WRITE);
    assert.equal(result.code, code, result.log);
    assert.match(commandsIn(result.log).findLast((line) => line.startsWith("::error")), said);
    assert.match(result.summary, new RegExp(`Approved[^]*${said.source}`));
    assert.equal(JSON.parse(forge.read(result.outputs.report)).verdict, "approve");
  }
});

Deno.test("a job in which a harness or unconfined code could reach the token does not post with it", async () => {
  await using forge = new Forge();
  forge.openPullRequest(forge.branch().head);
  const env = { GH_TOKEN: "${{ github.token }}" };
  const config = '[harness.copilot]\npass_env = "GH_TOKEN"';
  const handed = await forge.runAction({ config, base: "nowhere" }, { ...WRITE, env });
  assert.match(handed.log, /^::warning.*posts no comment.*the same token, in GH_TOKEN/m);
  const unconfined = await forge.runAction({ args: "--no-sandbox", comment: "true" }, WRITE);
  assert.deepEqual([unconfined.code, /^::error.*posts no comment.*--no-sandbox/.test(unconfined.log)], [
    1,
    true,
  ]);
  assert.deepEqual(forge.api.requests, []);

  // With another token in that variable it posts, here that there was nothing to check.
  forge.api.intercept = (route) => route === "POST /issues/7/comments" && REFUSALS.broken();
  const other = await forge.runAction({ config, base: "nowhere" }, {
    ...WRITE,
    env: { GH_TOKEN: "ghs_other" },
  });
  assert.match(other.log, /base could not be fetched[^]*^::error.*comment could not be posted.*502/m);
});

Deno.test("the change is the request's own commits, whatever became of the branch below it", async () => {
  await using forge = new Forge();
  const judged = async () => (await forge.judged()).files;
  const { base: root, head: old } = forge.branch({ "root.txt": "1\n" }, { "below.txt": "1\n" });
  const below = forge.commit({ "below.txt": "2\n" });
  forge.git("checkout", "-q", "--detach");
  const head = forge.commit({ "own.txt": "1\n" });

  forge.pointPullRequest({ head, base: old, branch: "feat" });
  assert.equal(await judged(), "own.txt", "the event's base is an old tip of the branch below");
  forge.announce("issue_comment", "refs/heads/main", { issue: { number: 7, pull_request: {} } });
  assert.equal(await judged(), "own.txt", "a comment's event names no commits");

  forge.git("branch", "-q", "-D", "feat");
  forge.pointPullRequest({ head, base: below, branch: "feat" });
  assert.equal(await judged(), "own.txt", "the branch below is gone");

  const other = forge.commit({ "other.txt": "1\n" });
  forge.pointPullRequest({ head, base: root, branch: "main" });
  assert.equal(await judged(), "below.txt\nown.txt", "main lacks both");
  forge.commit({ "below.txt": "2\n" }, "the request below, squashed");
  forge.pointPullRequest({ head, base: other, branch: "main" });
  assert.equal(await judged(), "own.txt", "main has the branch below under another id");

  forge.git("checkout", "-q", "--detach", head);
  forge.git("merge", "-q", "--no-edit", "main");
  const updated = forge.git("rev-parse", "HEAD");
  forge.git("checkout", "-q", "main");
  forge.pointPullRequest({ head: updated, base: forge.commit({ "later.txt": "1\n" }), branch: "main" });
  assert.equal(await judged(), "own.txt", "main was merged in, and moved on");

  forge.git("merge", "-q", "--no-edit", head);
  forge.pointPullRequest({ head, base: below, branch: "main" });
  assert.equal(await judged(), "own.txt", "it has been merged");
});
