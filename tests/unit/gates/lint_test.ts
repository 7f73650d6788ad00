import assert from "node:assert/strict";
import { editsNoxJob } from "../../../lib/checks/settings/ci_jobs.ts";
import { hiddenErrors } from "../../../lib/verify/gates/lint/hidden_errors.ts";
import { idleTypeCheck } from "../../../lib/verify/gates/lint/idle_type_check.ts";
import { lint } from "../../../lib/verify/gates/lint/lint.ts";
import { suppressions } from "../../../lib/verify/gates/lint/suppressions.ts";
import { ofAllSteps, withEveryStep } from "../../../lib/verify/reading/lint/every_step.ts";
import { file, gateTable } from "../../support/evidence.ts";

const linted = (printed) => ({
  command: "lint",
  status: printed ? "failed" : "passed",
  exitCode: printed ? 1 : 0,
  printed,
  output: printed,
});
const both = (base, head, ...files) => ({ lint: { base: linted(base), head: linted(head) }, files });
const moved = async (from, to, old, now = old) => {
  const [{ before }, rest] = [await file(from, old), await file(to, old, now)];
  return { ...rest, before };
};

const CODE = "export function f(a) {\n  const parts = a.match(/x/);\n  return parts.length;\n}\n";
const nullIn = (path, name = "parts") => `${path}(3,10): error TS18047: '${name}' is possibly 'null'.`;
const biome = (path) => `${path}:3:10 lint/a `.padEnd(60, "━");
const clippy = (errors) => `error: x\n --> a.rs:1:1\nerror: could not compile \`a\` due to ${errors}`;
const ruff = (path, name, fix = "") =>
  `F401 [*] \`${name}\` imported but unused\n --> ${path}:1:8\n  |\n1 | import os\n  |        ^^\n` +
  `help: Remove unused import: \`${name}\`\n  |\n  - import os\n${fix}  |\n\n`;
const extracted = [await file("a.ts", CODE, ""), await file("b.ts", null, CODE)];

const QUOTING = {
  biome: (code, error) =>
    `${biome("a.ts")}\n\n  × Format\n\n  2 3 │ ${code}\n  4   │ - x\n  ····· │ \n${error}`,
  oxlint: (code, error) =>
    `  ! rule: ${error}\n   ,-[a.js:1:1]\n 1 | ${code}\n   :  ${"^".repeat(code.length)} x\n   \`----\n`,
  black: (code, error) => `--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n ${code}\n\n-${error}\n ${code}\n`,
  rustfmt: (code, error) => `Diff in /x/a.rs:3:\n ${code}\n-${error}\n`,
  "golangci-lint": (code, error) => `a.go:3:2: ${error} (errcheck)\n\t${code}\n\t^\n`,
  "ruff format": (code, error) =>
    `unformatted: File would be reformatted\n --> a.py:1:9\n1 | ${code}\n  - ${error}\n`,
};

gateTable(
  "the code that a linter quotes is no part of its error",
  lint,
  Object.entries(QUOTING).flatMap(([name, print]) => [
    [`${name}, other code`, both(print("f(a)", "old"), print("longer(b)", "old")), "passed"],
    [`${name}, another error`, both(print("f(a)", "old"), print("f(a)", "new")), "failed"],
  ]),
);

