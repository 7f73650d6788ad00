import type { HookFlags } from "../../app/hooks/options.ts";
import { checkPush } from "../../app/hooks/pre_push.ts";
import { checkStop } from "../../app/hooks/stop.ts";
import { plainJson } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { byteSize } from "../../core/wording.ts";
import type { AddCommand, Cli } from "../cli.ts";
import { EXIT } from "../exit_codes.ts";
import { readStdin } from "../read_stdin.ts";
import { withHookOptions } from "./hook_options.ts";

const MAX_INPUT_BYTES = 16 * 1024 ** 2;
const SKIP_HINT = "`NOX_PRE_PUSH=skip git push` pushes without nox.";

/** What the installed hooks call. Their lines outlive an update of nox, so these flags must stay. */
export const addHookCommand: AddCommand = (program, cli) => {
  const hook = program.command("hook", { hidden: true }).description("run a hook that `nox install` set up");
  withHookOptions(hook.command("pre-push").argument("<remote>"))
    .option("--shared", "other repositories run this hook too, so let one with no checks push")
    .action((remote, flags) => beforePush(cli, remote, flags));
  withHookOptions(hook.command("stop"))
    .action((flags) => beforeStop(cli, flags));
};

async function beforePush(
  cli: Cli,
  remote: string,
  { shared, ...flags }: HookFlags & { shared?: boolean },
): Promise<void> {
  // A hook manager calls this with no script of nox's around it.
  if (cli.host.env.NOX_PRE_PUSH === "skip") return;
  const onReport = (text: string): void => cli.print(`${text}\n`);
  const push = { remote, input: await readInput(cli), isShared: shared, onReport };
  const { allowed, hasFindings, wasJudged } = await checkPush(cli, push, flags);
  if (allowed) return;
  // An agent that pushes reads this through a pipe, and is not told the way out.
  const wayOut = cli.screen ? ", or run `nox findings dismiss <id> --why <reason>`" : "";
  const remedy = hasFindings ? `Fix each finding${wayOut}. ` : "";
  cli.note(`nox: the push is stopped. ${remedy}${cli.screen || !wasJudged ? SKIP_HINT : ""}`.trimEnd());
  cli.exitCode = EXIT.no;
}

async function beforeStop(cli: Cli, flags: HookFlags): Promise<void> {
  const reply = await checkStop(cli, await readInput(cli), flags);
  if (reply.systemMessage) cli.print(plainJson(reply));
}

async function readInput({ host }: Cli): Promise<string> {
  const cause = `the hook's input is over the limit of ${byteSize(MAX_INPUT_BYTES)}`;
  const hint = "Let git or the agent's client run this hook.";
  const tooLong = new Refusal("invalid_config", "bad-input", cause, hint);
  return (await readStdin(MAX_INPUT_BYTES, tooLong, host.signal)).toString();
}
