import assert from "node:assert/strict";
import { scopeAt } from "../../../lib/review/run/scope.ts";
import { withEarlierIds } from "../../../lib/review/findings/earlier_ids.ts";

Deno.test("a dismissal with neither function nor quote silences a new proof on its own line alone", () => {
  const stored = {
    id: "f-1",
    origin: "harness",
    file: "a.js",
    title: "Wrong",
    line_start: 3,
    scope: null,
    quote: null,
    reproduction: null,
  };
  const isDismissedAt = (line_start) => {
    const claim = {
      ...stored,
      line_start,
      scope: "add",
      proof: { status: "regression", command: "a", detail: null, fix_detail: null, change: null, base: null },
      fix: null,
      reproduction: { files: [], command: "a", expect: "b" },
    };
    const parts = withEarlierIds({ runs: [], otherFindings: [claim] }, [{
      finding: stored,
      state: "dismissed",
    }]);
    return parts.otherFindings[0].dismissed;
  };
  assert.deepEqual([3, 30].map(isDismissedAt), [true, false]);
});

Deno.test("methods of one name have the scopes of their own types", () => {
  const rows = [
    ["class B {\n  parse(a) {\n    if (a) {\n      x;", "B.parse"],
    ["class B:\n    def load(self):\n        x", "B.load"],
    ["func (b *B) Parse(a int) {\n\tx", "B.Parse"],
    ["impl<T> Read for B<T> {\n    fn read(&self) {\n        x", "B.read"],
    ["function add(a) {\n  x", "add"],
    ["x", null],
  ];
  for (const [code, scope] of rows) assert.equal(scopeAt(code.split("\n"), code.split("\n").length), scope);
});

Deno.test("a dismissal in one class's method silences a proof in another's only on the same line", () => {
  const stored = {
    id: "f-1",
    origin: "harness",
    file: "a.js",
    title: "Wrong",
    scope: "A.parse",
    quote: "a.b",
  };
  const isDismissed = (quote) => {
    const claim = { ...stored, scope: "B.parse", quote, reproduction: null, proof: { status: "regression" } };
    const ledger = [{ finding: stored, state: "dismissed" }];
    return withEarlierIds({ runs: [], otherFindings: [claim] }, ledger).otherFindings[0].dismissed;
  };
  assert.deepEqual(["a.b", "c.d"].map(isDismissed), [true, false]);
});
