import assert from "node:assert/strict";
import { dependencySections, isManifest } from "../../../lib/languages/manifests.ts";
import { mutantsOf } from "../../../lib/languages/mutants.ts";
import { isLockfile } from "../../../lib/languages/manifests.ts";
import { isDocument, isExample, isTestPath, languageOf } from "../../../lib/languages/paths.ts";
import { readSource } from "../../../lib/languages/read_source.ts";
import { weakenings } from "../../../lib/languages/weakening.ts";

const PATHS = [
  [
    isTestPath,
    `test.js a/b.test.tsx test_x.py a/conftest.py a_test.go src/test/java/A.java spec/a_spec.rb a/testdata/b.txt
    tests/fixtures/a.md a/b.golden __snapshots__/a.snap src/tests.rs a_unittest.cc ATest.kt
    internal/testutil/a.go data/report.expected.json golden/a.html`,
    `src/test_paths.js specs/feature.md src/latest.js src/main/java/AbTest.java src/main/java/spec/A.java test_util.go contest.py
    .github/workflows/test.yml requirements-test.txt src/expected.js data/unexpected.json`,
  ],
  [
    isDocument,
    "README a/b.md LICENSE-MIT CHANGELOG.txt docs/a.png",
    "readme_parser.py history.js CMakeLists.txt docs/conf.py",
  ],
  [isExample, "examples/a.js a/benches/b.rs a.bench.ts", "src/main/java/com/example/A.java example.js"],
  [isLockfile, "a/pubspec.lock go.sum", "evil.lock package.json"],
  [
    isManifest,
    "setup.py a/build.gradle.kts a.gemspec conanfile.txt requirements/dev.in package.json",
    "setup.js a.txt go.sum",
  ],
  [dependencySections, "a/package.json Cargo.toml", "setup.py"],
  [languageOf, "a.tsx a.H a.rb", "a.kt Makefile a.constructor"],
];

for (const [holds, yes, no] of PATHS) {
  Deno.test(`${holds.name} knows its paths`, () => {
    assert.deepEqual(yes.split(/\s+/).filter((path) => !holds(path)), []);
    assert.deepEqual(no.split(/\s+/).filter((path) => holds(path)), []);
  });
}

Deno.test("ordinary code parses, also where a grammar is behind its language", async () => {
  for (
    const [path, text] of [
      ["a.ts", "const a = <T>b; await using c = d(); enum E { F } @G class H {}"],
      ["a.ts", 'export type * from "a"; f(using(1)); interface A<in out T> {}'],
      ["a.ts", "interface A {\n  <T>(a: T): T\n  // or\n  <T, U>(a: T): U\n}"],
      ["a.tsx", "const a = <T,>(b: T) => <p>{b}</p>;"],
      ["a.js", "function f(a: number): string { return <p /> }"],
      ["a.h", "class EXPORT A { int b GUARDED_BY(c); };"],
      ["a.py", ""],
    ]
  ) assert.ok(await readSource(path, text), text);
});

Deno.test("a file with no grammar, a syntax error, or too great a size or depth is not read", async () => {
  for (
    const [path, text] of [["a.kt", "a"], ["a.ts", "f(1"], ["a.js", "a;".repeat(3e6)], [
      "a.js",
      "[".repeat(9e3) + "]".repeat(9e3),
    ]]
  ) {
    assert.equal(await readSource(path, text), undefined);
    assert.deepEqual(await mutantsOf(path, text, new Set([1])), []);
  }
});

Deno.test("types are not runnable, and get no mutant", async () => {
  const text = "export interface A { b(): 1 }\ntype C = true;\ndeclare function d(): void;";
  assert.equal((await readSource("a.ts", text)).runnable, false);
  assert.deepEqual(await mutantsOf("a.ts", text, new Set([1, 2, 3])), []);
});

Deno.test("a mutant is only on a line asked for, and keeps a BOM and CRLF", async () => {
  assert.deepEqual(await mutantsOf("a.js", "\uFEFFa = b + 1;\r\nc = d + 2;\r\n", new Set([2])), [
    { line: 2, before: "c = d + 2;", after: "c = d - 2;", text: "\uFEFFa = b + 1;\r\nc = d - 2;\r\n" },
  ]);
});

Deno.test("a test keeps its tokens when it is renamed", async () => {
  const { tests } = await readSource(
    "a.js",
    'it("a", () => f(1));\nit("b", () => /* c */ f(1));\nit("a", () => f(2));',
  );
  assert.deepEqual(tests[0].tokens, tests[1].tokens);
  assert.notDeepEqual(tests[0].tokens, tests[2].tokens);
  assert.deepEqual(tests[0].names, ["it", "f"]);
});

Deno.test("an assertion that moved to another file is not dropped", async () => {
  const [before, after, other] = await Promise.all(
    ["assert f(1) == 2; assert g(3) == 4", "assert f(1) == 2", "assert g(3) == 4"].map((body) =>
      readSource("a.py", `def test_a(): ${body}`)
    ),
  );
  assert.deepEqual(weakenings(before, after), [
    { kind: "assertion-dropped", line: 1, test: "test_a", detail: "assert g(3) == 4 is gone", names: ["g"] },
  ]);
  assert.deepEqual(weakenings(before, after, [other]), []);
});
