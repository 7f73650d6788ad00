import { join } from "node:path";
import { escapeName } from "../../core/plain_text.ts";
import type { Context } from "../../workspace/context.ts";
import type { RealCheckout } from "../../workspace/real_checkout.ts";
import { readLines } from "./toml_lines.ts";

const SETTINGS_FILE = /(?:^|\/)\.env(?:\.(?:local|test|development))*$/;
const UNSET = /missing|required|not (?:set|defined|found)|must be (?:set|defined|provided)|unset|KeyError/i;
/** A line of a log, or an assertion about such a message, is no failure for want of the variable. */
const THROWN = /^\W*(?:E +)?(?!Assertion)[\w.]*(?:Error|Exception|Configured)\b[^:]{0,40}:/;
const MAX_BYTES = 1024 ** 2;

/** Says which ignored `.env` has a variable that a failure asks for. Loaders pass over a missing one in silence. */
export async function unsetVariable(
  context: Context,
  { ignored }: RealCheckout,
  failures: readonly { message: string }[],
): Promise<string | undefined> {
  const thrown = failures.flatMap(({ message }) =>
    message.split("\n").filter((line, at) => THROWN.test(line) || (at === 0 && !/assert|expect/i.test(line)))
  );
  const asked = new Set(thrown.filter((line) => UNSET.test(line)).join(" ").match(/\b[A-Z][A-Z\d_]{2,}\b/g));
  for (const path of asked.size > 0 ? ignored.filter((path) => SETTINGS_FILE.test(path)) : []) {
    const file = join(context.repository.root, path);
    const { isFile, size } = await Deno.lstat(file);
    if (!isFile || size > MAX_BYTES || context.config.sandbox.read.includes(file)) continue;
    const name = (await Deno.readTextFile(file)).match(/(?<=^\s*(?:export )?)\w+(?=\s*=)/gm)?.find((name) =>
      asked.has(name)
    );
    if (name === undefined) continue;
    return `it needs ${name} from ${
      escapeName(path)
    }, which git ignores; set it in \`test\` under [checks] or, ` +
      `if the tested code may read that file, ${readLines(context, file)}`;
  }
  return undefined;
}
