import type { AddCommand } from "./cli.ts";

export const addTrustCommand: AddCommand = () => {};
