// Finds out what a reviewer can see and do, by making the reviewer a shell script that reports its own output.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { findProgram } from "../../lib/process/find_program.ts";
import { seenBy } from "./inspecting.ts";
import { NOX, Scratch, start, writeFiles } from "./scratch.ts";

const NOBODY = 65534;

export const REVIEW = ["review", "--base", "main", "--harness", "probe"];

/** A bash script that runs `script` and approves, with all that it printed as the summary. */
export function reporting(script) {
  return `#!/bin/bash\ncat >/dev/null\nseen=$( { :\n${script}\n} 2>&1 | base64 -w0)\n` +
    `printf '{"verdict":"approve","summary":"x%s","findings":[]}' "$seen"\n`;
}

/** A user with a change to review, and a `command` harness named probe. `toml` adds to the configuration. */
export class Inside extends Scratch {
  /** What starts nox. */
  program = [NOX];
  user = {};

  constructor({ toml = "", base, ...options } = {}) {
    super(options);
    this.branch(base);
    this.probe = this.harness("probe", "", toml);
  }

  /** From now on nox runs as "root" or as an "ordinary" user, whoever runs the tests. */
  become(who) {
    if ((who === "root") === (Deno.uid() === 0)) return;
    if (who === "root") {
      this.program = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--unshare-user",
        "--uid",
        "0",
        "--gid",
        "0",
        "--cap-add",
        "ALL",
        NOX,
      ];
      return;
    }
    // The build and Deno may lie in root's home, which nobody else can enter.
    const bin = join(this.dir, "bin");
    Deno.mkdirSync(bin);
    this.program = [join(bin, "nox")];
    Deno.copyFileSync(NOX, this.program[0]);
    if (NOX.endsWith(".js")) Deno.copyFileSync(Deno.execPath(), join(bin, "deno"));
    this.env.PATH = `${bin}:${this.env.PATH}`;
    this.user = { uid: NOBODY, gid: NOBODY };
  }

  /** Starts nox as the chosen user. `before` goes in front of its argv. */
  async startNox(args, { before = [], ...options } = {}) {
    if (this.user.uid) await start(["chown", "-R", `${NOBODY}:${NOBODY}`, this.dir]).done;
    return this.start([...before, ...this.program, ...args], { ...this.user, ...options });
  }

  startReview(script, { args = [], ...options } = {}) {
    writeFiles(dirname(this.probe), { run: reporting(script) });
    return this.startNox([...REVIEW, ...args, "--json"], options);
  }

  /** Reviews with `script`, and returns nox's result with the parsed `report`. */
  async review(script, options) {
    const result = await (await this.startReview(script, options)).done;
    assert.ok(result.stdout.trim(), `no JSON, exit ${result.code}: ${result.stderr}`);
    return { ...result, report: JSON.parse(result.stdout) };
  }

  /** What `script` prints as a reviewer. The review must be ok. */
  async sees(script, options) {
    return seenIn((await this.review(script, options)).report);
  }

  /** Puts a bash script first on PATH under the name bwrap. In it, $real is the real one. */
  fakeBwrap(script) {
    const real = findProgram("bwrap", Deno.env.get("PATH"));
    writeFiles(this.dir, { "fake/bwrap": `#!/bin/bash\nreal=${real}\n${script}\n` });
    this.env.PATH = `${join(this.dir, "fake")}:${this.env.PATH}`;
  }
}

export function seenIn(report) {
  assert.equal(report.status, "ok", report.detail);
  return seenBy(report.runs[0]);
}

/** A fake bwrap's script, for a version that has none of the options in the pattern. */
export function lacking(pattern) {
  return `for word; do [[ $word =~ ^(${pattern})$ ]] && { echo "bwrap: Unknown option $word" >&2; exit 1; }; done
exec "$real" "$@"`;
}

/** A `sleep` command that no other process on the machine has, and a way to ask which run it. */
export function uniqueSleep() {
  const seconds = `300.${crypto.getRandomValues(new Uint32Array(1))[0]}`;
  return { command: `sleep ${seconds}`, running: () => processesMatching([`^sleep ${seconds}$`]) };
}

/** The id and command line of each process that pgrep finds. */
export async function processesMatching(criteria) {
  const { code, stdout, stderr } = await start(["pgrep", "-af", ...criteria]).done;
  assert.ok(code <= 1, stderr);
  return stdout.split("\n").filter(Boolean);
}
