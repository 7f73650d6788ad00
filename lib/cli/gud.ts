import type { AddCommand } from "./cli.ts";

export const addGudCommand: AddCommand = () => {};
