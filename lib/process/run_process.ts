import { messageOf, Refusal } from "../core/refusal.ts";
import { findProgram } from "./find_program.ts";
import type { Environment } from "./host.ts";

/** How long a pipe that an escaped descendant still holds is read after the program itself has gone. */
const DRAIN_MS = 1000;
/** To detach a child itself, Deno forks the whole of nox, which takes longer than most git commands. */
const SETSID = findProgram("setsid", "/usr/bin:/bin");

/** How a process is fed, heard and stopped. */
export interface Streams {
  /** Aborting kills the whole process group at once. */
  signal: AbortSignal;
  stdin?: string | Uint8Array;
  /** Regular files in place of pipes, for programs that lose piped output or tire of waiting for input. */
  files?: { stdin: string; stdout: string };
  onStdout?(chunk: Uint8Array): void;
  onStderr?(chunk: Uint8Array): void;
}

export interface Program {
  argv: readonly string[];
  /** The child's whole environment. */
  env: Environment;
  cwd?: string;
  /** It is started many times and known to be on PATH, so it is worth starting through `setsid`. */
  isFrequent?: true;
  /** Its group is ended even if nox is killed outright. That takes one more process. */
  isGuarded?: true;
}

export interface Exit {
  /** 128 plus the signal's number when a signal ended it. */
  code: number;
  /** nox killed it because the signal aborted. */
  aborted: boolean;
}

/** A program that goes on beside nox until it is disposed, or until its stdin closes because nox died. */
export interface Service extends AsyncDisposable {
  stdin: WritableStreamDefaultWriter<Uint8Array>;
  exited: Promise<Exit>;
}

/** Runs a program as the leader of its own session. No member of its group outlives the call. */
export async function runProcess(program: Program, streams: Streams): Promise<Exit> {
  if (streams.signal.aborted) return { code: 137, aborted: true };
  const { stdin, files } = streams;
  const child = spawn(files ? redirected(program, files) : program, stdin === undefined ? "null" : "piped");
  await using _guard = program.isGuarded && guard(child.pid);
  if (stdin !== undefined) {
    // Never awaited: a child that does not read would block the write for ever.
    const writer = child.stdin.getWriter();
    writer.write(typeof stdin === "string" ? new TextEncoder().encode(stdin) : stdin)
      .then(() => writer.close()).catch(() => {});
  }
  return await supervise(child, streams);
}

export function startService(program: Program, streams: Omit<Streams, "stdin" | "files">): Service {
  const stop = new AbortController();
  const child = spawn(program, "piped");
  const exited = supervise(child, { ...streams, signal: AbortSignal.any([streams.signal, stop.signal]) });
  return {
    stdin: child.stdin.getWriter(),
    exited,
    async [Symbol.asyncDispose](): Promise<void> {
      stop.abort();
      await exited;
    },
  };
}

function guard(leader: number): Service {
  const argv = ["/bin/sh", "-c", 'read -r _; kill -s KILL -- "$1" "-$1"', "nox", String(leader)];
  return startService({ argv, env: {}, cwd: "/", isFrequent: true }, {
    signal: new AbortController().signal,
  });
}

/** Starts a program that outlives nox and shares none of its streams. Resolves if it ends while nox lives. */
export function startDetached({ argv: [command = "", ...args], env, cwd }: Program): Promise<unknown> {
  const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
  const child = new Deno.Command(command, { args, env, cwd, clearEnv: true, detached: true, ...streams })
    .spawn();
  child.unref();
  return child.status;
}

function spawn({ argv, env, cwd, isFrequent }: Program, stdin: "piped" | "null"): Deno.ChildProcess {
  const setsid = isFrequent && SETSID;
  const [command = "", ...args] = setsid ? [setsid, ...argv] : argv;
  try {
    const streams = { stdin, stdout: "piped", stderr: "piped" } as const;
    return new Deno.Command(command, { args, env, cwd, clearEnv: true, detached: !setsid, ...streams })
      .spawn();
  } catch (error) {
    const hint = "Check that it is installed, executable and on PATH.";
    throw new Refusal(
      "absent",
      "missing-program",
      `${command} could not be started: ${messageOf(error)}`,
      hint,
    );
  }
}

function redirected(program: Program, files: { stdin: string; stdout: string }): Program {
  const script = 'exec <"$1" >>"$2" && shift 2 && exec "$@"';
  return { ...program, argv: ["/bin/sh", "-c", script, "nox", files.stdin, files.stdout, ...program.argv] };
}

async function supervise(child: Deno.ChildProcess, { signal, onStdout, onStderr }: Streams): Promise<Exit> {
  const killGroup = (): void => unlessEnded(() => Deno.kill(-child.pid, "SIGKILL"));
  const kill = (): void => {
    // It may not have made its group yet.
    unlessEnded(() => child.kill("SIGKILL"));
    killGroup();
  };
  signal.addEventListener("abort", kill);
  if (signal.aborted) kill();
  const readers = [child.stdout.getReader(), child.stderr.getReader()] as const;
  const drained = Promise.all([drain(readers[0], onStdout), drain(readers[1], onStderr)]);
  drained.catch(kill);

  const { code } = await child.status;
  const aborted = signal.aborted;
  signal.removeEventListener("abort", kill);
  killGroup();
  // The extra turn lets output that is already in the pipe win over a timer that a busy machine made late.
  const cancel = (): void => readers.forEach((reader) => reader.cancel().catch(() => {}));
  let timer = setTimeout(() => timer = setTimeout(cancel, DRAIN_MS / 10), DRAIN_MS);
  await drained.finally(() => clearTimeout(timer));
  return { code, aborted };
}

/** Each piece is copied, since as it comes it holds on to a buffer of 64 KiB, however short it is. */
async function drain(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  listener?: (chunk: Uint8Array) => void,
): Promise<void> {
  for (let next = await reader.read(); !next.done; next = await reader.read()) listener?.(next.value.slice());
}

function unlessEnded(kill: () => void): void {
  try {
    kill();
  } catch {
    // There is no such process any more.
  }
}
