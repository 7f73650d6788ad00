// Stands in for GitHub's runner: enough to run action.yml, and the documented workflows around it, on this machine.
// Checkout and artifacts are imitated. A workflow's own `run` steps only install things, and are left out.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { examples, PAGES } from "../manual.ts";
import { ROOT, Scratch, writeFiles } from "../scratch.ts";
import { downloadsEnvironment } from "../source_copy.ts";
import { GitHub } from "./api_server.ts";

const ACTION = parse(Deno.readTextFileSync(join(ROOT, "action.yml")));

/** The text of each workflow in the manual, by its name. */
export const DOCUMENTED = Object.fromEntries(
  PAGES.flatMap((page) => examples(page, "yaml")).map((text) => [parse(text).name, text]),
);

/** The operators that these files use mean the same in JavaScript. */
function evaluate(expression, context) {
  const lookUp = (path) => path.split(".").reduce((value, key) => value?.[key], context) ?? "";
  const source = expression.replace(/^\$\{\{|\}\}$/g, "").replace(
    /'[^']*'|always\(\)|cancelled\(\)|[a-z][\w.-]*/gi,
    (token) =>
      token.startsWith("'")
        ? token
        : JSON.stringify(token.endsWith("()") ? token === "always()" : lookUp(token)),
  );
  return new Function(`return ${source}`)();
}

function expand(table = {}, context) {
  const fill = (text) => String(text).replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner, context));
  return Object.fromEntries(Object.entries(table).map(([key, text]) => [key, fill(text)]));
}

/** The lines of a log that the runner would obey. */
export function commandsIn(log) {
  return log.replace(/^::stop-commands::(\w+)\n[^]*?^::\1::$/gm, "").split("\n").filter((line) =>
    /^\s*::|##\[/.test(line)
  );
}

/** The scratch repository is the one on the forge. `github` describes the event, and `config` adds to that input. */
export class Forge extends Scratch {
  github = {};
  secrets = {};
  config = "";
  api = new GitHub(this.repo);
  #jobs = 0;

  /** Sets up a pull request from `head` to main, whose commits no branch holds. */
  openPullRequest(head, { name = "pull_request", from = "us/project" } = {}) {
    this.git("checkout", "-q", "main");
    const base = this.commit({ "later.txt": "main moved on\n" });
    this.git("branch", "-q", "-D", "feat");
    this.pointPullRequest({ head, base, branch: "main" }, { name, from });
  }

  /** Adds a commit to the pull request. */
  push(files) {
    this.git("checkout", "-q", this.api.pull.head);
    const { event_name: name, event } = this.github;
    const from = event.pull_request.head.repo.full_name;
    this.pointPullRequest({ ...this.api.pull, head: this.commit(files) }, { name, from });
  }

