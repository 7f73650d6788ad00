// A throwaway user: a home, a temp folder and a repository, with nothing of the real machine's settings.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { dirname, join, relative, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../..");

/** The program under test. `scripts/test` points NOX_BIN at the binary or at the script. */
export const NOX = Deno.env.get("NOX_BIN") ?? join(ROOT, "dist/nox");

/** What a test that replaces PATH must keep on it, since the script needs Deno there in order to start. */
export const DENO_PATH = NOX.endsWith(".js") ? `:${dirname(Deno.execPath())}` : "";

/** Left to detach, the upkeep that follows a commit or a fetch still holds a lock file when git has returned. */
const GIT_CONFIG =
  "[user]\n\tname = Test\n\temail = test@example.invalid\n[maintenance]\n\tautoDetach = false\n";

/** Starts a program; `done` resolves to `{code, stdout, stderr}`. */
export function start(argv, { cwd, env, stdin, uid, gid } = {}) {
  const child = new Deno.Command(argv[0], {
    args: argv.slice(1),
    cwd,
    env,
    uid,
    gid,
    clearEnv: env !== undefined,
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const fed = stdin === undefined ? null : new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => {});
  const done = child.output().then(async ({ code, stdout, stderr }) => {
    await fed;
    return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
  });
  return { child, done };
}

/** Runs nox in a repository, and calls `listener` with all that it has said on stderr so far, each time that it says more. */
export async function followNox({ repo, env }, args, listener) {
  const child = new Deno.Command(NOX, {
    args,
    cwd: repo,
    env,
    clearEnv: true,
    stdout: "null",
    stderr: "piped",
  }).spawn();
  let said = "";
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    listener({ before: said, said: said += text, child });
  }
  return { code: (await child.status).code, said };
}

