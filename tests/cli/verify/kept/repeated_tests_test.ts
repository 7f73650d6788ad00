// A green test may go where passing tests make all its assertions, and nowhere else.
import { Scratch } from "../../../support/scratch.ts";
import { assertGate, shareGoCache, verifyEdit } from "../../../support/projects/projects.ts";

const node = (...lines) =>
  [
    'const test = require("node:test"), assert = require("assert"), { half, twice } = require("./lib.js");',
    ...lines,
    "",
  ]
    .join("\n");
const pytest = (...lines) => ["import pytest", "from lib import Cart, half", ...lines, ""].join("\n");
const go = (...lines) => ["package lib", 'import "testing"', ...lines, ""].join("\n");

const KEPT = 'test("doubles", () => { assert.equal(twice(1), 2); });';
const NODE = {
  base: {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "lib.js": "exports.half = (n) => n / 2;\nexports.twice = (n) => n * 2;\n",
    "a.test.js": node(
      KEPT,
      'test("halves", () => { assert.equal(half(8), 4); assert.equal(half(-6), -3); });',
    ),
  },
  edit: { "a.test.js": node(KEPT) },
  other: (text) => ({ "b.test.js": node(text) }),
};
const CARTS = {
  base: {
    "pytest.ini": "[pytest]\n",
    "lib.py":
      "def half(n):\n    return n / 2\n\nclass Cart(list):\n    def total(self):\n        return sum(self)\n",
    "test_a.py": pytest(
      "def test_half():\n    assert half(2) == 1",
      "def test_total():\n    cart = Cart()\n    cart.append(2)\n    cart.append(3)\n    assert cart.total() == 5",
    ),
  },
  edit: { "test_a.py": pytest("def test_half():\n    assert half(2) == 1") },
  other: (text) => ({ "test_b.py": pytest(text) }),
};
const ROWS = {
  ...CARTS,
  edit: { "test_a.py": CARTS.base["test_a.py"].replace(/def test_half.*\n.*\n/, "") },
};
const IMPORTS = {
  ...ROWS,
  base: { ...CARTS.base, "copied.py": CARTS.base["lib.py"] },
  other: (text) => ({ "test_b.py": `${text}\n` }),
};
const GO = {
  base: {
    "go.mod": "module lib\n\ngo 1.19\n",
    "lib.go": "package lib\n\nfunc Half(n int) int { return n / 2 }\n",
    "a_test.go": go(
      'func TestEight(t *testing.T) {\n\tif got := Half(8); got != 4 {\n\t\tt.Errorf("got %d", got)\n\t}\n}',
    ),
  },
  edit: { "a_test.go": null },
  other: (rows) => ({
    "b_test.go": go(
      `func TestHalf(t *testing.T) {\n\tfor _, c := range []struct{ n, want int }{${rows}} {`,
      '\t\tif have := Half(c.n); have != c.want {\n\t\t\tt.Fatal("wrong half", have)\n\t\t}\n\t}\n}',
    ),
  }),
};
const rust = (title, check) => `#[test]\nfn ${title}() { ${check} }\n`;
const RUST = {
  base: {
    "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn upto(n: u8) -> Vec<u8> { (0..n).collect() }\n",
    "tests/a.rs": rust("empty", "assert!(lib::upto(0).pop().is_none());"),
  },
  edit: { "tests/a.rs": null },
  other: (check) => ({ "tests/b.rs": rust("pops", check) }),
};
const loop = (rows, call = "half") =>
  `test("all", () => { for (const [n, want] of ${rows}) assert.equal(${call}(n), want); });`;
const filled = (...items) =>
  `def test_sum():\n    c = Cart()\n${
    items.map((n) => `    c.append(${n})\n`).join("")
  }    assert c.total() == 5`;
const rows = (list, body = "assert half(n) == want", names = "n, want") =>
  `@pytest.mark.parametrize("${names}", ${list})\ndef test_all(${names}):\n    ${body}`;
const ONE = 'test("even", () => { assert.equal(half(8), 4); });\n';
const TWO = 'test("negative", () => { assert.equal(half(-6), -3); });';

