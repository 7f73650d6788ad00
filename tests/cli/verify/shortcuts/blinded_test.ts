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
