import type { AddCommand } from "./cli.ts";

export const addReviewsCommand: AddCommand = () => {};
