import assert from "node:assert/strict";
import { inspect } from "../../support/inspecting.ts";
import { APPROVE, fingerprint, followNox, replyWith, writeFiles } from "../../support/scratch.ts";
import { shellPlan, shellProject, writing } from "../../support/projects/task_project.ts";

const SLOPPY = "done, with a bug\n";

const DEFECT = {
  title: "It keeps a bug",
  file: "src/f1.txt",
  line_start: 1,
  reproduction: {
    files: [{
      path: "repro.sh",
      content: "if grep -s bug src/f1.txt; then echo 'the bug shows'; exit 1; fi\n",
    }],
    command: "sh repro.sh",
    expect: "the bug shows",
  },
};

function reviewGate({ gates }) {
  const { status, reasons } = gates.find(({ name }) => name === "review");
  return `${status}: ${reasons.join("; ")}`;
}

Deno.test("a proven finding sends the task back with its reproduction, and an unproven one does not", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.replying("critic", replyWith(DEFECT, { title: "It feels wrong", severity: "block" }));
  project.act("T-0002", writing({ "src/f1.txt": SLOPPY }), writing({ "src/f1.txt": "done\n" }));
  await project.expect(0, ["run", "--reviewer", "critic"]);
  assert.deepEqual(project.rejections(), ["review: proven_finding: It keeps a bug, at src/f1.txt:1"]);
  const retry = project.prompts().at(-1);
  assert.match(
    retry,
    /Attempt 1 failed at review .*\n```text\n[^`]*Reproduce it with: sh repro.sh\n[^`]*the bug shows[^`]*--- repro.sh ---\nif grep/,
  );
  assert.doesNotMatch(retry, /It feels wrong/);
  const [tests, code] = project.events("task_verified").map(reviewGate);
  assert.match(tests, /^not-applicable/);
  assert.match(
    code,
    /^warned: critic proved none of 2 findings; .*unproven \(not-reproduced\): It keeps a bug/,
  );
  assert.equal(project.git("show", "HEAD:src/f1.txt"), "done");
});

Deno.test("a review that did not happen neither passes the task nor charges it", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.configure('reviewer = "critic"');
  const say = project.replying("critic", "I could not look.");
  await project.expect(0, ["run", "--task", "T-0001", "--no-reviewer"]);
  assert.equal(project.events("run_started")[0].reviewer, null);
  assert.match(
    (await project.expect(1, ["run"])).stdout,
    /not reviewed \(malformed_output\).*No attempt was charged/,
  );
  assert.deepEqual([project.node("T-0002").state, project.node("T-0002").attempts, project.dirt()], [
    "ready",
    0,
    "",
  ]);
  say(APPROVE);
  await project.expect(0, ["run"]);
  assert.match(project.messageOf("T-0002"), /^gates: scope frozen tests criteria review$/m);
});

/** A project whose last change, committed or not, has one proven finding and one unproven. */
async function reviewed({ commit, fix }) {
  const project = shellProject({
    files: { "test/f1.sh": "grep -q done src/f1.txt\n", "src/f1.txt": "done\n" },
  });
  project[commit ? "commit" : "write"]({ "src/f1.txt": SLOPPY });
  project.replying(
    "critic",
    replyWith({ ...DEFECT, quote: SLOPPY.trim(), fix }, { title: "It feels wrong" }),
  );
  const [proven, unproven] = (await project.json(["review", "--harness", "critic"])).report.findings;
  assert.equal(proven.proof.status, "regression");
  return Object.assign(project, { proven: proven.id, unproven: unproven.id });
}

const MEND = writing({ "src/f1.txt": "done well\n" });

Deno.test("fix mends a proven finding in the working tree, on top of uncommitted work", async () => {
  using project = await reviewed({ commit: false });
  project.write({ "notes.txt": "mine\n" });
  assert.match(
    (await project.expect(1, ["fix", project.unproven])).stderr,
    /is not proven \(it has no reproduction\)/,
  );
  assert.match((await project.expect(1, ["fix", "f-nothing"])).stderr, /no finding .* has the id/);
  assert.match((await project.expect(1, ["fix", project.proven, "--commit"])).stderr, /not clean/);
  const sees = "grep -q 'the bug shows' <<<\"$prompt\" && ! sh repro.sh >&2 || exit 1";
  project.act(
    "fix",
    "echo true >repro.sh",
    writing({ "src/f1.txt": "no defect, and no work\n" }),
    `${sees}\n${MEND}`,
  );
  const git = fingerprint(`${project.repo}/.git`);
  const { stdout, stderr } = await project.expect(0, ["fix", project.proven]);
  assert.match(
    stderr,
    /rejected: frozen: frozen_file_modified: repro.sh\n[^]*rejected: tests: test_failed: test\/f1.sh/,
  );
  assert.match(
    stdout,
    /criteria +passed +`sh repro.sh` went from red to green\n[^]*fixed: \S+, in the working tree: src\/f1.txt\n$/,
  );
  assert.deepEqual(fingerprint(`${project.repo}/.git`), git);
  assert.deepEqual([project.read("src/f1.txt"), project.git("status", "--porcelain")], [
    "done well\n",
    "M src/f1.txt\n?? notes.txt",
  ]);
  assert.doesNotMatch((await project.expect(0, ["findings", "list"])).stdout, new RegExp(project.proven));
  assert.match((await project.expect(1, ["fix", project.proven])).stderr, /already passes here/);
});