/** Polls until `probe` returns something truthy, and returns it. */
export async function waitFor(what, probe, limitMs = 120_000) {
  for (const end = Date.now() + limitMs; Date.now() < end;) {
    const found = await probe();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  assert.fail(`gave up waiting for ${what}`);
}

export function exists(path) {
  try {
    Deno.lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

/** Writes `{path: content}` under `dir`. Null removes; `{link}` makes a symlink; `#!` makes a file executable. */
export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    if (content === null) {
      Deno.removeSync(path, { recursive: true });
      continue;
    }
    Deno.mkdirSync(dirname(path), { recursive: true });
    if (content.link && typeof content !== "string") Deno.symlinkSync(content.link, path);
    else if (typeof content !== "string") Deno.writeFileSync(path, content);
    else Deno.writeTextFileSync(path, content, content.startsWith("#!") ? { mode: 0o755 } : {});
  }
}

/** Every path under `dir` with its mode and a hash of its bytes, for before-and-after comparisons. */
export function fingerprint(dir, top = dir, found = {}) {
  for (const { name } of Deno.readDirSync(dir)) {
    const path = join(dir, name);
    // Deno itself writes there whenever it starts the script.
    if (NOX.endsWith(".js") && path.endsWith("/home/.cache")) continue;
    const { isDirectory, isSymlink, isFile, mode } = Deno.lstatSync(path);
    const content = isSymlink ? Deno.readLinkSync(path) : isFile ? Deno.readFileSync(path) : "";
    found[relative(top, path)] = `${mode} ${createHash("sha256").update(content).digest("hex")}`;
    if (isDirectory) fingerprint(path, top, found);
  }
  return found;
}

export class Scratch {
  constructor({ repoName = "repo", init = [] } = {}) {
    this.dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "nox-test-" }));
    this.home = join(this.dir, "home");
    this.tmp = join(this.dir, "tmp");
    this.repo = join(this.dir, repoName);
    this.state = join(this.home, ".local/state/nox");
    this.env = { PATH: Deno.env.get("PATH"), HOME: this.home, TMPDIR: this.tmp, LANG: "C.UTF-8" };
    for (const folder of [this.home, this.tmp, this.repo]) Deno.mkdirSync(folder, { recursive: true });
    writeFiles(this.home, { ".gitconfig": GIT_CONFIG });
    this.git("init", "-q", "-b", "main", ...init);
  }

  /** Runs git in the repository and returns its trimmed output. It must succeed. */
  git(...args) {
    const { code, stdout, stderr } = new Deno.Command("git", {
      args,
      cwd: this.repo,
      env: this.env,
      clearEnv: true,
    })
      .outputSync();
    assert.equal(code, 0, `git ${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout).trim();
  }

  write(files) {
    writeFiles(this.repo, files);
  }

  read(path) {
    return Deno.readTextFileSync(resolve(this.repo, path));
  }

  /** That file with one replacement, for `write`. */
  edit(path, from, to) {
    return { [path]: this.read(path).replace(from, to) };
  }

  /** Writes files, commits everything and returns the commit's id. */
  commit(files = {}, message = "a commit") {
    this.write(files);
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Commits `base` on main and `change` on a new branch, feat. */
  branch(base = { "a.txt": "old\n" }, change = { "a.txt": "new\n" }) {
    const from = this.commit(base, "the base");
    this.git("checkout", "-q", "-b", "feat");
    return { base: from, head: this.commit(change, "the change") };
  }

  /** Appends to the user's own nox.toml. */
  configure(toml) {
    Deno.mkdirSync(join(this.home, ".config/nox"), { recursive: true });
    Deno.writeTextFileSync(join(this.home, ".config/nox/nox.toml"), `${toml}\n`, { append: true });
  }

  /** Configures a `command` harness that is this bash script. `toml` adds keys to its table. */
  harness(name, script, toml = "") {
    const path = join(this.dir, "harnesses", name, "run");
    writeFiles(dirname(path), { run: `#!/bin/bash\n${script}\n` });
    this.configure(`[harness.${name}]\ncommand = [${JSON.stringify(path)}]\n${toml}`);
    return path;
  }

  /** Configures a `command` harness that always prints `reply`. Returns a function that changes the reply. */
  replying(name, reply, toml = "") {
    const folder = dirname(this.harness(name, 'cat >/dev/null; cat "$(dirname "$0")/reply"', toml));
    const say = (next) =>
      writeFiles(folder, { reply: typeof next === "string" ? next : JSON.stringify(next) });
    say(reply);
    return say;
  }

  /** Starts any program as this user. `env` adds to the environment. */
  start(argv, { cwd = this.repo, env = {}, ...rest } = {}) {
    return start(argv, { cwd, env: { ...this.env, ...env }, ...rest });
  }

  nox(args, options) {
    return this.start([NOX, ...args], options).done;
  }

  /** Runs nox with `--json`; the result also has the parsed `report`. */
  async json(args, options) {
    const result = await this.nox([...args, "--json"], options);
    assert.ok(result.stdout.trim(), `no JSON, exit ${result.code}: ${result.stderr}`);
    return { ...result, report: JSON.parse(result.stdout) };
  }

  /** The workspaces that nox has left in this user's temp folder. */
  workspaces() {
    return [...Deno.readDirSync(this.tmp)].filter(({ name }) => /^nox-\d+$/.test(name))
      .flatMap(({ name }) =>
        [...Deno.readDirSync(join(this.tmp, name))].map((entry) => join(this.tmp, name, entry.name))
      );
  }

  [Symbol.dispose]() {
    try {
      Deno.removeSync(this.dir, { recursive: true });
    } catch {
      // A folder was made unwritable, or the last git of a killed nox is still writing.
      const args = ["-c", 'chmod -R u+rwX "$0"; rm -rf "$0" || { sleep 2; rm -r "$0"; }', this.dir];
      assert.ok(new Deno.Command("sh", { args }).outputSync().success, `${this.dir} could not be removed`);
    }
  }
}

export const APPROVE = { verdict: "approve", summary: "Nothing found.", findings: [] };

/** A reviewer's reply with these findings, each `high` unless it says otherwise. */
export function replyWith(...findings) {
  return {
    verdict: "needs-attention",
    summary: "Something found.",
    findings: findings.map((finding) => ({ severity: "high", title: "A defect", ...finding })),
  };
}
