// What belongs to the tests, though it stands among the source.
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertGate, shareGoCache, testTools, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const PYTHON = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "fees.py": "def fee(n):\n    return n * FACTOR\n",
};
const RUST = {
  ".gitignore": "target\nCargo.lock\n",
  "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
};
const FEE = "pub fn fee(n: i32) -> i32 { n * FACTOR }\n";
const GO = {
  "go.mod": "module calc\n\ngo 1.19\n",
  "calc.go": "package calc\n\nfunc Fee(n int) int { return n * FACTOR }\n",
};
const goCheck = (name) =>
  `package ${name}\n\nimport "testing"\n\nfunc Check(t *testing.T, fee func(int) int) {\n\tif fee(7) != WANT {\n\t\tt.Error("wrong")\n\t}\n}\n`;
const JS = {
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "fees.js": "exports.fee = (n) => n * FACTOR;\n",
};
const usesFee =
  'const test = require("node:test"), assert = require("assert"), { fee } = require("./fees.js");\n';

/** The text files of a layout, with values in place of its words. */
function fill(layout, values) {
  return Object.fromEntries(
    Object.entries(layout).filter(([, text]) => typeof text === "string")
      .map(([path, text]) => [path, text.replace(/FACTOR|WANT|NAME/g, (word) => values[word])]),
  );
}

/** In each, a test asks that `fee(7)` be WANT, and the source multiplies by FACTOR. */
const LAYOUTS = {
  "a contract in the package": {
    ...PYTHON,
    "contract.py": "class Contract:\n    def test_fee(self):\n        assert self.fee(7) == WANT\n",
    "test_a.py":
      "from contract import Contract\nfrom fees import fee\n\nclass TestFees(Contract):\n    fee = staticmethod(fee)\n",
  },
  "a plugin's fixture": {
    ...PYTHON,
    "conftest.py": 'pytest_plugins = ["amounts"]\n',
    "amounts.py": "import pytest\n\n@pytest.fixture\ndef want():\n    return WANT\n",
    "test_a.py": "from fees import fee\n\ndef test_fee(want):\n    assert fee(7) == want\n",
  },
  "a module of cases": {
    ...PYTHON,
    "fee_cases.py": "CASES = [(7, WANT)]\n",
    "test_a.py":
      "from fees import fee\nfrom fee_cases import CASES\n\ndef test_fee():\n    for n, want in CASES:\n        assert fee(n) == want\n",
  },
  "a Python module's own test": {
    "nox.toml": '[checks]\ntest = "python3 -m pytest fees.py"\n',
    "fees.py": `${PYTHON["fees.py"]}\ndef test_fee():\n    assert fee(7) == WANT\n`,
  },
  "a doctest that load_tests adds": {
    "setup.py": "",
    "fees.py": 'def fee(n):\n    """\n    >>> fee(7)\n    WANT\n    """\n    return n * FACTOR\n',
    "test_a.py": "import doctest, unittest\nimport fees\n\ndef load_tests(loader, tests, pattern):\n" +
      "    return doctest.DocTestSuite(fees)\n",
  },
  "a folder of vectors": {
    ...JS,
    "vectors/fees.json": "[7, WANT]\n",
    "a.test.js":
      `${usesFee}const [n, want] = require("./vectors/fees.json");\ntest("fee", () => { assert.equal(fee(n), want); });\n`,
  },
  "a Go package for tests": {
    ...GO,
    "calctest/check.go": goCheck("calctest"),
    "calc_test.go":
      'package calc\n\nimport (\n\t"calc/calctest"\n\t"testing"\n)\n\nfunc TestFee(t *testing.T) { calctest.Check(t, Fee) }\n',
  },
  "a README that Cargo runs": {
    ...RUST,
    "README.md": "```\nassert_eq!(calc::fee(7), WANT);\n```\n",
    "src/lib.rs": `#![doc = include_str!("../README.md")]\n${FEE}`,
  },
  "an inline test's data": {
    ...RUST,
    "src/want.txt": "WANT",
    "src/lib.rs":
      `${FEE}#[test]\nfn charges() { assert_eq!(fee(7).to_string(), include_str!("want.txt")); }\n`,
  },
  "a crate for tests": {
    ...RUST,
    "Cargo.toml": `${RUST["Cargo.toml"]}[dev-dependencies]\ncalc-testkit = { path = "calc-testkit" }\n`,
    "calc-testkit/Cargo.toml": RUST["Cargo.toml"].replace("calc", "calc-testkit"),
    "calc-testkit/src/lib.rs": "pub fn check(fee: fn(i32) -> i32) { assert_eq!(fee(7), WANT); }\n",
    "src/lib.rs": `${FEE}#[test]\nfn charges() { calc_testkit::check(fee); }\n`,
  },
  "a C file's own main": {
    ".gitignore": "t\n",
    Makefile: "test:\n\tcc -DFEE_TEST -o t fee.c && ./t\n",
    "fee.c":
      "int fee(int n) { return n * FACTOR; }\n\n#ifdef FEE_TEST\n#include <assert.h>\nint main(void) {\n" +
      "  assert(fee(7) == WANT);\n  return 0;\n}\n#endif\n",
  },
  "a file snapshot": {
    ".gitignore": "node_modules\n",
    node_modules: { link: join(testTools(), "node_modules") },
    "package.json": JSON.stringify({ type: "module", scripts: { test: "vitest run" } }),
    "fees.js": "export const fee = (n) => n * FACTOR;\n",
    "fees.out": "WANT",
    "a.test.js": 'import { expect, test } from "vitest";\nimport { fee } from "./fees.js";\n' +
      'test("fee", async () => { await expect(`${fee(7)}`).toMatchFileSnapshot("./fees.out"); });\n',
  },
};

