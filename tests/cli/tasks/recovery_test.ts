import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { exists, writeFiles } from "../../support/scratch.ts";
import { loneTask, planOf, shellPlan, shellProject, writing } from "../../support/projects/task_project.ts";

const SUBJECTS = ["Start", "T-0001: Test src/f1.txt", "T-0002: Write src/f1.txt"];
const KILLS = Number(Deno.env.get("NOX_TEST_KILLS") ?? 4);
const COMMITTING = /unpack-objects|commit-tree --no-gpg-sign|read-tree -m|splitIndex|update-ref/;

/**
 * Runs `nox run` with a git on PATH that lists its calls and sends SIGKILL to the nox that started it: in place of a
 * call, while the call goes on without it, or once it is done. `when` is a call's number or a pattern for its words,
 * of which the `nth` match counts.
 * Every run has a trap of its own, because calls that a killed nox had started may reach theirs at any later time.
 */
async function runTrapped(project, mode, when, { nth = 1, args = ["run"] } = {}) {
  const folder = Deno.makeTempDirSync({ dir: project.dir, prefix: "trap-" });
  const real = project.env.PATH.split(":").map((each) => join(each, "git")).find(exists);
  writeFiles(folder, {
    git: `#!/bin/bash
mode=${mode} when='${when}'
echo "$*" >>${folder}/calls
mapfile calls <${folder}/calls
case $when in [0-9]*) ((\${#calls[@]} >= when)) ;; *) [[ $* == $when ]] &&
  echo >>${folder}/matches && mapfile matches <${folder}/matches && ((\${#matches[@]} >= ${nth})) ;; esac &&
  mkdir ${folder}/sprung 2>/dev/null || exec ${real} "$@"
[ $mode = after ] && ${real} "$@"
kill -9 $PPID
[ $mode = during ] && exec ${real} "$@"
`,
  });
  const { code } = await project.nox(args, { env: { PATH: `${folder}:${project.env.PATH}` } });
  return { code, calls: project.read(join(folder, "calls")).trimEnd().split("\n") };
}

async function killedAt(mode, pattern) {
  const project = await shellProject().adopt(shellPlan());
  assert.equal((await runTrapped(project, mode, pattern)).code, 137);
  return project;
}

/** Each commit's subject with its files outside .nox/. */
function history(project) {
  return project.git("log", "--reverse", "--format=%s", "--raw", "--no-abbrev", "--", ":!.nox");
}

Deno.test(`after SIGKILL at any of ${KILLS} seeded points, the next run ends with the same commits`, async () => {
  using project = await shellProject().adopt(shellPlan());
  project.act("T-0002", writing({ "src/f1.txt": "wrong\n" }), writing({ "src/f1.txt": "done\n" }));
  const copy = async (from, to) =>
    assert.equal((await project.start(["cp", "-a", from, to], { cwd: "/" }).done).code, 0);
  const saved = join(project.dir, "saved");
  await copy(project.repo, saved);
  await project.expect(0, ["run"]);
  const expected = history(project);
  // Calls are counted in a second run, which like all later ones finds test results in the cache.
  Deno.removeSync(project.repo, { recursive: true });
  await copy(saved, project.repo);
  const { code, calls } = await runTrapped(project, "never", "nothing");
  assert.equal(code, 0);

  const moment = (numbers) =>
    fc.tuple(fc.constantFrom("before", "during", "after"), fc.constantFrom(...numbers));
  const sample = (numbers, size) => {
    const points = fc.uniqueArray(moment(numbers), { minLength: size, maxLength: size, selector: String });
    return fc.sample(fc.noBias(points), { seed: 20260101, numRuns: 1 })[0];
  };
  const numbers = calls.map((_, at) => at + 1);
  const committing = numbers.filter((number) => COMMITTING.test(calls[number - 1]));
  assert.equal(
    committing.length,
    16,
    "two tasks of six steps that write to the user's repository, and the records",
  );
  const points = [
    ...sample(committing, Math.ceil(KILLS / 2)),
    ...sample(numbers.filter((each) => !committing.includes(each)), Math.floor(KILLS / 2)),
  ];

  for (const [mode, number] of points) {
    const where = `killed ${mode} call ${number}, git ${calls[number - 1]}`;
    Deno.removeSync(project.repo, { recursive: true });
    await copy(saved, project.repo);
    assert.equal((await runTrapped(project, mode, number)).code, 137, where);
    const resumed = await project.nox(["run"]);
    assert.equal(resumed.code, 0, `${where}\n${resumed.stdout}${resumed.stderr}`);
    assert.deepEqual(project.subjects(), SUBJECTS, where);
    assert.equal(history(project), expected, where);
    assert.equal(project.git("status", "--porcelain"), "", where);
    const logged = project.events("task_committed").map(({ commit }) => commit);
    assert.deepEqual(
      logged,
      project.git("rev-list", "--reverse", "--grep=^task: ", "HEAD").split("\n"),
      where,
    );
    assert.deepEqual(["T-0001", "T-0002"].map((id) => project.node(id).attempts), [1, 2], where);
    assert.match(
      (await project.expect(0, ["rebuild"])).stdout,
      /^replayed \d+ events: 5 state files match[^\n]*\n$/,
      where,
    );
  }
  assert.deepEqual(project.workspaces(), []);
});

