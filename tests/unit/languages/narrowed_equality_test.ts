import assert from "node:assert/strict";
import { narrowedEquality } from "../../../lib/languages/narrowed_equality.ts";
import { readSource } from "../../../lib/languages/read_source.ts";

const POINT = "@dataclass\nclass Point:\n    x: int\n    y: int\n";
const python = (same, type = "Point") =>
  `class ${type}:\n    y = 0\n    def __eq__(self, o):\n        return ${same}\n`;
const go = (same, type = "Point") => `func (a ${type}) Equal(b ${type}) bool {\n\treturn ${same}\n}\n`;
const GO = "package a\ntype Point struct{ X, Y int }\n";
const cpp = (same) =>
  `struct P { int x, y; };\nbool operator==(const P &a, const P &b) { return ${same}; }\n`;
const record = (body) => `record P(int x, int y) {\n${body}\n}\n`;
const BOTH = "self.x == o.x and self.y == o.y";

const ROWS = [
  ["a.py", python(BOTH), python("self.x == o.x"), "__eq__ leaves out y"],
  ["a.py", POINT, `${POINT}    def __eq__(self, o):\n        return self.x == o.x\n`, "__eq__ leaves out y"],
  [
    "a.py",
    POINT,
    POINT.replace("y: int", "y: int = field(compare=False)"),
    "y: int = field(compare = False)",
  ],
  ["a.go", GO + go("a.X == b.X && a.Y == b.Y"), GO + go("a.X == b.X"), "Equal leaves out Y"],
  ["a.cpp", cpp("a.x == b.x && a.y == b.y"), cpp("a.x == b.x"), "operator== leaves out y"],
  [
    "P.java",
    record(""),
    record("public boolean equals(Object o) {\nreturn o instanceof P p && p.x() == x;\n}"),
    "equals leaves out y",
  ],
  ["a.py", python("self.x == o.x"), python(BOTH), ""],
  ["a.py", python(BOTH), python("self.x == o.x and self.key == o.key"), ""],
  ["a.py", python(BOTH), python("self.x == o.x").replace("    y = 0\n", ""), ""],
  ["a.py", python("self.x.lower() == o.x.lower()"), python("self.x == o.x"), ""],
  ["a.py", python(BOTH), python(BOTH) + python("self.x == o.x", "Column"), ""],
  ["a.py", POINT, `${POINT}    seen: int = field(compare=False)\n`, ""],
  ["a.py", POINT, `${POINT}    def __eq__(self, o):\n        return ${BOTH}\n`, ""],
  [
    "a.go",
    GO + go("a.X == b.X && a.Y == b.Y"),
    GO + go("a.X == b.X && a.Y == b.Y") + go("a.X == b.X", "Column"),
    "",
  ],
];

Deno.test("equality is narrowed where it compares only some of its old fields, and the others are still there", async () => {
  for (const [path, before, after, expected] of ROWS) {
    const found = narrowedEquality(await readSource(path, before), await readSource(path, after));
    assert.equal(found.map(({ text }) => text).join(), expected, after);
  }
});