Deno.test("a fix that does not hold changes no file, and fix --commit commits one that does", async () => {
  using project = await reviewed({ commit: true });
  project.act("fix", "rm test/old.sh", writing({ "src/f1.txt": "done, bug and all\n" }));
  assert.match(
    (await project.expect(6, ["fix", project.proven, "--max-iterations", "1"])).stderr,
    /frozen_file_deleted: test\/old.sh/,
  );
  const { stdout } = await project.expect(5, ["fix", project.proven, "--commit"]);
  assert.match(stdout, /needs a human: criteria: still_fails: `sh repro.sh`/);
  assert.match(project.read(/edits are in (\S+)/.exec(stdout)[1]), /^\+done, bug and all$/m);
  project.act("fix", `${MEND}\nsay blocked 'That is as designed.'`);
  assert.match((await project.expect(5, ["fix", project.proven])).stdout, /blocked: That is as designed/);
  project.act("fix", "echo '429 rate limit' >&2; exit 1");
  assert.match((await project.expect(1, ["fix", project.proven])).stdout, /^error: rate_limited/);
  assert.deepEqual([project.git("status", "--porcelain"), project.subjects().length], ["", 2]);

  project.act("fix", `${MEND}\n${writing({ "test/bug.sh": "! grep -q bug src/f1.txt\n" })}`);
  await project.expect(0, ["fix", project.proven, "--commit"]);
  assert.equal(
    project.git("show", "--format=%s|%an", "--name-only"),
    "Fix: It keeps a bug|Test\n\nsrc/f1.txt\ntest/bug.sh",
  );
  assert.equal(project.git("status", "--porcelain"), "");
  await project.expect(0, ["findings", "recheck"]);
  project.git("revert", "--no-edit", "HEAD");
  assert.match((await project.expect(4, ["findings", "recheck"])).stdout, /It keeps a bug/);
});