/** For each way to run: what a kill meets, as `[mode, git's words, which time]`. */
const ELSEWHERE = {
  "--jobs 3": [["before", "*diff-files*", 2], ["during", "*read-tree -m*", 1], ["after", "*update-ref*", 2], [
    "before",
    "*update-ref*",
    4,
  ]],
  "--branch night": [["before", "*update-ref*", 1], ["during", "*update-ref*", 2]],
  "--branch night --jobs 3": [["after", "*update-ref*", 1], ["after", "*commit-tree --no-gpg-sign*", 2]],
};

Deno.test("after SIGKILL under --jobs or --branch, the same command lands each task once", async () => {
  using project = shellProject();
  const ids = ["A", "B", "C"];
  for (const id of ids) project.act(id, `echo ${id} >${id}.md`);
  await project.adopt(planOf(ids.map((id) => loneTask(id, "docs", `${id}.md`))));
  const saved = join(project.dir, "saved");
  await project.start(["cp", "-a", project.repo, saved], { cwd: "/" }).done;
  for (const [flags, points] of Object.entries(ELSEWHERE)) {
    for (const [mode, words, nth] of points) {
      const [where, args] = [`${flags}: killed ${mode} ${words} ${nth}`, ["run", ...flags.split(" ")]];
      const ref = flags.includes("night") ? "night" : "main";
      Deno.removeSync(project.repo, { recursive: true });
      await project.start(["cp", "-a", saved, project.repo], { cwd: "/" }).done;
      if (ref === "night") project.write({ "A.md": "mine\n" });
      const theirs =
        () => [project.git("rev-parse", "HEAD"), project.git("status", "--porcelain"), project.read("A.md")];
      const before = ref === "night" && theirs();
      assert.equal((await runTrapped(project, mode, words, { nth, args })).code, 137, where);
      await project.expect(0, args);
      assert.deepEqual(
        project.subjects(ref).sort(),
        [...ids.map((id) => `${id}: Write ${id}.md`), "Start"],
        where,
      );
      assert.deepEqual(ids.map((id) => project.git("show", `${ref}:${id}.md`)), ids, where);
      assert.deepEqual(
        project.events("task_committed").map(({ commit }) => commit),
        project.git("rev-list", "--reverse", "--grep=^task: ", ref).split("\n"),
        where,
      );
      if (before) assert.deepEqual(theirs(), before, where);
      else assert.equal(project.git("status", "--porcelain"), "", where);
    }
  }
});

Deno.test("a second run is refused while one is alive, and takes over its task once it is killed", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.act("T-0001", `pause\n${writing({ "test/f1.sh": "grep -qs done src/f1.txt\n" })}`);
  const first = await project.pausedRun();
  const log = project.read(".nox/events.jsonl");
  for (const args of [["run"], ["rebuild"], ["approve", "--by", "Bo"]]) {
    assert.match((await project.expect(1, args)).stderr, /another nox is already running.*nox stop/);
  }
  assert.equal(project.read(".nox/events.jsonl"), log);
  assert.equal((await project.json(["status"])).report.run, "running");

  first.child.kill("SIGKILL");
  await first.resume();
  assert.ok(exists(join(project.repo, ".nox/locks/run.lock")), "the lock file is left behind");
  const { report } = await project.json(["status"]);
  assert.deepEqual([report.run, report.tasks[0].state], ["interrupted", "claimed"]);
  await project.expect(0, ["run"]);
  assert.deepEqual(project.subjects(), SUBJECTS);
  assert.equal(project.node("T-0001").attempts, 1);
  assert.equal(project.events("run_aborted").length, 1);
});

