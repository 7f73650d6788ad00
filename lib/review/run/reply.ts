import * as z from "zod";
import { CONFIDENCES, type Finding, KINDS, type Mutation, SEVERITIES } from "../../core/finding.ts";
import { oneLine } from "../../core/plain_text.ts";
import { count, listNames } from "../../core/wording.ts";
import { readFindingsBlock } from "../../gloss/findings_block.ts";
import { findJson, strictSchema } from "../../turn/reply/reply_json.ts";
import type { Reading, ReplyFormat } from "../../turn/turn.ts";
import { maskText } from "../findings/mask_finding.ts";
import type { Verdict } from "../report.ts";
import {
  askedReproduction,
  command,
  edit,
  fix,
  optionalText,
  readAs,
  reproduction,
  text,
  VERDICTS,
  word,
} from "./reply_fields.ts";
import { severityNamed } from "./severity.ts";

const MAX_FINDINGS = 200;
const MAX_MUTATIONS = 50;
const A_FINDING = /"findings"\s*:\s*\[\s*\{\s*"/;

/** A finding as a reviewer states it. */
export type Claim =
  & Pick<
    Finding,
    | "severity"
    | "confidence"
    | "title"
    | "body"
    | "file"
    | "line_start"
    | "line_end"
    | "quote"
    | "recommendation"
    | "reproduction"
    | "fix"
  >
  & { kind: Finding["kind"] | null };

export interface Reply {
  verdict: Verdict;
  summary: string;
  findings: Claim[];
  mutations: Mutation[];
  /** What nox left out of it or had to guess, each worded to follow the run's name. */
  warnings: string[];
}

/** The shape that harnesses are asked to produce. */
const asked = z.object({
  verdict: z.enum(VERDICTS),
  summary: z.string(),
  findings: z.array(z.object({
    severity: z.enum(SEVERITIES),
    title: z.string(),
    body: z.string().optional(),
    kind: z.enum(KINDS).optional(),
    confidence: z.enum(CONFIDENCES).optional(),
    file: z.string().optional(),
    line_start: z.int().optional(),
    line_end: z.int().optional(),
    quote: z.string().optional(),
    recommendation: z.string().optional(),
    reproduction: askedReproduction.optional(),
    fix: z.array(edit).optional(),
  })),
  mutations: z.array(z.object({ test: z.string(), command: z.string(), ...edit.shape })).optional(),
});

// What is accepted is looser than what is asked for: a slip in a minor field should not cost a finding.
const line = z.coerce.number().int().positive().nullable().catch(null);

const claim = z.object({
  severity: text.transform((value) => oneLine(value.toLowerCase(), 40)),
  title: text.transform((value) => oneLine(value, 300)).pipe(z.string().min(1, "must not be blank")),
  body: optionalText.transform((value) => value ?? ""),
  kind: word.pipe(z.enum(KINDS)).nullable().catch(null),
  confidence: word.pipe(z.enum(CONFIDENCES)).catch("medium"),
  file: z.string().nullish().transform((value) => value ? maskText(value) : null),
  line_start: line,
  line_end: line,
  quote: optionalText,
  recommendation: optionalText,
  reproduction,
  fix,
});

const stated = z.object({
  verdict: word.pipe(z.enum(VERDICTS)),
  summary: text,
  findings: z.array(claim),
  mutations: z.array(
    z.object({ test: optionalText.transform((value) => oneLine(value ?? "", 300)), command, ...edit.shape }),
  ).nullish().transform((items) => items ?? []),
});

const accepted = stated.transform(settled);

/** The review has been paid for, so an excess or an odd word costs only itself. */
function settled({ findings, mutations, ...rest }: z.output<typeof stated>): Reply {
  const unknown = new Set(findings.map(({ severity }) => severity).filter((word) => !severityNamed(word)));
  const claims = findings.map((claim) => ({ ...claim, severity: severityNamed(claim.severity) ?? "block" }));
  const rank = ({ severity }: Claim): number => SEVERITIES.indexOf(severity);
  const kept = new Set(claims.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_FINDINGS));
  const warnings = [
    unknown.size > 0 &&
    `gave a severity that nox does not know (${
      listNames([...unknown].map((word) => `"${word}"`), 5)
    }), which counts as block`,
    claims.length > MAX_FINDINGS &&
    `made ${claims.length} findings; the ${MAX_FINDINGS} most severe are kept and ${
      claims.length - MAX_FINDINGS
    } left out`,
    mutations.length > MAX_MUTATIONS &&
    `proposed ${count(mutations.length, "mutation")}; only the first ${MAX_MUTATIONS} are run`,
  ];
  return {
    ...rest,
    findings: claims.filter((claim) => kept.has(claim)),
    mutations: mutations.slice(0, MAX_MUTATIONS),
    warnings: warnings.filter((warning) => warning !== false),
  };
}

export function reviewReply(): ReplyFormat<Reply> {
  return {
    schema: strictSchema(asked),
    read(answer, refused = ""): Reading<Reply> {
      const reading = readReply(answer);
      if ("problems" in reading || reading.value.findings.length > 0) return reading;
      if (A_FINDING.test(refused)) {
        return { problems: ["its corrected reply has none of the findings of its first"] };
      }
      if (A_FINDING.test(answer)) {
        reading.value.warnings.push(
          "wrote findings before its last answer, which has none; `raw` in --json has them",
        );
      }
      return reading;
    },
    exact: true,
    repairs: 1,
    reminder:
      'Reply with one JSON object that has "verdict" ("approve" or "needs-attention"), "summary" and ' +
      '"findings", each finding with at least a "severity" and a "title". Change only what the problems ' +
      "require: keep every finding, add none, and never say that you ran something you did not. " +
      'If your reply was no finished review, say so and use "needs-attention".',
  };
}

/** Reads bare or fenced JSON, or prose that ends in a `gloss-findings` block. */
export function readReply(answer: string): Reading<Reply> {
  const block = readFindingsBlock(answer);
  if (block && "problems" in block) return block;
  if (!block) return readAs(accepted, findJson(answer));
  const later = findJson(answer.slice(answer.lastIndexOf("`gloss-findings")));
  return readAs(accepted, stated.safeParse(later).success ? later : blockAsReply(answer, block));
}

type Block = Extract<ReturnType<typeof readFindingsBlock>, { items: unknown }>;

function blockAsReply(answer: string, { items, verdict }: Block): unknown {
  return {
    verdict: verdict === "issues" ||
        (verdict === undefined && (items.length > 0 || /^\W*VERDICT:\W*ISSUES/im.test(answer)))
      ? "needs-attention"
      : "approve",
    summary: answer.slice(0, answer.lastIndexOf("\n", answer.lastIndexOf("`gloss-findings")) + 1),
    findings: items.map(({ severity, kind, title, detail, where }) => {
      const [, file, line_start, line_end] = /^(.*?)(?::(\d+)(?:-(\d+))?(?::\d+)?)?$/s.exec(where ?? "") ??
        [];
      const confidence = kind === "unproven" ? "low" : "medium";
      return {
        severity,
        kind,
        confidence,
        title,
        body: detail,
        file,
        line_start,
        line_end,
      };
    }),
  };
}
