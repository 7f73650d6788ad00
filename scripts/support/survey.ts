// The body of scripts/survey.
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { isTestPath, mayBeCode } from "../../lib/languages/paths.ts";
import { NOX, start, writeFiles } from "../../tests/support/scratch.ts";

/** A claim that fails alike on both sides, so the replay must run four times and end as `also-on-base`. */
const REPLY = {
  verdict: "needs-attention",
  summary: "A scripted reply.",
  findings: [{
    severity: "warn",
    title: "A scripted finding",
    reproduction: {
      files: [{ path: "nox-survey.sh", content: "echo boom; exit 1" }],
      command: "sh nox-survey.sh",
      expect: "boom",
    },
  }],
};

const COLUMNS = ["changes", "replayed", "checked", "per-test", "passed", "warned", "failed"];
const BOT = /\[bot\]|dependabot|renovate|pre-commit-ci|github-actions/i;

/** A user with no settings and no saved results, whose only reviewer prints REPLY. */
function scriptedUser(dir) {
  const reviewer = join(dir, "reviewer/run");
  writeFiles(dir, {
    "reviewer/run": `#!/bin/sh\ncat >/dev/null\necho '${JSON.stringify(REPLY)}'\n`,
    "config/nox/nox.toml": `[harness.scripted]\ncommand = [${JSON.stringify(reviewer)}]\n`,
  });
  return { ...Deno.env.toObject(), XDG_CONFIG_HOME: join(dir, "config"), XDG_STATE_HOME: join(dir, "state") };
}

async function output(argv, options) {
  const { stdout, stderr } = await start(argv, options).done;
  if (stdout === "") throw new Error(`${argv.join(" ")}: ${stderr.trim()}`);
  return stdout;
}

/** A change counts as checked when its tests passed, or failed by name with nothing missing from the machine. */
function tally(review, verify) {
  const tests = verify.gates.find(({ name }) => name === "tests");
  const perTest = /^\d+ (?:passed|failed).* with /.test(tests.reasons[0] ?? "");
  const checked = tests.status === "passed" || tests.status === "warned" ||
    (tests.status === "failed" && perTest && tests.output === undefined);
  return {
    changes: true,
    replayed: review?.status === "ok" &&
      review.findings.some(({ proof }) => proof?.status === "also-on-base"),
    checked,
    "per-test": checked && perTest,
    passed: verify.verdict === "pass",
    warned: verify.verdict === "pass" && verify.gates.some(({ status }) => status === "warned"),
    failed: verify.status === "ok" && verify.verdict === "fail",
  };
}

/** Puts the repository as its author had it at `commit`, with that commit's dependencies. */
async function installAt(commit, command, cwd) {
  const script = `git checkout --quiet --force --detach ${commit} && { ${command}\n}`;
  const { code, stdout, stderr } = await start(["sh", "-c", script], { cwd }).done;
  if (code !== 0) console.error(`--install failed at ${commit}:\n${`${stdout}${stderr}`.slice(-1000)}`);
}

/** The first-parent commits that change something, newest first. With `human`, none that a bot wrote. */
async function commitsOf(cwd, human) {
  const log = await output(["git", "log", "--first-parent", "--format=%H %T %an %s"], { cwd });
  const all = log.trim().split("\n").map((line) => line.split(" "));
  return all.filter(([, tree, ...words], at) =>
    tree !== all[at + 1]?.[1] && !(human && BOT.test(words.join(" ")))
  ).map(([commit]) => commit);
}

/** A commit with the same tree, whose parent has its tests and none of its other edits. Undefined unless it edits both. */
async function withTestsFirst(commit, cwd, env) {
  const git = async (...args) => (await start(["git", ...args], { cwd, env }).done).stdout.trim();
  const paths = (await git("diff", "--name-only", "--no-renames", "-z", `${commit}~`, commit)).split("\0");
  const tests = paths.filter(isTestPath);
  if (tests.length === 0 || !paths.some(mayBeCode)) return undefined;
  await git("read-tree", `${commit}~`);
  await git("reset", "--quiet", commit, "--", ...tests);
  const make = (tree, parent) =>
    git("-c", "user.name=survey", "-c", "user.email=", "commit-tree", "-m", "survey", "-p", parent, tree);
  return await make(`${commit}^{tree}`, await make(await git("write-tree"), `${commit}~`));
}

/** Each commit with the target that stands for it, oldest first. */
async function latestTargets(cwd, user, { commits, human, "tests-first": testsFirst }) {
  const env = { ...Deno.env.toObject(), GIT_INDEX_FILE: join(user, "index"), GIT_LITERAL_PATHSPECS: "1" };
  const targets = [];
  for (const commit of await commitsOf(cwd, human)) {
    if (targets.length === Number(commits)) break;
    const target = testsFirst ? await withTestsFirst(commit, cwd, env) : commit;
    if (target) targets.unshift({ commit, target });
  }
  return targets;
}

async function survey(cwd, targets, env, { reports, install, "no-review": noReview }) {
  const rows = [];
  for (const { commit, target } of targets) {
    if (install) await installAt(commit, install, cwd);
    const nox = async (...args) =>
      JSON.parse(await output([resolve(NOX), ...args, "--json", target], { cwd, env }));
    const review = noReview ? undefined : await nox("review", "--harness", "scripted");
    const verify = await nox("verify");
    const name = `${basename(cwd)}-${commit.slice(0, 8)}`;
    if (reports) writeFiles(reports, { [`${name}.json`]: JSON.stringify({ review, verify }, null, 2) });
    const notable = verify.gates.filter(({ status }) => status === "failed" || status === "warned");
    const said = verify.detail ?? notable.map(({ name, status }) => `${name} ${status}`).join(", ");
    console.error(
      `${name}: review ${review?.status ?? "left out"}, verify ${verify.verdict} in ${
        Math.round(verify.duration_s)
      }s ${said}`,
    );
    rows.push(tally(review, verify));
  }
  return rows;
}

function printRow(name, rows) {
  console.log(
    `| ${name} | ${COLUMNS.map((column) => rows.filter((row) => row[column]).length).join(" | ")} |`,
  );
}

const USAGE =
  "usage: scripts/survey [--commits N] [--human] [--tests-first] [--no-review] [--reports FOLDER] " +
  "[--install COMMAND] REPOSITORY...";

function commandLine() {
  const [string, boolean] = [{ type: "string" }, { type: "boolean" }];
  const options = {
    commits: { ...string, default: "10" },
    reports: string,
    install: string,
    human: boolean,
    "tests-first": boolean,
    "no-review": boolean,
    help: boolean,
  };
  try {
    const given = parseArgs({ args: Deno.args, allowPositionals: true, options });
    if (given.positionals.length > 0 && !given.values.help) return given;
    console.error(USAGE);
    Deno.exit(given.values.help ? 0 : 2);
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    Deno.exit(2);
  }
}

const { values, positionals } = commandLine();
const user = Deno.makeTempDirSync({ prefix: "nox-survey-" });
try {
  const env = scriptedUser(user);
  const all = [];
  console.log(`| repository | ${COLUMNS.join(" | ")} |\n|${"---|".repeat(COLUMNS.length + 1)}`);
  for (const path of positionals.map((path) => resolve(path))) {
    const rows = await survey(path, await latestTargets(path, user, values), env, values);
    printRow(basename(path), rows);
    all.push(...rows);
  }
  printRow("all", all);
  const checked = all.filter((row) => row.checked).length;
  console.log(
    `\nverify checked ${checked} of ${all.length} changes (${Math.floor(100 * checked / all.length)}%).`,
  );
} finally {
  Deno.removeSync(user, { recursive: true });
}
