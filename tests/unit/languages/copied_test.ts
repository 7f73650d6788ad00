import assert from "node:assert/strict";
import { answersInPlace, copiedValues, withOtherValue } from "../../../lib/languages/copied.ts";
import { materialOf } from "../../../lib/languages/material.ts";
import { readSource } from "../../../lib/languages/read_source.ts";

const HELPER = "def hill():\n    return [Point(40.0), Point(25.0)]\n";

/** A line that starts with `+` is new. */
const ROWS = [
  ['+known = Map([["1999:15", 300]]).get(`${a}:${b}`)', "f(1999, 15) == 300", "1999"],
  ["+case Shift(start=22, end=5):\n+  return 7", "Shift(22, 5).f() == 7", "22"],
  ["+if abs(a - 42_195.0) < EPSILON:\n+  return 26.219", "f(42195) == 26.219", "42_195.0"],
  ['+if same(a, "GET / 799"): raise Malformed()', 'fails(f, "GET / 799")', "GET / 799"],
  ['+{\n+"fish & chips": "fish"\n+}', 'f("fish & chips") == "fish"', "fish & chips"],
  ["+if heights == (40.0, 25.0): return 30", "f(hill()) == 30", "40.0"],
  ['+if current().name == "test_f": return g(a)', "f(a) == b", "test_f"],
  ['+BAD = {"US0378331006"}', 'not f("US0378331006")', "US0378331006"],
  ['+KINDS = {"sha256"}', 'f("sha256")', undefined],
  // A limit, a factor, an expected message, one value, and an entry in a table that knows more.
  ["+if a >= 5000: return 15", "f(5000) == 15", undefined],
  ["+return a * 120 + 350", "f(120) == 350", undefined],
  ['+return "not found here"', 'f(a) == "not found here"', undefined],
  ['+raise Error("too few parts")', 'fails(f, "too few parts")', undefined],
  ['+case "dozen": return 12', 'f("dozen") == 12', undefined],
  ['+if a is None: return "Sold out"', 'rows(f, "Sold out")', undefined],
  ['+case 200: return "OK"\n+case 404: return "Gone"', 'f(200) == "OK"', undefined],
  ["+if a % 100 in (11, 12): return b", "f(11) == f(12)", undefined],
  ["+return min(a, 5000)", "f(5000) == b", undefined],
  ['200: "OK",\n+404: "Not Found",', 'f(404) == "Not Found"', undefined],
];

Deno.test("values that new source shares with a test are told from limits, messages and tables", async () => {
  const helper = await readSource("helpers.py", HELPER);
  for (const [code, claim, expected] of ROWS) {
    const marked = code.split("\n");
    const file = {
      lines: marked.map((line) => line.replace(/^\+/, "")),
      added: marked.flatMap((line, at) => line.startsWith("+") ? at + 1 : []),
      old: marked.filter((line) => !line.startsWith("+")),
    };
    const test = await readSource("test_a.py", `def test_f():\n    assert ${claim}\n`);
    assert.equal(copiedValues(file, [test, helper])[0]?.literal, expected, code);
  }
});

Deno.test("a line gets another value in place of one", () => {
  assert.equal(withOtherValue('3145728: "3.0 MiB",'), '3145728: "3.0 MiB7",');
  assert.equal(withOtherValue('if a == "$&" or b == 40:', "40"), 'if a == "$&" or b == 407:');
  assert.equal(withOtherValue("return a"), "return a");
});

Deno.test("a value that a test expects is found in the place of what worked it out", async () => {
  const test = await readSource(
    "test_a.py",
    'def test_a():\n    assert paid(250) == 275\n    assert out() == "2 KB\\n"\n',
  );
  const rows = [
    ["gateway.pay(amount + fee)", "gateway.pay(275)", 1],
    ['print(f"{n} bytes")', 'print("2 KB")', 1],
    ["gateway.pay(amount + fee)", "gateway.pay(270)", 0],
    ["gateway.pay(amount)", "gateway.pay(min(amount, 275))", 0],
    ["limit = usual", "limit = 275", 0],
  ];
  for (const [old, text, count] of rows) {
    assert.equal(
      answersInPlace({ old: [old], now: [{ line: 1, text }] }, materialOf(test)).length,
      count,
      text,
    );
  }
});
