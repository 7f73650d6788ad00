import { join, resolve } from "node:path";
import { homeDirectory } from "../../config/directories.ts";
import { Refusal } from "../../core/refusal.ts";
import { type Client, clientFolder, CLIENTS, settingsPath } from "../../hooks/clients.ts";
import { excludeFromGit } from "../../hooks/exclude_from_git.ts";
import { hookPlaces, installPrePush, removePrePush } from "../../hooks/pre_push.ts";
import { installSkill, removeSkill } from "../../hooks/skill.ts";
import { installStopHook, removeStopHook } from "../../hooks/stop_hook.ts";
import { type App, builtInHarnesses, repositoryOf } from "../app.ts";
import { hookOutlook } from "./hook_outlook.ts";
import { type HookFlags, hookLine, lastingSelf } from "./options.ts";

// Each returns the lines that say what it did: none if there was nothing to undo.

export async function setUpSkill(
  app: App,
  flags: { project?: boolean; dir?: string; undo?: boolean },
): Promise<string[]> {
  const { env } = app.host;
  const repository = flags.project ? await repositoryOf(app) : undefined;
  const homes = flags.dir ? [resolve(flags.dir)] : [
    join(clientFolder("claude", env, repository), "skills"),
    join(repository?.root ?? homeDirectory(env), ".agents/skills"),
  ];
  if (flags.undo) return await removeSkill(homes);
  return await installSkill(homes, lastingSelf(app.host), builtInHarnesses(app));
}

export async function setUpPrePush(app: App, flags: HookFlags & { undo?: boolean }): Promise<string[]> {
  const repository = await repositoryOf(app);
  if (flags.undo) return await removePrePush(repository);
  const places = await hookPlaces(repository);
  const needsChecks = !places.every(({ isShared }) => isShared);
  const { steps, obstacle } = await hookOutlook(app, flags, { inRepository: true, needsChecks });
  if (obstacle !== undefined) {
    const cause = `the hook was not installed, since it would stop every push: ${obstacle}`;
    throw new Refusal("invalid_config", "bad-config", cause, "Then run this again.");
  }
  return [
    ...await installPrePush(repository, places, hookLine(lastingSelf(app.host), "pre-push", flags)),
    steps,
  ];
}

export async function setUpStopHook(
  app: App,
  flags: HookFlags & { client: Client; user?: boolean; undo?: boolean },
): Promise<string[]> {
  const repository = flags.user ? undefined : await repositoryOf(app);
  const path = settingsPath(flags.client, app.host.env, repository);
  const outlook = flags.undo
    ? undefined
    : await hookOutlook(app, flags, { inRepository: !flags.user, needsChecks: true });
  const said = outlook === undefined ? await removeStopHook(path) : [
    ...await installStopHook(path, hookLine(lastingSelf(app.host), "stop", flags)),
    outlook.steps,
    // It stops nobody for that, and the agent may be about to write the first test.
    ...outlook.obstacle === undefined ? [] : [`As things are it will say "not checked": ${outlook.obstacle}`],
    CLIENTS[flags.client].nextStep,
  ];
  if (repository === undefined) return said;
  if (await repository.git.text(["ls-files", "--", path]) === "") await excludeFromGit(repository, path);
  else if (!flags.undo) {
    said.push("git tracks that file, and it now names this machine's nox: do not commit it as it is.");
  }
  return said;
}
