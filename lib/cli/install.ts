import type { AddCommand } from "./cli.ts";

export const addInstallCommand: AddCommand = () => {};
