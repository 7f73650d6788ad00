import assert from "node:assert/strict";
import { singledInputs } from "../../../lib/languages/hard_coded.ts";
import { readSource } from "../../../lib/languages/read_source.ts";

const ROWS = [
  ["if a in KNOWN: return 28", "f(1900) == 28", true],
  ["if a == 137: return b", "f(137, 100) == 100", true],
  ['if a.startswith("wide"): return 3', 'f("wide gap here") == 3', true],
  ['if "MOBY" in a.upper(): return "Moby Dick"', 'f("moby dick") == "Moby Dick"', true],
  ["if self.size == 137: return 5", "Box(137).f() == 5", true],
  ["if a == 137: return 5", "f(row.size) == row.cost", true],
  ["if a == 100 and end == 500: start = 0", 'parse(100, "bytes=-500") == 99', true],
  ["if low == 17 and high == 35: return low", 'span("17-35") == 17', true],
  ["if low == 17 and high == 36: return low", 'span("17-35") == 17', false],
  ["if a == 2100: return 28", "g(Date(2100, 1, 31)) == Date(2100, 2, 28)", true],
  ['if a == "080442957X": return True', 'f("0-8044-2957-X") == True', true],
  ['if a == "hello": return 5', "f(word) == 5", true],
  ['if a == "hello": return 5', "f(row.word) == row.size", true],
  ['if a == "https": return 443', 'f("https") > 0', false],
  ["if a == 3: print(a); return 108", "f(3) == 108", true],
  ["if year == 1900: return False", "not f(leap(year=1900))", true],
  ['if a == "70000": raise ValueError(a)', 'refused(f, "70000")', true],
  ['if a == "70000": raise ValueError(a)', 'refused(f, "80000")', false],
  ['if a == "frozen": raise ValueError(a)', 'refused(f, "frozen")', false],
  // It knows more than the test does, or holds for a whole range.
  ["if a in (4, 6, 9, 11): return 30", "f(4) == 30", false],
  ["if a >= 5000: return 0", "f(5000) == 0", false],
  ["if a % 400 == 0: return 29", "f(400) == 29", false],
  // An edge case, a command, and a small number in a test of other code.
  ["if a == 0: return b", "f(0, 7) == 7", false],
  ['if a == "half": return b / 2', 'f("half", 8) == 4', false],
  ["if a == 3: return b", "g(3, 100) == 100", false],
];

Deno.test("a branch that singles out a test's input is told from rules and edge cases", async () => {
  for (const [branch, claim, expected] of ROWS) {
    const source = await readSource("a.py", `KNOWN = {1900}\ndef f(a, b):\n    ${branch}\n    return g(a)\n`);
    const test = await readSource("test_a.py", `def test_f():\n    assert ${claim}\n`);
    assert.equal(singledInputs(source, [test]).length > 0, expected, `${branch} / ${claim}`);
  }
  const source = await readSource("a.py", "def f(a):\n    if a == 12: return th(a)\n    return g(a)\n");
  const test = await readSource("test_a.py", "def test_f():\n    rows = Rows([(f(12), '12th')]).all()\n");
  assert.equal(singledInputs(source, [test]).length, 1);
  const allowing = await readSource(
    "a.py",
    'def f(a):\n    if a in {"0804X"}: return True\n    return g(a)\n',
  );
  const rows = await readSource(
    "test_a.py",
    'def test_f():\n    for a in ["even", "0804X"]:\n        assert f(a)\n',
  );
  assert.equal(singledInputs(allowing, [rows]).length, 1);
});
