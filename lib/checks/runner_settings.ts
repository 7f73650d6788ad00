import { basename } from "node:path";
import type { FileChange, Store } from "../git/store.ts";
import type { Checks } from "./results.ts";
import { editsSections, MAX_MANIFEST_BYTES } from "./sections.ts";
import { isTestPath } from "./test_paths.ts";

/** Files that decide, all through, which tests run and what is measured. */
const TEST_SETTINGS =
  /^(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|(?:site|user)customize\.py|\.coveragerc|(?:GNUm|[Mm])akefile|[Jj]ustfile|(?:jest|vitest|vite|ava|karma|playwright)\.(?:config|workspace|projects|setup|conf)\..+|node\.config\.json|\.(?:mocha|nyc|c8|tap)rc(?:\..+)?|phpunit\.xml(?:\.dist)?|\.rspec|nextest\.toml|go\.work)$/s;

const LINT_SETTINGS =
  /^(?:eslint\.config\..+|\.eslintrc(?:\..+)?|\.eslintignore|biome\.jsonc?|\.oxlintrc\.json|\.?ruff\.toml|\.flake8|\.?pylintrc|\.golangci\..+|\.?clippy\.toml)$/s;

/** Manifests, in which only some sections are about the checks. */
const SECTIONS = new Map([
  ["package.json", /^(?:scripts\.(?:pre|post)?(?:test|lint).*|jest|vitest|mocha|ava|tap|c8|nyc|eslintConfig)$/s],
  ["deno.json", /^(?:tasks\.(?:test|lint).*|test|lint|exclude)$/s],
  ["deno.jsonc", /^(?:tasks\.(?:test|lint).*|test|lint|exclude)$/s],
  ["pyproject.toml", /^tool\.(?:pytest|coverage|ruff|tox)$/],
  ["Cargo.toml", /^(?:test|lints|(?:lib|bin\.\d+)\.(?:test|doctest|harness)|package\.autotests)$/],
]);

/** Whether a path is, by its name alone, a file of test or lint settings. Manifests are judged by their content. */
export function isRunnerSettingsFile(path: string): boolean {
  const name = basename(path);
  return TEST_SETTINGS.test(name) || LINT_SETTINGS.test(name) || path === "nox.toml" ||
    /(?:^|\/)\.cargo\/config(?:\.toml)?$/.test(path);
}

export function isLintSettingsFile(path: string): boolean {
  return LINT_SETTINGS.test(basename(path));
}

/** The changed files that alter how checks run: settings, those sections of manifests, and scripts that a check starts. */
export async function runnerSettingsEdits(
  store: Store,
  files: readonly FileChange[],
  checks: Checks,
): Promise<string[]> {
  const started = startedScripts(checks);
  const edited: string[] = [];
  for (const file of files) {
    if (started.has(file.path) || await editsSettings(store, file)) edited.push(file.path);
  }
  return edited;
}

async function editsSettings(store: Store, file: FileChange): Promise<boolean> {
  const name = basename(file.path);
  const sections = SECTIONS.get(name);
  if (sections) return !isTestPath(file.path) && await editsSections(store, file, sections);
  if (name !== "setup.cfg") return isRunnerSettingsFile(file.path);
  const [before, after] = await Promise.all([file.before, file.after].map(async (side) => {
    const text = new TextDecoder().decode(side ? await store.readBlob(side.id, MAX_MANIFEST_BYTES) : undefined);
    return text.split(/^(?=\[)/m).filter((section) => /^\[(?:tool:pytest|coverage:|flake8)/.test(section)).join("");
  }));
  return before !== after;
}

/** The paths that a command runs as a program or hands to a shell, such as `./run-tests.sh`. */
function startedScripts({ setup, lint, test }: Checks): Set<string> {
  const starts = /(?:^|[;&|(])\s*(?:\w+=\S*\s+)*(?:(?:ba|z|da)?sh\s+(?:-\w+\s+)*)?(?:\.\/)?([\w./-]+)/g;
  return new Set([setup, lint, test].flatMap((command) => [...(command ?? "").matchAll(starts)].map(([, path]) => path ?? "")));
}
