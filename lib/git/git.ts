import { Buffer } from "node:buffer";
import { oneLine } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import type { Environment } from "../process/host.ts";
import { OutputTail } from "../process/output_tail.ts";
import { runProcess } from "../process/run_process.ts";
import { decodeRecords } from "./path_bytes.ts";

/** Settings that would let a repository or a user's configuration run code. Children of git inherit them. */
const FORCED_SETTINGS = {
  "core.hooksPath": "/dev/null",
  "core.attributesFile": "/dev/null",
  "core.fsmonitor": "false",
};

/** The variables under which git, and any git that a child runs, starts no hook or monitor. */
export const HARDENED_GIT: Environment = {
  GIT_CONFIG_COUNT: String(Object.keys(FORCED_SETTINGS).length),
  ...Object.fromEntries(
    Object.entries(FORCED_SETTINGS).flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ),
  GIT_ATTR_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
};

/** The author and committer of nox's own synthetic commits, fixed so that equal trees give equal ids. */
export const FIXED_IDENTITY: Environment = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((who) => [
    [`GIT_${who}_NAME`, "nox"],
    [`GIT_${who}_EMAIL`, "nox@invalid"],
    [`GIT_${who}_DATE`, "946684800 +0000"],
  ]),
);

export interface GitOptions {
  stdin?: string | Uint8Array;
  /** Takes the output as it comes, in place of the result's `stdout`. Returning false stops git. */
  onStdout?(chunk: Uint8Array): boolean | void;
  /** Or the output is appended to this file. */
  toFile?: string;
  /** With `toFile`, the input is this file. */
  fromFile?: string;
}

export interface GitResult {
  code: number;
  stdout: Uint8Array;
  stderr: string;
}

/** git in one folder with one environment. Every method but `attempt` refuses when git fails. */
export class Git {
  constructor(readonly cwd: string, readonly env: Environment, readonly signal: AbortSignal) {}

  with(env: Environment, cwd = this.cwd): Git {
    return new Git(cwd, { ...this.env, ...env }, this.signal);
  }

  until(signal: AbortSignal): Git {
    return new Git(this.cwd, this.env, signal);
  }

  async attempt(
    args: readonly string[],
    { stdin, onStdout, toFile, fromFile = "/dev/null" }: GitOptions = {},
  ): Promise<GitResult> {
    const chunks: Uint8Array[] = [];
    const errors = new OutputTail(4096);
    const enough = new AbortController();
    const program = { argv: ["git", ...args], cwd: this.cwd, env: this.env, isFrequent: true } as const;
    const { code } = await runProcess(program, {
      signal: AbortSignal.any([this.signal, enough.signal]),
      stdin,
      files: toFile === undefined ? undefined : { stdin: fromFile, stdout: toFile },
      onStdout: (chunk) => {
        if (!onStdout) chunks.push(chunk);
        else if (!enough.signal.aborted && onStdout(chunk) === false) enough.abort();
      },
      onStderr: errors.add,
    });
    if (this.signal.aborted) throw stopped(this.signal, commandName(args));
    return { code: enough.signal.aborted ? 0 : code, stdout: Buffer.concat(chunks), stderr: errors.text() };
  }

  async bytes(args: readonly string[], options?: GitOptions): Promise<Uint8Array> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw failed(commandName(args), oneLine(stderr, 500) || `exit code ${code}`);
    return stdout;
  }

  /** Stops git once its output is longer than `maxBytes`, as the result then is. */
  async upTo(maxBytes: number, args: readonly string[]): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    await this.bytes(args, {
      onStdout: (chunk) => chunks.push(chunk) > 0 && (size += chunk.length) <= maxBytes,
    });
    return Buffer.concat(chunks);
  }

  /** The output without its last newline. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return asText(await this.bytes(args, options));
  }

  /** Like `text`, but undefined where git exits non-zero to say "there is none". */
  async optional(args: readonly string[], options?: GitOptions): Promise<string | undefined> {
    const { code, stdout } = await this.attempt(args, options);
    return code === 0 ? asText(stdout) : undefined;
  }

  /** The NUL-separated records of a command that was given `-z`. */
  async records(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return decodeRecords(await this.bytes(args, options));
  }
}

function asText(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes).replace(/\n$/, "");
}

function commandName(args: readonly string[]): string {
  return `git ${args.find((arg, at) => !arg.startsWith("-") && args[at - 1] !== "-c") ?? ""}`;
}

function stopped(signal: AbortSignal, command: string): Refusal {
  return signal.reason?.name === "TimeoutError"
    ? new Refusal("isolation_failed", "timed-out", `${command} ran past the wall clock`, "Raise --timeout.")
    : new Refusal("killed", "interrupted", `${command} was interrupted`, "Run the command again.");
}

function failed(command: string, stderr: string): Refusal {
  const hint =
    /(?:unable to|cannot) read|bad object|invalid object|could not (?:get|read)|missing/i.test(stderr)
      ? "Objects are missing, and nox fetches none. In a partial clone, get them with " +
        "`git archive <commit> >/dev/null` for both ends of the change; otherwise run `git fsck`."
      : /no space left|quota|unable to write|write failure/i.test(stderr)
      ? "Free some disk space, or point TMPDIR at a larger disk."
      : "Mend what git reports and run nox again.";
  return new Refusal("isolation_failed", "git-failed", `${command} failed: ${stderr}`, hint);
}
