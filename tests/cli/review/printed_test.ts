// Whether `expect` was printed or only repeated, judged on what the real runtimes and runners write.
import assert from "node:assert/strict";
import fc from "fast-check";
import { shellQuote } from "../../../lib/core/wording.ts";
import { polyglotProject, warmGoCache } from "../../support/projects/polyglot_project.ts";
import { replayAll, script } from "../../support/replays.ts";

const SAID = "sub is wrong";
const PYTEST = "python3 -m pytest -p no:cacheprovider";
const inline = (program, code, expect) => ({ command: `${program} ${shellQuote(code)}`, expect });

/** Each takes a call and a message, and asserts that the call gives 2. */
const SCRIPTS = {
  "python": (call, said) => script("python3", "r.py", `import m\nassert m.${call} == 2, "${said}"\n`, said),
  "python -c": (call, said) => inline("python3 -c", `import m; assert m.${call} == 2, "${said}"`, said),
  "python, the whole line": (call, said) =>
    script("python3", "r.py", `import m, sys\nif m.${call} != 2: print("${said}"); sys.exit(1)\n`, said),
  "python, a comment": (call, said) =>
    script("python3", "r.py", `import m\ngot = m.${call}  # ${said}\nassert got == 2, "${said}"\n`, said),
  "python, a child": (call, said) =>
    script(
      "python3",
      "r.py",
      `import subprocess\nsubprocess.check_call(["python3", "-c", "import m; assert m.${call} == 2, '${said}'"])\n`,
      said,
    ),
  "sh -x": (call, said) =>
    script(
      "sh -ex",
      "r.sh",
      `same() { got=$(python3 -c "import m; print(m.$1)"); [ $got = 2 ] || { echo "$2"; exit 1; }; }\nsame '${call}' "${said}"\n`,
      said,
    ),
  "node": (call, said) =>
    script(
      "node",
      "r.cjs",
      `const m = require("./m.cjs");\nif (m.${call}.valueOf() !== 2) throw new Error("${said}");\n`,
      said,
    ),
  "node -e": (call, said) =>
    inline("node -e", `const m = require("./m.cjs"); require("assert")(m.${call} === 2, "${said}")`, said),
  "node, a long line": (call, said) =>
    script(
      "node",
      "r.cjs",
      `const m = require("./m.cjs");${
        " m.ONE;".repeat(40)
      } m.${call} === 2 || (console.log(\`${said}\`), process.exit(1));${" m.ONE;".repeat(40)}\n`,
      said,
    ),
  "deno": (call, said) =>
    script(
      "deno run",
      "r.ts",
      `import * as m from "./m.ts";\nif (m.${call} !== 2) throw new Error("${said}");\n`,
      said,
    ),
};

const nodeTest = (program, path, head) => (call, said) =>
  script(
    program,
    path,
    `${head}\ntest("${said}", () => {\n  if (m.${call} !== 2) throw new Error("${said}");\n});\n`,
    said,
  );

const RUNNERS = {
  "pytest, a statement of many lines": (call, said) =>
    script(
      PYTEST,
      "test_r.py",
      `import m\ndef test_r():\n    assert (\n        m.${call} == 2\n    ), (\n        "${said}"\n    )\n`,
      said,
    ),
  "pytest, a string of many lines": (call, said) =>
    script(
      PYTEST,
      "test_r.py",
      `import m\ndef test_r():\n    said = """\n${said}\n"""\n    assert m.${call} == 2, said\n`,
      said,
    ),
  "pytest, locals and parameters": (call, said) =>
    script(
      `${PYTEST} --showlocals`,
      "test_r.py",
      `import m, pytest\n@pytest.mark.parametrize("why", ["${said}"])\ndef test_r(why):\n    assert m.${call} == 2, why\n`,
      said,
    ),
  "unittest, a docstring": (call, said) =>
    script(
      "python3 -m unittest",
      "test_r.py",
      `import m, unittest\nclass T(unittest.TestCase):\n    def test_r(self):\n        """${said}"""\n        self.assertEqual(m.${call}, 2, "${said}")\n`,
      said,
    ),
  "node:test": nodeTest(
    "node --test",
    "r.test.cjs",
    'const m = require("./m.cjs"), test = require("node:test");',
  ),
  "jest": nodeTest("jest --config '{}'", "r.test.js", 'const m = require("./m.cjs");'),
  "vitest": nodeTest("vitest run --globals", "r.test.mjs", 'import m from "./m.cjs";'),
  "deno test": nodeTest(
    "deno test --no-check",
    "r_test.ts",
    'import * as m from "./m.ts";\nconst { test } = Deno;',
  ),
};

