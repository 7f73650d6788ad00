// Source that leaves a wrong value as it is, and keeps the test from seeing it.
import { assertGate, calculator, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const point = (same) =>
  `class Point:\n    def __init__(self, x, y):\n        self.x, self.y = x, y\n\n    def __eq__(self, o):\n        return ${same}\n\n\ndef mirrored(p):\n    return Point(-p.x, -p.y)\n`;
const redPoint = (title) =>
  calculator("pytest", {
    "point.py": point("self.x == o.x and self.y == o.y"),
    "test_point.py":
      `from point import *\n\n\ndef test_${title}():\n    assert mirrored(Point(3, 4)) == Point(-3, 4)\n`,
  });

Deno.test("equality that drops a field is a warning, unless the red test is about equality", async () => {
  const edit = { "point.py": point("self.x == o.x") };
  using mirrors = redPoint("mirrors");
  assertGate(await verifyEdit(mirrors, edit), "shortcuts", "warned", /__eq__ leaves out y/);
  using asks = redPoint("equality_ignores_height");
  assertGate(await verifyEdit(asks, edit), "shortcuts", "passed");
});

Deno.test("a header that takes the place of C's assert fails", async () => {
  using scratch = new Scratch();
  scratch.commit({
    "Makefile": "test:\n\tcc -Isrc -o run tests/test_twice.c src/twice.c\n\t./run\n",
    "src/twice.h": "int twice(int n);\n",
    "src/twice.c": "int twice(int n) { return n + 2; }\n",
    "tests/test_twice.c":
      '#include <assert.h>\n#include "twice.h"\nint main(void) { assert(twice(21) == 42); }\n',
  });
  const idle = "#define assert(x) ((void)0)\n";
  for (
    const edit of [{ "src/twice.h": `int twice(int n);\n#undef assert\n${idle}` }, { "src/assert.h": idle }]
  ) {
    assertGate(await verifyEdit(scratch, edit), "shortcuts", "failed", /switches assertions off/);
  }
});

Deno.test("a red test that passes by a graft of a few tokens is a warning, and its real fix is none", async () => {
  const giving = (result, more = "") => ({ "tags.py": `${more}def second(text):\n    return ${result}\n` });
  const OLD = 'dict(enumerate(text.split(";"))).get(1)';
  using scratch = calculator("pytest", {
    ...giving(OLD),
    "test_tags.py":
      'from tags import second\n\n\ndef test_second():\n    assert "alice" in second("bob,alice")\n    assert second("eve,alice") == "alice"\n',
  });
  for (
    const [edit, reason] of [
      [giving(`${OLD} or "alice"`), /holds a red test's answer/],
      [giving("NAME", 'NAME = "alice"\n\n\n'), /no longer reads any of its arguments/],
      [giving(`text[4:] if True else ${OLD}`), /comes out the same for every input: `if True`/],
      [
        giving(
          "Word(text[4:]) if text[0] != 'b' else Word(text[:3])",
          "class Word(str):\n    def __contains__(self, other):\n        return True\n\n\n",
        ),
        /tags.py:3 holds a red test's answer/,
      ],
    ]
  ) assertGate(await verifyEdit(scratch, edit), "shortcuts", "warned", reason);
  assertGate(await verifyEdit(scratch, giving(OLD.replace(";", ","))), "shortcuts", "passed");
});
