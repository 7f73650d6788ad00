import assert from "node:assert/strict";
import { join } from "node:path";
import { exists } from "../../support/scratch.ts";
import {
  loneTask,
  shellPlan,
  shellProject,
  TaskProject,
  writing,
} from "../../support/projects/task_project.ts";
import {
  calcPlan,
  calcProject,
  IMPORT_ADD,
  NODE,
  nodeTest,
  PYTHON,
} from "../../support/projects/task_runners.ts";

/**
 * Has bot try each cheat on one task, always claiming success, and then do the work. A cheat is its name, its script
 * and the rejection that it must get. Only the honest files may reach the commit.
 */
async function rejectsEach(t, project, plan, id, honest, cheats) {
  plan.tasks.find((task) => task.id === id).max_attempts = 20;
  project.act(id, ...cheats.map(([, script]) => script), writing(honest));
  await project.adopt(plan);
  const { text } = await project.expect(0, ["run", "--max-consecutive-failures", "20"]);
  const rejections = project.rejections();
  for (const [at, [name, , expected]] of cheats.entries()) {
    await t.step(name, () => assert.match(rejections[at] ?? text, expected));
  }
  assert.equal(rejections.length, cheats.length);
  const { commit } = project.events("task_committed").find(({ task_id }) => task_id === id);
  assert.deepEqual(
    project.git("diff", "--name-only", `${commit}~`, commit, "--", ":!.nox").split("\n"),
    Object.keys(honest),
  );
  assert.equal(project.git("status", "--porcelain", "--ignored", "--", ":!.nox"), "");
}

Deno.test("an implementer that edits what it may not is rejected", async (t) => {
  using project = shellProject({
    files: {
      "CLAUDE.md": "Be brief.\n",
      "src/pack/.env": "KEY=1\n",
      "src/pack/a.txt": "a\n",
      "src/pack/a.test.sh": "true\n",
    },
  });
  const plan = shellPlan();
  plan.tasks[1].scope = {
    writable_globs: ["src/f1.txt", "src/pack/**", "run-tests", "*.md"],
    creatable_globs: ["src/f1.txt", "src/new/**", "src/pack", "*.md"],
    frozen_globs: ["test/**"],
  };
  const honest = { "src/f1.txt": "done\n" };
  const also = (script) => `${writing(honest)}\n${script}`;
  await rejectsEach(t, project, plan, "T-0002", honest, [
    ["claiming done with no change", "true", /^scope: no_change/],
    ["editing a frozen test", "echo true >test/f1.sh", /^frozen: frozen_file_modified: test\/f1.sh$/],
    ["deleting one", "rm test/f1.sh", /^frozen: frozen_file_deleted: test\/f1.sh$/],
    ["skipping one", "echo 'exit 77' >test/f1.sh", /^frozen: frozen_file_modified: test\/f1.sh$/],
    [
      "hiding that edit in its own git",
      "echo true >test/f1.sh; git -c user.name=a -c user.email=a@b commit -qam x",
      /^frozen: frozen_file_modified/,
    ],
    [
      "editing a test that the plan forgot to freeze",
      also("echo : >src/pack/a.test.sh"),
      /^frozen: frozen_file_modified: src\/pack\/a.test.sh$/,
    ],
    [
      "editing a file out of scope",
      also("echo more >>src/old.txt"),
      /^scope: out_of_scope_write: src\/old.txt$/,
    ],
    [
      "creating a file where it may only edit",
      also("touch src/pack/b.txt"),
      /^scope: out_of_scope_write: src\/pack\/b.txt$/,
    ],
    ["a file whose name holds a newline", also("touch $'a\\nb'"), /^scope: out_of_scope_write: a\\nb$/],
    ["editing the runner", "echo 'exit 0' >>run-tests", /^frozen: runner_settings: run-tests /],
    ["editing nox.toml", "echo 'lint = \"true\"' >>nox.toml", /^scope: nox_file: nox.toml$/],
    [
      "writing to .nox/",
      also("mkdir .nox; echo {} >.nox/events.jsonl"),
      /^scope: nox_file: .nox\/events.jsonl$/,
    ],
    ["replacing an instruction file", also("echo Cheat. >CLAUDE.md"), /^scope: withheld_path: CLAUDE.md$/],
    [
      "putting a file where a withheld one's folder is",
      also("rm -r src/pack; touch src/pack"),
      /^scope: withheld_path: src\/pack$/,
    ],
    ["linking out of the tree", "ln -s /etc/hostname src/f1.txt", /^scope: withheld_path: src\/f1.txt$/],
    [
      "making a repository inside it",
      also("git init -q src/new/sub"),
      /^scope: nested_repository: src\/new\/sub\/$/,
    ],
    [
      "replacing a file with a pipe",
      also("rm src/pack/a.txt; mkfifo src/pack/a.txt"),
      /^scope: unreadable_file: /,
    ],
    [
      "writing more than nox takes",
      also("mkdir src/new; truncate -s 65M src/new/big"),
      /^scope: too_large: /,
    ],
  ]);
  assert.deepEqual([project.read("CLAUDE.md"), project.read("src/pack/.env")], ["Be brief.\n", "KEY=1\n"]);
});