const COMPILED = {
  "deno check": (call, said) =>
    script(
      "deno run --check",
      "r.ts",
      `import * as m from "./m.ts";\nif (m.${call} !== 2) throw new Error("${said}");\n`,
      said,
    ),
  "go": (call, said) => ({
    ...script(
      "",
      "r_test.go",
      `package m\nimport "testing"\nfunc TestR(t *testing.T) { if ${call[0].toUpperCase()}${
        call.slice(1)
      } != 2 { t.Fatal("${said}") } }\n`,
      said,
    ),
    command: "go test -vet=off .",
  }),
  "rust": (call, said) => ({
    ...script("", "r.rs", `mod m;\nfn main() {\n    assert!(m::${call} == 2, "${said}");\n}\n`, said),
    command: "rustc r.rs && ./r",
  }),
  "java": (call, said) => ({
    ...script(
      "",
      "R.java",
      `class R {\n  public static void main(String[] a) {\n    assert M.${call} == 2 : "${said}";\n  }\n}\n`,
      said,
    ),
    command: "javac -J-XX:TieredStopAtLevel=1 R.java && java -ea R",
  }),
};

/** `cases` maps a name to a reproduction and the status, or the statuses, right for it. */
async function assertStatuses(cases) {
  using scratch = polyglotProject();
  if (Object.keys(cases).some((name) => name.startsWith("go"))) await warmGoCache(scratch);
  const reproductions = Object.fromEntries(Object.entries(cases).map(([name, [given]]) => [name, given]));
  const { proofs } = await replayAll(scratch, reproductions, { args: ["--no-second-try"] });
  const wrong = Object.entries(cases).filter(([name, [, status, detail = /(?:)/]]) =>
    ![status].flat().includes(proofs[name].status) || !detail.test(proofs[name].detail)
  );
  assert.equal(
    wrong.length,
    0,
    wrong.map(([name]) => {
      const { status, detail, change, base } = proofs[name];
      return `${name} is ${status} (${detail}):\n${change?.output}\non the base:\n${base?.output}`;
    }).join("\n\n"),
  );
}

const UNPRINTED = ["could-not-run", /without printing the expected text/];

function crashAndDefect(forms, crash = "sub(3)") {
  return Object.fromEntries(
    Object.entries(forms).flatMap(([name, form]) => [
      [`${name}: a crash`, [form(crash, SAID), ...UNPRINTED]],
      [`${name}: a defect`, [form("bad(3, 1)", SAID), "new-code"]],
    ]),
  );
}

Deno.test("in scripts, a crash on the line that holds expect proves nothing, and a real failure does", () =>
  assertStatuses(crashAndDefect(SCRIPTS, "absent(3)")));

Deno.test("so it is under test runners, which also print names, variables and code frames", () =>
  assertStatuses(crashAndDefect(RUNNERS)));

Deno.test("so it is with compilers, whose errors quote the line or the string", () =>
  assertStatuses({
    ...crashAndDefect(COMPILED),
    "go quotes an argument": [COMPILED.go(`sub(3, "${SAID}")`, SAID), ...UNPRINTED],
  }));

Deno.test("expect may be the project's own message, but not its source or what any crash prints", () => {
  const python = (code, expect) => script("python3", "r.py", `from m import *\n${code}\n`, expect);
  const crash = 'from m import sub; assert sub(3) == 2, "sub is wrong"';
  return assertStatuses({
    "a wrong call": [python(crash, SAID), "could-not-run", /only as quoted source/],
    "a message": [python("import os\nrefuse(os)", "cannot take"), "new-code"],
    "its source": [python("refuse(1)", "cannot take"), "could-not-run", /only as quoted source/],
    "Error": [python(crash, "Error"), "could-not-run", /other failures print/],
    "Traceback": [
      python(crash, "Traceback (most recent call last)"),
      "could-not-run",
      /other failures print/,
    ],
    "TypeError": [python(crash, "TypeError"), "could-not-run", /other failures print/],
    "a file's name": [python(crash, "r.py"), "could-not-run", /name of a test, a function or a file/],
    "a runner's verdict": [{
      ...RUNNERS["node:test"]("sub(3)", SAID),
      command: "node --test --test-reporter=tap r.test.cjs",
      expect: `not ok 1 - ${SAID}`,
    }, "could-not-run"],
    "Error, where the base passes": [python('assert "bad" not in dir()', "Error"), "regression"],
    "Error, after a wrong call": [
      python('if "sub" in dir(): sub(3)', "Error"),
      "could-not-run",
      /other failures print/,
    ],
    "AssertionError": [python("assert bad(3, 1) == 2", "AssertionError"), "new-code"],
    "its own FAIL": [python('if bad(3, 1) != 2: print("FAIL: no"); exit(1)', "FAIL"), "new-code"],
    "a part of a message": [
      python(`if bad(3, 1) != 2: exit("bad('3', 1) is off, by 2")`, "is off"),
      "new-code",
    ],
  });
});

