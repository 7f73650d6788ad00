// The manual's examples, read from its pages.
import { join } from "node:path";
import { ROOT } from "./scratch.ts";

export const PAGES = [
  "README.md",
  ...[...Deno.readDirSync(join(ROOT, "docs"))].map(({ name }) => `docs/${name}`),
];

/** The text of each block on a page that is fenced as `language`. */
export function examples(page, language) {
  const blocks = Deno.readTextFileSync(join(ROOT, page)).matchAll(/^```(\w*)\n([^]*?)^```/gm);
  return [...blocks].filter(([, info]) => info === language).map(([, , text]) => text);
}
