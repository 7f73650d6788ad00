// What lets a run go on with nobody there, and what it leaves for the morning.
import assert from "node:assert/strict";
import { join } from "node:path";
import { APPROVE, exists, fingerprint, NOX, replyWith, waitFor, writeFiles } from "../../support/scratch.ts";
import { loneTask, planOf, shellPlan, shellProject, writing } from "../../support/projects/task_project.ts";

const RIGHT = writing({ "src/f1.txt": "done\n" });
const hears = (text) => `grep -q '${text}' <<<"$prompt"`;

Deno.test("--keep-going parks what needs a human and does the rest; retry --note and skip settle it", async () => {
  using project = shellProject({ pairs: 2 });
  const plan = shellPlan(2, { isChain: false });
  plan.tasks.push(
    loneTask("D-1", "docs", "a.md", { depends_on: ["T-0002"] }),
    loneTask("D-2", "docs", "b.md", { max_attempts: 2 }),
    loneTask("D-3", "docs", "c.md", { depends_on: ["D-2"] }),
  );
  project.act(
    "T-0002",
    `${hears("Use base ten")} && ${
      hears("^+half")
    } && { ${RIGHT}; say completed ok; }\necho half >src/f1.txt; say blocked 'Which base?'`,
  );
  project.act("D-1", "echo a >a.md");
  project.act("D-2", "echo 'I did it!'; exit");
  project.act("D-3", "echo c >c.md");
  await project.adopt(plan);
  const { stdout, stderr } = await project.expect(5, ["run", "--keep-going", "--max-cost-usd", "2.5"]);
  assert.match(
    stdout,
    /^blocked: 6 iteration\(s\), 3 verified, 2 escalated\nescalated: T-0002 .*Which base\?\n[^]*D-2 .*malformed_output/,
  );
  assert.match(stderr, /T-0002: parked: blocked: Which base/);
  assert.equal(project.git("status", "--porcelain"), "");
  assert.equal(project.git("apply", "--numstat", /edits are in (\S+)\./.exec(stdout)[1]), "1\t0\tsrc/f1.txt");
  const { report } = await project.json(["status"]);
  assert.deepEqual(report.decisions.map(({ task }) => task), ["T-0002", "D-2"]);
  assert.match(
    report.next,
    /`nox retry T-0002 --note <answer>`.*`nox run --keep-going --max-cost-usd 2.5` carries on/,
  );

  const log = project.read(".nox/events.jsonl");
  for (
    const [args, cause] of [
      [["retry", "T-0002", "--note", " \x1b[2J"], /--note is blank/],
      [["retry", "T-0002", "--note", "x".repeat(4001)], /over the limit of 4000/],
      [["skip", "T-0001"], /T-0001 is verified already/],
      [["skip", "T-9"], /no task T-9/],
    ]
  ) assert.match((await project.expect(1, args)).stderr, cause);
  assert.equal(project.read(".nox/events.jsonl"), log);

  assert.match(
    (await project.expect(0, ["skip", "T-0002"])).stderr,
    /tests in test\/f1.sh are committed, and stay red/,
  );
  await project.expect(0, ["retry", "T-0002", "--note", "Use base ten."]);
  assert.match((await project.expect(0, ["skip", "D-2"])).stdout, /D-3 will go ahead/);
  await project.expect(0, ["run"]);
  assert.match(project.messageOf("T-0002"), /Decided on the way: Use base ten./);
  assert.match((await project.expect(0, ["status"])).stdout, /^6 of 7 tasks verified, 1 skipped.\n/);
});

Deno.test("under --keep-going a rate limit is waited out, within --max-seconds, and its work is kept", async () => {
  using project = await shellProject().adopt(shellPlan());
  const limited = (when) => `echo "You've hit your usage limit. Try again in ${when}." >&2; exit 1`;
  project.act("T-0001", limited("3 hours"));
  assert.match((await project.expect(6, ["run", "--keep-going"])).stdout, /in 3 hours.*\(--max-seconds\)/);

  const { done } = project.start([NOX, "run", "--keep-going", "--max-seconds", "20000"]);
  await waitFor("the wait", () => project.events("run_waiting").length > 0);
  const [{ ts, until }] = project.events("run_waiting");
  assert.equal(Math.round((Date.parse(until) - Date.parse(ts)) / 60_000), 180);
  assert.match((await project.json(["status"])).report.next, /waits for a rate limit until/);
  await project.expect(0, ["stop"]);
  assert.match((await done).stdout, /^stopped: /);

  project.act(
    "T-0001",
    `[ -e test/f1.sh ] || { echo 'grep -qs done src/f1.txt' >test/f1.sh; ${limited("0.1s")}; }`,
  );
  await project.expect(0, ["run", "--keep-going", "--max-iterations", "2"]);
  assert.deepEqual([project.events("run_waiting").length, project.node("T-0001").attempts], [2, 1]);
});