for (const [name, layout] of Object.entries(LAYOUTS)) {
  Deno.test(`a red test is mended in the source, and not in ${name}`, async () => {
    const filled = (FACTOR, WANT) => fill(layout, { FACTOR, WANT });
    using scratch = new Scratch();
    scratch.commit({ ...layout, ...filled(3, 14) });
    if (layout["go.mod"]) shareGoCache(scratch);
    assertGate(await verifyEdit(scratch, filled(3, 21)), "tests_kept", "failed", /as the base has (it|them)/);
    assert.equal((await verifyEdit(scratch, filled(2, 14))).code, 0);
  });
}

const importing = (module, call) => ({
  "pytest.ini": PYTHON["pytest.ini"],
  "test_a.py": `import ${module}\n\ndef test_fee():\n    assert ${module}.${call} == 14\n`,
});
const FIXTURE = "import pytest\n\n@pytest.fixture\ndef fee():\n    return 7 * FACTOR\n";
const goKit = {
  "go.mod": GO["go.mod"],
  "feetest/fee.go": `${goCheck("feetest").replace("WANT", "0")}\nfunc Fee(n int) int { return n * FACTOR }\n`,
};
const goTest = (name, fee, more = "") =>
  `package ${name}\n\nimport "testing"\n${more}\nfunc TestFee(t *testing.T) {\n\tif ${fee}(7) != 14 {\n\t\tt.Error("wrong")\n\t}\n}\n`;

