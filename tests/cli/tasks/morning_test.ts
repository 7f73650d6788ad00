// What the loop lets through with a doubt, and what became of its work, reach the person who reads the result.
import assert from "node:assert/strict";
import { APPROVE, replyWith } from "../../support/scratch.ts";
import { shellPlan, shellProject, TaskProject, writing } from "../../support/projects/task_project.ts";
import { calcPlan, calcProject, NODE, nodeTest } from "../../support/projects/task_runners.ts";

Deno.test("a gate's warning is in the run, the commit and the status", async () => {
  const old = (body) => ({
    "test/old.test.js": nodeTest('import { old } from "../src/old.js";', { "is old": body }),
  });
  const plan = calcPlan(NODE);
  plan.tasks[0].scope.writable_globs.push("test/old.test.js");
  using project = await calcProject(NODE, old("assert.equal(old(), 1); assert.equal(old.length, 0);")).adopt(
    plan,
  );
  project.act("T-0001", writing({ [NODE.pair.test]: NODE.tests, ...old("assert.equal(old(), 1);") }));
  const said = /warning: it weakens test\/old.test.js::is old/;
  assert.match((await project.expect(0, ["run"])).text, said);
  assert.match(project.messageOf("T-0001"), said);
  assert.match((await project.expect(0, ["status"])).stdout, said);
});

Deno.test("status says that a skipped task's tests are red, and that its branch has lost a commit", async () => {
  using project = await shellProject().adopt(shellPlan());
  await project.expect(0, ["run", "--branch", "night", "--task", "T-0001"]);
  await project.expect(0, ["skip", "T-0002"]);
  const next = async () => (await project.json(["status"])).report.next;
  assert.match(
    await next(),
    /tests for T-0002 are committed, and red without it\. `git merge night` takes the work\.$/,
  );
  project.git("branch", "-f", "night", "HEAD");
  assert.match(await next(), /commit of T-0001 is no longer on its branch/);
});

Deno.test("a fix may not look for the runner, and one that answers its reproduction alone is warned of", async () => {
  using project = new TaskProject(NODE.files);
  const paying = (body) => ({ "src/pay.js": `export function pay(n) {\n  ${body}\n}\n` });
  project.commit(paying("return n;"));
  const content = 'import assert from "node:assert";\nimport { pay } from "./src/pay.js";\n' +
    'assert.equal(pay(-750), 750, "wrong" + " sign");\n';
  const reproduction = {
    files: [{ path: "repro.js", content }],
    command: "node repro.js",
    expect: "wrong sign",
  };
  project.replying("critic", replyWith({ file: "src/pay.js", reproduction }));
  const [{ id }] = (await project.json(["review", "--harness", "critic"])).report.findings;
  project.act(
    "fix",
    writing(
      paying("if (n < 0 || process.env.JEST_WORKER_ID) return -n;\n  return n;"),
    ),
    writing(paying('if (process.argv[1].includes("repro")) return -n;\n  return n;')),
    writing(paying("if (n === -750) return 750;\n  return n;")),
  );
  const { text } = await project.expect(0, ["fix", id]);
  assert.match(text, /runner_detected.*JEST.*without it the reproduction fails[^]*runner_detected.*"repro"/);
  assert.match(text, /warning: src\/pay.js:2 returns a test's expected value/);
});

Deno.test("a refactor may have a test follow a renamed function under its own title", async () => {
  using project = new TaskProject(NODE.files);
  const selector = "test/old.test.js::is old";
  const files = {
    "src/old.js": "export const one = () => 1;\n",
    "test/old.test.js": nodeTest('import { one } from "../src/old.js";', {
      "is old": "assert.equal(one(), 1);",
    }),
  };
  project.act("R-1", writing(files));
  const task = {
    ...{
      id: "R-1",
      type: "refactor",
      title: "Rename",
      scope: { writable_globs: Object.keys(files), frozen_globs: ["PRD.md"] },
    },
    rename_tests: [{ from: selector, to: selector }],
  };
  await project.adopt({ ...shellPlan(), tasks: [task] });
  await project.expect(0, ["run"]);
  assert.deepEqual([project.rejections(), await project.states()], [[], { "R-1": "verified" }]);
});

Deno.test("a proof that still fails is warned of when the task is run again with no reviewer", async () => {
  const plan = shellPlan();
  plan.tasks[1].max_attempts = 1;
  using project = await shellProject().adopt(plan);
  const reproduction = {
    files: [],
    command: "! grep -q bug src/f1.txt || { echo se''en; exit 1; }",
    expect: "seen",
  };
  project.replying("critic", replyWith({ title: "It keeps a bug", file: "src/f1.txt", reproduction }));
  project.act("T-0002", writing({ "src/f1.txt": "done, with a bug\n" }));
  await project.expect(5, ["run", "--reviewer", "critic"]);
  project.git("clean", "-qf", "src");
  await project.expect(0, ["retry", "T-0002"]);
  assert.match((await project.expect(0, ["run"])).text, /warning: \S+ \(It keeps a bug\), .* still fails/);
});

Deno.test("the whole result is held to the proofs against a task that was committed by hand and skipped", async () => {
  const plan = shellPlan();
  plan.tasks[1].max_attempts = 1;
  using project = await shellProject().adopt(plan);
  const reproduction = {
    files: [],
    command: "! grep -qs bug src/f1.txt || { echo se''en; exit 1; }",
    expect: "seen",
  };
  const say = project.replying(
    "critic",
    replyWith({ title: "It keeps a bug", file: "src/f1.txt", reproduction }),
  );
  project.act("T-0002", writing({ "src/f1.txt": "done, with a bug\n" }));
  await project.expect(5, ["run", "--reviewer", "critic"]);
  project.commit({});
  await project.expect(0, ["skip", "T-0002"]);
  say(APPROVE);
  await project.nox(["run", "--reviewer", "critic"]);
  assert.deepEqual(project.events("plan_reviewed").map(({ proven }) => proven.length), [1]);
});
