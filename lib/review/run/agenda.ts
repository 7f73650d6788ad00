import { Buffer } from "node:buffer";
import type { StageName } from "../../config/schema.ts";
import { sha256 } from "../../core/digest.ts";
import type { Finding } from "../../core/finding.ts";
import { allFinished } from "../../core/limiter.ts";
import { once } from "../../core/once.ts";
import { escapeName } from "../../core/plain_text.ts";
import { Refusal } from "../../core/refusal.ts";
import { VERSION } from "../../core/version.ts";
import { byteSize } from "../../core/wording.ts";
import type { Change } from "../../git/change.ts";
import { diffSize, type FileDiff } from "../../git/diff.ts";
import { withDeadline } from "../../process/host.ts";
import { harnessSandbox, requireCodeCanRun } from "../../process/sandbox.ts";
import type { Agent } from "../../turn/agent.ts";
import { promptBytes } from "../../turn/prompt_file.ts";
import type { Prompt } from "../../turn/turn.ts";
import type { Context } from "../../workspace/context.ts";
import { agentTree } from "../../workspace/withhold.ts";
import { runLabel } from "../assemble_report.ts";
import { type Briefing, readBriefing } from "../prompt/briefing.ts";
import type { Setting } from "../prompt/instructions.ts";
import { completenessFindings, splitFinding } from "../findings/nox_findings.ts";
import { idleGlobWarnings, select } from "../narrow/selection.ts";
import { DEFAULT_MAX_SUGGESTIONS, longestClockMs, type ReviewOptions } from "../options.ts";
import type { LedgerEntry } from "../findings/ledger.ts";
import { earlierNote } from "../prompt/earlier_note.ts";
import { handOver } from "../prompt/handed_over.ts";
import { RUNTIME_NOTE_BYTES, runtimeNote } from "../prompt/runtime_note.ts";
import { diffFence, fullPrompt, promptHead } from "../prompt/prompt.ts";
import { type Part, splitDiff } from "../prompt/split_diff.ts";
import { STAGES } from "../prompt/stages.ts";
import { isHandedOver, type Material, prepareMaterial, SOURCE_NAME } from "../prompt/material.ts";
import type { SharedCheckout } from "./checkout.ts";

/** Room in a prompt for what surrounds the diff and is not in the head: the closing, and where lockfiles are. */
const FRAME_BYTES = 1024;

export interface AgendaRun {
  number: number;
  stage: StageName;
  agent: Agent;
  part: number;
  parts: number;
  label: string;
  prompt: Prompt;
  /** What precedes the diff in it. */
  head: string;
}

/** A review worked out in full, before any agent runs. */
export interface Agenda {
  material: Material;
  options: ReviewOptions;
  execute: boolean;
  /** This shard's runs. */
  runs: AgendaRun[];
  /** The stages that are to check the author's account, and do not get all of it. */
  underinformed: StageName[];
  attachments: string[];
  findings: Finding[];
  warnings: string[];
  /** Equal for two reviews, on any machine, that ask the same reviewers the same of the same change. */
  key: string;
  /** When planning began, on `performance.now()`. It counts against every run's wall clock. */
  started: number;
}

