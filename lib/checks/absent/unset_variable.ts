import { join } from "node:path";
import { escapeName } from "../../core/plain_text.ts";
import type { Context } from "../../workspace/context.ts";
import type { RealCheckout } from "../../workspace/real_checkout.ts";
import { readLines } from "./toml_lines.ts";

const SETTINGS_FILE = /(?:^|\/)\.env(?:\.(?:local|test|development))*$/;
const UNSET = /missing|required|not (?:set|defined|found)|must be (?:set|defined|provided)|unset|KeyError/i;
const MAX_BYTES = 1024 ** 2;

/** Says which ignored `.env` has a variable that a failure asks for. Loaders pass over a missing one in silence. */
export async function unsetVariable(
  context: Context,
  { ignored }: RealCheckout,
  output: string,
): Promise<string | undefined> {
  const asked = new Set(
    output.split("\n").filter((line) => UNSET.test(line)).flatMap((line) =>
      line.match(/\b[A-Z][A-Z\d_]{2,}\b/g) ?? []
    ),
  );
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
