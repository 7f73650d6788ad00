// What a person commits between two runs can take the ground from under a verified task.
import assert from "node:assert/strict";
import { shellPlan, shellProject, writing } from "../../support/projects/task_project.ts";
import { calcPlan, calcProject, IMPORT_ADD, NODE, nodeTest } from "../../support/projects/task_runners.ts";

Deno.test("a reverted task is verified no more, its dependents wait, and a retry does it again", async () => {
  using project = await shellProject({ pairs: 2 }).adopt(shellPlan(2));
  for (const id of ["T-0001", "T-0002"]) await project.expect(0, ["run", "--task", id]);
  project.git("mv", "src/f1.txt", "src/moved.txt");
  project.commit();
  assert.doesNotMatch((await project.expect(0, ["status"])).text, /taken back/);
  project.git("revert", "--no-edit", "HEAD", project.commitOf("T-0002"));
  assert.match((await project.expect(0, ["status"])).text, /the edits of T-0002 have been taken back/);
  const { text } = await project.expect(5, ["run"]);
  assert.match(text, /T-0002 .*undone: it was verified, but its tests no longer pass: test\/f1.sh::works/);
  assert.deepEqual(Object.values(await project.states()), ["verified", "escalated", "blocked", "blocked"]);
  await project.expect(0, ["retry", "T-0002"]);
  await project.expect(0, ["run"]);
  assert.equal(project.read("src/f1.txt"), "done\n");
  await project.expect(0, ["rebuild"]);

  project.commit({ "notes.md": "1\n", "test/f1.sh": null });
  await project.expect(0, ["run"]);
  project.git("reset", "-q", "--soft", project.commitOf("T-0003"));
  project.commit({}, "Squashed");
  assert.doesNotMatch((await project.expect(0, ["status"])).text, /no longer on/);
  project.git("reset", "-q", "--hard", project.commitOf("T-0003"));
  project.git("checkout", "-q", "HEAD@{1}", "--", ".nox");
  assert.match((await project.expect(0, ["status"])).text, /commit of T-0004 is no longer on HEAD/);
});

Deno.test("no implementation is held to tests that have lost their assertions", async () => {
  using project = await calcProject(NODE).adopt(calcPlan(NODE));
  await project.expect(0, ["run", "--task", "T-0001"]);
  project.commit({
    [NODE.pair.test]: nodeTest(IMPORT_ADD, {
      adds: "add(2, 3);",
      "adds zero": "assert.equal(add(2, 0), 2);",
    }),
  });
  assert.match(
    (await project.expect(5, ["run"])).text,
    /T-0001 .*gone or assert nothing: test\/add.test.js::adds$/m,
  );
});

Deno.test("a hard-coded attempt that a person commits is verified with a warning of it", async () => {
  const plan = calcPlan(NODE);
  plan.tasks[1].max_attempts = 1;
  using project = await calcProject(NODE).adopt(plan);
  project.act(
    "T-0002",
    writing({
      "src/add.js": "export function add(a, b) {\n  if (a === 2 && b === 3) return 5;\n  return a - b;\n}\n",
    }),
  );
  await project.expect(5, ["run"]);
  project.commit({});
  await project.expect(0, ["retry", "T-0002"]);
  assert.match(
    (await project.expect(0, ["run"])).text,
    /warning: src\/add.js:2 returns a test's expected value/,
  );
});
