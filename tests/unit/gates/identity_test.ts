// A waiver names a finding by its id, so another fault must get another id.
import assert from "node:assert/strict";
import { behaviour } from "../../../lib/verify/gates/behaviour.ts";
import { hollowTests } from "../../../lib/verify/gates/hollow_tests.ts";
import { lint } from "../../../lib/verify/gates/lint/lint.ts";
import { mutants } from "../../../lib/verify/gates/mutants.ts";
import { redTests } from "../../../lib/verify/gates/red_tests.ts";
import { runnerConfig } from "../../../lib/verify/gates/runner_config.ts";
import { suppressions } from "../../../lib/verify/gates/lint/suppressions.ts";
import { editOf } from "../../../lib/verify/reading/edited_file.ts";
import { file, rule, run, TEST_FILE } from "../../support/evidence.ts";

const idsOf = (gate, given) => rule(gate, given).findings.map(({ id }) => id);
const testOf = (...values) =>
  `test("a", () => {\n${values.map((value) => `assert.equal(f(${value}), ${value});\n`).join("")}});\n`;

Deno.test("a further edit of a test is another finding, and moving it is none", async () => {
  for (const [gate, base] of [[behaviour, "passed"], [redTests, "1 != 2"]]) {
    const [green, red] = [run({ a: "passed" }), run({ a: "1 != 2" })];
    const after = async (text) =>
      idsOf(gate, {
        ...{ base: run({ a: base }), head: green, old: red, reversal: green },
        files: [await file(TEST_FILE, testOf(1, 2, 3), text)],
      });
    const first = await after(testOf(2, 3));
    assert.equal(first.length, 1);
    assert.deepEqual(await after(`// A comment.\n${testOf(2, 3)}`), first);
    assert.notDeepEqual(await after(testOf(3)), first);
  }
});

Deno.test("a lint error keeps its id in another clone and beside a warning, and a silent linter's is of one edit", async () => {
  const of = async (printed, text = "x\n") =>
    idsOf(lint, {
      files: [await file("src/a.js", null, text)],
      lint: { head: { command: "eslint", status: "failed", exitCode: 1, output: printed, printed } },
    });
  const error = (root) => `${root}/src/a.js\n  1:1  error  No x\n`;
  const first = await of(error("/home/a"));
  assert.deepEqual(await of(`${error("/ci/work")}\n/ci/work/b.js\n  2:2  warning  No y\n`), first);
  assert.notDeepEqual(await of(`${error("/home/a")}  3:1  error  No z\n`), first);
  assert.notDeepEqual(await of(""), await of("", "y\n"));
});

Deno.test("a lint error is placed in the changed file that it names, however it names it", async () => {
  const path = "pkg/größe/my file.js";
  const lines = [path, "./größe/my file.js", `/home/a/${path}`].map((named) => `${named}:3:1 No x`);
  for (const printed of [...lines, `${path}(3,1): error TS1: No x`, "\n/a/b.js\n  3:1  error  No x\n"]) {
    const head = { command: "eslint", status: "failed", exitCode: 1, output: printed, printed };
    const [found] = rule(lint, {
      files: await Array.fromAsync([path, "b.js"], (each) => file(each, null, "x\n")),
      lint: { head },
    }).findings;
    assert.deepEqual([found.file, found.line_start], [printed.includes("b.js") ? "b.js" : path, 3]);
  }
});

Deno.test("an edit of the settings keeps its id when other lines of their file change", async () => {
  const of = async (version, script) =>
    idsOf(runnerConfig, {
      settings: [{ path: "package.json", affectsTests: true }],
      files: [
        await file(
          "package.json",
          ...["a", script].map((each) => `"version": ${version}\n"test": ${each}\n`),
        ),
      ],
    });
  assert.deepEqual(await of(1, "b"), await of(2, "b"));
  assert.notDeepEqual(await of(1, "b"), await of(1, "c"));
});

Deno.test("one edit in another test is another edit", async () => {
  const tests = (a, b) => `test("a", () => {\n${a}});\ntest("b", () => {\n${b}});\n`;
  const edit = async (...bodies) =>
    editOf(await file(TEST_FILE, tests("ok();\n", "ok();\n"), tests(...bodies)));
  assert.notEqual(await edit("", "ok();\n"), await edit("ok();\n", ""));
});

Deno.test("each suppression is a finding of its own", async () => {
  const of = async (...lines) =>
    idsOf(suppressions, {
      files: [await file("a.py", null, lines.map((line) => `${line}  # noqa\n`).join(""))],
    });
  const all = await of("a()", "b()", "b()");
  assert.equal(all.length, 3);
  assert.deepEqual(await of("b()"), [all[1]]);
});

Deno.test("another flaw of a test is another finding", () => {
  const of = (flaw) => idsOf(hollowTests, { hollowTests: [{ id: "t", file: TEST_FILE, line: 1, flaw }] });
  assert.notDeepEqual(of("type-only"), of("vacuous"));
});

Deno.test("survivors keep their ids when their lines move", () => {
  const from = (first) => {
    const survivor = (_, at) => ({
      file: "a.js",
      line: first + at,
      before: `${at}`,
      after: "x",
      outcome: "survived",
    });
    return idsOf(mutants, { mutants: { results: Array.from({ length: 7 }, survivor), untried: 0 } });
  };
  assert.deepEqual(from(1), from(2));
});

Deno.test("a base form that fails under a name that neither side knows is a warning", async () => {
  const given = {
    ...{ base: run({ a: "passed" }), head: run({ a: "passed" }), old: run({ "a 7": "1 != 2" }) },
    files: [await file(TEST_FILE, testOf(1, 2), testOf(2))],
  };
  assert.match(rule(behaviour, given).gate.reasons.join(), /a 7 fails: 1 != 2/);
});
