import { decodeText } from "../../core/decode_text.ts";
import { treePath } from "../../core/paths.ts";
import { escapeName } from "../../core/plain_text.ts";
import { messageOf, Refusal } from "../../core/refusal.ts";
import { byteSize } from "../../core/wording.ts";
import type { Change } from "../../git/change.ts";
import { isCredentialFile } from "../../git/credential_files.ts";
import { glossMaterial } from "../../gloss/material.ts";
import { readUserFile } from "../../process/read_user_file.ts";
import type { Context } from "../../workspace/context.ts";
import { type EvidenceFile, readEvidenceFiles } from "./evidence_files.ts";
import type { ReviewOptions } from "../options.ts";
import { STAGES } from "./stages.ts";

const MAX_TEXT_BYTES = 128 * 1024;

/** The texts that reviewers get beside the change itself. */
export interface Briefing {
  rules?: string;
  gloss?: string;
  /** A gloss of the change could not be read, or did not fit. */
  lacksGloss: boolean;
  claims?: string;
  /** The project's own commands, where a stage asks for something to run. */
  checks?: string;
  evidence: EvidenceFile[];
  warnings: string[];
}

export async function readBriefing(
  context: Context,
  change: Change,
  options: ReviewOptions,
): Promise<Briefing> {
  const wantsAccount = options.stages.some((name) => STAGES[name].account !== "blind");
  const evidence = await readEvidenceFiles(options.evidence ?? []);
  const claims = options.claims === undefined ? undefined : await readClaims(options.claims);
  const gloss = wantsAccount && change.kind !== "plan" ? await glossMaterial(context, change) : undefined;
  const warnings = [...gloss?.warnings ?? []];
  if (claims !== undefined && !wantsAccount) warnings.push("--claims was not checked; add --stage honesty");
  const rules = await readRules(context, change).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.reason !== "invalid_config") throw error;
    warnings.push(`reviewers got no rules: ${messageOf(error)}`);
    return undefined;
  });
  const asksForCode = change.kind !== "plan" && options.stages.some((name) => STAGES[name].asksFor);
  // It knows every test runner, so it is loaded only now, while the checkout is written.
  const checks = asksForCode
    ? await (await import("./checks_note.ts")).checksNote(context, change)
    : undefined;
  const lacksGloss = gloss?.isWhole === false;
  return { rules, gloss: gloss?.text || undefined, lacksGloss, claims, checks, evidence, warnings };
}

async function readClaims(path: string): Promise<string> {
  const text = await readUserFile("--claims", path, MAX_TEXT_BYTES);
  if (text.trim() !== "") return text;
  throw new Refusal(
    "invalid_config",
    "bad-input",
    `--claims ${escapeName(path)} is empty`,
    "Write the author's account in it.",
  );
}

/** From the base, so that a change cannot write the rules it is judged by. */
async function readRules({ config, workspace }: Context, change: Change): Promise<string | undefined> {
  const { rules } = config.review;
  if (rules === undefined) return undefined;
  const name = `[review] rules = "${escapeName(rules)}"`;
  const path = treePath(rules);
  const base = (change.kind === "plan" ? change.tip : null) ?? change.base.tree;
  const bytes = path && !isCredentialFile(path) &&
    await workspace.store.readFile(base, path, MAX_TEXT_BYTES + 1);
  if (!bytes) {
    throw new Refusal(
      "invalid_config",
      "bad-config",
      `${name} is not a document in the base`,
      "Commit it there first.",
    );
  }
  if (bytes.length <= MAX_TEXT_BYTES) return decodeText(bytes, name);
  throw new Refusal(
    "invalid_config",
    "file-too-large",
    `${name} is over ${byteSize(MAX_TEXT_BYTES)}`,
    "Shorten it.",
  );
}
