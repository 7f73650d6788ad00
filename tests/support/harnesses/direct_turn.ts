// Calls runTurn in this process, with the real sandbox, for what no command line can set: a short silence bound, or
// a role on its own.
import { HARNESSES } from "../../../adapters/registry.ts";
import { openContext } from "../../../lib/app/open_context.ts";
import { resolveAgent } from "../../../lib/turn/agent.ts";
import { findJson } from "../../../lib/turn/reply/reply_json.ts";
import { runTurn } from "../../../lib/turn/run_turn.ts";
import { buildAgentCheckout, syntheticCommits } from "../../../lib/workspace/agent_checkout.ts";
import { openSandbox } from "../../../sandbox/open_sandbox.ts";
import { NOX } from "../scratch.ts";

// The sandbox starts its proxy and bridge from the main module, which here would be the test file.
Object.defineProperty(Deno, "mainModule", { value: import.meta.resolve("../../../main.ts") });

const reply = {
  schema: {
    type: "object",
    properties: { summary: { type: "string" } },
    required: ["summary"],
    additionalProperties: false,
  },
  read: (answer) =>
    findJson(answer)?.summary ? { value: findJson(answer) } : { problems: ["summary is missing"] },
  repairs: 1,
  reminder: "Reply with JSON.",
};

/** One turn on HEAD, agent files and all. `harness` overrides fields of the adapter; `inspect` sees the checkout after. */
export async function directTurn(scratch, name, { harness, flags, inspect, ...turn } = {}) {
  const host = { env: scratch.env, signal: new AbortController().signal, self: [NOX], progress() {} };
  const cli = { host, harnesses: [], openSandbox, repoPath: () => scratch.repo };
  await using context = await openContext(cli, flags);
  const { store } = context.workspace;
  const checkout = await context.workspace.newDir("checkout");
  const tree = scratch.git("rev-parse", "HEAD^{tree}");
  await buildAgentCheckout(store, await syntheticCommits(store, tree, tree), checkout);
  const agent = resolveAgent(name, context.config, HARNESSES);
  const outcome = await runTurn(context, {
    agent: { ...agent, harness: { ...agent.harness, ...harness } },
    role: "review",
    stage: "bugs",
    label: name,
    access: "read",
    checkout,
    dependencies: [],
    attachments: [],
    prompt: ["Look at this.\n"],
    reply,
    timeoutMs: 300_000,
    ...turn,
  });
  inspect?.(checkout);
  return outcome;
}
