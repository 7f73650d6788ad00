import type { Harness } from "../lib/turn/harness.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

export const HARNESSES: readonly Harness[] = [claude, codex, copilot, opencode, cursor, gemini, command];
