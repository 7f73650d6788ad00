import type { AddCommand } from "./cli.ts";

export const addVerifyCommand: AddCommand = () => {};
