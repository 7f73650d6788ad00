import { dirname, join } from "node:path";
import { escapeName } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import type { Change } from "../git/change.ts";
import { findCommit, shortId } from "../git/revisions.ts";
import { matcher } from "../core/globs.ts";
import type { Store, TreeObject } from "../git/store.ts";
import { unlessMissing } from "../process/files.ts";
import type { Environment } from "../process/host.ts";
import { readUserFile } from "../process/read_user_file.ts";
import { configDirectory, stateDirectory } from "./directories.ts";
import { otherVersions } from "./other_versions.ts";
import {
  committedConfig,
  CONFIG_NAME,
  type ConfigFile,
  configOnDisk,
  MAX_CONFIG_BYTES,
} from "./repository_file.ts";
import { type Config, configSchema } from "./schema.ts";
import {
  asTables,
  firstWarnings,
  parseSettings,
  problemWith,
  type Setting,
  settingName,
} from "./settings.ts";
import { isTrusted } from "./trust.ts";
import { ceilingExceeded, needsSandbox, needsTrust } from "./untrusted.ts";
import { isWaivers } from "./waivers.ts";

/** One file's part in the configuration. */
export interface Layer {
  /** The file's path, with the commit if it was read from one. */
  source: string;
  trusted: boolean;
  /** The commit to name to `nox trust`, where the file on disk is another version. */
  ref?: string;
  /** Those in force: valid, and not dropped for want of trust. */
  settings: Setting[];
}

export interface LoadedConfig {
  /** The user's file, then the repository's. */
  layers: Layer[];
  warnings: string[];
}

/** Reads both files. The repository's comes from the base of `change`, or from HEAD when there is no change. */
export async function loadConfig(env: Environment, store?: Store, change?: Change): Promise<LoadedConfig> {
  const warnings: string[] = [];
  const layers = await userLayer(env, store?.repository.root, warnings);
  try {
    const usersOwn = layers.flatMap(({ settings }) => settings);
    for (const layer of store ? await repositoryLayer(env, store, change, warnings) : []) {
      layers.push(layer.trusted ? layer : withoutRaisedBudgets(layer, usersOwn, warnings));
    }
  } catch (error) {
    // A branch must not be able to block its own review with a broken file.
    if (!(error instanceof Refusal) || error.reason !== "invalid_config") throw error;
    warnings.push(`the repository's ${CONFIG_NAME} was ignored: ${error.message}`);
  }
  if (store && change) warnings.push(...await otherVersions(store, change));
  return { layers, warnings };
}

export function mergeLayers(env: Environment, layers: readonly Layer[]): Config {
  const config = configSchema.parse(asTables(layers.flatMap(({ settings }) => settings)), { jitless: true });
  config.sandbox.read = config.sandbox.read.map((path) => path.replace(/^~/, () => env.HOME ?? ""));
  return config;
}

/** The configuration for commands that run unconfined, where a repository's own check commands need trust. */
export function withoutUntrustedChecks({ layers, warnings }: LoadedConfig): LoadedConfig {
  const said = [...warnings];
  const kept = layers.map((layer) =>
    layer.trusted ? layer : drop(layer, needsSandbox, "outside the sandbox ", said)
  );
  return { layers: kept, warnings: said };
}

async function userLayer(env: Environment, root: string | undefined, warnings: string[]): Promise<Layer[]> {
  const path = join(configDirectory(env, root), CONFIG_NAME);
  if (!await unlessMissing(Deno.stat(path))) return [];
  const source = escapeName(path);
  const parsed = parseSettings(await readUserFile("the configuration", path, MAX_CONFIG_BYTES), source);
  const problem = parsed.settings.map(problemWith).find(Boolean);
  if (problem) {
    throw new Refusal("invalid_config", "bad-config", `${source}: ${problem}`, "Correct or remove that key.");
  }
  warnings.push(...parsed.warnings);
  return [{ source, trusted: true, settings: parsed.settings }];
}

