import type { Harness } from "../lib/turn/harness.ts";
import { command } from "./command.ts";

export const HARNESSES: readonly Harness[] = [command];
