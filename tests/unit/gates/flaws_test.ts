import assert from "node:assert/strict";
import { readSource } from "../../../lib/languages/read_source.ts";
import { flawOf } from "../../../lib/verify/reading/new_tests/flaws.ts";

const ROWS = [
  ["a_test.go", "package a\nfunc ExampleF() {\nfmt.Println(f())\n// Output: 1\n}", undefined],
  [
    "a_test.go",
    'package a\nfunc TestF(t *testing.T) { is(t, f()) }\nfunc is(b B, n int) { if n != 1 { b.Fatal("no") } }',
    undefined,
  ],
  ["a_test.go", "package a\nfunc TestF(t *testing.T) { _ = f() }", "no-assertion"],
  ["tests/a.rs", '#[test]\nfn t() { assert_shown(f(), "1"); }', undefined],
  ["tests/a.rs", '#[test]\nfn t() { f().expect("fine"); }', "no-assertion"],
  ["a.test.js", "it('t', (done) => { const sent = post(); sent.expect(200, done) })", undefined],
  ["a.test.js", "it('t', () => { expect(f()) })", "no-assertion"],
  ["a.test.js", "it('t', () => { for (const n of []) assert.equal(f(n), 1) })", "vacuous"],
  ["a.test.js", "it('t', () => { [].concat(a, b).forEach((n) => assert.equal(f(n), 1)) })", undefined],
  ["test_a.py", "def test_a():\n    for n in ([], range(0)):\n        assert f(n) == 0\n", undefined],
  ["a.test.js", "it('t', () => { try { f() } catch (e) { expect(e).toBeInstanceOf(Bad) } })", undefined],
  ["a.test.ts", "it('t', () => { expectTypeOf(f(1)).toBeNumber() })", "type-only"],
  ["types.test.ts", "it('t', () => { expectTypeOf(f(1)).toBeNumber() })", undefined],
  ...[
    "const eq = assert.deepEqual;",
    "const { strictEqual: eq } = require('node:assert/strict');",
    "import { deepEqual as eq } from 'node:assert';",
  ].map((alias) => ["a.test.js", `${alias}\nit('t', () => { eq(f(1), 2) })`, undefined]),
  ["a.test.js", "const eq = lodash.isEqual;\nit('t', () => { eq(f(1), 2) })", "no-assertion"],
  [
    "test_a.py",
    "from numpy.testing import assert_allclose as close\ndef test_a():\n    close(f(), 1)\n",
    undefined,
  ],
  ["test_a.py", "class TestA:\n  def test_a(self):\n    eq = self.assertEqual\n    eq(f(), 1)\n", undefined],
  ["a.test.js", "it('t', () => { validate(1) })", "no-assertion"],
  ["a.test.js", "it('t', () => { checkout(1) })", "no-assertion"],
  ["ATest.java", "class ATest { @Test void t() { f(); OutputVerifier.isQuiet(out); } }", undefined],
  ["test_a.py", "def test_a():\n    assert Code('a') == Code('a')\n", undefined],
  ["test_a.py", "def test_a():\n    assert f('a') == f('a')\n", "vacuous"],
  ["test_a.py", "def test_a():\n    assert isinstance(f('a'), str)\n", "type-only"],
  ["test_a.py", "def test_a():\n    assert isinstance(f('a'), ValidationError)\n", undefined],
  ["test_a.py", "def test_a():\n    assert f() is not None\n    assert isinstance(f(), dict)\n", "type-only"],
  ["test_a.py", "def test_a():\n    assert f() is not None\n", undefined],
  ["a.test.js", "it('t', () => {\nvi.spyOn(m, 'f').mockReturnValue(2);\nexpect(m.f(1)).toBe(2) })", "faked"],
  ["a_spec.rb", "it 't' do\nallow(m).to receive(:f).and_return(2)\nexpect(m.f(1)).to eq 2\nend", "faked"],
  [
    "ATest.java",
    "class ATest { @Test void t() {\nwhen(m.f(1)).thenReturn(2);\nassertEquals(2, m.f(1)); } }",
    "faked",
  ],
  ...[
    ["'m.f', return_value=2", "assert m.f(1) == 2\n    fake.assert_called_once_with(1)", "faked"],
    ["'m.f', return_value=2", "assert m.f(1) == 2\n    assert m.g(1) == 3", undefined],
    ["'m.g', return_value=2", "assert m.g(1) == 2", undefined],
    ["'requests.f', return_value=2", "assert m.f(1) == 2", undefined],
    ["'m.f', m.slow_f", "assert m.f(1) == 2", undefined],
    ["'m.f', m.slow_f", "assert m.f(1)", undefined],
  ].map(([fake, body, flaw]) => ["test_a.py", `@patch(${fake})\ndef test_a(fake):\n    ${body}\n`, flaw]),
  ["test_a.py", "def test_a(run):\n    run().stdout.fnmatch_lines(['*a*'])\n", undefined],
];

Deno.test("a test has no assertion only if nothing in it could be one", async () => {
  for (const [path, text, expected] of ROWS) {
    const source = await readSource(path, text);
    const written = { file: { path, after: { source } }, definition: source.tests[0] };
    assert.equal(flawOf(written, new Set(["f", "validate", "__eq__"])), expected, text);
  }
});
