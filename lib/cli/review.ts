import type { AddCommand } from "./cli.ts";

export const addReviewCommand: AddCommand = () => {};