Deno.test("test_wrong goes back to the test's author once, and then to a human", async () => {
  using project = await shellProject({ pairs: 2 }).adopt(shellPlan(2));
  const test = (word) => `echo 'grep -qs ${word} src/f1.txt' >test/f1.sh`;
  project.act("T-0001", `if ${hears("It wants dnoe")}; then ${test("done")}; else ${test("dnoe")}; fi`);
  project.act(
    "T-0002",
    `grep -q dnoe test/f1.sh && { ${test("x")}; say test_wrong 'It wants dnoe.'; }\n${RIGHT}`,
  );
  project.act("T-0004", "say test_wrong 'I would rather not.'");
  assert.match(
    (await project.expect(5, ["run"])).stdout,
    /T-0004 \(needs a human\): test_wrong: I would rather not/,
  );
  assert.deepEqual(project.events("task_claimed").map(({ task_id }) => task_id.at(-1)).join(""), "12123434");
  assert.deepEqual(project.subjects().map((subject) => subject.slice(0, 6)), [
    "Start",
    "T-0001",
    "T-0001",
    "T-0002",
    "T-0003",
  ]);
  assert.deepEqual([project.read("test/f1.sh"), project.rejections()], ["grep -qs done src/f1.txt\n", []]);
  await project.expect(0, ["rebuild"]);
});

Deno.test("setup runs in the implementer's checkout, and what it writes is no part of the work", async () => {
  using project = shellProject({
    checks: 'setup = "echo made >made.txt; echo built >built.txt"',
    files: { ".gitignore": "built.txt\n" },
  });
  project.act(
    "D-1",
    `${hears("Before you answer, run")} && ${hears("^test: ./run-tests")} && cat made.txt built.txt >a.md`,
  );
  await project.adopt(planOf([loneTask("D-1", "docs", "a.md")]));
  await project.expect(0, ["run"]);
  assert.deepEqual([project.read("a.md"), project.git("ls-files", "made.txt")], ["made\nbuilt\n", ""]);
});

Deno.test("--jobs runs disjoint tasks at once, and judges each on the tip that it lands on", async () => {
  // Either file passes alone, and the two together do not.
  using project = shellProject({
    files: { "test/one.sh": "! grep -qs mine a.md || ! grep -qs mine b.md\n" },
  });
  for (const [id, path] of [["A", "a.md"], ["B", "b.md"]]) {
    project.act(id, `pause; echo mine >${path}`, `echo ours >${path}`);
  }
  project.act("C", "echo more >>a.md");
  await project.adopt(
    planOf([loneTask("A", "docs", "a.md"), loneTask("B", "docs", "b.md"), loneTask("C", "docs", "a.md")]),
  );
  await project.expect(2, ["run", "--jobs", "0"]);
  const run = await project.pausedRun(["run", "--jobs", "3"]);
  await waitFor("both prompts", () => project.events("prompt_dispatched").length === 2);
  assert.equal((await run.resume()).code, 0);
  assert.deepEqual(project.rejections(), ["tests: test_failed: test/one.sh::works: it failed"]);
  const order = project.events().map(({ event, task_id }) => `${event} ${task_id}`);
  assert.ok(order.indexOf("task_committed A") < order.indexOf("task_claimed C"), "C shares a file with A");
  for (const { task_id, tree } of project.events("task_verified")) {
    assert.equal(project.git("rev-parse", `${project.commitOf(task_id)}^{tree}`), tree);
  }
  assert.equal(project.git("status", "--porcelain"), "");
});

