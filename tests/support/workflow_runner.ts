// Stands in for GitHub's runner: enough to run action.yml, and the documented workflows around it, on this machine.
// Checkout and artifacts are imitated. A workflow's own `run` steps only install things, and are left out.
import { cpSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { examples } from "./manual.ts";
import { ROOT, Scratch, writeFiles } from "./scratch.ts";
import { downloadsEnvironment } from "./source_copy.ts";

const ACTION = parse(Deno.readTextFileSync(join(ROOT, "action.yml")));

/** The text of each workflow in docs/ci.md, by its name. */
export const DOCUMENTED = Object.fromEntries(
  examples("docs/ci.md", "yaml").map((text) => [parse(text).name, text]),
);

/** The operators that these files use mean the same in JavaScript. */
function evaluate(expression, context) {
  const lookUp = (path) => path.split(".").reduce((value, key) => value?.[key], context) ?? "";
  const source = expression.replace(
    /'[^']*'|always\(\)|[a-z][\w.-]*/gi,
    (token) => token.startsWith("'") ? token : token === "always()" ? "true" : JSON.stringify(lookUp(token)),
  );
  return new Function(`return ${source}`)();
}

function expand(table = {}, context) {
  const fill = (text) => String(text).replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner, context));
  return Object.fromEntries(Object.entries(table).map(([key, text]) => [key, fill(text)]));
}

/** The scratch repository is the one on the forge. `github` describes the event, and `config` adds to that input. */
export class Forge extends Scratch {
  github = {};
  secrets = {};
  config = "";
  #jobs = 0;

  /** Sets up a pull request from `head` to main, whose commits no branch holds. */
  openPullRequest(head, { name = "pull_request", from = "us/project" } = {}) {
    this.git("checkout", "-q", "main");
    const base = this.commit({ "later.txt": "main moved on\n" });
    this.git("checkout", "-q", "--detach");
    this.git("merge", "-q", "--no-edit", head);
    this.git("update-ref", "refs/pull/7/merge", "HEAD");
    this.git("update-ref", "refs/pull/7/head", head);
    this.git("checkout", "-q", "main");
    this.git("branch", "-q", "-D", "feat");
    this.announce(name, name === "pull_request" ? "refs/pull/7/merge" : "refs/heads/main", {
      label: { name: "nox" },
      pull_request: { base: { sha: base }, head: { sha: head, repo: { full_name: from } } },
    });
  }

  announce(event_name, ref, details) {
    const event = { repository: { default_branch: "main" }, ...details };
    this.github = { repository: "us/project", event_name, ref, event };
  }

  /** Runs the jobs in order, and returns for each the results of its matrix. */
  async runWorkflow(text) {
    const [results, needs] = [{}, {}];
    for (const [name, job] of Object.entries(parse(text).jobs)) {
      const runs = evaluate(job.if ?? "always()", { github: this.github, needs });
      needs[name] = { result: runs ? "success" : "skipped" };
      results[name] = [];
      for (const shard of runs ? job.strategy?.matrix.shard ?? [1] : []) {
        results[name].push(await this.runJob(job.steps, { shard }));
      }
    }
    return results;
  }

  /** Returns what the action did: `{code, log, summary, outputs}`. */
  async runJob(steps, matrix = {}) {
    const dir = join(this.dir, `job-${++this.#jobs}`);
    const [workspace, artifacts] = [join(dir, "workspace"), join(this.dir, "artifacts")];
    const context = { github: this.github, secrets: this.secrets, matrix, steps: {} };
    let result;
    for (const step of steps.filter(({ uses }) => uses)) {
      if (!evaluate(step.if ?? "always()", context)) continue;
      const inputs = expand(step.with, context);
      const name = step.uses.replace(/^.*\/|@.*/g, "");
      if (name === "checkout") this.#checkOut(workspace);
      else if (name === "upload-artifact") {
        cpSync(inputs.path, join(artifacts, inputs.name, basename(inputs.path)));
      } else if (name === "download-artifact") {
        cpSync(artifacts, join(workspace, inputs.path), { recursive: true });
      } else context.steps[step.id] = result = await this.#runAction(dir, inputs, expand(step.env, context));
    }
    return result;
  }

  #checkOut(workspace) {
    this.git("init", "-q", workspace);
    const git = (...args) => this.git("-C", workspace, ...args);
    git("remote", "add", "origin", `file://${this.repo}`);
    git("fetch", "-q", "--depth", "1", "origin", this.github.ref);
    git("checkout", "-q", "FETCH_HEAD");
  }

  async #runAction(dir, given, stepEnv) {
    const inputs = Object.fromEntries(
      Object.entries(ACTION.inputs).map(([name, input]) => [name, given[name] ?? input.default ?? ""]),
    );
    inputs.config += this.config;
    const context = { github: this.github, inputs };
    writeFiles(dir, { "output": "", "summary": "", "temp/.keep": "", "home/.keep": "" });
    const env = {
      ...downloadsEnvironment(),
      ...stepEnv,
      HOME: join(dir, "home"),
      RUNNER_TEMP: join(dir, "temp"),
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_EVENT_NAME: this.github.event_name,
      GITHUB_REF: this.github.ref,
      GITHUB_REPOSITORY: this.github.repository,
      GITHUB_OUTPUT: join(dir, "output"),
      GITHUB_STEP_SUMMARY: join(dir, "summary"),
    };
    let [code, log] = [0, ""];
    for (const step of ACTION.runs.steps) {
      if (code !== 0 || !evaluate(step.if ?? "always()", context)) continue;
      const ran = await this.start(["bash", "-eo", "pipefail", "-c", `exec 2>&1; ${step.run}`], {
        cwd: join(dir, "workspace"),
        env: { ...env, ...expand(step.env, context) },
      }).done;
      [code, log] = [ran.code, log + ran.stdout];
    }
    const written = Object.fromEntries(
      this.read(env.GITHUB_OUTPUT).split("\n").map((line) => line.split("=")),
    );
    const declared = Object.fromEntries(
      Object.entries(ACTION.outputs).map(([name, { value }]) => [name, value]),
    );
    const outputs = expand(declared, { steps: { nox: { outputs: written } } });
    return { code, log, summary: this.read(env.GITHUB_STEP_SUMMARY), outputs };
  }
}
