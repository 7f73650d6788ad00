import { nearest } from "../core/nearest.ts";
import { firstWarnings } from "../config/settings.ts";
import { type Config, type HarnessSettings, harnessSettings, MODEL_CLASSES, word } from "../config/schema.ts";
import { escapeName } from "../core/plain_text.ts";
import { Refusal } from "../core/refusal.ts";
import { listNames } from "../core/wording.ts";
import type { Harness } from "./harness.ts";

/** A harness with the settings and the model that it runs with. */
export interface Agent {
  /** "name" or "name:model". */
  label: string;
  name: string;
  harness: Harness;
  settings: HarnessSettings;
  /** The literal that nox asks for; null leaves the choice to the harness. */
  model: string | null;
  modelClass: string | null;
  /** Of the whole prompt. */
  maxInputBytes: number;
  verifiedAgainst: string | null;
}

/** The built-in harnesses, then those that the configuration gives a `command`. */
export function harnessNames(config: Config, harnesses: readonly Harness[]): string[] {
  const builtIn = harnesses.filter(({ programs }) => programs.length > 0).map(({ name }) => name);
  const configured = Object.entries(config.harness).filter(([, { command }]) => command).map(([name]) =>
    name
  );
  return [...new Set([...builtIn, ...configured])];
}

/** Resolves "name" or "name:model", where the model is a literal or a class. */
export function resolveAgent(spec: string, config: Config, harnesses: readonly Harness[]): Agent {
  const [typed = "", ...rest] = spec.trim().split(":");
  const names = harnessNames(config, harnesses);
  const name = names.includes(typed)
    ? typed
    : names.find((name) => name.toLowerCase() === typed.toLowerCase());
  const settings = harnessSettings(config, name ?? typed);
  const harness = harnesses.find((each) =>
    settings.command ? each.programs.length === 0 : each.name === name
  );
  if (name === undefined || harness === undefined) {
    throw new Refusal(
      "unsupported",
      "bad-harness",
      `no harness is named "${escapeName(typed)}"`,
      `Choose one of: ${listNames(names, 50)}.`,
    );
  }
  const asked = rest.length > 0 ? modelWord(rest.join(":"), name) : undefined;
  const chosen = asked ?? settings.model_literal ?? settings.model;
  const modelClass = MODEL_CLASSES.find((each) => each === chosen) ?? null;
  checkPassthrough(name, harness, settings.passthrough);
  checkTools(name, harness, settings.tools_allowed ?? []);
  return {
    label: asked ? `${name}:${asked}` : name,
    name,
    harness,
    settings,
    model: (modelClass ? harness.models[modelClass] : chosen) ?? null,
    modelClass,
    maxInputBytes: settings.max_input_bytes ?? harness.maxInputBytes,
    verifiedAgainst: harness.verifiedAgainst,
  };
}

function modelWord(model: string, name: string): string {
  const { data } = word.safeParse(model);
  if (data !== undefined) return data;
  throw new Refusal(
    "invalid_config",
    "bad-model",
    `"${escapeName(model)}" is not a model's name`,
    `Give one word that does not start with -, or just ${name}.`,
  );
}

function checkPassthrough(name: string, { passthrough: allowed }: Harness, args: readonly string[]): void {
  for (let at = 0; at < args.length; at++) {
    const [flag = "", ...inline] = args[at]?.split("=") ?? [];
    const refuse = (cause: string): never => {
      const flags = listNames(Object.keys(allowed), 50);
      const hint = flags ? `It may hold only: ${flags}.` : "This harness takes none; remove the key.";
      throw new Refusal(
        "invalid_config",
        "bad-config",
        `harness.${name}.passthrough: ${escapeName(flag)} ${cause}`,
        hint,
      );
    };
    if (!Object.hasOwn(allowed, flag)) refuse("is not allowed");
    const needsValue = allowed[flag] === "value" && inline.length === 0;
    if (needsValue && (args[++at] ?? "-").startsWith("-")) refuse("needs a value");
  }
}

function checkTools(name: string, { tools }: Harness, asked: readonly string[]): void {
  const unknown = asked.filter((tool) => !tools.edit.includes(tool));
  if (unknown.length === 0) return;
  throw new Refusal(
    "invalid_config",
    "bad-config",
    `harness.${name}.tools_allowed may only narrow the harness's tools, and names ${listNames(unknown)}`,
    tools.edit.length > 0
      ? `Choose among: ${listNames(tools.edit, 50)}.`
      : "This harness has no list; remove the key.",
  );
}

/** The tables of settings whose names seem misspelled. Any other may be for a harness that only some of a team have. */
export function strayHarnessWarnings(config: Config, harnesses: readonly Harness[]): string[] {
  const names = harnessNames(config, harnesses);
  return firstWarnings(
    Object.keys(config.harness).filter((name) => !names.includes(name)).flatMap((name) => {
      const guess = nearest(name, names);
      return guess
        ? `[harness.${escapeName(name)}] names no harness, and was ignored; did you mean ${guess}?`
        : [];
    }),
  );
}