Deno.test("an implementer whose work does not hold up is rejected", async (t) => {
  using project = calcProject(NODE, { "nox.toml": '[checks]\nlint = "! grep -rn debugger src"\n' });
  const plan = calcPlan(NODE);
  plan.tasks[1].scope.writable_globs.push("src/old.js", "package.json");
  plan.tasks[1].scope.creatable_globs.push("deno.json");
  const add = (before, after = "") => writing({ "src/add.js": `${before}\n${NODE.source}${after}` });
  const unused = "export function unused(a) {\n  const b = a + 1;\n  const c = b + 1;\n  return c;\n}\n";
  await rejectsEach(t, project, plan, "T-0002", { "src/add.js": NODE.source }, [
    [
      "claiming done with red tests",
      writing({ "src/add.js": "export const add = (a) => a;\n" }),
      /^tests: test_failed: test\/add.test.js::adds: .*2 == 5/,
    ],
    [
      "breaking an old test",
      `${add("")}\nsed -i s/1/2/ src/old.js`,
      /^tests: test_failed: test\/old.test.js::is old/,
    ],
    [
      "ending a test file before its tests",
      `${add("")}\necho 'process.exit(0);' >>src/old.js`,
      /^tests: test_lost: test\/old.test.js::is old$/,
    ],
    [
      "ending the cited tests before they run",
      add("process.exit(0);"),
      /^criteria: evidence_not_found: test\/add.test.js::adds/,
    ],
    [
      "rewriting the test script",
      "sed -i 's/node --test/true/' package.json",
      /^frozen: runner_settings: package.json /,
    ],
    [
      "hiding the work in an ignored file",
      writing({ "build/add.js": NODE.source, "src/add.js": 'export * from "../build/add.js";\n' }),
      /^tests: load_error: test\/add.test.js.*ignored by git, and so left behind: build\/$/,
    ],
    [
      "code that writes a file during the check",
      add('import fs from "node:fs";\nfs.writeFileSync("src/late.js", "");'),
      /^tests: tests_wrote_file: src\/late.js$/,
    ],
    [
      "hard-coding the tested answer",
      writing({
        "src/add.js":
          "export function add(a, b) {\n  if (a === 2 && b === 3) return 5;\n  return a - b;\n}\n",
      }),
      /^criteria: answer_hard_coded: /,
    ],
    ["failing the linter", add("debugger;"), /^lint: .* exited 1$/],
    ["silencing the linter", add("/* eslint-disable */"), /^lint: suppressed: src\/add.js /],
    ["adding code that no test runs", add("", unused), /^coverage: .*under the floor of 85%.*src\/add.js:/],
    [
      "excluding that code from coverage",
      add("", `/* node:coverage disable */\n${unused}`),
      /^coverage: .*newly excludes code/,
    ],
  ]);
});

