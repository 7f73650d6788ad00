import { detectChecks } from "../../checks/detect_checks.ts";
import { maskCredentials } from "../../core/credentials.ts";
import { quoteData } from "../../core/fence.ts";
import type { Change } from "../../git/change.ts";
import type { FileChange } from "../../git/store.ts";
import { isManifest } from "../../languages/manifests.ts";
import { isTestPath, languageOf } from "../../languages/paths.ts";
import type { Context } from "../../workspace/context.ts";

const MAX_COMMAND = 1000;

function mayBringTests({ path, before }: FileChange): boolean {
  return before === null || languageOf(path) === undefined || isTestPath(path) || isManifest(path);
}

/** How the project runs its tests, which shows a reviewer how its code is loaded. The change's own word comes last. */
export async function checksNote(context: Context, { base, head, files }: Change): Promise<string> {
  const { setup, test: known } = await detectChecks(context, base.tree);
  const test = known ?? (files.some(mayBringTests) ? (await detectChecks(context, head.tree)).test : null);
  const quoted = (label: string, command: string): string =>
    quoteData(label, maskCredentials(command).slice(0, MAX_COMMAND));
  return [
    test ? quoted("The project's test command", test) : "nox found no test command for this project.",
    ...setup ? [quoted("What nox runs first in each fresh checkout", setup)] : [],
  ].join("\n\n");
}