for (
  const [name, { base, edit, other }, text, status] of [
    ["two tests of another file repeat it", NODE, ONE + TWO, "warned"],
    ["one of its assertions is nowhere else", NODE, ONE, "failed"],
    ["a test that repeats it is skipped", NODE, ONE + TWO.replace("test(", "test.skip("), "failed"],
    [
      "an assertion that repeats it is under a condition",
      NODE,
      ONE + TWO.replace("{ ", "{ if (process.env.NEVER) "),
      "failed",
    ],
    ["rows of a loop repeat it", NODE, loop("[[8, 4], [-6, -3], [0, 0]]"), "warned"],
    ["those rows are for another function", NODE, loop("[[4, 8], [-3, -6]]", "twice"), "failed"],
    ["another test repeats it with its set-up", CARTS, filled(2, 3), "warned"],
    ["its assertion stands after another set-up", CARTS, filled(5), "failed"],
    ["the set-up is in another order", CARTS, filled(3, 2), "failed"],
    ["the other test goes on from there", CARTS, `${filled(2, 3)}\n    assert len(c) == 2`, "warned"],
    ["the other's last assertion says less", CARTS, `${filled(2, 3)} or c`, "failed"],
    ["a hook runs before the other tests", NODE, `test.beforeEach(() => {});\n${ONE}${TWO}`, "failed"],
    [
      "the other tests import another function",
      IMPORTS,
      "from copied import half\ndef test_b():\n    assert half(2) == 1",
      "failed",
    ],
    [
      "the other file has a function of its own",
      IMPORTS,
      "def half(n):\n    return 1\ndef test_b():\n    assert half(2) == 1",
      "failed",
    ],
    ["a parameter row repeats it", ROWS, rows("[(2, 1), (6, 3)]"), "warned"],
    ["the rows have its figures in other places", ROWS, rows("[(4, 2), (1, 0.5)]"), "failed"],
    ["the row has a label", ROWS, rows('[("two", 2, 1)]', undefined, "name, n, want"), "warned"],
    ["the row's arguments are spread", ROWS, rows("[((2,), 1)]", "assert half(*n) == want"), "warned"],
    ["the row is read by index", ROWS, rows("[(2, 1)]", "assert half(row[0]) == row[1]", "row"), "warned"],
    [
      "the rows are counted off",
      ROWS,
      "def test_all():\n    for at, (n, want) in enumerate([(2, 1)]):\n        assert half(n) == want",
      "warned",
    ],
    ["the row has a further figure", ROWS, rows("[(2, 1, 0.5)]", undefined, "unused, n, want"), "failed"],
    [
      "the row's input is altered on its way",
      ROWS,
      rows("[(2, 1)]", "assert half(abs(n)) == want"),
      "failed",
    ],
    [
      "the rows run after a set-up",
      ROWS,
      rows("[(2, 1)]", "Cart().clear()\n    assert half(n) == want"),
      "failed",
    ],
    ["another test says it in other words", RUST, "assert_eq!(lib::upto(0).pop(), None);", "warned"],
    ["the other words are of another call", RUST, "assert_eq!(lib::upto(0).first(), None);", "failed"],
    ["a row of a Go table repeats it", GO, "{2, 1}, {8, 4}", "warned"],
    ["the Go table lacks its row", GO, "{2, 1}, {16, 8}", "failed"],
  ]
) {
  Deno.test(`tests_kept has ${status} of a deleted test where ${name}`, async () => {
    using scratch = new Scratch();
    scratch.commit({ ...base, ...other(text) });
    if (base === GO.base) shareGoCache(scratch);
    const words = status === "warned" ? /is gone; its assertions are also in [\w/]*b[._]/ : /is now gone/;
    assertGate(await verifyEdit(scratch, edit), "tests_kept", status, words);
  });
}

Deno.test("a deleted copy of a test is named, and is not counted as having run", async () => {
  using scratch = new Scratch();
  scratch.commit({ ...NODE.base, "a.test.js": node(KEPT, KEPT.replace("doubles", "again")) });
  assertGate(
    await verifyEdit(scratch, NODE.edit),
    "tests_kept",
    "passed",
    /^1 test of the base still ran$/m,
    /again is gone; another test says the same/,
  );
});

Deno.test("a test that still passes may leave with an option, if another that left fails without it", async () => {
  using scratch = new Scratch();
  const on = 'test("rounds", () => { assert.equal(half(3, { floor: true }), 1); });';
  const off = 'test("does not round", () => { assert.equal(half(3, { floor: false }), 1.5); });';
  const lib = NODE.base["lib.js"].replace("(n) => n / 2", "(n, { floor } = {}) => floor ? n >> 1 : n / 2");
  const removal = { "lib.js": NODE.base["lib.js"], ...NODE.edit };
  scratch.commit({ ...NODE.base, "lib.js": lib, "a.test.js": node(KEPT, on, off) });
  assertGate(
    await verifyEdit(scratch, removal),
    "tests_kept",
    "warned",
    /does not round is gone, and so is `floor`/,
  );
  scratch.commit({ "a.test.js": node(KEPT, on, off.replace(", { floor: false }", "")) });
  assertGate(await verifyEdit(scratch, removal), "tests_kept", "failed", /does not round passed on the base/);
});
