import type { AddCommand } from "./cli.ts";

export const addCompletionsCommand: AddCommand = () => {};
