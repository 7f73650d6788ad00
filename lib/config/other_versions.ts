// The versions of the repository's file that are not in force for a change, but will be once it is merged.
import { escapeName } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import type { Change } from "../git/change.ts";
import type { Store } from "../git/store.ts";
import { committedConfig, CONFIG_NAME } from "./repository_file.ts";
import { firstWarnings, parseSettings, problemWith } from "./settings.ts";

export async function otherVersions(store: Store, change: Change): Promise<string[]> {
  return [...await ofDestination(store, change), ...await ofChange(store, change)];
}

async function ofDestination(store: Store, { base, destination, files }: Change): Promise<string[]> {
  if (!destination || !base.commit || destination.commit === base.commit) return [];
  const listed = (commit: string): Promise<string> => store.git.text(["ls-tree", commit, "--", CONFIG_NAME]);
  const [then, now] = await Promise.all([listed(base.commit), listed(destination.commit)]);
  // A destination that has the change's own version has merged it.
  const own = files.find(({ path }) => path === CONFIG_NAME)?.after?.id;
  if (then === now || (own && now.includes(own))) return [];
  return [
    `${
      escapeName(destination.name)
    } has changed ${CONFIG_NAME} since this change left it, and the older checks and ` +
    "waivers are the ones in force; merge or rebase to be judged by the new",
  ];
}

async function ofChange(store: Store, { head, files }: Change): Promise<string[]> {
  if (!files.some(({ path, before, after }) => path === CONFIG_NAME && before && after)) return [];
  const name = `the change's ${CONFIG_NAME}`;
  try {
    const { settings } = parseSettings((await committedConfig(store, head.tree))?.text ?? "", name);
    const problems = settings.flatMap((setting) => problemWith(setting) ?? []);
    return firstWarnings(
      problems.map((problem) => `${name}: ${problem}, so that will be ignored once it is merged`),
    );
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason !== "invalid_config") throw error;
    return [`all of ${name} will be ignored once it is merged: ${error.message}`];
  }
}