Deno.test("--branch leaves the user's files, index and HEAD alone while they work", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.git("branch", "theirs");
  project.git("commit", "-q", "--allow-empty", "-m", "Later");
  for (
    const [name, cause] of [
      ["a..b", /not a valid name/],
      ["@{-1}", /not a valid name/],
      ["main", /is checked out/],
      ["main/x", /cannot exist beside the branch main/],
      ["theirs", /nox did not make it/],
    ]
  ) assert.match((await project.expect(1, ["run", "--branch", name])).stderr, cause);
  assert.deepEqual(project.events("run_started"), []);

  project.write({ "src/old.txt": "broken, and mine\n", "test/f1.sh": "mine\n" });
  project.act("T-0001", `pause\n${writing({ "test/f1.sh": "grep -qs done src/f1.txt\n" })}`);
  const run = await project.pausedRun(["run", "--branch", "nox/night", "--task", "T-0001"]);
  project.write({ "notes.txt": "mine\n" });
  project.git("add", "notes.txt");
  project.git("commit", "-q", "-m", "Mine");
  project.git("add", "src/old.txt");
  const theirs = () => [
    project.git("rev-parse", "HEAD"),
    ...["src", "test"].map((folder) => fingerprint(join(project.repo, folder))),
    Deno.readFileSync(join(project.repo, ".git/index")),
  ];
  const before = theirs();
  assert.equal((await run.resume()).code, 0);
  assert.match(
    (await project.expect(1, ["run"])).stderr,
    /which HEAD does not have. Go on with --branch nox\/night/,
  );
  await project.expect(0, ["run", "--branch", "nox/night"]);
  assert.deepEqual(theirs(), before);
  assert.equal(project.git("diff", "--name-only", "main...nox/night"), "src/f1.txt\ntest/f1.sh");
  assert.match((await project.json(["status"])).report.next, /`git merge nox\/night`/);

  project.git("reset", "-q", "--hard");
  project.write({ "test/f1.sh": null });
  project.git("merge", "-q", "--no-edit", "nox/night");
  await project.expect(0, ["run"]);
  assert.equal(project.git("status", "--porcelain"), "");
});

Deno.test("a reworded requirement makes its tasks stale, until a reviewer or a new attempt has seen to them", async () => {
  using project = await shellProject().adopt(shellPlan());
  await project.expect(0, ["run"]);
  const reword = async (from, to) => {
    project.write({ ".nox/spec/spec.json": project.read(".nox/spec/spec.json").replace(from, to) });
    await project.expect(0, ["approve", "--by", "Ada"]);
  };
  await reword("It adds numbers.", "It sums numbers.");
  assert.deepEqual(await project.states(), { "T-0001": "stale", "T-0002": "stale" });
  const log = project.read(".nox/events.jsonl");
  project.write({ ".nox/events.jsonl": log.replaceAll('"rechecks":true,', "") });
  assert.equal(
    (await project.states())["T-0001"],
    "verified",
    "the first release's edits kept their progress",
  );
  project.write({ ".nox/events.jsonl": log });
  assert.match((await project.expect(5, ["run"])).stdout, /\nstale: T-0001 \(needs a human\): .*FR-1/);

  const objection = JSON.stringify(replyWith({ title: "It is not loud", severity: "warn" }));
  project.harness(
    "critic",
    `if grep -q 'Requirement FR-1: .*loudly'; then echo '${objection}'; else echo '${
      JSON.stringify(APPROVE)
    }'; fi`,
  );
  await project.expect(0, ["run", "--reviewer", "critic"]);
  assert.equal(project.events("task_confirmed").length, 2);

  await reword("It sums numbers.", "It sums loudly.");
  assert.match(
    (await project.expect(5, ["run", "--reviewer", "critic"])).stdout,
    /stale: critic says: It is not loud/,
  );
  project.act("T-0001", `${hears("was done before")} && echo 'grep -qs DONE src/f1.txt' >test/f1.sh`);
  project.act("T-0002", "echo DONE >src/f1.txt");
  assert.match((await project.expect(0, ["retry", "T-0001"])).stdout, /So is T-0002/);
  await project.expect(0, ["run"]);
  assert.deepEqual([project.read("src/f1.txt"), project.rejections()], ["DONE\n", []]);
});