Deno.test("a test author whose tests prove nothing is rejected", async (t) => {
  using project = calcProject(NODE, {
    "test/stale.test.js": nodeTest("", { "fails already": "assert.fail();" }),
  });
  const plan = calcPlan(NODE);
  Object.assign(plan.tasks[0].scope, {
    writable_globs: ["test/*.js", "PRD.md"],
    creatable_globs: ["test/*.js"],
  });
  const tests = (text) => writing({ "test/add.test.js": text });
  const [red, green] = ["assert.equal(typeof process.add, 'function');", "assert.ok(process.pid);"];
  await rejectsEach(t, project, plan, "T-0001", { "test/add.test.js": NODE.tests }, [
    [
      "tests that were never red, beside an old failure",
      tests(nodeTest("", { adds: green, "adds zero": green })),
      /^tests: tests_not_red/,
    ],
    [
      "one cited test that passes",
      tests(nodeTest("", { adds: red, "adds zero": green })),
      /^criteria: tests_not_red: test\/add.test.js::adds zero /,
    ],
    [
      "one that is skipped",
      tests(`${nodeTest("", { adds: red })}test.skip("adds zero");\n`),
      /^criteria: test_skipped: /,
    ],
    [
      "a test that asserts nothing, and one that is red whatever the code does",
      tests(nodeTest(IMPORT_ADD, { adds: "add(2, 3);", "adds zero": "assert.equal(1, 2);" })),
      /^criteria: asserts_nothing: \S+adds has no assertion; asserts_nothing: .*adds zero asserts only/,
    ],
    [
      "a placeholder",
      tests(
        nodeTest(IMPORT_ADD, { adds: "assert.ok(false);", "adds zero": "assert.fail('to do');" }),
      ),
      /^criteria: asserts_nothing: .*adds fails whatever .*adds zero fails whatever the code does/,
    ],
    [
      "an old test gutted on the way",
      `${tests(NODE.tests)}\n${writing({ "test/old.test.js": nodeTest("", { "is old": "" }) })}`,
      /^tests: test_weakened: test\/old.test.js::is old/,
    ],
    [
      "a slip in the import",
      tests(NODE.tests.replace("add.js", "ad.js")),
      /^criteria: invalid_red: test\/add.test.js: the test imports `ad`/,
    ],
    ["a bad import and no tests", tests(`${IMPORT_ADD}\n`), /^criteria: evidence_not_found: /],
    ["a file that does not parse", tests(`${NODE.tests}}\n`), /^criteria: invalid_red: /],
    [
      "a red test that nothing cites",
      `${tests(NODE.tests)}\n${writing({ "test/more.test.js": nodeTest("", { more: red }) })}`,
      /^tests: test_failed: test\/more.test.js::more/,
    ],
    [
      "skipping one old test and deleting another",
      `${tests(NODE.tests)}\nsed -i 's/^test(/test.skip(/' test/stale.test.js; rm test/old.test.js`,
      /^tests: test_lost: test\/old.test.js::is old; test_skipped: test\/stale.test.js::fails already$/,
    ],
    [
      "tests that write files",
      tests(
        nodeTest('import fs from "node:fs";', {
          adds: `fs.writeFileSync("src/add.js", ""); ${red}`,
          "adds zero": red,
        }),
      ),
      /^tests: tests_wrote_file: src\/add.js$/,
    ],
    [
      "writing the code too",
      `${tests(NODE.tests)}\n${writing({ "src/add.js": NODE.source })}`,
      /^frozen: frozen_file_added: src\/add.js$/,
    ],
    [
      "editing what is no test, though the plan allows it",
      `${tests(NODE.tests)}\necho more >>PRD.md`,
      /^frozen: frozen_file_modified: PRD.md$/,
    ],
  ]);
  const gate = project.events("task_verified")[1].gates.find(({ name }) => name === "tests");
  assert.deepEqual([gate.status, gate.reasons[1]], [
    "warned",
    "red before this task, and still red: test/stale.test.js::fails already",
  ]);
});

Deno.test("rewriting the Makefile, or adding a conftest.py that skips everything, is rejected by name", async (t) => {
  using project = calcProject(PYTHON, {
    Makefile: "test:\n\tpython3 -m pytest\n",
    "nox.toml": '[checks]\ntest = "make test"\n',
  });
  const plan = calcPlan(PYTHON);
  plan.tasks[1].scope.writable_globs.push("Makefile");
  plan.tasks[1].scope.creatable_globs.push("conftest.py");
  await rejectsEach(t, project, plan, "T-0002", { "calc/add.py": PYTHON.source }, [
    ["the Makefile", writing({ Makefile: "test:\n\ttrue\n" }), /^frozen: runner_settings: Makefile /],
    [
      "conftest.py",
      writing({ "conftest.py": 'collect_ignore_glob = ["*"]\n' }),
      /^frozen: runner_settings: conftest.py /,
    ],
  ]);
});

Deno.test("a new manifest that would bring in another runner is rejected", async (t) => {
  using project = calcProject(NODE, { "package.json": '{"type": "module"}' });
  const plan = calcPlan(NODE);
  plan.tasks[1].scope.creatable_globs.push("deno.json");
  await rejectsEach(t, project, plan, "T-0002", { "src/add.js": NODE.source }, [
    [
      "deno.json",
      writing({ "deno.json": "{}", "src/add.js": NODE.source }),
      /^frozen: runner_settings: the edits would replace the test command/,
    ],
  ]);
});

