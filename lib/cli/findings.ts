import type { AddCommand } from "./cli.ts";

export const addFindingsCommand: AddCommand = () => {};
