import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { escapeName, oneLine } from "../core/plain_text.ts";
import { messageOf, Refusal } from "../core/refusal.ts";
import { HARNESS_FOLDERS } from "../process/environment.ts";
import type { Environment } from "../process/host.ts";
import { clientFolder } from "./clients.ts";
import { requireOurs } from "./mcp_entry.ts";
import { openSettingsFile } from "./settings_file.ts";

/** Longer than the wait that nox is given there. */
const TOOL_TIMEOUT_SECONDS = 300;

/**
 * Codex gives a server only the variables that are listed. Without those that name a gateway or a proxy, nox could not
 * tell that a reviewer is set to send code elsewhere than to its vendor.
 */
const ALWAYS = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", ...HARNESS_FOLDERS],
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
  ...["ANTHROPIC_BASE_URL", "ANTHROPIC_UNIX_SOCKET", "ANTHROPIC_PROFILE", "ANTHROPIC_CONFIG_DIR"],
  ...["BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "GATEWAY"]
    .map((name) => `CLAUDE_CODE_USE_${name}`),
  ...["OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "GOOGLE_GENAI_USE_VERTEXAI"],
  ...["CODE_ASSIST_ENDPOINT", "COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDERS_CONFIG", "COPILOT_API_URL"],
  ...["COPILOT_GH_HOST", "GH_HOST", "CURSOR_API_ENDPOINT"],
  ...["OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG_CONTENT"],
];
/** The rest of the harnesses' settings, and the places and versions of toolchains. */
const IF_SET =
  /^(?:ANTHROPIC|CLAUDE|GOOGLE|GEMINI|COPILOT|CURSOR|OPENCODE|AWS|POETRY|UV)_|_(?:HOME|ROOT|DIR|VERSION|TOOLCHAIN)$|^GO(?:PATH|ROOT|TOOLCHAIN)$|^GIT_(?:CONFIG_GLOBAL|GLOSS_BIN)$/;

const HEADER = /^[ \t]*\[\[?(?:"[^"\n]*"|'[^'\n]*'|[^\]\n"'])+\]\]?[ \t]*(?:#.*)?\r?$/;
const OUR_HEADER = /^[ \t]*\[\s*mcp_servers\s*\.\s*(["']?)nox\1\s*[.\]]/;

/** `codex mcp add` cannot list variables, so this edits the file, and no other byte of it. Returns its path. */
export async function addToCodex(
  env: Environment,
  [command, ...args]: readonly string[],
  passed: readonly string[],
): Promise<string> {
  const env_vars = [
    ...new Set([...ALWAYS, ...Object.keys(env).filter((name) => IF_SET.test(name)), ...passed]),
  ];
  const path = join(clientFolder("codex", env), "config.toml");
  const file = await openSettingsFile(path);
  await file.save(
    withServer(file.text, path, { command, args, tool_timeout_sec: TOOL_TIMEOUT_SECONDS, env_vars }),
  );
  return path;
}

/** Undefined if nox was not there. */
export async function removeFromCodex(env: Environment): Promise<string | undefined> {
  const path = join(clientFolder("codex", env), "config.toml");
  const file = await openSettingsFile(path);
  const rest = withServer(file.text, path, undefined);
  if (rest === file.text) return undefined;
  await (rest === "" ? file.remove(rest) : file.save(rest));
  return path;
}

/** The text with nox's tables replaced or taken out. What the user added to them, such as approvals, outlives a replacement. */
export function withServer(text: string, path: string, ours: object | undefined): string {
  const { nox: earlier, others } = read(text, path);
  if (earlier !== undefined) requireOurs(earlier, path);
  else if (ours === undefined) return text;

  const kept: string[] = [];
  let held: string[] | undefined;
  for (const line of text.split(/(?<=\n)/)) {
    if (!HEADER.test(line.trimEnd())) {
      if (!held) kept.push(line);
      else held = /^\s*(?:#|$)/.test(line) ? [...held, line] : [];
      continue;
    }
    const isOurs = OUR_HEADER.test(line);
    if (isOurs && !held && kept.at(-1) === "\n") kept.pop();
    // Comments and blank lines after nox's last key belong to the next table.
    if (!isOurs) kept.push(...held ?? [], line);
    held = isOurs ? [] : undefined;
  }
  const rest = [...kept, ...held ?? []].join("");
  const nox = ours && { ...earlier as object, ...ours };
  const gap = rest === "" ? "" : rest.endsWith("\n") ? "\n" : "\n\n";
  const edited = nox ? `${rest}${gap}${stringify({ mcp_servers: { nox } }).trim()}\n` : rest;

  try {
    const after = read(edited, path);
    if (isDeepStrictEqual(after.others, others) && (after.nox === undefined) === (nox === undefined)) {
      return edited;
    }
  } catch {
    // Refused below: the file was valid, and the edit does not fit it.
  }
  return refuse(path, "does not give each MCP server a table of its own, such as [mcp_servers.NAME]");
}

function read(text: string, path: string): { nox: unknown; others: unknown } {
  try {
    const { mcp_servers = {}, ...settings } = parse(text, { integersAsBigInt: "asNeeded" });
    const { nox, ...servers } = mcp_servers as Record<string, unknown>;
    return { nox, others: [settings, servers] };
  } catch (error) {
    return refuse(path, `is not valid TOML (${oneLine(messageOf(error), 200)})`);
  }
}

function refuse(path: string, problem: string): never {
  const hint = "It was left as it is. Mend it and run this again.";
  throw new Refusal("invalid_config", "bad-input", `${escapeName(path)} ${problem}`, hint);
}
