// What one task, retry or plan leaves for the next.
import assert from "node:assert/strict";
import {
  loneTask,
  planOf,
  shellPlan,
  shellProject,
  taskPair,
  writing,
} from "../../support/projects/task_project.ts";
import { calcPlan, calcProject, IMPORT_ADD, NODE, nodeTest } from "../../support/projects/task_runners.ts";

import { waitFor } from "../../support/scratch.ts";

const IMPORT_OLD = 'import { old } from "../src/old.js";';
const ADDS = { adds: "assert.equal(add(2, 3), 5);", "adds zero": "assert.equal(add(2, 0), 2);" };

function once(plan) {
  for (const task of plan.tasks) task.max_attempts = 1;
  return plan;
}

Deno.test("a test that passes only by itself does not verify a task", async () => {
  using project = await calcProject(NODE).adopt(calcPlan(NODE));
  const leaking = "let calls = 0;\nexport const add = (a, b) => a + b + calls++;\n";
  project.act("T-0002", writing({ "src/add.js": leaking }), writing({ "src/add.js": NODE.source }));
  await project.expect(0, ["run"]);
  assert.match(
    project.rejections().join("\n"),
    /^tests: test_failed: .*adds zero: it passes alone, and fails after/,
  );
});

Deno.test("committing a rejected attempt does not make the test that it broke an old failure", async () => {
  using project = shellProject();
  const plan = once(shellPlan());
  plan.tasks[1].scope.writable_globs = ["src/old.txt"];
  project.act("T-0002", writing({ "src/f1.txt": "done\n", "src/old.txt": "broken\n" }));
  await (await project.adopt(plan)).expect(5, ["run"]);
  project.commit({});
  await project.expect(0, ["retry", "T-0002"]);
  await project.expect(5, ["run"]);
  assert.match(project.rejections()[1], /test_failed: test\/old.sh::works/);
});

Deno.test("after a commit and a retry, a task may edit the file that it created", async () => {
  using project = shellProject();
  const plan = shellPlan();
  plan.tasks[1].scope.writable_globs = [];
  project.act("T-0002", `${writing({ "src/f1.txt": "half\n" })}\nsay blocked "Which word?"`);
  await (await project.adopt(plan)).expect(5, ["run"]);
  project.commit({});
  project.act("T-0002", writing({ "src/f1.txt": "done\n" }));
  await project.expect(0, ["retry", "T-0002"]);
  await project.expect(0, ["run"]);
  assert.deepEqual(project.rejections(), []);
});

Deno.test("after a retry, doing nothing counts only if a person has touched the task's files", async () => {
  using project = shellProject();
  project.act("T-0001", 'say blocked "Which licence?"');
  await (await project.adopt(once(planOf([loneTask("T-0001", "docs", "NOTES.md")])))).expect(5, ["run"]);
  project.act("T-0001", "true");
  await project.expect(0, ["retry", "T-0001"]);
  await project.expect(5, ["run"]);
  assert.match(project.rejections().join(), /no_change/);
  project.commit({ "NOTES.md": "Done by hand.\n" });
  await project.expect(0, ["retry", "T-0001"]);
  await project.expect(0, ["run"]);
});

Deno.test("a test task cannot turn another task's criterion red, but can be given more of its own", async () => {
  using project = calcProject(NODE);
  await (await project.adopt(calcPlan(NODE))).expect(0, ["run"]);
  const more = { ...ADDS, "adds text": 'assert.equal(add("2", 3), 5);' };
  const tests = (table) => writing({ [NODE.pair.test]: nodeTest(IMPORT_ADD, table) });
  const pair = taskPair({ ...NODE.pair, first: 3, names: ["adds text"], after: ["T-0002"] });
  await project.adopt(once(planOf([...calcPlan(NODE).tasks, ...pair])));
  project.act("T-0003", tests({ ...more, adds: "assert.equal(add(2, 3), 6);" }));
  await project.expect(5, ["run", "--keep-going"]);
  assert.match(project.rejections().join("\n"), /^tests: test_failed: test\/add.test.js::adds: [^\n]*$/);

  const grown = planOf(taskPair({ ...NODE.pair, names: Object.keys(more) }));
  for (const task of grown.tasks) task.scope.writable_globs = [];
  project.act("T-0001", tests(more));
  project.act("T-0002", writing({ "src/add.js": NODE.source.replace("a + b", "Number(a) + b") }));
  await (await project.adopt(grown)).expect(0, ["run"]);
  assert.equal(project.rejections().length, 1);
});

Deno.test("a test of the cited file that was red before the plan may stay red", async () => {
  const known = { "known bug": "assert.equal(old(), 2);" };
  using project = calcProject(NODE, {
    [NODE.pair.test]: nodeTest(IMPORT_OLD, known),
    "src/add.js": "export const add = () => 0;\n",
  });
  project.act(
    "T-0001",
    writing({ [NODE.pair.test]: nodeTest(`${IMPORT_OLD}\n${IMPORT_ADD}`, { ...known, ...ADDS }) }),
  );
  await (await project.adopt(calcPlan(NODE))).expect(0, ["run"]);
  assert.deepEqual(project.rejections(), []);
});

