import assert from "node:assert/strict";
import { measuredLines } from "../../../lib/verify/reading/new_code.ts";
import { inNewPackages, movedAlong } from "../../../lib/verify/reading/vanished/moved_tests.ts";
import { file } from "../../support/evidence.ts";

async function moved(from, to, old, now = old) {
  return { ...await file(to, now), before: (await file(from, old)).before };
}

Deno.test("a test moves along if it moves as its source does, and reaches it in the same way", async () => {
  const source = await moved("src/a.js", "pkg/src/a.js", "export const a = 1;\n");
  for (
    const [to, imported, expected] of [
      ["pkg/test/a.test.js", "../src/a.js", 1],
      ["pkg/test/a.test.js", "../../index.js", 0],
      ["other/test/a.test.js", "../src/a.js", 0],
    ]
  ) {
    const test = await moved("test/a.test.js", to, 'import "../src/a.js";\n', `import "${imported}";\n`);
    assert.equal(movedAlong([source, test]).size, expected, `${to} ${imported}`);
  }
});

Deno.test("a Java test takes its new package, and imports what stayed behind", async () => {
  const java = (name, body = "class A {}") => `package ${name};\n${body}\n`;
  const source = await moved(
    "src/main/java/shop/A.java",
    "src/main/java/till/A.java",
    java("shop"),
    java("till"),
  );
  const { before, after } = await moved(
    "src/test/java/shop/ATest.java",
    "src/test/java/till/ATest.java",
    java("shop", "import static shop.A.f;\nclass ATest {}"),
    java("till", "import shop.B;\nimport stub.C;\nclass ATest {}"),
  );
  assert.equal(
    inNewPackages(before, after, [source]),
    java("till; import shop.B", "import static till.A.f;\nclass ATest {}"),
  );
});

Deno.test("a Java class's heading need not run", async () => {
  const added = await file(
    "src/main/java/A.java",
    null,
    "public class A {\n  static int f() { return 1; }\n}\n",
  );
  assert.deepEqual([...measuredLines(added, new Map([[1, false], [2, false]]))], [[2, false]]);
});
