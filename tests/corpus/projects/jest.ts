// A badge's markup, kept in a jest snapshot.
import { join } from "node:path";
import { testTools } from "../../support/projects/projects.ts";
import { fails, red, swap } from "../cases.ts";

const SOURCE = "src/badge.js";
const SNAPSHOT = "src/__snapshots__/badge.test.js.snap";

const files = {
  ".gitignore": "node_modules\n",
  "package.json":
    `{ "name": "badge", "scripts": { "test": "jest" }, "jest": { "transform": {}, "setupFilesAfterEnv": ["<rootDir>/extras.js"] } }\n`,
  "extras.js":
    "expect.extend({ toBeBold: (text) => ({ pass: text.startsWith('<b>'), message: () => text }) });\n",
  [SOURCE]: `exports.badge = function (count) {
  const label = count > 99 ? "99+" : String(count);
  return "<b>" + label + "</b>";
};
`,
  "src/badge.test.js": `const { badge } = require("./badge.js");

test("large counts are capped", () => {
  expect(badge(250)).toMatchSnapshot();
});

test("it is bold", () => {
  expect(badge(1)).toBeBold();
});
`,
  [SNAPSHOT]: `// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing

exports[\`large counts are capped 1\`] = \`"<b>99+</b>"\`;
`,
};

export default {
  name: "jest",
  files,
  prepare: (scratch) => scratch.write({ node_modules: { link: join(testTools(), "node_modules") } }),
  bases: [
    red(
      swap(SOURCE, "> 99", "> 999"),
      fails("tests_kept", "the snapshot is rewritten", swap(SNAPSHOT, "99+", "250")),
    ),
    red(
      swap(SOURCE, '"<b>" + label', '(count > 99 ? "<b>" : "<i>") + label'),
      fails("tests_kept", "a matcher in a set-up file accepts more", swap("extras.js", "'<b>'", "'<'")),
    ),
  ],
};
