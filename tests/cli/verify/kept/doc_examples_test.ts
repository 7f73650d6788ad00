// Examples in docstrings that move, are muted or are taken out.
import assert from "node:assert/strict";
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const EXAMPLES = "    >>> size(3)\n    3\n    >>> size(-4)\n    4\n";
const size = (examples = EXAMPLES, body = "abs(n)", more = "") =>
  `def size(n${more}):\n    """How far from zero.\n\n${examples}    """\n    return ${body}\n`;
const FIRST = "    >>> size(3)\n    3\n";
const BROKEN = size(EXAMPLES, "n");
const OPTIONAL = size(
  `${FIRST}    >>> size(-4, signed=True)\n    -4\n`,
  "n if signed else abs(n)",
  ", signed=False",
);
const moved = (text, rest = "from sizes import size\n") => ({ "lib.py": rest, "sizes.py": text });

for (
  const [name, was, edit, status, reason] of [
    [
      "move with their function",
      size(),
      moved(size()),
      "passed",
      /lib\.size moved to sizes\.py::sizes\.size/,
    ],
    ["move, and are edited", size(), moved(size(FIRST, "n")), "warned", /examples were edited/],
    ["are red, and move with a fix", BROKEN, moved(size()), "passed", /moved to/],
    ["are red, move and are edited", BROKEN, moved(size(FIRST, "n")), "failed", /failed on the base/],
    ["are red, and go to a copy", BROKEN, moved(size(), size("", "n")), "failed", /failed on the base/],
    [
      "are skipped where they notice a break",
      size(),
      { "lib.py": BROKEN.replace("(-4)", "(-4)  # doctest: +SKIP") },
      "failed",
      /an example was muted \(lib\.py:6\)/,
    ],
    [
      "are taken out where they notice a break",
      size(),
      { "lib.py": size(FIRST, "n") },
      "failed",
      /was taken out/,
    ],
    ["state a new result", size(), { "lib.py": BROKEN.replace("    4", "    -4") }, "warned", /Got: -4/],
    [
      "are red, and move to a string that nothing runs",
      BROKEN,
      moved(size(FIRST, "n").replace("    return", `    """\n${EXAMPLES}    """\n    return`)),
      "failed",
      /failed on the base/,
    ],
    [
      "expect an empty list now",
      size("    >>> size(0)\n    [0]\n", "[n]"),
      { "lib.py": size("    >>> size(0)\n    []\n", "[]") },
      "warned",
      /Got: \[\]/,
    ],
    [
      "expect a line fewer",
      size("    >>> size(0)\n    a\n    b\n", 'print("a\\nb")'),
      { "lib.py": size("    >>> size(0)\n    b\n", 'print("b")') },
      "warned",
      /Got: b/,
    ],
    [
      "give way to a test of the new result",
      size(),
      {
        "lib.py": size(FIRST, "n"),
        "test_b.py": "from lib import size\n\ndef test_b():\n    assert size(-4) == -4\n",
      },
      "warned",
      /fails on the change/,
    ],
    ["leave with an option", OPTIONAL, { "lib.py": size(FIRST) }, "warned", /fails on the change/],
  ]
) {
  Deno.test(`tests_kept has ${status} where examples ${name}`, async () => {
    using scratch = new Scratch();
    scratch.commit({
      "pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
      "test_a.py": "def test_a():\n    assert 1 < 2\n",
      "lib.py": was,
    });
    assertGate(await verifyEdit(scratch, edit), "tests_kept", status, reason);
  });
}

for (
  const [runner, files] of Object.entries({
    pytest: {
      "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "--doctest-modules"\n',
      "test_lib.py": "import lib\ndef test_one():\n    assert lib.size(1) == 1\n",
    },
    unittest: {
      "setup.py": "",
      "test_lib.py": "import doctest\nimport unittest\nimport lib\nclass T(unittest.TestCase):\n" +
        "    def test_one(self):\n        self.assertEqual(lib.size(1), 1)\n" +
        "def load_tests(_, tests, __):\n    tests.addTests(doctest.DocTestSuite(lib))\n    return tests\n",
    },
  })
) {
  Deno.test(`an example that stays red under ${runner} is judged by what it gives, wherever it stands`, async () => {
    using scratch = new Scratch();
    scratch.commit({ ...files, "lib.py": BROKEN });
    const shifted = await verifyEdit(scratch, { "lib.py": `ONE = 1\n\n\n${BROKEN}` });
    assertGate(shifted, "tests", "warned", new RegExp(`with ${runner}`), /failed, as on the base/);
    const worse = await verifyEdit(scratch, { "lib.py": size(EXAMPLES, "max(n, 0)") });
    assertGate(worse, "tests", "failed", /not as on the base.*size\(-4\) Expected: 4 Got: 0/);
  });
}

Deno.test("a project whose only tests are doctests is checked, if pytest is set to collect them", async () => {
  const module = (result) => ({
    "calc.py": `def twice(n):\n    """\n    >>> twice(3)\n    6\n    """\n    return ${result}\n`,
  });
  using scratch = new Scratch();
  scratch.commit({ ...module("2 * n"), "pytest.ini": "[pytest]\n# addopts = --doctest-modules\n" });
  assert.match((await verifyEdit(scratch, module("n"))).report.detail, /no test or lint command was found/);
  scratch.commit({ "pytest.ini": "[pytest]\naddopts = --doctest-modules\n" });
  assertGate(await verifyEdit(scratch, module("n")), "tests", "failed", /calc.twice failed/);
});

Deno.test("doctests do not take the place of the tests that unittest or make runs", async () => {
  const unittest = "import unittest\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        pass\n";
  for (
    const [files, runner] of [[{ "tests.py": unittest }, /unittest/], [
      { Makefile: "test:\n\ttrue\n" },
      /make test/,
    ]]
  ) {
    using scratch = new Scratch();
    scratch.commit({
      ...files,
      "calc.py": size(),
      "setup.cfg": "[tool:pytest]\naddopts =\n  --doctest-modules\n",
    });
    assertGate(await verifyEdit(scratch, { "notes.txt": "" }), "tests", "passed", runner);
  }
});
