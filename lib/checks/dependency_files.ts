import { basename } from "node:path";
import type { FileChange, Store } from "../git/store.ts";
import { editsSections } from "./sections.ts";

const LISTS =
  /^(?:package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?|deno\.lock|(?:poetry|uv|pdm|Pipfile|Cargo|Gemfile|composer|mix)\.lock|Pipfile|Gemfile|go\.(?:mod|sum)|pom\.xml|(?:.*[-_])?(?:requirements|constraints).*\.(?:txt|in))$/s;
const REQUIREMENTS = /(?:^|\/)requirements\/[^/]+\.(?:txt|in)$/;

const SECTIONS = new Map([
  ["package.json", /^(?:\w*[dD]ependencies|overrides|resolutions|pnpm)$/],
  ["deno.json", /^(?:imports|scopes)$/],
  ["deno.jsonc", /^(?:imports|scopes)$/],
  ["composer.json", /^require(?:-dev)?$/],
  ["pyproject.toml", /dependenc(?:ies|y-groups)$|^tool\.poetry\.group$/],
  ["Cargo.toml", /dependencies$|^patch$/],
]);

/** The changed files that alter what should be installed. A manifest counts only for its dependency sections. */
export async function dependencyEdits(store: Store, files: readonly FileChange[]): Promise<string[]> {
  const edited: string[] = [];
  for (const file of files) {
    const name = basename(file.path);
    const sections = SECTIONS.get(name);
    if (
      sections ? await editsSections(store, file, sections) : LISTS.test(name) || REQUIREMENTS.test(file.path)
    ) edited.push(file.path);
  }
  return edited;
}