Deno.test("fix tries the reviewer's own edits under its gates before it calls an agent", async () => {
  const replacing = (replace) => ({ commit: true, fix: [{ file: "src/f1.txt", find: SLOPPY, replace }] });
  using good = await reviewed(replacing("done right\n"));
  good.act("fix", "exit 1");
  assert.match((await good.expect(0, ["fix", good.proven])).stdout, /no agent was called/);
  assert.equal(good.read("src/f1.txt"), "done right\n");

  using breaking = await reviewed(replacing("nothing\n"));
  breaking.act("fix", MEND);
  const { stderr } = await breaking.expect(0, ["fix", breaking.proven, "--max-iterations", "1"]);
  assert.match(stderr, /rejected: the reviewer's own fix: tests: test_failed/);
  assert.equal(breaking.read("src/f1.txt"), "done well\n");
});

Deno.test("a dismissed finding is not fixed", async () => {
  using project = await reviewed({ commit: true });
  await project.expect(0, ["findings", "dismiss", project.proven, "--why", "As designed."]);
  assert.match((await project.expect(1, ["fix", project.proven])).stderr, /was dismissed/);
});

Deno.test("a fix gives way to an edit that the user makes while it runs", async () => {
  using project = await reviewed({ commit: true });
  project.act("fix", `pause\n${MEND}`);
  const { code, said } = await followNox(project, ["fix", project.proven], ({ before }) => {
    // The first line of progress comes after nox has read the working tree.
    if (before === "") project.write({ "src/f1.txt": "mine\n" });
    writeFiles(project.bot, { go: "" });
  });
  assert.deepEqual([code, project.read("src/f1.txt")], [1, "mine\n"], said);
  assert.match(said, /: verified\n/);
});

Deno.test("a review of the loop's commits has the work and the plan, and no claim or rejected edit", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.act("T-0002", writing({ "src/f1.txt": "REJECTED\n" }), writing({ "src/f1.txt": "done\n" }));
  await project.expect(0, ["run", "--commit-records"]);
  for (const text of ["REJECTED", "All done"]) project.git("grep", "-q", text, "HEAD", "--", ".nox");

  const { seen, report } = await inspect(project, "cat; git grep -h '' HEAD", ["--base", "HEAD~3"]);
  assert.match(seen, /^\+done$/m);
  assert.match(seen, /^\+.*It adds numbers/m);
  assert.doesNotMatch(seen, /REJECTED|All done|prior_attempts/);
  assert.deepEqual([report.verdict, report.findings.map(({ severity }) => severity)], ["approve", ["warn"]]);
  assert.match(report.findings[0].title, /task loop's records: \.nox\/events\.jsonl/);
  assert.match((await inspect(project, "cat", ["--base", "HEAD~3", "--show-agent-files"])).seen, /REJECTED/);
});

Deno.test("what a reviewer proved of one attempt is replayed on the next, although it says no more", async () => {
  using project = await shellProject().adopt(shellPlan());
  const [first, later] = [replyWith(DEFECT), APPROVE].map((reply) => JSON.stringify(reply));
  project.harness(
    "critic",
    `cat >/dev/null; if grep -q with src/f1.txt; then cat <<'END'\n${first}\nEND\nelse echo '${later}'; fi`,
  );
  project.act(
    "T-0002",
    ...[SLOPPY, "done, bug and all\n", "done\n"].map((text) => writing({ "src/f1.txt": text })),
  );
  await project.expect(0, ["run", "--reviewer", "critic"]);
  assert.deepEqual(
    project.rejections(),
    Array(2).fill("review: proven_finding: It keeps a bug, at src/f1.txt:1"),
  );
});

Deno.test("fix closes a finding of two proofs only once both pass", async () => {
  using project = shellProject({ files: { "src/f1.txt": "done\n" } });
  project.commit({ "src/f1.txt": "bug, flaw\n" });
  const reproduction = {
    files: [],
    command: "! grep -q flaw src/f1.txt || { echo se''en; exit 1; }",
    expect: "seen",
  };
  project.replying("one", replyWith(DEFECT));
  project.replying("two", replyWith({ ...DEFECT, reproduction }));
  const [{ id }] = (await project.json(["review", "--harness", "one", "--harness", "two"])).report.findings;
  project.act("fix", writing({ "src/f1.txt": "flaw\n" }));
  assert.match((await project.expect(5, ["fix", id])).text, /another of the same finding does not pass/);
  project.act("fix", MEND);
  await project.expect(0, ["fix", id]);
  assert.deepEqual((await project.json(["findings", "list"])).report.findings, []);
});

Deno.test("a proof is no longer held against a task once its requirement is reworded", async () => {
  const plan = shellPlan();
  plan.tasks[1].max_attempts = 1;
  using project = await shellProject().adopt(plan);
  const say = project.replying("critic", replyWith(DEFECT));
  project.act("T-0002", writing({ "src/f1.txt": SLOPPY }));
  const run = ["run", "--reviewer", "critic", "--keep-going"];
  await project.expect(5, run);
  say(APPROVE);
  project.editGraph(({ nodes }) => nodes[0].acceptance_criteria[0].statement = "It may keep a bug.");
  await project.expect(0, ["approve", "--by", "Ada"]);
  await project.expect(0, ["retry", "T-0002"]);
  await project.expect(0, run);
});

Deno.test("a reviewer that runs out of time is given longer by its harness's setting", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.harness("critic", "sleep 120", "timeout = 60");
  const { stdout } = await project.expect(1, ["run", "--reviewer", "critic"]);
  assert.match(stdout, /not reviewed \(timed_out\).* Raise harness\.critic\.timeout\./);
});

Deno.test("a reviewer's finding that is waived rejects no attempt, and is not replayed", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.replying("critic", replyWith(DEFECT));
  project.act("T-0002", writing({ "src/f1.txt": SLOPPY }));
  await project.expect(6, ["run", "--reviewer", "critic", "--max-iterations", "2"]);
  const [{ proofs: [{ id }] }] = project.events("task_rejected");
  project.configure(`[[waive]]\nid = "${id}"\nwhy = "Meant."`);
  await project.expect(0, ["run", "--reviewer", "critic"]);
  assert.equal(project.rejections().length, 1);
});

Deno.test("status says that the whole result was not reviewed, until it is", async () => {
  using project = await shellProject().adopt(shellPlan());
  await project.expect(0, ["run"]);
  const next = async () => (await project.json(["status"])).report.next;
  assert.doesNotMatch(await next(), /review/);
  const say = project.replying("critic", "I could not look.");
  await project.expect(1, ["run", "--reviewer", "critic"]);
  assert.match(await next(), /whole result has not been reviewed; `nox run --reviewer critic` tries again/);
  say(APPROVE);
  await project.expect(0, ["run", "--reviewer", "critic"]);
  assert.doesNotMatch(await next(), /review/);
});

Deno.test("a reworded task that is retried, and changes nothing, is unchecked", async () => {
  using project = await shellProject().adopt(shellPlan());
  await project.expect(0, ["run"]);
  project.write({ ".nox/spec/spec.json": project.read(".nox/spec/spec.json").replace("It adds", "It sums") });
  await project.expect(0, ["approve", "--by", "Ada"]);
  await project.expect(0, ["retry", "T-0001"]);
  await project.expect(0, ["run"]);
  const { tasks } = (await project.json(["status"])).report;
  assert.match(tasks[0].unchecked, /old work meets the new wording/);
  assert.equal(tasks[1].unchecked, null);
});