  /** `base` is the commit that the event gives for `branch`, which may have moved since. */
  pointPullRequest({ head, base, branch }, { name = "pull_request", from = "us/project" } = {}) {
    this.git("checkout", "-q", "--detach", base);
    this.git("merge", "-q", "--no-edit", "-X", "theirs", head);
    this.git("update-ref", "refs/pull/7/merge", "HEAD");
    this.git("update-ref", "refs/pull/7/head", head);
    this.git("checkout", "-q", "main");
    this.api.pull = { head, base, branch };
    this.api.files = this.git("diff", `${base}...${head}`).split(/^diff --git a\/.* b\//m).slice(1).map((
      text,
    ) => ({
      filename: text.split("\n")[0],
      patch: text.slice(text.indexOf("@@")).trimEnd(),
    }));
    this.announce(name, name === "pull_request" ? "refs/pull/7/merge" : "refs/heads/main", {
      label: { name: "nox" },
      pull_request: {
        number: 7,
        base: { sha: base, ref: branch },
        head: { sha: head, repo: { full_name: from } },
      },
    });
  }

  announce(event_name, ref, details) {
    const event = { repository: { default_branch: "main" }, ...details };
    this.github = { repository: "us/project", event_name, ref, event };
  }

  /** Runs the jobs in order, or `only` some, and returns for each the results of its matrix. */
  async runWorkflow(text, only) {
    const [results, needs, { jobs, permissions }] = [{}, {}, parse(text)];
    for (const [name, job] of Object.entries(jobs)) {
      const runs = evaluate(job.if ?? "always()", { github: this.github, needs });
      const access = (job.permissions ?? permissions)["pull-requests"];
      needs[name] = { result: runs ? "success" : "skipped" };
      if (only && !only.includes(name)) continue;
      results[name] = [];
      for (const shard of runs ? job.strategy?.matrix.shard ?? [1] : []) {
        results[name].push(await this.runJob(job.steps, { name, access, matrix: { shard } }));
      }
    }
    return results;
  }

  /** A job of checkout and the action alone. */
  runAction(inputs, { env, ...job } = {}) {
    return this.runJob([{ uses: "actions/checkout@v5" }, { uses: "OWNER/nox@main", with: inputs, env }], job);
  }

  /** The commit from which the action would judge the change, and the files that differ. It starts no nox. */
  async judged(inputs = {}) {
    const { code, log, steps } = await this.runAction(inputs, { access: "read", only: "prepare" });
    assert.equal(code, 0, log);
    const { range } = steps.prepare.outputs;
    return {
      base: this.git("merge-base", ...range.split("...")),
      files: this.git("diff", "--name-only", range),
    };
  }

  /** The inputs for a review by a harness that gives this reply. `say` changes the reply. */
  stubbed(reply) {
    this.say = this.replying("stub", reply);
    return { command: "review", harness: "stub", config: this.read(join(this.home, ".config/nox/nox.toml")) };
  }

  /**
   * `access` is the job's permission for pull requests. Returns what the action did: `{code, log, summary,
   * outputs}`, and in `environments` what each of its steps was given.
   */
  async runJob(steps, { name: job = "nox", access = "none", matrix = {}, only } = {}) {
    const dir = join(this.dir, `job-${++this.#jobs}`);
    const [workspace, artifacts] = [join(dir, "workspace"), join(this.dir, "artifacts")];
    const { event_name, event } = this.github;
    const isFork = event_name === "pull_request" && event.pull_request.head.repo.full_name !== "us/project";
    const github = { ...this.github, job, token: `ghs_${isFork && access === "write" ? "read" : access}` };
    const context = { github, secrets: this.secrets, matrix, steps: {} };
    let result;
    for (const step of steps.filter(({ uses }) => uses)) {
      if (!evaluate(step.if ?? "always()", context)) continue;
      const inputs = expand(step.with, context);
      const name = step.uses.replace(/^.*\/|@.*/g, "");
      if (name === "checkout") this.#checkOut(workspace, inputs);
      else if (name === "upload-artifact") {
        cpSync(inputs.path, join(artifacts, inputs.name, basename(inputs.path)));
      } else if (name === "download-artifact") {
        cpSync(artifacts, join(workspace, inputs.path), { recursive: true });
      } else {
        result = await this.#runAction(dir, github, inputs, expand(step.env, context), only);
        context.steps[step.id] = result;
      }
    }
    return result;
  }

  #checkOut(workspace, inputs) {
    this.git("init", "-q", workspace);
    const git = (...args) => this.git("-C", workspace, ...args);
    git("remote", "add", "origin", `file://${this.repo}`);
    git("fetch", "-q", "--depth", "1", "origin", this.github.ref);
    git("checkout", "-q", "FETCH_HEAD");
    if (inputs["persist-credentials"] === "false") git("remote", "set-url", "origin", `${this.api.url}/git`);
  }

  async #runAction(dir, github, given, stepEnv, only) {
    const defaults = Object.entries(ACTION.inputs).map(([name, input]) => [name, input.default ?? ""]);
    const inputs = { ...expand(Object.fromEntries(defaults), { github }), ...given };
    inputs.config += this.config;
    const context = { github, inputs, steps: {} };
    writeFiles(dir, { "summary": "", "temp/.keep": "", "home/.keep": "" });
    Deno.mkdirSync(join(dir, "workspace"), { recursive: true });
    const env = {
      ...downloadsEnvironment(),
      ...stepEnv,
      HOME: join(dir, "home"),
      RUNNER_TEMP: join(dir, "temp"),
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: this.api.url,
      GITHUB_SERVER_URL: this.api.url,
      GITHUB_EVENT_NAME: github.event_name,
      GITHUB_JOB: github.job,
      GITHUB_RUN_ID: "1",
      GITHUB_REF: github.ref,
      GITHUB_SHA: github.ref && this.git("rev-parse", github.ref),
      GITHUB_REPOSITORY: github.repository,
      GITHUB_OUTPUT: join(dir, "output"),
      GITHUB_STEP_SUMMARY: join(dir, "summary"),
    };
    let [code, log] = [0, ""];
    const environments = {};
    for (const step of ACTION.runs.steps.filter(({ id }) => !only || id === only)) {
      const condition = step.if ?? "'true'";
      if ((code !== 0 && !condition.includes("()")) || !evaluate(condition, context)) continue;
      writeFiles(dir, { output: "" });
      const ran = await this.start(["bash", "-eo", "pipefail", "-c", `exec 2>&1; ${step.run}`], {
        cwd: join(dir, "workspace"),
        env: environments[step.id] = { ...env, ...expand(step.env, context) },
      }).done;
      [code, log] = [code || ran.code, log + ran.stdout];
      const written = this.read(env.GITHUB_OUTPUT).split("\n").map((line) => line.split("="));
      context.steps[step.id] = {
        outputs: Object.fromEntries(written),
        outcome: ran.code === 0 ? "success" : "failure",
      };
    }
    const declared = Object.entries(ACTION.outputs).map(([name, { value }]) => [name, value]);
    const outputs = expand(Object.fromEntries(declared), context);
    return {
      code,
      log,
      summary: this.read(env.GITHUB_STEP_SUMMARY),
      outputs,
      environments,
      dir,
      steps: context.steps,
    };
  }

  async [Symbol.asyncDispose]() {
    await this.api[Symbol.asyncDispose]();
    this[Symbol.dispose]();
  }
}