/** With `checkout`, that is begun at once. */
export async function drawUpAgenda(
  context: Context,
  change: Change,
  options: ReviewOptions,
  { ledger = [], checkout }: { ledger?: readonly LedgerEntry[]; checkout?: SharedCheckout } = {},
): Promise<Agenda> {
  const started = performance.now();
  const { config, host, workspace } = context;
  const selection = select(change, options.only, options.unreviewed);
  const setting = settingOf(context, change, options);
  const store = workspace.store.until(withDeadline(host.signal, longestClockMs(options)));
  const { execute } = setting;
  const trees = once(async () => {
    const [base, head] = await allFinished([
      agentTree(store, change.base.tree, execute),
      agentTree(store, change.head.tree, execute),
    ]);
    return { base, head };
  });
  checkout?.begin({ change, trees, options, execute, started });
  const { base, head } = await trees();
  const preparing = prepareMaterial(store, { change, selection, base, head }, {
    keepLinks: execute,
    showAgentFiles: options.showAgentFiles ?? false,
    quoteRecords: options.quoteRecords ?? true,
    maxBytes: config.review.max_prompt_bytes,
  });
  const [briefing, material, handed, leftOut] = await allFinished([
    readBriefing(context, change, options),
    preparing,
    preparing.then((material) => handOver(context, material)),
    change.warnings(),
  ]);
  const { stages, warnings } = stagesToRun(options.stages, briefing);
  const pasted = material.diff.filter((file) => !file.binary && !isHandedOver(file));
  // These differ between machines and between one review and the next, so they stay out of the key.
  const earlier = await earlierNote(context, change, ledger);
  const runtimes = briefing.checks === undefined ? "" : runtimeNote(context, change);
  const fence = diffFence(pasted);

  const findings = completenessFindings(material);
  const runs: AgendaRun[] = [];
  const splits: number[][] = [];
  const heads = stages.map((stage) => ({
    stage,
    head: promptHead(stage, { material, briefing, options, setting }),
  }));
  for (const { stage, head } of material.diff.length > 0 ? heads : []) {
    const overhead = Buffer.byteLength(head) + 2 * fence.length + FRAME_BYTES + handed.allowance +
      RUNTIME_NOTE_BYTES;
    const opening = head + runtimes + handed.note;
    for (const agent of options.agents) {
      // Shards must split alike whatever their ledgers hold, so they tell of earlier findings only where it fits.
      const reserved = options.shard
        ? 0
        : Math.min(Buffer.byteLength(earlier), Math.floor(agent.maxInputBytes / 10));
      const parts = partsFor(agent, pasted, overhead + reserved, config.review.max_parts);
      if (parts.length > 1) findings.push(splitFinding(agent.label, stage, parts.length));
      // Elsewhere the ledger moves the cuts, and one call sees all the parts.
      if (options.shard && parts.length > 1) {
        splits.push(parts.map((part) => promptBytes(fullPrompt("", fence, part, 1, 1))));
      }
      parts.forEach((part, index) => {
        const promptWith = (notes: string): Prompt =>
          fullPrompt(opening + notes, fence, part, index + 1, parts.length);
        const informed = promptWith(earlier);
        runs.push({
          number: runs.length + 1,
          stage,
          agent,
          part: index + 1,
          parts: parts.length,
          label: runLabel({ stage, reviewer: agent.label, part: index + 1, parts: parts.length }),
          prompt: promptBytes(informed) <= agent.maxInputBytes ? informed : promptWith(""),
          head: opening,
        });
      });
    }
  }
  const { index = 1, count = 1 } = options.shard ?? {};
  const asked = runs.map(({ label, agent }) => [label, agent.model, agent.settings.effort]);
  const switches = [options.history ?? false, options.replay ?? true, options.secondTry ?? true];
  const part = selection.narrowed ? [selection.files] : [];
  return {
    material,
    options,
    execute,
    runs: runs.filter(({ number }) => (number - 1) % count === index - 1),
    underinformed: stages.filter((stage) => briefing.lacksGloss && STAGES[stage].account === "required"),
    attachments: handed.folders,
    findings,
    warnings: [
      ...leftOut,
      ...sourceAsPlanWarnings(change),
      ...idleGlobWarnings(change, options.only),
      ...options.unreviewed?.warnings ?? [],
      ...briefing.warnings,
      ...warnings,
    ],
    key: sha256(
      JSON.stringify([VERSION, change.base, change.head, heads, asked, switches, ...part, ...splits]),
    ),
    started,
  };
}

function sourceAsPlanWarnings({ kind, label, files }: Change): string[] {
  if (kind !== "plan" || !files.some(({ path }) => SOURCE_NAME.test(path) && !/\.html$/i.test(path))) {
    return [];
  }
  return [
    `${escapeName(label)} looks like source, but --path reviews it as a plan: whole, and with no proofs. ` +
    "To review the edits to some files, use --only <glob>",
  ];
}

function settingOf({ config, sandbox }: Context, change: Change, options: ReviewOptions): Setting {
  const { browser, network, allow_domains } = config.sandbox;
  const runningStage = options.stages.find((name) => STAGES[name].runsCode);
  const cause = options.execute
    ? "--execute"
    : browser
    ? "--browser"
    : runningStage && `the ${runningStage} stage`;
  if (cause) requireCodeCanRun(harnessSandbox(sandbox), cause);
  return {
    isPlan: change.kind === "plan",
    withCode: change.withCode ?? false,
    execute: cause !== undefined,
    browser,
    network: network ? "open" : allow_domains,
    maxSuggestions: options.max ?? DEFAULT_MAX_SUGGESTIONS,
  };
}

function stagesToRun(
  asked: readonly StageName[],
  { gloss, claims }: Briefing,
): { stages: StageName[]; warnings: string[] } {
  const stages = asked.filter((name) =>
    STAGES[name].account !== "required" || (gloss ?? claims) !== undefined
  );
  if (stages.length === asked.length) return { stages, warnings: [] };
  const cause = "honesty was skipped: the change has no gloss and no --claims file was given";
  if (stages.length > 0) return { stages, warnings: [cause] };
  throw new Refusal(
    "invalid_config",
    "bad-option",
    `nothing to review, as ${cause}`,
    "Pass --claims <file>, or choose another stage.",
  );
}

function partsFor(agent: Agent, files: readonly FileDiff[], overhead: number, maxParts: number): Part[] {
  const limit = `${agent.label} takes ${byteSize(agent.maxInputBytes)} at once (max_input_bytes)`;
  if (overhead >= agent.maxInputBytes) {
    throw new Refusal(
      "invalid_config",
      "change-too-large",
      `${limit}, and the instructions and file list alone are ${byteSize(overhead)}`,
      "Review a narrower target, pass less evidence, or raise that key.",
    );
  }
  const parts = splitDiff(files, agent.maxInputBytes - overhead);
  if (parts.length <= maxParts) return parts;
  throw new Refusal(
    "invalid_config",
    "change-too-large",
    `the diff is ${
      byteSize(diffSize(files))
    } and ${limit}, which needs ${parts.length} runs; [review] max_parts is ${maxParts}`,
    "nox never trims a diff: review a narrower target, or raise max_parts in your own nox.toml.",
  );
}
