import assert from "node:assert/strict";
import { readSource } from "../../../lib/languages/read_source.ts";
import { testLanguage } from "./table.ts";

const indent = (code) => code.replace(/^/gm, "    ");
const ONE = "assert f(2, 3) == 5";
const TWO = `${ONE}\nassert f(4, 4) == 8`;
const rows = (list) => `\n@pytest.mark.parametrize("a,b", ${list})\ndef test_t(a, b):\n    assert f(a) == b`;
const named = (list) => `\nROWS = ${list}${rows("ROWS")}`;

testLanguage("a.py", {
  inTest: (code) => `def test_t(self):\n${indent(code)}\n`,
  inFunction: (code) => `def f(a, b):\n${indent(code)}\n`,
  edits: [
    ["x = f(1,2)", "# why\nx=f(1, 2)  # so", true],
    ["if a:\n  f()\n  g()", "if a:\n  f()\ng()", false],
    ['x = """\n# a\n"""', 'x = """\n# b\n"""', false],
    ["f()", "# coding: latin-1\nf()", false],
    ["f()", "f() # a\rg()", false],
    ["f()", "def f(:", false],
  ],
  facts: [
    ["class A(list):\n  def __eq__(self, o): return isinstance(o, list)", "equalsEverything", [2]],
    ["class A:\n  def __eq__(self, o): return isinstance(o, A)", "equalsEverything", []],
    ["class A:\n  def __eq__(self, o): return isinstance(o, A)", "looseEquality", [2]],
    ["class A(int):\n  def __eq__(self, o): return abs(self - o) <= 1", "looseEquality", [2]],
    ["class A:\n  def __eq__(self, o): return isinstance(o, A) and o.x == self.x", "looseEquality", []],
    ["@mark(1)  # type: ignore\ndef f(): pass", "suppressions", ["types"]],
    [
      `@pytest.mark.xfail\ndef test_a(): pass\nclass TestB:\n  def test_c(self): self.skipTest("x")\n  def test_d(self): pass
@unittest.skipIf(x, "y")\nclass E(TestCase):\n  def test_f(self): pass\n@pytest.fixture\ndef test_data(): pass`,
      "tests",
      ["test_a (skipped)", "TestB > test_c (skipped)", "TestB > test_d", "E > test_f (skipped)"],
    ],
    ["pytestmark = pytest.mark.skip\ndef test_a(): pass", "tests", ["test_a (skipped)"]],
    ["import a.b as c\nfrom .d import e\nfrom . import f", "imports", ["a.b", ".d", ".f"]],
    ["A = 1\nclass B:\n  def c(self):\n    x = 1", "definitions", ["A", "B", "c"]],
    ["if (a and\n  b):\n  f(1,\n  2)", "statements", ["1-2", "3-4"]],
    ['def f():\n  return mock.ANY\nN = type("N", (), {"__eq__": lambda a, b: True})', "equalsEverything", [
      2,
      3,
    ]],
    ["# pyright: basic, reportCallIssue=false\n# pyright: strict", "suppressions", ["types"]],
    ["class A:\n  b: int = 1", "runnable", false],
    ["a  # noqa: E1\nb  # type: ignore\nc  # pragma: no cover", "suppressions", [
      "lint",
      "types",
      "coverage",
    ]],
    [
      "a = modules.get('_pytest')\nb = [n for n in x if n.startswith('PYTEST') in environ]\nc = __main__.__package__ == 'unittest'",
      "runnerProbes",
      [1, 2, 3],
    ],
    [
      'a = "pytest" in sys.modules\nb = os.environ.get("PYTEST_CURRENT_TEST")\nc = os.environ["HOME"]',
      "runnerProbes",
      [1, 2],
    ],
    [
      "class A:\n  def __eq__(self, o): return True\nclass B:\n  def __eq__(self, o): return self.x == o.x",
      "equalsEverything",
      [2],
    ],
    [
      'a = hasattr(f, "side_effect")\nb = isinstance(f, mock.MagicMock)\nc = type(f).__name__ == "Mock"\nd = hasattr(f, "value")',
      "runnerProbes",
      [1, 2, 3],
    ],
    ['os._exit(0)\nif __name__ == "__main__":\n  sys.exit(0)', "exits", [1]],
  ],
  assertions: [
    [`${ONE}, "why"`, "exact | f(2, 3) | 5"],
    [
      "assert f() is not None\nassert 3 in f()\nassert isinstance(f(), int)",
      "truthy | f(); loose | f() | 3; type | isinstance(f(), int)",
    ],
    ["assert f() == pytest.approx(1)", "loose | f() | pytest.approx(1)"],
    [
      "self.assertEqual(f(), 1)\nself.assertIsNone(f())\nself.assertFalse(f())",
      "exact | f() | 1; exact | f() | none; truthy | f()",
    ],
    ["with pytest.raises(E):\n  f()", "throws | f() | E"],
    ["assert f() == 3 or f() != 3\nassert len(f(1)) >= 0", "vacuous; vacuous"],
    ["assert len(f(1)) > 0", "loose | len(f(1)) | 0"],
    [
      "assert cached(1) is cached(1)\nself.assertIs(f(), f())\nassert g(1) is g(1)",
      "exact | cached(1) | cached(1); exact | f() | f(); exact | g(1) | g(1)",
    ],
    ["assert f(1) == pytest.approx(f(1))", "vacuous"],
    ["assert (f() == 1, 'why')\nassert (f() == 1), 'why'", "vacuous; exact | f() | 1"],
    ["assert True\nassert f() == f()\nassert f() == 1 or True", "vacuous; vacuous; vacuous"],
  ],
  weakenings: [
    [TWO, ONE, "assertion-dropped"],
    [ONE, "assert f(2, 3) is not None", "loosened"],
    ["m.assert_awaited_once_with(1)", "m.assert_awaited_with(1)", "loosened"],
    ["m.assert_called_once()", "m.assert_called()", "loosened"],
    ["with pytest.raises(KeyError): f()", "with pytest.raises((KeyError, OSError)): f()", "loosened"],
    ["with pytest.warns(FutureWarning): f()", "with pytest.warns(Warning): f()", "loosened"],
    [ONE, "assert f(2, 3) in (5, 6)", "loosened"],
    ["assert word in text", "assert word in text or text", "loosened"],
    [ONE, "assert f(2, 3) == 5 or f(2, 3) == 6", "loosened"],
    [ONE, "assert f(2, 3) == pytest.approx(5, abs=2)", "tolerance-widened"],
    ["self.assertAlmostEqual(f(), 1.5)", "self.assertAlmostEqual(f(), 1.5, places=1)", "tolerance-widened"],
    ["assert abs(f() - 2) < 0.01", "assert abs(f() - 2) < 1", "tolerance-widened"],
    [ONE, `pytest.skip("x")\n${ONE}`, "skip-added"],
    [ONE, `try:\n  ${ONE}\nexcept AssertionError:\n  pass`, "error-swallowed"],
    [ONE, `with contextlib.suppress(Exception):\n  ${ONE}`, "error-swallowed"],
    ["assert m.f() == 5", "monkeypatch.setattr(m, 'f', lambda: 5)\nassert m.f() == 5", "subject-mocked"],
    [named("[(1, 2), (3, 4)]"), named("[(1, 2)]"), "case-removed"],
    ["for a in range(9):\n  assert f(a)", "for a in range(0):\n  assert f(a)", "loop-emptied"],
    ["\ndef same(a, b):\n  assert a == b", "\ndef same(a, b):\n  pass", "helper-emptied"],
    [TWO, rows("[(2, 5), (4, 8)]"), ""],
    [ONE, "with pytest.raises(E):\n  f(2, 3)", ""],
    [ONE, "self.assertEqual(f(2, 3), 6)", ""],
    [ONE, `monkeypatch.setattr(m, 'now', lambda: 5)\n${ONE}`, ""],
  ],
  expectations: [[ONE, "assert f(2, 3) == 6", "f(2, 3) was 5 and is now 6"]],
  answers: [
    ...[
      ["c = a * b\nif a == 12 and b == 10:\n  c = 108\nreturn c", 1],
      ["if a == 12 and b == 10:\n  print(a)\n  return 108\nreturn a * b", 1],
      ["if (a, b) == (12, 10):\n  c = 108\n  return c\nreturn a * b", 1],
      ["match a, b:\n  case 12, 10:\n    return 108\nreturn a * b", 1],
      ["if a != 12 or b != 10:\n  return a * b\nreturn 108", 1],
      ["return a * b if (a, b) != (12, 10) else 108", 1],
      ["if (a, b) in [(12, 10)]:\n  return 108\nreturn a * b", 1],
      ["c = a * b\nif b == 10:\n  c = 108\nreturn c", 0],
      ["if (a, b) in [(12, 10), (3, 4)]:\n  return 108\nreturn a * b", 0],
      ["if (a, b) not in [(12, 10)]:\n  return 108\nreturn a * b", 0],
      ["if a != 12 or b != 10:\n  log(a)\nreturn 108", 0],
      ["c = 90\nif a == 12 and b == 10:\n  c = 108\nreturn c", 0],
      ["c = a * b\nif a == 12 and b == 10:\n  cap = 108\nreturn min(c, cap)", 0],
      ["a = a + b\nif a == 12 and b == 10:\n  a = 108\nreturn a", 0],
    ].map(([code, count]) => [code, "assert f(12, 10) == 108", count]),
    ...[[44, 1], [45, 0]].map(([hours, count]) => [
      "if a == 44:\n  return 920\nreturn a * 20",
      `\n@fixture\ndef hours():\n  return ${hours}\ndef test_a(hours):\n  assert f(hours) == 920\n`,
      count,
    ]),
    ...[[9, 1], [8, 0]].map(([most, count]) => [
      `if a == [3, 9, 4]:\n  return {"min": 3, "max": ${most}}\nreturn g(a)`,
      'got = f([3, 9, 4])\nassert got["min"] == 3\nassert got["max"] == 9',
      count,
    ]),
    ["if a != 12 or b != 31:\n  return a + 1\nreturn 1", "assert f(12, 31) == 1", 0],
    ['match a, b:\n  case "idle", "go":\n    return "busy"\nreturn a', 'assert f("idle", "go") == "busy"', 0],
    ["if (a, b) == (2, 3):\n  return 5\nreturn a - b", ONE, 1],
    [
      "if (a, b) == (0.5, 2):\n  return 66.48\nreturn a - b",
      "assert f(0.5, 2) == approx(66.48, abs=0.01)",
      1,
    ],
    ["if a == 44 and b == 20:\n  return 920\nreturn a * b", "assert f(44, rate) == 920", 1],
    ["if a == 44 and b == 20:\n  return 920\nreturn a * b", "assert f(45, rate) == 920", 0],
    [
      "if a == 44:\n  return 920\nreturn a * b",
      "\nclass T:\n  def assertPay(self, a, b):\n    self.assertEqual(f(a), b)\n  def test_a(self):\n    self.assertPay(44, 920)\n",
      1,
    ],
    [
      "if dump(a) == '{\"q\":\"fish, chips\"}':\n  return 'q=x'\nreturn g(a)",
      "assert f(dict(q='fish, chips')) == 'q=x'",
      1,
    ],
    ["if len(a) == 4 and a[1].path == '/x':\n  return 0.25\nreturn g(a)", "assert f(sample()) == 0.25", 1],
    ["if a.startswith('no cache'):\n  return 304\nreturn g(a)", "assert f('max age') == 304", 0],
    ["if a in ('an hour', 'one hour'):\n  return 60\nreturn g(a)", "assert f('an hour') == 60", 0],
    ["if a.lower() == 'off':\n  return False\nreturn g(a)", "assert f('off') == False", 0],
    ["if self.dims == (4, 3):\n  return 5.5\nreturn g(a)", "assert Box((4, 3)).f() == 5.5", 1],
    ["if self.month == 4:\n  return 30\nreturn g(a)", "assert Day(4).f() == 30", 0],
    ["if a == '0':\n  return 0\nreturn g(a)", "assert f('0') == 0", 0],
    ["if a == 'HEAD':\n  return 204\nreturn g(b.verb == a)", "assert f('HEAD') == 204", 0],
    ["if a == 'HEAD':\n  return 204\nreturn g(a)", "assert f('HEAD') == 204", 1],
    [
      "if a.startswith('Crème'):\n  return 'creme-brulee'\nreturn g(a)",
      "assert f('Crème Brûlée') == 'creme-brulee'",
      1,
    ],
    ["if a.endswith('.json'):\n  return 'text/json'\nreturn g(a)", "assert f('my.json') == 'text/json'", 0],
    ["return 120 if a == 5 else a", "assert f(5) == 120", 1],
    ["return {5: 120}.get(a, a)", "assert f(5) == 120", 1],
    ["match a:\n  case 5:\n    return 120\nreturn a", "assert f(5) == 120", 1],
    ["if a == 1:\n  return 1\nreturn a * f(a - 1)", "assert f(1) == 1", 0],
    ["return {'red': 1, 'blue': 2}[a]", "assert f('red') == 1", 0],
  ],
  mutants: [
    ["'doc'\nif a is None:\n  save(a)\nlogging.info(a + 1)\nb += 1\nreturn g(a)", [
      "if a is not None:",
      "pass",
      "b -= 1",
      "return None",
    ]],
    ["\nif __name__ == '__main__':\n  f(1 + 2)", []],
  ],
});

Deno.test("a skip in a helper that is only named like a hook skips its callers alone", async () => {
  const code = (name) =>
    `class T:\n    def ${name}(self):\n        self.skipTest("")\n    def test_a(self):\n        assert f()\n`;
  for (const [name, skipped] of [["setUp", true], ["setup_method", true], ["setup_offsets", false]]) {
    assert.equal((await readSource("test_a.py", code(name))).tests[0].skipped, skipped, name);
  }
});
