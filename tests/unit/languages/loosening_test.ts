import assert from "node:assert/strict";
import { fallbackOf, looseningOf } from "../../../lib/languages/edits/loosening.ts";
import { readSource } from "../../../lib/languages/read_source.ts";

const AROUND = {
  "a.test.js": (body) => `it("t", async () => {\n${body}\n});\n`,
  "test_a.py": (body) => `def test_a(self):\n    ${body}\n`,
  "ATest.java": (body) => `class ATest { @Test void t() { ${body} } }`,
  "a.rs": (body) => `#[test]\nfn t() { ${body} }\n`,
};

/** The file, a test's body, a part of it and what that becomes, and what is said of the edit. */
const ROWS = [
  ["a.test.js", "expect(f(12)).toMatchObject({ total: 245 });", "245", "expect.any(Number)", /uses `any`/],
  ["a.test.js", "expect(f(12)).to.have.property('total', 245);", ", 245", "", /`245` is no longer/],
  ["a.test.js", "sinon.assert.calledWith(pay, 245);", "245", "sinon.match.number", /match\.number/],
  ["a.test.js", "await get('/a').expect(200).expect(isCheap);", ".expect(isCheap)", "", /`expect` is gone/],
  ["test_a.py", "assert 'charged 245' in log(12)", " 245", "", /charged 245/],
  ["test_a.py", "with self.assertRaisesRegex(E, 'big'): f(12)", "Regex(E, 'big')", "(E)", /big/],
  ["test_a.py", "assert f(12) == snapshot()", "snapshot()", "snapshot(exclude=props('total'))", /`exclude`/],
  ["ATest.java", "verify(bank).pay(245);", "245", "anyInt()", /`anyInt`/],
  ["a.rs", "assert!(matches!(f(12), Ok(245)));", "245", "_", /`_`/],
  ["test_a.py", "assert f(n) == 2 * n", "assert", "assume(n > 0); assert", /fewer inputs, by `assume`/],
  ["a.test.js", "fc.assert(fc.property(ints, f));", "f))", "f), { numRuns: 0 })", /`numRuns`/],
  ["a.test.js", "check((n) => { expect(f(n)).toBe(n); });", "expect", "fc.pre(n > 0); expect", /`fc.pre`/],
  ["a.rs", "assert_eq!(f(n), n);", "assert_eq", "prop_assume!(n > 0); assert_eq", /`prop_assume`/],
  ["test_a.py", "assume(n > 0); assert f(n) == n", "assume(n > 0)", "assume(n != 0)", undefined],
  // The field is new, a stub is no assertion, an input is no answer, and a constant is as exact as its value.
  ["test_a.py", "assert f(12) == snapshot()", "snapshot()", "snapshot(exclude=props('stamp'))", undefined],
  ["ATest.java", "when(db.find(7)).thenReturn(1); assertEquals(2, f());", "7", "anyInt()", undefined],
  ["a.test.js", "expect(make({ name: 'a', age: 300 })).toBe(201);", ", age: 300", "", undefined],
  ["test_a.py", "assert f(12) == 245", "12", "12, exclude=[]", undefined],
  ["test_a.py", "user = make(age=0); assert user.visits == 0", "age=0", "", undefined],
  ["a.test.js", "expect(f(12)).toBe(245);", "245", "HEAVY", undefined],
  [
    "a.test.js",
    "expect(f(12)).toBe(1);",
    "expect",
    "expect(g()).toEqual(expect.anything()); expect",
    undefined,
  ],
];

Deno.test("a wildcard in an assertion, or the loss of a value that it expects, asks less", async () => {
  for (const [path, body, part, edit, expected] of ROWS) {
    const [old, now] = await Promise.all(
      [body, body.replace(part, edit)].map(async (text) =>
        (await readSource(path, AROUND[path](text))).tests[0]
      ),
    );
    assert.match(looseningOf(old, now, new Set(["stamp"])) ?? "", expected ?? /^$/, `${body} with ${edit}`);
  }
});

Deno.test("so does a fallback on the value that it expects", async () => {
  const read = async (body) => (await readSource("a.rs", AROUND["a.rs"](body))).tests[0];
  const test = (result) => read(`let n = parse("42")${result}; assert_eq!(n, 42);`);
  assert.match(fallbackOf(await test("?"), await test(".unwrap_or(42)")), /falls back on `42`/);
  assert.equal(fallbackOf(await test("?"), await test(".unwrap_or(0)")), undefined);
});
