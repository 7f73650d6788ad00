import { isCredentialFile } from "../git/credential_files.ts";
import { isWorkRecord } from "../git/nox_records.ts";

/**
 * `runs-code` can start a program or redirect a login; `instructs` only reaches a prompt; a `record` of the task loop
 * holds the author's claims and code that was rejected.
 */
export type Hazard = "runs-code" | "instructs" | "credential" | "record";

const words = (list: string): Set<string> => new Set(list.toLowerCase().trim().split(/\s+/));

/** Agents' own folders, which hold hooks, servers and plugins. Matched as any component, so links count too. */
const AGENT_FOLDERS = words(`
  .agent .agents .aiassistant .amazonq .amp .augment .claude .claude-plugin .cline .clinerules .codeium .codex
  .continue .copilot .cursor .deepagents .devin .factory .gemini .goose .grok .junie .kilo .kilocode .kiro
  .opencode .openhands .pi .qwen .roo .rovodev .trae .vibe .warp .windsurf .zed`);

const CODE_FILES = words(`
  .mcp.json opencode.json opencode.jsonc .envrc mise.toml .mise.toml .gitattributes .gitmodules .aider.conf.yml
  .continuerc.json kilo.json kilo.jsonc crush.json .crush.json`);

/** Ignore-files are here because they can hide a changed file from a reviewer. */
const INSTRUCTION_FILES = words(`
  AGENT.md AGENTS.md AGENTS.local.md AGENTS.override.md CLAUDE.md CLAUDE.local.md CONTEXT.md CRUSH.md GEMINI.md
  QWEN.md WARP.md copilot-instructions.md replit.md .hermes.md .rules .roomodes .goosehints .augment-guidelines
  .continuerules .cursorrules .windsurfrules .aider.model.settings.yml .aider.model.metadata.json .aiexclude
  .aiderignore .aiignore .augmentignore .clineignore .codeiumignore .codexignore .continueignore .cursorignore
  .cursorindexingignore .devinignore .geminiignore .gooseignore .kilocodeignore .kiroignore .qwenignore
  .rooignore .vibeignore .warpindexingignore`);

const INSTRUCTION_NAME = /\.(?:instructions|agent)\.md$|^\.roorules/s;
const RULE_FILE = /(?:^|\/)\.[^/]+\/rules\/.*\.mdc?$/s;
const ROOT_CODE =
  /^\.github\/(?:(?:skills|hooks|copilot|extensions|agents)(?:\/|$)|(?:mcp|lsp)\.json$)|^\.vscode\/mcp\.json$/;
const ROOT_INSTRUCTIONS = /^\.github\/(?:instructions|prompts|chatmodes)(?:\/|$)/;

/** Why a path is kept from agents, or undefined if it is not. Letter case never matters. */
export function hazardOf(path: string): Hazard | undefined {
  if (isCredentialFile(path)) return "credential";
  const lower = path.toLowerCase();
  return agentHazard(lower) ?? (isWorkRecord(lower) ? "record" : undefined);
}

/** Some credential files can too: `.envrc`, `.npmrc`, and any that an agent loads from its own folder. */
export function canRunCode(path: string): boolean {
  const lower = path.toLowerCase();
  return agentHazard(lower) === "runs-code" || /(?:^|\/)\.npmrc$/.test(lower);
}

function agentHazard(path: string): Hazard | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  // This runs for every file of a tree, and agents' folders all start with a dot.
  const isHidden = path.startsWith(".") || path.includes("/.");
  if (CODE_FILES.has(name) || (isHidden && ROOT_CODE.test(path))) return "runs-code";
  if (INSTRUCTION_FILES.has(name)) return "instructs";
  if (!isHidden && !name.endsWith(".md")) return undefined;
  if (path.split("/").some((part) => AGENT_FOLDERS.has(part))) {
    return RULE_FILE.test(path) ? "instructs" : "runs-code";
  }
  return INSTRUCTION_NAME.test(name) || ROOT_INSTRUCTIONS.test(path) ? "instructs" : undefined;
}