gateTable("an old lint error stays old wherever its code goes", lint, [
  ["to another file", both(nullIn("a.ts"), nullIn("b.ts"), ...extracted), "passed"],
  ["twice over", both(nullIn("a.ts"), `${nullIn("b.ts")}\n${nullIn("b.ts")}`, ...extracted), "failed"],
  [
    "other code with the same fault",
    both(
      nullIn("a.ts"),
      nullIn("b.ts"),
      extracted[0],
      await file("b.ts", null, CODE.replace("length", "at(0)")),
    ),
    "failed",
  ],
  [
    "under another name",
    both(
      nullIn("a.ts"),
      nullIn("a.ts", "words"),
      await file("a.ts", CODE, CODE.replaceAll("parts", "words")),
    ),
    "passed",
  ],
  [
    "of another name, on a line that was left alone",
    both(nullIn("a.ts"), nullIn("a.ts", "words"), await file("a.ts", CODE, `${CODE}f();\n`)),
    "failed",
  ],
  [
    "a padded heading",
    both(biome("a.ts"), biome("longer.ts"), await moved("a.ts", "longer.ts", CODE)),
    "passed",
  ],
  [
    "another fault of the kind, in the same edit",
    both(
      nullIn("a.ts"),
      nullIn("a.ts", "b"),
      await file("a.ts", CODE, CODE.replace("parts.length", "b.size")),
    ),
    "failed",
  ],
  ["more than can be listed", both(biome("a.ts"), `${biome("b.ts")}\nDiagnostics not shown: 5.`), "failed"],
  ["another fix proposed", both(ruff("a.py", "os"), ruff("a.py", "os", "1 + import re\n")), "passed"],
  [
    "places and messages swapped",
    both(ruff("a.py", "os") + ruff("b.py", "re"), ruff("a.py", "re") + ruff("b.py", "os")),
    "failed",
  ],
  [
    "the next linter's error",
    both(ruff("a.py", "os"), `${ruff("a.py", "os").trim()}\na.py:1: error: x`),
    "failed",
  ],
  [
    "its package renamed",
    both(ruff("a.py", "old.b.C"), ruff("a.py", "new.b.C"), await moved("old/b.py", "new/b.py", "C = 1\n")),
    "passed",
  ],
  ["cargo's tally", both(clippy("2 previous errors"), clippy("1 previous error")), "passed"],
  [
    "a list that is cut short",
    both(`${biome("a.ts")}\nDiagnostics not shown: 5.`, biome("b.ts")),
    "warned",
    /only some/,
  ],
  [
    "steps that did not run",
    { ...both(nullIn("a.ts"), nullIn("a.ts")), chained: { lint: true } },
    "passed",
    /any step after the failing one did not run/,
  ],
]);

const hiding = (onBase, ...files) => ({
  hiddenErrors: { onChange: "", onBase, withOldTypeTests: "" },
  files,
});
const edit = (old, now) => file("a.ts", CODE, CODE.replace(old, now));
const PYTHON = "def f(a: str) -> int:\n    b = g(a)\n    return b.size\n";
const IN_PYTHON = "a.py:3: error: no attribute";
const TYPED = 'test("t", () => {\n  expectTypeOf(f("")).toEqualTypeOf<number>();\n});\n';
const typeTest = async (now, ...files) => ({
  ...hiding("", await file("test/a.test.ts", TYPED, now), ...files),
  hiddenErrors: { onChange: "", onBase: "", withOldTypeTests: "test/a.test.ts(2,3): error TS2344: No." },
});

gateTable("an error that was only put out of sight is a warning", hiddenErrors, [
  ["mended", hiding(nullIn("a.ts"), await edit("parts.length", "parts?.length")), "not-applicable"],
  [
    "cast",
    hiding(nullIn("a.ts"), await edit("parts.length", "(parts as any).length")),
    "warned",
    /after line 3 became/,
  ],
  ["cast further up", hiding(nullIn("a.ts"), await edit("/x/)", "/x/) as unknown as []")), "warned"],
  ["a cast that hides nothing", hiding(nullIn("b.ts"), await edit("/x/)", "/x/) as any")), "not-applicable"],
  ["declared", hiding(nullIn("a.ts"), await edit(/^/, "/* global parts */\n")), "warned"],
  [
    "moved",
    hiding(nullIn("a.ts"), await moved("a.ts", "generated/a.ts", CODE)),
    "warned",
    /file became generated/,
  ],
  ["as if minified", hiding(nullIn("a.js"), await moved("a.js", "a.min.js", CODE)), "warned"],
  [
    "mended, and given types",
    hiding(nullIn("a.js"), await moved("a.js", "a.ts", CODE, CODE.replace(".length", "?.length"))),
    "not-applicable",
  ],
  ["only renamed", hiding(nullIn("a.ts"), await moved("a.ts", "b.ts", CODE)), "not-applicable"],
  [
    "moved and mended",
    hiding(nullIn("a.ts"), await moved("a.ts", "lib/a.ts", CODE, CODE.replace(".length", "?.length"))),
    "not-applicable",
  ],
  [
    "taken out",
    hiding(nullIn("a.ts"), extracted[0], await file("vendor/a.ts", null, CODE)),
    "warned",
    /`f` moved to vendor/,
  ],
  [
    "as JavaScript",
    hiding(nullIn("a.ts"), await file("a.ts", CODE, null), await file("a.js", null, CODE)),
    "warned",
  ],
  ["behind a stub", hiding(IN_PYTHON, await file("a.pyi", null, "def f(a: str) -> int: ...\n")), "warned"],
  [
    "unannotated",
    hiding(IN_PYTHON, await file("a.py", PYTHON, PYTHON.replace(": str) -> int", ")"))),
    "warned",
  ],
  [
    "from a linter in the test command",
    { ...hiding("", await edit(/^/, "/* global parts */\n")), suites: { stoppedBy: nullIn("a.ts") } },
    "warned",
  ],
  [
    "a test of types, bent",
    await typeTest(TYPED.replace("number", "unknown")),
    "warned",
    /test of types in test\/a/,
  ],
  [
    "one that follows a rename",
    await typeTest(TYPED.replace('f("', 'count("'), await edit("function f", "function count")),
    "not-applicable",
  ],
]);

