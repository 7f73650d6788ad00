import type { AddCommand } from "./cli.ts";

export const addTaskCommands: AddCommand = () => {};