Deno.test("a torn last line is dropped, and state files that a kill left behind the log catch up", async () => {
  using project = await shellProject().adopt(shellPlan());
  const stale = project.read(".nox/task_graph.json");
  await project.expect(6, ["run", "--max-iterations", "1"]);
  const whole = project.read(".nox/events.jsonl");
  project.write({
    ".nox/events.jsonl": `${whole}{"actor":"nox","event":"task_ver`,
    ".nox/task_graph.json": stale,
  });
  assert.equal((await project.json(["status"])).report.tasks[0].state, "verified");
  await project.expect(0, ["run"]);
  assert.ok(project.read(".nox/events.jsonl").startsWith(whole));
  assert.deepEqual(project.events().map(({ seq }) => seq), [...project.events().keys()]);
  assert.deepEqual(project.subjects(), SUBJECTS);
  await project.expect(0, ["rebuild"]);

  project.write({ ".nox/events.jsonl": whole.replace(/\n.*\n/, "\n") });
  assert.match((await project.expect(1, ["run"])).stderr, /line 2 of .nox\/events.jsonl has seq 2/);
});

Deno.test("finishing a killed commit keeps the user's other edits, staged or not, out of it and intact", async () => {
  using project = await killedAt("after", "*read-tree -m*");
  project.write({ "src/old.txt": "old, and mine\n", "notes.txt": "mine\n" });
  project.git("add", "notes.txt");
  assert.match((await project.expect(1, ["run"])).stderr, /not clean \(notes.txt, src\/old.txt\)/);
  assert.deepEqual(project.subjects(), SUBJECTS.slice(0, 2));
  assert.equal(project.git("diff", "--name-only", "HEAD~", "HEAD", "--", ":!.nox"), "test/f1.sh");
  assert.equal(project.dirt(), "A  notes.txt\n M src/old.txt");
});

Deno.test("a killed commit gives way to the user's own edit of the same file", async () => {
  using project = await killedAt("before", "*read-tree -m*");
  project.write({ "test/f1.sh": "mine\n" });
  assert.match(
    (await project.expect(1, ["run"])).stderr,
    /your own work got in the way of committing T-0001/,
  );
  assert.equal(project.read("test/f1.sh"), "mine\n");
  assert.deepEqual([project.subjects(), project.node("T-0001").state, project.node("T-0001").attempts], [
    ["Start"],
    "ready",
    0,
  ]);
});

Deno.test("a killed commit is verified again when the user has committed something else since", async () => {
  using project = await killedAt("before", "*read-tree -m*");
  project.commit({ "notes.txt": "mine\n" }, "Mine");
  await project.expect(0, ["run"]);
  assert.deepEqual(project.subjects(), SUBJECTS.toSpliced(1, 0, "Mine"));
  assert.equal(project.events("task_verified").length, 3);
});

Deno.test("work that the user committed for a killed run is not committed twice", async () => {
  using project = await killedAt("before", "*update-ref*");
  project.commit({}, "Mine");
  await project.expect(0, ["run"]);
  assert.deepEqual(project.subjects(), SUBJECTS.with(1, "Mine"));
});

Deno.test("a held index stops the commit with its cause, and the next run makes it with no new turn", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.write({ ".git/index.lock": "" });
  assert.match((await project.expect(1, ["run"])).stdout, /another git holds .*index.lock/);
  project.write({ ".git/index.lock": null });
  await project.expect(0, ["run"]);
  assert.deepEqual([project.subjects(), project.prompts().length], [SUBJECTS, 2]);
});

Deno.test("SIGTERM in a turn charges nothing, and leaves no claim, workspace or edit", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.act("T-0001", `${writing({ "test/f1.sh": "false\n" })}\npause`);
  const { child, done } = await project.pausedRun();
  child.kill("SIGTERM");
  assert.equal((await done).code, 143);
  assert.deepEqual([project.node("T-0001").state, project.node("T-0001").attempts], ["ready", 0]);
  assert.deepEqual([project.workspaces(), project.dirt(), project.events().at(-1).event], [
    [],
    "",
    "run_ended",
  ]);
});
