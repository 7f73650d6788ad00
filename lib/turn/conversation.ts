import { dirname, join } from "node:path";
import { stateDirectory } from "../config/directories.ts";
import type { Failure } from "../core/outcome.ts";
import { removeTree } from "../process/files.ts";
import { withDeadline } from "../process/host.ts";
import type { Job, Places } from "../process/sandbox.ts";
import type { Context } from "../workspace/context.ts";
import { enclosingPackages } from "../workspace/dependencies.ts";
import { type Exchange, runExchange } from "./exchange.ts";
import { exchangeFailure } from "./exchange_failure.ts";
import type { Launch } from "./harness.ts";
import {
  type HarnessEnvironment,
  harnessEnvironment,
  loginAdvice,
  MIN_SECRET_LENGTH,
  withheldNotice,
} from "./harness_environment.ts";
import { harnessProgram } from "./harness_program.ts";
import { installedVersion } from "./harness_version.ts";
import { LoginLoan } from "./login/login_loan.ts";
import { maskOutput } from "./output/mask_output.ts";
import { addUsage, NO_USAGE, Transcript } from "./output/transcript.ts";
import { honourSetup } from "./setup/honour_setup.ts";
import type { Prompt, Turn } from "./turn.ts";
import { networkOf, ownArgs, patienceOf, toolsOf } from "./turn_limits.ts";

const WRITES = { read: "none", execute: "discard", edit: "keep" } as const;

/** The starts of one harness that make up a turn. They share a home, a login and a wall clock. */
export class Conversation implements AsyncDisposable {
  readonly exchanges: Exchange[] = [];
  usage = NO_USAGE;
  #inherited: HarnessEnvironment;
  #program: string[] = [];
  #home = "";
  #loan?: LoginLoan;
  #clock: AbortSignal;
  #installed?: string;

  constructor(readonly context: Context, readonly turn: Turn<unknown>) {
    this.#inherited = harnessEnvironment(turn.agent, context.host.env, context.repository.root);
    this.#clock = context.host.signal;
  }