Deno.test("tests that cannot load until a parked task is done are unchecked for the others", async () => {
  const kept = { "is one": "assert.equal(old(), 1);" };
  using project = calcProject(NODE, { [NODE.pair.test]: nodeTest(IMPORT_OLD, kept) });
  project.act(
    "T-0001",
    writing({ [NODE.pair.test]: nodeTest(`${IMPORT_OLD}\n${IMPORT_ADD}`, { ...kept, ...ADDS }) }),
  );
  project.act("T-0002", 'say blocked "Which numbers?"');
  project.act("T-0003", writing({ "src/old.js": "export const old = () => 2 - 1;\n" }));
  const other = loneTask("T-0003", "refactor", "src/old.js", { depends_on: ["T-0001"] });
  other.scope.frozen_globs = ["test/**"];
  await (await project.adopt(planOf([...calcPlan(NODE).tasks, other]))).expect(5, ["run", "--keep-going"]);
  assert.match(project.events("task_verified")[1].unchecked, /^test\/add.test.js::is one, which cannot load/);
});

Deno.test("a new plan starts its branch at HEAD, and never on an earlier plan's unmerged work", async () => {
  using project = shellProject();
  await (await project.adopt(shellPlan())).expect(0, ["run", "--branch", "night"]);
  project.act("T-0001", writing({ "NOTES.md": "Notes\n" }));
  const task = loneTask("T-0001", "docs", "NOTES.md", { spec_refs: ["FR-1"] });
  await project.adopt(planOf([task]), { isPlanned: true });
  assert.match((await project.expect(1, ["run", "--branch", "night"])).text, /an earlier plan's work/);
  project.git("merge", "-q", "night");
  const head = project.commit({ "later.txt": "1\n" });
  const before = project.git("rev-parse", "night");
  await project.expect(0, ["plan", "--from", "PRD.md"]);
  assert.match((await project.expect(1, ["run", "--branch", "night"])).text, /nox approve/);
  assert.equal(project.git("rev-parse", "night"), before);
  await project.expect(0, ["approve", "--by", "Ada"]);
  await project.expect(0, ["run", "--branch", "night"]);
  assert.equal(project.git("rev-parse", "night~"), head);
});

Deno.test("status says how to bring back a deleted branch that alone held the work", async () => {
  using project = shellProject();
  await (await project.adopt(shellPlan())).expect(0, ["run", "--branch", "night"]);
  const next = async () => (await project.json(["status"])).report.next;
  const tip = project.git("rev-parse", "night");
  project.git("branch", "-D", "night");
  project.git(...(await next()).match(/`git (branch night \w+)` brings it back/)[1].split(" "));
  assert.equal(project.git("rev-parse", "night"), tip);
  project.git("merge", "-q", "night");
  project.git("branch", "-d", "night");
  assert.equal(await next(), "Every task is verified.");
});

Deno.test("a run does not go on where its verified work is absent, but does where that was squashed and edited", async () => {
  using project = shellProject({ files: { ".gitignore": ".nox/\n" } });
  const start = project.git("rev-parse", "HEAD");
  await (await project.adopt(shellPlan())).expect(0, ["run", "--task", "T-0001"]);
  project.git("checkout", "-qb", "other", start);
  assert.match((await project.expect(1, ["run"])).text, /T-0001 was committed .* which HEAD does not have/);
  project.commit({ "test/f1.sh": "# by hand\ngrep -qs done src/f1.txt\n" });
  await project.expect(0, ["run"]);
});

Deno.test("nox's records are not committed on a branch that was checked out during the run", async () => {
  using project = await shellProject().adopt(shellPlan());
  project.act("T-0002", `pause\n${writing({ "stray.txt": "1\n" })}`);
  const { done, resume } = await project.pausedRun();
  await Promise.race([
    done,
    waitFor("the second task", () => project.events("prompt_dispatched").length === 2),
  ]);
  await project.expect(0, ["stop"]);
  project.git("checkout", "-qb", "release");
  await resume();
  assert.equal(project.git("rev-parse", "release"), project.commitOf("T-0001"));
});

Deno.test("a finished task may lose a criterion but gain no chore, and owes no test that a later one retires", async () => {
  using project = await calcProject(NODE).adopt(calcPlan(NODE));
  await project.expect(0, ["run"]);
  const retire_tests = [`${NODE.pair.test}::adds zero`];
  project.editGraph(({ nodes }) => nodes[0].retire_tests = ["test/old.test.js::is old"]);
  assert.match((await project.expect(1, ["approve", "--by", "Ada"])).stderr, /T-0001 is finished/);

  const retiring = loneTask("T-0003", "refactor", "src/add.js", { retire_tests, depends_on: ["T-0002"] });
  retiring.scope.frozen_globs = ["test/old.test.js"];
  project.act("T-0003", writing({ [NODE.pair.test]: nodeTest(IMPORT_ADD, { adds: ADDS.adds }) }));
  await (await project.adopt(planOf([...calcPlan(NODE).tasks, retiring]))).expect(0, ["run"]);
  await project.expect(0, ["verify", "--task", "T-0002"]);

  await project.adopt(planOf([...taskPair({ ...NODE.pair, names: ["adds"] }), retiring]));
  assert.equal((await project.states())["T-0001"], "stale");
});