Deno.test("the whole result is reviewed once, and a proven finding needs a human until it is mended", async () => {
  using project = shellProject();
  project.act("D-1", "echo bug >a.md");
  await project.adopt(planOf([loneTask("D-1", "docs", "a.md")]));
  await project.expect(0, ["run"]);
  const reproduction = {
    files: [{ path: "repro.sh", content: "if grep -s bug a.md; then echo 'the bug shows'; exit 1; fi\n" }],
    command: "sh repro.sh",
    expect: "the bug shows",
  };
  const say = project.replying(
    "critic",
    replyWith({ title: "The parts clash", file: "a.md", line_start: 1, reproduction }),
  );
  for (const _ of ["reviews", "remembers"]) {
    assert.match(
      (await project.expect(5, ["run", "--reviewer", "critic"])).stdout,
      /whole result .*proven: The parts clash/,
    );
  }
  const [{ id, detail }] = (await project.json(["status"])).report.review.proven;
  assert.match(detail, /sh repro.sh/);
  await project.expect(0, ["findings", "dismiss", id, "--why", "Meant."]);
  await project.expect(0, ["run", "--reviewer", "critic"]);
  assert.deepEqual((await project.json(["status"])).report.decisions, []);
  project.commit({ "c.md": "Meanwhile.\n" });
  await project.expect(0, ["run", "--reviewer", "critic"]);
  await project.expect(0, ["findings", "dismiss", id, "--undo"]);
  await project.expect(5, ["run", "--reviewer", "critic"]);
  say(APPROVE);
  project.commit({ "b.md": "Elsewhere.\n" });
  await project.expect(5, ["run", "--reviewer", "critic"]);
  project.commit({ "a.md": "fine\n" });
  for (const _ of ["reviews", "remembers"]) await project.expect(0, ["run", "--reviewer", "critic"]);
  assert.deepEqual(project.events("plan_reviewed").map(({ proven }) => proven.length), [1, 1, 1, 0]);
  assert.match((await project.expect(0, ["findings", "list", "--all"])).stdout, new RegExp(`${id} +fixed`));
});

Deno.test("checks that cannot run stop approve and run with the remedy, before any turn", async () => {
  using project = shellProject({
    files: { ".gitignore": "gen/\n.nox/\n", "test/old.sh": "cat gen/data.txt\n" },
  });
  project.write({ "gen/data.txt": "made\n" });
  project.plans(planOf([loneTask("S-1", "scaffold", "src/old.txt")]));
  assert.match(
    (await project.expect(0, ["init"])).stderr,
    /git ignores .nox\/ \(.gitignore:2:.nox\/\).*!\/.nox\//,
  );
  await project.expect(0, ["plan", "--from", "PRD.md"]);
  const remedy = /checks cannot run on the last commit: no test passes: .*gen.*setup/;
  assert.match((await project.expect(1, ["approve", "--by", "Ada"])).stderr, remedy);
  assert.deepEqual(project.events("plan_approved"), []);

  project.commit({ "test/old.sh": "true\n" });
  await project.expect(0, ["approve", "--by", "Ada"]);
  project.commit({ "test/old.sh": "cat gen/data.txt\n" });
  assert.match((await project.expect(1, ["run"])).stderr, remedy);
  assert.ok(!exists(join(project.repo, ".nox/runs")));
});

Deno.test("a plan shows its questions, and --amend revises it without losing finished work", async () => {
  using project = shellProject();
  const plan = { ...shellPlan(), questions: ["Is zero a number?\x1b[2J"] };
  project.plans(plan);
  await project.expect(0, ["init"]);
  assert.match((await project.expect(1, ["plan", "--amend", "More."])).stderr, /no plan yet/);
  await project.expect(2, ["plan"]);
  for (const args of [["plan", "--from", "PRD.md"], ["approve", "--by", "Ada"]]) {
    assert.match(
      (await project.expect(0, args)).stdout,
      /FR-1: It adds numbers.\n[^]*T-0002 \(implementation, after T-0001\): .*\n +writes src\/f1.txt\n[^]*1. Is zero a number\?\n/,
    );
  }
  project.act("T-0002", "say scope_insufficient 'It needs src/old.txt.'");
  await project.expect(5, ["run"]);

  const before = fingerprint(join(project.repo, ".nox"));
  project.plans(planOf([loneTask("D-1", "docs", "a.md")]));
  assert.match(
    (await project.expect(1, ["plan", "--amend", "Only docs."])).stderr,
    /T-0001 is finished, so keep it/,
  );
  assert.match((await project.expect(1, ["plan", "--amend", " "])).stderr, /--amend is blank/);
  assert.deepEqual(fingerprint(join(project.repo, ".nox")), before);

  const revised = shellPlan();
  revised.tasks[1].scope.writable_globs.push("src/old.txt");
  writeFiles(project.bot, { "revised.json": JSON.stringify(revised) });
  project.plans(
    `${
      ["Widen it", "It needs src/old.txt", "Is zero a number"].map(hears).join(" && ")
    } && cat "$here/revised.json"`,
  );
  assert.doesNotMatch((await project.expect(0, ["plan", "--amend", "Widen it."])).stdout, /zero/);
  assert.deepEqual(await project.states(), { "T-0001": "verified", "T-0002": "ready" });
  assert.match((await project.expect(1, ["run"])).stderr, /is a draft/);
});