  /** Waiting for the login is queueing, so the wall clock starts after it. */
  async open(): Promise<void> {
    const { context: { host, repository, workspace }, turn: { agent, label, timeoutMs } } = this;
    this.#program = harnessProgram(agent, this.#inherited.env);
    this.#inherited = await honourSetup(this.context, agent, ownArgs(this.context, this.turn) !== undefined);
    const { env, passedLogin, loginFile: file, setup } = this.#inherited;
    this.#installed = await installedVersion(agent, this.#program[0] ?? "");
    this.#home = await workspace.newDir("home");
    this.#loan = !file || passedLogin || ownArgs(this.context, this.turn) ? undefined : await LoginLoan.open({
      file,
      env,
      stateDir: stateDirectory(host.env, repository.root),
      home: this.#home,
      model: agent.model ?? setup.model ?? null,
      timeoutMs,
      signal: host.signal,
      onWait: () => host.progress(label, `waiting for another run to refresh ${agent.name}'s login`),
    });
    this.#clock = withDeadline(host.signal, timeoutMs);
  }

  /** Starts the harness once. The answer is masked. */
  async ask(prompt: Prompt, resume?: string): Promise<{ answer: string } | Failure> {
    const { context, turn } = this;
    const { name, harness } = turn.agent;
    const patience = patienceOf(context, turn, this.#loan !== undefined, this.#inherited.setup);
    const launch = this.#launch(resume);
    // Once the harness has run, a path in its home may be a link to anywhere.
    if (this.exchanges.length === 0) await this.#furnish(launch.files ?? {});
    const exchange = await runExchange(context, {
      harness,
      job: await this.#job(launch),
      report: launch.report,
      journal: launch.journal,
      prompt,
      transcript: new Transcript(resume ? this.usage : NO_USAGE),
      clock: this.#clock,
      patience,
      onActivity: (text) => context.host.progress(turn.label, this.mask(text.slice(0, 4096))),
    });
    this.exchanges.push(exchange);
    this.usage = resume ? exchange.transcript.usage : addUsage(this.usage, exchange.transcript.usage);
    await this.#loan?.sync();
    context.host.signal.throwIfAborted();
    const failure = exchangeFailure(exchange, {
      name,
      needsWholePrompt: turn.role === "review",
      hasNoLogin: patience.login === "none",
      loginAdvice: loginAdvice(turn.agent, this.#inherited),
      clockSetting: turn.clockSetting ?? `--timeout or harness.${name}.timeout`,
      mask: this.mask,
    });
    return failure ?? { answer: this.mask(exchange.transcript.answer) };
  }

  readonly mask = (text: string): string => maskOutput(text, this.secrets);

  get secrets(): string[] {
    const lent = [...this.#loan?.secrets ?? []].filter((secret) => secret.length >= MIN_SECRET_LENGTH);
    return [...this.#inherited.secrets, ...lent];
  }

  get version(): string | null {
    return this.exchanges[0]?.transcript.version ?? this.#installed ?? null;
  }

  get warnings(): string[] {
    const { warnings, withheld, passedLogin } = this.#inherited;
    const notice = withheld.length > 0 && !passedLogin ? [withheldNotice(this.turn.agent, withheld)] : [];
    const compacted =
      this.turn.role !== "review" && this.exchanges.some(({ transcript }) => transcript.compacted)
        ? [`${this.turn.agent.name} ran out of room, and went on from a summary of its prompt`]
        : [];
    return [...warnings, ...notice, ...compacted, ...this.#loan?.warnings ?? []];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#loan?.[Symbol.asyncDispose]();
    // It holds a copy of the login, so not even --keep keeps it.
    if (this.#home) await removeTree(this.#home);
  }

  get #places(): Required<Places> {
    const { context: { repository }, turn: { checkout, access } } = this;
    return { repository: repository.root, checkout, home: this.#home, writes: WRITES[access] };
  }

  #launch(resume: string | undefined): Launch {
    const { context, turn } = this;
    const { role, stage, access, attachments, maxTurns, maxCostUsd, agent: { harness, settings, model } } =
      turn;
    return harness.launch({
      role,
      stage,
      access,
      attachments,
      maxTurns,
      maxCostUsd,
      model: model ?? this.#inherited.setup.model ?? null,
      carried: this.#inherited.setup.carried,
      resume,
      ...context.sandbox.locate(this.#places),
      abilities: context.sandbox.abilities,
      ownArgs: ownArgs(context, turn),
      env: this.#inherited.env,
      hasLoginFile: this.#loan !== undefined,
      effort: settings.effort,
      baseUrl: this.#inherited.outside?.baseUrl ?? settings.base_url,
      tools: toolsOf(turn),
      passthrough: settings.passthrough,
      schema: turn.reply.schema,
    });
  }

  async #furnish(files: Record<string, string>): Promise<void> {
    for (const [name, content] of Object.entries(files)) {
      await Deno.mkdir(dirname(join(this.#home, name)), { recursive: true });
      await Deno.writeTextFile(join(this.#home, name), content);
    }
  }

  async #job({ args, env, hosts }: Launch): Promise<Job> {
    const { context, turn } = this;
    const packages = turn.access === "read" ? [] : await enclosingPackages(context);
    return {
      ...this.#places,
      argv: [...this.#program, ...args],
      programWords: this.#program.length,
      env: { ...this.#inherited.env, ...env },
      dependencies: turn.dependencies,
      toolchains: turn.access !== "read",
      read: [...context.config.sandbox.read, ...packages, ...turn.attachments, ...this.#inherited.policy],
      network: networkOf(context, turn, [...hosts, ...this.#inherited.setup.hosts ?? []]),
      keyRoute: this.#inherited.outside?.route,
    };
  }
}