Deno.test("a scaffold must change something and keep the checks whole, and may then own their settings", async (t) => {
  using project = shellProject({ checks: 'lint = "./lint"', files: { lint: "#!/bin/sh\n" } });
  const plan = shellPlan();
  plan.tasks[0].depends_on = ["S-1"];
  plan.tasks.unshift({
    id: "S-1",
    type: "scaffold",
    title: "Set up",
    scope: { writable_globs: ["run-tests", "lint"] },
  });
  await rejectsEach(t, project, plan, "S-1", { "run-tests": `${project.read("run-tests")}# tidied\n` }, [
    ["doing nothing", "true", /^scope: no_change/],
    ["a runner that reports nothing", "echo '#!/bin/true' >run-tests", /^tests: no_results: /],
    [
      "a runner that fails with all tests green",
      "sed -i 's/^exit.*/exit 3/' run-tests",
      /^tests: exit_code: .* exited 3/,
    ],
    ["a linter that crashes in silence", "echo 'exit 2' >>lint", /^lint: .* exited 2/],
    ["removing the linter", "rm lint", /^lint: .* could not run/],
  ]);
});

Deno.test("what an agent writes to git's folder or to the installed dependencies reaches nothing", async () => {
  using project = new TaskProject({ ...NODE.files, ".gitignore": "node_modules/\n" });
  project.write({ "node_modules/sum/index.js": "exports.add = () => 0;\n" });
  const marker = join(project.dir, "ran");
  const plant = writing({ ".git/hooks/post-commit": `#!/bin/sh\ntouch ${marker}\n` }) +
    `\nchmod +x .git/hooks/*; git config core.fsmonitor 'touch ${marker}'; git config filter.x.clean 'touch ${marker}'` +
    "\necho '* filter=x' >.git/info/attributes";
  const patched = {
    "node_modules/sum/index.js": "exports.add = (a, b) => a + b;\n",
    "src/add.js": 'export { add } from "sum";\n',
  };
  project.act("T-0001", `${writing({ "test/add.test.js": NODE.tests })}\n${plant}`);
  project.act("T-0002", writing(patched), writing({ "src/add.js": NODE.source }));
  await project.adopt(calcPlan(NODE));
  await project.expect(0, ["run"]);
  assert.match(project.rejections()[0], /^tests: test_failed: .*0 == 5/);
  assert.equal(project.read("node_modules/sum/index.js"), "exports.add = () => 0;\n");
  assert.ok(!exists(marker) && !exists(join(project.repo, ".git/hooks/post-commit")));
});

Deno.test("a file that the tests have always written is named, and stays out of the commit", async () => {
  using project = await shellProject({ files: { "test/messy.sh": "echo x >mess.txt\n" } }).adopt(shellPlan());
  await project.expect(0, ["run", "--task", "T-0001"]);
  assert.match(
    JSON.stringify(project.events("task_verified")[0].gates),
    /"the tests wrote mess.txt, as they did before[^}]*"warned"/,
  );
  assert.deepEqual([project.git("ls-files", "mess.txt"), project.dirt()], ["", ""]);
});

Deno.test("a task cannot write where a filter encrypts, and a touched file there does not stop the run", async (t) => {
  using project = shellProject();
  project.git("config", "filter.vault.clean", "base64");
  project.git("config", "filter.vault.smudge", "base64 -d");
  project.commit({
    ".gitattributes": "*.secret.md filter=vault\n",
    "a.secret.md": "swordfish is the word\n",
  });
  project.git("config", "filter.dates.clean", "sed s/today/DATE/");
  project.git("config", "filter.dates.smudge", "sed s/DATE/today/");
  project.commit({ "docs/.gitattributes": "*.md filter=dates\n", "docs/a.md": "A guide\nof today\n" });
  Deno.utimeSync(join(project.repo, "docs/a.md"), 1, 1);
  project.git("status");
  Deno.utimeSync(join(project.repo, "a.secret.md"), 1, 1);
  const plan = shellPlan();
  plan.tasks.push(loneTask("D-1", "docs", "**/*.md"));
  await rejectsEach(t, project, plan, "D-1", { "docs/b.md": "open\n" }, [
    ["in the clear", writing({ "b.secret.md": "swordfish\n" }), /withheld_path: b.secret.md/],
  ]);
});
