// Tests that move with their source, or take another form, are still the base's tests.
import assert from "node:assert/strict";
import { assertGate, shareGoCache, verifyEdit } from "../../../support/projects/projects.ts";
import { Scratch } from "../../../support/scratch.ts";

const without = (files) => Object.fromEntries(Object.keys(files).map((path) => [path, null]));

const goPackage = (name, factor, report = "Errorf") => ({
  [`${name}/cost.go`]:
    `package ${name}\n\n// Cost is what a number of things cost, in cents.\nfunc Cost(n int) int {\n\treturn n * ${factor}\n}\n`,
  [`${name}/cost_test.go`]:
    `package ${name}_test\n\nimport (\n\t"testing"\n\n\t"example.invalid/shop/${name}"\n)\n
func TestCost(t *testing.T) {\n\tif got := ${name}.Cost(3); got != 15 {\n\t\tt.${report}("got %d", got)\n\t}\n}\n`,
});

Deno.test("a Go package's tests are judged under its new name", async () => {
  using user = new Scratch();
  shareGoCache(user);
  user.commit({ "go.mod": "module example.invalid/shop\n\ngo 1.19\n", ...goPackage("price", 5) });
  const moving = (...rest) =>
    verifyEdit(user, { ...without(goPackage("price")), ...goPackage("till", ...rest) });
  assertGate(await moving(6, "Logf"), "tests_kept", "failed", /only takes strength away/);
  user.commit(goPackage("price", 6));
  assertGate(await moving(5), "tests_kept", "passed", /was red passes/);
});

const CARGO = {
  ".gitignore": "target\nCargo.lock\n",
  "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
};
const rustModule = (name, factor, want) => ({
  "src/lib.rs": `pub mod ${name};\n`,
  [`src/${name}.rs`]: `pub fn cost(n: u32) -> u32 {\n    n * ${factor}\n}\n\n#[cfg(test)]\nmod tests {
    #[test]\n    fn costs() {\n        assert_eq!(super::cost(3), ${want});\n    }\n}\n`,
});

Deno.test("so are a Rust module's, also where the branch brought it", async () => {
  using user = new Scratch();
  user.branch({ ...CARGO, "src/lib.rs": "\n" }, rustModule("price", 6, 15));
  const moving = (factor, want, ...args) =>
    verifyEdit(user, { "src/price.rs": null, ...rustModule("till", factor, want) }, args);
  assertGate(await moving(5, 15), "tests_kept", "passed", /was red passes/);
  assertGate(
    await moving(6, 18, "--base", "main", "wip"),
    "tests_kept",
    "warned",
    /own commit .*costs was red .* still fails/,
  );
});

Deno.test("an example and a macro's rows may give way to plain tests", async () => {
  using user = new Scratch();
  const source = (doc, tests) => ({
    "src/lib.rs":
      `${doc}pub fn cost(n: u32) -> u32 {\n    n * 5\n}\n\n#[cfg(test)]\nmod tests {\n${tests}\n}\n`,
  });
  const macro =
    `macro_rules! costs {\n($($name:ident: $n:expr, $want:expr;)*) => {$(#[test] fn $name() { assert_eq!(super::cost($n), $want); })*};\n}
costs! {\n  few: 3, 15;\n}`;
  const test = (n) => `#[test]\nfn of_${n}() {\n  assert_eq!(super::cost(${n}), ${5 * n});\n}\n`;
  user.commit({ ...CARGO, ...source("/// ```\n/// assert_eq!(shop::cost(2), 10);\n/// ```\n", macro) });
  assertGate(
    await verifyEdit(user, source("", test(2) + test(3))),
    "tests_kept",
    "warned",
    /doc cost gave way to .*of_2/,
    /few gave way to .*of_3/,
  );
  assertGate(
    await verifyEdit(
      user,
      source("", test(7) + test(2).replace("assert_eq", "assert_ne").replace("10", "0")),
    ),
    "tests_kept",
    "failed",
    /doc cost passed .* gone/,
    /few passed .* gone/,
  );
});

Deno.test("a new test stays on CMake's list while its source is undone, and one that is then disabled is named", async () => {
  using user = new Scratch();
  const listing = (...names) =>
    "cmake_minimum_required(VERSION 3.21)\nproject(shop C)\nenable_testing()\n" +
    names.map((name) =>
      `add_executable(${name} tests/${name}.c shop.c)\nadd_test(NAME ${name} COMMAND ${name})\n`
    ).join("");
  const program = (name, want) =>
    `#include <assert.h>\nint ${name}(int n);\nint main(void) {\n  assert(${name}(3) == ${want});\n}\n`;
  const cost = "int cost(int n) {\n  return n * 5;\n}\n";
  const taxed = (want) => ({
    "CMakeLists.txt": listing("cost", "tax"),
    "shop.c": `${cost}int tax(int n) {\n  return n + 1;\n}\n`,
    "tests/tax.c": program("tax", want),
  });
  user.commit({ "CMakeLists.txt": listing("cost"), "shop.c": cost, "tests/cost.c": program("cost", 15) });
  assertGate(await verifyEdit(user, taxed(4)), "tests_bite", "passed", /caught a mutant of shop.c/);
  user.branch({}, taxed(9));
  const disabled = {
    "CMakeLists.txt": `${listing("cost", "tax")}set_tests_properties(tax PROPERTIES DISABLED TRUE)\n`,
  };
  assertGate(
    await verifyEdit(user, disabled, ["--base", "main", "wip"]),
    "tests_kept",
    "warned",
    /own commit .*tax failed .* skipped/,
  );
});

Deno.test("a Makefile may follow the files that come and go, as long as it lists each new test", async () => {
  using user = new Scratch();
  const listing = (sources, tests) =>
    `test:\n\tfor t in ${tests} ; do cc ${sources} tests/$$t.c -o run && ./run || exit 1; done\n`;
  const source = (name) => `int ${name}(int n) {\n  return n * 5;\n}\n`;
  const program = (name) =>
    `#include <assert.h>\nint ${name}(int n);\nint main(void) {\n  assert(${name}(3) == 15);\n}\n`;
  const base = {
    "cost.c": source("cost") + source("fee"),
    "tax.c": source("tax"),
    "tests/cost.c": program("cost") + "int fee(int n), (*used)(int) = fee;\n",
    "tests/tax.c": program("tax"),
  };
  user.commit({ ...base, ".gitignore": "run\n", "Makefile": listing("cost.c tax.c", "cost tax") });
  for (
    const edit of [
      {
        "cost.c": source("cost"),
        "fee.c": source("fee"),
        "Makefile": listing("cost.c fee.c tax.c", "cost tax"),
      },
      { "tax.c": null, "tests/tax.c": null, "Makefile": listing("cost.c", "cost") },
    ]
  ) assert.deepEqual((await verifyEdit(user, edit)).report.findings, []);
  const unlisted = {
    "tip.c": source("tip"),
    "tests/tip_test.c": program("tip"),
    "Makefile": listing("cost.c tax.c tip.c", "cost tax"),
  };
  const dropped = { "tax.c": null, "vat.c": source("tax"), "Makefile": listing("cost.c vat.c", "cost") };
  for (const edit of [unlisted, dropped]) assertGate(await verifyEdit(user, edit), "runner_config", "warned");
});