async function repositoryLayer(
  env: Environment,
  store: Store,
  change: Change | undefined,
  warnings: string[],
): Promise<Layer[]> {
  const { root, git } = store.repository;
  const trusts = ({ path, text }: ConfigFile): Promise<boolean> =>
    isTrusted(stateDirectory(env, root), path, text);
  const commit = change
    ? (change.kind === "plan" ? change.tip : change.base.commit)
    : await findCommit(store.repository, "HEAD");
  const edited = change?.files.some(({ path }) => path === CONFIG_NAME) ?? false;

  let file = commit ? await committedConfig(store, commit) : undefined;
  const source = file && commit ? `${CONFIG_NAME} at ${shortId(commit)}` : undefined;
  if (file && edited) {
    warnings.push(`the change edits ${CONFIG_NAME}; the base's version is the one in force`);
  }
  file ??= await configOnDisk(root);
  if (file && !source && dirname(file.path) === root && !await trusts(file)) {
    if (await git.text(["ls-files", "--", CONFIG_NAME]) !== "") {
      warnings.push(
        `${CONFIG_NAME} is not in the base of the change, so it was ignored; \`nox trust\` lets it apply, but for its waivers, which the base must have`,
      );
      file = await configOnDisk(dirname(root));
    }
  }
  if (file === undefined) return [];

  const name = source ?? escapeName(file.path);
  const parsed = parseSettings(file.text, name);
  warnings.push(...parsed.warnings);
  let layer: Layer = { source: name, trusted: await trusts(file), settings: parsed.settings };
  if (source && commit && edited) layer.ref = shortId(commit);
  if (!source && layer.settings.some(isWaivers)) {
    warnings.push(`${name}: [[waive]] was ignored: waivers count only once they are in the base of a change`);
    layer.settings = layer.settings.filter((setting) => !isWaivers(setting));
  }
  if (!layer.trusted) {
    // An untracked file is the user's own, but whoever wrote the change could have written it too.
    const isChanges = !source &&
      (edited || (dirname(file.path) === root && await newlyIgnoresConfig(store, change)));
    const decidesChecks = (setting: Setting): boolean => isChanges && setting.path[0] === "checks";
    layer = drop(layer, (setting) => needsTrust(setting) || decidesChecks(setting), "", warnings);
  }
  const problems: string[] = [];
  const settings = layer.settings.filter((setting) => {
    const problem = problemWith(setting);
    if (problem) problems.push(`${name}: ${problem}, so it was ignored`);
    return problem === undefined;
  });
  warnings.push(...firstWarnings(problems));
  return [{ ...layer, settings }];
}

async function newlyIgnoresConfig(store: Store, change: Change | undefined): Promise<boolean> {
  const { before, after } = change?.files.find(({ path }) => path === ".gitignore") ?? {};
  const ignores = async (version?: TreeObject | null): Promise<boolean> => {
    const text = version ? new TextDecoder().decode(await store.readBlob(version.id, MAX_CONFIG_BYTES)) : "";
    return matcher(text.split("\n").map((line) => line.trim().replace(/^\//, "")).filter(Boolean))(
      CONFIG_NAME,
    );
  };
  return await ignores(after) && !await ignores(before);
}

/** The checks that a tree's own file names. They judge nothing, and show how later changes will be tested. */
export async function checksIn(store: Store, tree: string): Promise<Config["checks"] | undefined> {
  try {
    const file = await committedConfig(store, tree);
    const settings = file &&
      parseSettings(file.text, CONFIG_NAME).settings.filter((each) => !problemWith(each));
    return settings && mergeLayers({}, [{ source: CONFIG_NAME, trusted: false, settings }]).checks;
  } catch (error) {
    if (error instanceof Refusal && error.reason === "invalid_config") return undefined;
    throw error;
  }
}

/** A budget that is too high is cut to its ceiling, which is as near as the file may come to what it asks. */
function withoutRaisedBudgets(layer: Layer, usersOwn: readonly Setting[], warnings: string[]): Layer {
  const raised: string[] = [];
  const settings = layer.settings.flatMap((setting) => {
    const ceiling = ceilingExceeded(setting, usersOwn);
    if (ceiling === undefined) return [setting];
    raised.push(`${settingName(setting)} to ${ceiling}`);
    const isUsers = usersOwn.some((own) => settingName(own) === settingName(setting));
    return isUsers ? [] : [{ ...setting, value: ceiling }];
  });
  if (raised.length > 0) {
    warnings.push(
      `${layer.source}: held ${
        listNames(raised, 30)
      }, since an untrusted file may lower a budget but not raise it; ` +
        trustAdvice(layer),
    );
  }
  return { ...layer, settings };
}

function trustAdvice({ ref }: Layer): string {
  return `read the file, then run \`nox trust${ref ? ` --ref ${ref}` : ""}\``;
}

function drop(layer: Layer, test: (setting: Setting) => boolean, where: string, warnings: string[]): Layer {
  const dropped = layer.settings.filter(test).map(settingName);
  if (dropped.length > 0) {
    warnings.push(
      `${layer.source}: ignored ${listNames(dropped, 30)}, which ${where}only a trusted file may set; ${
        trustAdvice(layer)
      }`,
    );
  }
  return { ...layer, settings: layer.settings.filter((setting) => !test(setting)) };
}