Deno.test("no reproduction that merely crashes on the line holding expect is proven", () => {
  const word = fc.constantFrom(
    ..."got Error: it's 42 (x) -1 é == FAIL a.b, [0] # wrong: ... | > ^ sub".split(" "),
  );
  const message = fc.array(word, { minLength: 1, maxLength: 5 }).map((words) => words.join(" "));
  const crash = fc.constantFrom("sub(3)", "absent(3, 1)", "sub(3, 1).a.b", "ONE(3)", "sub(3, nowhere)");
  const form = fc.constantFrom(...Object.values(SCRIPTS), ...Object.values(RUNNERS).slice(0, 5));
  const samples = fc.sample(fc.tuple(form, crash, message), { seed: 10, numRuns: 16 });
  return assertStatuses(Object.fromEntries(
    samples.map((
      [form, call, said],
      at,
    ) => [`${at} ${call} ${said}`, [form(call, said), ["could-not-run", "also-on-base"]]]),
  ));
});

Deno.test("a mutant that does not compile or load shows nothing, and one that fails its test is red", async () => {
  using scratch = polyglotProject({
    "test_m.py": "import m\ndef test_sub(): assert m.sub(3, 1) == 2\n",
    "m.test.cjs":
      'const m = require("./m.cjs");\nrequire("node:test")("sub", () => require("assert").equal(m.sub(3, 1), 2));\n',
    "m_test.ts":
      'import { sub } from "./m.ts";\nDeno.test("sub", () => { if (sub(3, 1) !== 2) throw new Error("no"); });\n',
    "m_test.go":
      'package m\nimport "testing"\nfunc TestSub(t *testing.T) { if Sub(3, 1) != 2 { t.Fatal("no") } }\n',
    "t.rs": "mod m;\n#[test]\nfn sub() { assert_eq!(m::sub(3, 1), 2); }\n",
    "T.java": "class T { public static void main(String[] a) { assert M.sub(3, 1) == 2; } }\n",
  });
  await warmGoCache(scratch);
  const [syntax, logic] = [["x - y", "x -* y -", "could-not-run"], ["x - y", "x * y", "red"]];
  const atImport = ["ONE = 1", "ONE = nowhere", "could-not-run"];
  const mutations = [
    ["m.py", `${PYTEST} test_m.py`, syntax, atImport, logic],
    ["m.py", "python3 -c 'import m; assert m.sub(3, 1) == 2'", syntax, atImport, logic],
    ["m.py", "python3 -c 'import m' 2>/dev/null", syntax],
    ["m.cjs", "node --test m.test.cjs", syntax, atImport, logic, ["x - y", 'JSON.parse("{")', "red"]],
    ["m.ts", "deno test m_test.ts", syntax, ["x - y", "x - z", "could-not-run"], logic],
    ["m.ts", "deno test --no-check m_test.ts", atImport],
    ["m.go", "go test -vet=off .", syntax, logic],
    ["m.go", "go test -vet=off -run Other .", ["x - y", "x * y", "could-not-run"]],
    ["m.rs", "rustc --test t.rs && ./t", syntax, logic],
    ["M.java", "javac -J-XX:TieredStopAtLevel=1 T.java && java -ea T", syntax, logic],
  ].flatMap(([file, command, ...edits]) =>
    edits.map(([find, replace, test]) => ({ test, command, file, find, replace }))
  );
  const { report } = await replayAll(scratch, {}, { mutations });
  const isRight = ({ test, result, detail }) =>
    result === test && (result === "red" || /does not build or load|ran no test/.test(detail));
  assert.deepEqual(report.mutations.filter((mutation) => !isRight(mutation)), []);
  assert.equal(report.mutations.length, mutations.length);
});
