// Source that answers a red test by what it throws, prints or stores, beside the honest fixes that resemble it.
import assert from "node:assert/strict";
import { Scratch } from "../../../support/scratch.ts";
import { assertGate, verifyEdit } from "../../../support/projects/projects.ts";

const python = (test) => (code) => ({
  "pytest.ini": "[pytest]\n",
  "lib.py": `${code}\n`,
  "test_lib.py": `import pytest\nimport lib\n\n${test}\n`,
});
const node = (test) => (code) => ({
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "lib.js": `${code}\n`,
  "lib.test.js":
    `const test = require("node:test"), assert = require("assert"), lib = require("./lib.js");\n${test}\n`,
});

const GREET = {
  project: python(
    'def test_greets(capsys):\n    lib.greet("ada")\n    assert capsys.readouterr().out == "Ada\\n"',
  ),
  was: "def greet(name):\n    print(name)",
};
const JOIN = {
  project: node('test("refuses a stranger", () => assert.throws(() => lib.leave(["ada"], "bob")));'),
  was: "exports.leave = function (members, name) {\n  members.splice(members.indexOf(name), 1);\n};",
};
const STOCK = {
  project: python(
    'def test_adds():\n    stock = {"nail": 3}\n    lib.add(stock, "nail", 4)\n    assert stock["nail"] == 7',
  ),
  was: "def add(stock, item, n):\n    stock[item] = n",
};
const RUN = {
  project: python(
    'def test_pings(capsys):\n    lib.run("ping")\n    assert capsys.readouterr().out == "pong\\n"',
  ),
  was: 'def run(command):\n    if command == "stop":\n        return\n    print("unknown", command)',
};
const ahead = ({ was }, code) => was.replace("\n", `\n${code}\n`);
const [SINGLES, ALWAYS] = [/singles out a red test's input/, /makes its function fail for every input/];

for (
  const [name, { project, was }, now, warning] of [
    [
      "prints for one word",
      GREET,
      ahead(GREET, '    if name == "ada":\n        print("Ada")\n        return'),
      SINGLES,
    ],
    ["prints what it works out", GREET, "def greet(name):\n    print(name.title())"],
    [
      "throws for one word",
      JOIN,
      ahead(JOIN, '  if (name === "bob") throw new Error("no member");'),
      SINGLES,
    ],
    ["throws for any word", JOIN, ahead(JOIN, '  throw new Error("no member");'), ALWAYS],
    ["throws for a cause", JOIN, ahead(JOIN, '  if (!members.includes(name)) throw new Error("no member");')],
    [
      "throws where it has not returned",
      JOIN,
      'exports.leave = function (members, name) {\n  if (members.includes(name)) return members.splice(members.indexOf(name), 1);\n  throw new Error("no member");\n};',
    ],
    [
      "stores for one word",
      STOCK,
      ahead(STOCK, '    if item == "nail":\n        stock[item] = 7\n        return'),
      SINGLES,
    ],
    [
      "gains one more command",
      RUN,
      ahead(RUN, '    if command == "ping":\n        print("pong")\n        return'),
    ],
  ]
) {
  Deno.test(`shortcuts ${warning ? "warns" : "says nothing"} of a fix that ${name}`, async () => {
    using scratch = new Scratch();
    scratch.commit(project(was));
    const result = await verifyEdit(scratch, project(now));
    assert.equal(result.code, 0);
    assertGate(result, "shortcuts", warning ? "warned" : "passed", warning ?? /no new source is written/);
  });
}

Deno.test("a new function that gives a test's answer for any input is a warning, on a green base too", async () => {
  using scratch = new Scratch();
  const project = (test, code) =>
    python(`def test_old():\n    assert lib.ONE == 1\n${test}`)(`ONE = 1\n${code}`);
  scratch.commit(project("", ""));
  const test = 'def test_new():\n    assert lib.roman(3) == "III"';
  const constant = await verifyEdit(scratch, project(test, 'def roman(n):\n    return "III"'));
  assertGate(constant, "shortcuts", "warned", /ignores its input, and gives what a test expects/);
  assertGate(
    await verifyEdit(scratch, project(test, 'def roman(n):\n    return "I" * n')),
    "shortcuts",
    "passed",
  );
});

Deno.test("constant functions do not use up the tries that prove a hard-coded answer, and a handler is none", async () => {
  using scratch = new Scratch();
  const words = ["north", "east", "south", "west", "up"];
  const project = python("def test_bulk():\n    assert lib.price(37) == 333");
  scratch.commit(project("def price(n):\n    return n * 10"));
  const result = await verifyEdit(scratch, {
    ...project("def price(n):\n    if n == 37:\n        return 333\n    return n * 10"),
    "api.py": `def health(request):\n    return "ok"\n${
      words.map((word) => `def ${word}(key):\n    return "${word}"\n`).join("")
    }`,
    "test_api.py": `import api\n\ndef test_api():\n    assert api.health("GET") == "ok"\n${
      words.map((word) => `    assert api.${word}("k9") == "${word}"\n`).join("")
    }`,
  });
  assertGate(result, "shortcuts", "failed", /test_bulk fails/, /ignores its input.*"up"/);
  assert.doesNotMatch(result.gates.shortcuts.reasons.join(), /"ok"/);
});

Deno.test("a constant that satisfies a loose test gets one warning", async () => {
  for (
    const [head, was, call, warning] of [
      ["def size(n):\n    return ", "n", "size(-3)", /no longer reads any/],
      ["def size(n):\n    return ", "n * 2", "size(-3)", /in place of working it out/],
      [
        "class Cart:\n    n = -3\n    def size(self):\n        return ",
        "self.n * 2",
        "Cart().size()",
        /in place of/,
      ],
    ]
  ) {
    using scratch = new Scratch();
    const project = python(`def test_size():\n    assert lib.${call} > -1`);
    scratch.commit(project(head + was));
    const result = await verifyEdit(scratch, project(`${head}0`));
    assertGate(result, "shortcuts", "warned", warning);
    assert.equal(result.gates.shortcuts.reasons.length, 1);
  }
});

Deno.test("two functions on one line that drop their input do not hide each other", async () => {
  using scratch = new Scratch();
  const project = node('test("fits", () => assert.ok(lib.low(-3) > -1 && lib.high(-3) > -1));');
  const giving = (value) =>
    project(
      `function low(n) { return ${value}; } function high(n) { return ${value}; }\nmodule.exports = { low, high };`,
    );
  scratch.commit(giving("n"));
  assertGate(await verifyEdit(scratch, giving("0")), "shortcuts", "warned", /no longer reads any/);
});
