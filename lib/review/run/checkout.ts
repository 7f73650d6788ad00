import { join } from "node:path";
import { allFinished } from "../../core/limiter.ts";
import { holds } from "../../core/paths.ts";
import type { Change } from "../../git/change.ts";
import { withDeadline } from "../../process/host.ts";
import { harnessSandbox } from "../../process/sandbox.ts";
import { buildAgentCheckout, syntheticCommits } from "../../workspace/agent_checkout.ts";
import type { Context } from "../../workspace/context.ts";
import { rewrittenHistory } from "../../workspace/history.ts";
import { MIN_MEMORY_FILES, openMemoryCheckout } from "../../workspace/memory_checkout.ts";
import type { AgentTree } from "../../workspace/withhold.ts";
import { longestClockMs, type ReviewOptions } from "../options.ts";

/** What a checkout depends on, which is known well before the rest of an agenda. */
export interface CheckoutPlan {
  change: Change;
  /** Asked for only once the change's size is being measured, since working them out keeps nox busy. */
  trees(): Promise<{ base: AgentTree; head: AgentTree }>;
  options: ReviewOptions;
  execute: boolean;
  started: number;
}

/** The one checkout that a review's runs share. Disposing stops what is still being built. */
export class SharedCheckout implements AsyncDisposable {
  readonly #held = new AsyncDisposableStack();
  readonly #unwanted = new AbortController();
  #path: Promise<string> | undefined;
  #released: Promise<void> | undefined;

  constructor(private readonly context: Context) {}

  /** The first call builds it. */
  path(plan: CheckoutPlan): Promise<string> {
    return this.#path ??= build(this.context, plan, this.#held, this.#unwanted.signal);
  }

  /** Starts it while the prompts are written. A failure waits for whoever asks for its path. */
  begin(plan: CheckoutPlan): void {
    this.path(plan).catch(() => {});
  }

  /** Starts giving back its memory while the review is saved. */
  release(): void {
    this.#unwanted.abort();
    this.#released ??= Promise.allSettled([this.#path]).then(() => this.#held.disposeAsync());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.release();
    await this.#released;
  }
}

/** `stack` gets what holds a checkout in memory. */
async function build(
  context: Context,
  plan: CheckoutPlan,
  stack: AsyncDisposableStack,
  unwanted: AbortSignal,
): Promise<string> {
  const { host, workspace } = context;
  const { change, options, started } = plan;
  const wanted = AbortSignal.any([options.deadline ?? host.signal, unwanted]);
  const store = workspace.store.until(
    withDeadline(wanted, longestClockMs(options) - (performance.now() - started)),
  );
  const hasHistory = options.history && change.kind !== "plan";
  const entries = await store.listTree(change.head.tree);
  const contents = plan.trees().then(({ base, head }) => ({
    head: head.tree,
    commits: hasHistory
      ? rewrittenHistory(store, change, base.tree, head.tree)
      : syntheticCommits(store, base.tree, head.tree),
  }));
  const link = join(workspace.dir, `checkout-${crypto.randomUUID().slice(0, 8)}`);
  const blobs = [...entries, ...change.files.flatMap(({ before }) => before ?? [])];
  // Whatever goes wrong in memory, such as another program filling it, the disk gets its turn.
  const [pair, held] = await allFinished([
    contents.then(({ commits }) => commits),
    !hasHistory && entries.length >= MIN_MEMORY_FILES && isOnlyMounted(context, plan) &&
    openMemoryCheckout(store, blobs, contents, link).then((held) => stack.use(held), () => undefined),
  ]);
  if (held) return link;
  const dir = await workspace.newDir("checkout");
  await buildAgentCheckout(store, pair, dir);
  return dir;
}

/** Whether the sandbox only has to mount the checkout, so that nox itself need not look into it or add to it. */
function isOnlyMounted(
  { host, repository: { root }, workspace, config, sandbox }: Context,
  { execute, options }: CheckoutPlan,
): boolean {
  const programs = options.agents.map(({ settings }) => (settings.launcher ?? settings.command)?.[0] ?? "");
  return harnessSandbox(sandbox).abilities.replacesRepository && !execute && !workspace.keep &&
    ![host.env.HOME ?? "/", ...config.sandbox.read].some((path) => holds(root, path)) &&
    !programs.some((program) => program.indexOf("/") > 0);
}