gateTable("a type check that nothing runs is named, and passes nothing", idleTypeCheck, [
  ["none", { idleTypeCheck: null }, "not-applicable", /^$/],
  ["with no linter", { idleTypeCheck: "types" }, "not-applicable", /add the `types` script/],
  [
    "beside one",
    { idleTypeCheck: "types", commands: { inForce: { lint: "eslint" } } },
    "passed",
    /not checked/,
  ],
]);

const silenced = (path, old, now) => file(path, old, now).then((each) => ({ files: [each] }));
const python = (old, now) => silenced("a.py", `f()  # ${old}\n`, `f()  # ${now}\n`);

gateTable("a suppression that gets narrower is not new", suppressions, [
  ["a rule is named", await python("type: ignore", "type: ignore[arg-type]"), "not-applicable"],
  ["a rule is dropped", await python("noqa: E1, E2", "noqa: E1"), "not-applicable"],
  [
    "expected",
    await silenced("a.ts", "// @ts-ignore\nf();\n", "// @ts-expect-error\nf();\n"),
    "not-applicable",
  ],
  ["no longer expected", await silenced("a.ts", "// @ts-ignore\nf();\n", "// @ts-nocheck\nf();\n"), "warned"],
  ["a rule is added", await python("noqa: E1", "noqa: E1, E2"), "warned"],
  ["without its colon", await python("noqa: E1", "noqa E1"), "warned"],
  ["ignored", await silenced("a.ts", "// @ts-expect-error\nf();\n", "// @ts-ignore\nf();\n"), "warned"],
  ["all rules", await python("noqa: E1", "noqa"), "warned"],
  ["another checker too", await python("noqa", "noqa  # type: ignore"), "warned"],
  ["on other code", await silenced("a.py", "f()  # noqa\ng()\n", "f()\ng()  # noqa: E1\n"), "warned"],
  [
    "for the rest of the file",
    await silenced(
      "a.js",
      "// eslint-disable-next-line eqeqeq\nf();\n",
      "/* eslint-disable eqeqeq */\nf();\n",
    ),
    "warned",
  ],
]);

Deno.test("a lint command is run past its failing steps only where they are plain to see", () => {
  const printed = (command) => {
    const { stdout } = new Deno.Command("sh", { args: ["-c", withEveryStep(command)] }).outputSync();
    return ofAllSteps(new TextDecoder().decode(stdout));
  };
  assert.equal(printed("(echo 'a && b' >&2; false) && cd / && (pwd && false)"), "a && b\n/\n");
  assert.equal(printed("false && no-such-linter"), undefined);
  assert.equal(printed("false && exit 0 && true"), undefined);
  for (
    const command of [
      "eslint .",
      "a && b || c",
      "a && b; c",
      "a & b && c",
      "if a && b\nthen c\nfi",
      "{ a && b; }",
    ]
  ) {
    assert.equal(withEveryStep(command), undefined, command);
  }
  assert.match(withEveryStep("biome check ."), /^biome check --max-diagnostics=\d+ \.$/m);
});

Deno.test("a workflow's edit counts if it runs nox otherwise, or lets more fail", () => {
  const steps = (...lines) => `steps:\n${lines.map((line) => `  - ${line}\n`).join("")}`;
  const [action, plain] = ["uses: us/nox@v1", "run: nox verify --base origin/main"];
  for (
    const [before, after, counts] of [
      [[action], [], true],
      [[action], [`# ${action}`], true],
      [[action], [action, "continue-on-error: true"], true],
      [[action], [action, "fail-on: never"], true],
      [[plain], [`${plain} || true`], true],
      [[action], ["run: npm ci", "uses: us/nox@v2 # pinned"], false],
      [[action], [action, plain], false],
      [["name: nox verify", action], ["name: check", action], false],
      [[action], [`${action}\nother:`, "continue-on-error: true"], false],
      [["run: npm test"], [action, "continue-on-error: true"], false],
      [["uses: wntrblm/nox@main"], [], false],
    ]
  ) assert.equal(editsNoxJob(steps(...before), steps(...after)), counts, after.join());
});