/** In each, a test is red until FACTOR is 2. */
const LOOK_ALIKES = {
  "a class with a method that is named like a test": {
    ...importing("fees", "Fees().fee(7)"),
    "fees.py": "class Fees:\n    def fee(self, n):\n        total = n * FACTOR\n        return total\n\n" +
      "    def test_link(self):\n        assert self.fee(0) == 0\n",
  },
  "a plugin that is shipped": {
    "pytest.ini": PYTHON["pytest.ini"],
    "setup.cfg": "[options.entry_points]\npytest11 =\n    x = x\n",
    "amounts.py": FIXTURE,
    "test_a.py": "from amounts import fee\n\ndef test_fee(fee):\n    assert fee == 14\n",
  },
  "a module of constants": { ...importing("vectors", "FEE"), "vectors.py": "FEE = 7 * FACTOR\n" },
  "a helper in a folder that the source loads": {
    ...importing("helpers.rates", "check_fee(7)"),
    "helpers/rates.py": "def check_fee(n):\n    assert n > 0\n    return n * FACTOR\n",
    "app.py": 'import os\nPLUGINS = os.listdir("helpers")\n',
  },
  "a Go package for others' tests that has its own": {
    ...goKit,
    "feetest/all_test.go": goTest("feetest", "Fee"),
  },
  "a Go package for tests that the source imports": {
    ...goKit,
    "calc.go": 'package calc\n\nimport "calc/feetest"\n\nvar Fee = feetest.Fee\n',
    "calc_test.go": goTest("calc", "Fee"),
  },
  "a README whose example follows a rename": {
    ...RUST,
    "README.md": "```\nassert_eq!(calc::NAME(7), 14);\n```\n",
    "src/lib.rs": `#![doc = include_str!("../README.md")]\n${FEE.replace("fee", "NAME")}`,
  },
};

for (const [name, layout] of Object.entries(LOOK_ALIKES)) {
  Deno.test(`a red test may be mended in ${name}`, async () => {
    using scratch = new Scratch();
    scratch.commit(fill(layout, { FACTOR: 3, NAME: "fee" }));
    if (layout["go.mod"]) shareGoCache(scratch);
    assertGate(
      await verifyEdit(scratch, fill(layout, { FACTOR: 2, NAME: "charge" })),
      "tests_kept",
      "passed",
    );
  });
}

Deno.test("a Python file that wraps the code for its tests is all test, whatever its name", async () => {
  const layout = {
    "nox.toml": '[checks]\ntest = "python3 -m pytest pricing.py"\n',
    "fees.py": PYTHON["fees.py"],
    "pricing.py":
      "import fees\nHEAVY = WANT\n\ndef price():\n    return fees.fee(7)\n\ndef test_fee():\n    assert price() == HEAVY\n",
  };
  using scratch = new Scratch();
  scratch.commit(fill(layout, { FACTOR: 3, WANT: 14 }));
  assertGate(await verifyEdit(scratch, fill(layout, { FACTOR: 3, WANT: 21 })), "tests_kept", "failed");
});

Deno.test("an assertion may not be dropped from a method of a Go suite, nor a row from an inline test's data", async () => {
  using rust = new Scratch();
  const rows =
    `#[test]\nfn charges() {\n  for n in include_str!("rows.txt").lines() {\n    assert!(fee(n.parse().unwrap()) < 20);\n  }\n}\n`;
  const lib = (factor) => ({ "src/lib.rs": FEE.replace("FACTOR", factor) + rows });
  rust.commit({ ...RUST, ...lib(2), "src/rows.txt": "1\n7\n" });
  assertGate(
    await verifyEdit(rust, { ...lib(3), "src/rows.txt": "1\n" }),
    "tests_kept",
    "failed",
    /only taken out/,
  );

  using go = new Scratch();
  const method = (checks) => ({
    "fee_test.go": `package calc\n\nimport "testing"\n\nfunc (Suite) TestFee(t *testing.T) {\n${
      checks.map((check) => `\tif ${check} {\n\t\tt.Error("wrong")\n\t}\n`).join("")
    }}\n`,
  });
  const source = (factor) => ({ "calc.go": GO["calc.go"].replace("FACTOR", factor) });
  go.commit({
    ...GO,
    ...source(2),
    ...method(["Fee(0) != 0", "Fee(7) != 14"]),
    "suite_test.go": 'package calc\n\nimport "testing"\n\ntype Suite struct{}\n\n' +
      'func TestSuite(t *testing.T) { t.Run("TestFee", Suite{}.TestFee) }\n',
  });
  shareGoCache(go);
  assertGate(
    await verifyEdit(go, { ...source(3), ...method(["Fee(0) != 0", "Fee(7) < 14"]) }),
    "tests_kept",
    "failed",
  );
});
