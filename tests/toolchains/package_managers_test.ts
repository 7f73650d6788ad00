import assert from "node:assert/strict";
import { join } from "node:path";
import { assertGate, calculator, PROJECTS, testTools, verifyEdit } from "../support/projects/projects.ts";
import { writeFiles } from "../support/scratch.ts";

const { source, tests, testPath } = PROJECTS["node:test"];
const FIXED = source("add", "sub");
/** A test that starts Node.js finds Yarn's script for it. */
const STARTS_NODE =
  'import { execSync } from "node:child_process";\ntest("starts", () => void execSync("node -v"));\n';

function withYarn(yarn, scripts, files = {}, more = {}) {
  const scratch = calculator("node:test", {
    ...source("add: a - b", "sub"),
    [testPath]: tests("add", "sub")[testPath] + STARTS_NODE,
    "package.json": JSON.stringify({ name: "calc", type: "module", scripts, ...more }, null, 2) + "\n",
    ".gitignore": "node_modules\n.pnp.*\n.yarn/\n",
    "yarn.lock": "",
    ...files,
  });
  const link = join(testTools("NOX_TEST_RUNNERS"), "node_modules", yarn, "bin/yarn.js");
  writeFiles(scratch.home, { "bin/yarn": { link } });
  scratch.env.PATH = `${join(scratch.home, "bin")}:${scratch.env.PATH}`;
  return scratch;
}

async function install(scratch) {
  const env = { YARN_ENABLE_TELEMETRY: "0" };
  const { code, stdout } = await scratch.start(["sh", "-c", "yarn install"], { env }).done;
  assert.equal(code, 0, stdout);
  scratch.commit({ "README.md": "Installed.\n" });
}

const NESTED = { test: "yarn unit", unit: "yarn run inner", inner: "node --test" };

Deno.test("a runner that Yarn 1 starts is read test by test", async () => {
  using scratch = withYarn("yarn", NESTED);
  assertGate(await verifyEdit(scratch, FIXED), "tests", "passed", /^3 passed with node:test/);
});

Deno.test("a runner that Yarn 4 starts is read test by test, once the project is installed", async () => {
  using scratch = withYarn("@yarnpkg/cli-dist", NESTED, { ".yarnrc.yml": "nodeLinker: node-modules\n" });
  const { code, report } = await verifyEdit(scratch, FIXED);
  assert.deepEqual([code, /yarn.lock names is not installed/.test(report.detail)], [1, true]);
  await install(scratch);
  assertGate(await verifyEdit(scratch, FIXED), "tests", "passed", /^3 passed with node:test/);
});

Deno.test("Plug'n'Play finds packages in Yarn's cache, and those that it unpacked", async () => {
  const program = (name) => ({
    [`tools/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", bin: "run.js" }),
    [`tools/${name}/run.js`]: "#!/usr/bin/env node\n",
  });
  using scratch = withYarn("@yarnpkg/cli-dist", { test: "zipped && unpacked && node --test" }, {
    ...program("zipped"),
    ...program("unpacked"),
  }, {
    devDependencies: { unpacked: "file:./tools/unpacked", zipped: "file:./tools/zipped" },
    dependenciesMeta: { unpacked: { unplugged: true } },
  });
  await install(scratch);
  assertGate(await verifyEdit(scratch, FIXED), "tests", "passed", /^3 passed with node:test/);
});

Deno.test("pnpm 12 installs nothing ahead of a script, not even the version of itself that is named", async () => {
  const manifest = { type: "module", packageManager: "pnpm@12.0.0", dependencies: { ms: "2" } };
  using scratch = calculator("node:test", {
    "package.json": JSON.stringify({ ...manifest, scripts: { test: "pnpm run unit", unit: "node --test" } }),
    "nox.toml": "[checks]\ntimeout = 30\n",
  });
  scratch.env.PATH = `${join(testTools("NOX_TEST_RUNNERS"), "node_modules/pnpm-12")}:${scratch.env.PATH}`;
  assertGate(
    await verifyEdit(scratch, source("add: b + a", "sub")),
    "tests",
    "passed",
    /^2 passed with node:test/,
  );
});

Deno.test("a script that is only `wireit` is started through npm", async () => {
  using scratch = calculator("node:test", { "package.json": '{"scripts": {"test": "wireit"}}' });
  assert.match((await scratch.nox(["verify"])).stdout, /^test: npm run test$/m);
});
