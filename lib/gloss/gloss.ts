import * as z from "zod";
import { oneLine } from "../core/plain_text.ts";

export const MAX_GLOSS_BYTES = 1024 ** 2;
export const MAX_HUNKS = 10_000;
const NEWEST_FORMAT = 4;

const texts = z.array(z.string());
const line = z.int().nonnegative();

const storedHunk = z.object({
  id: z.string(),
  file: z.string(),
  oldStart: line,
  oldLines: line,
  newStart: line,
  newLines: line,
  hash: z.string().optional(),
});

// The graded words are plain strings here: a wrong one is the reviewer's to see, not a reason to hide the gloss.
const group = z.object({
  id: z.string(),
  intent: z.string(),
  necessity: z.string(),
  serves: z.union([z.string().transform((one) => [one]), texts]),
  removal_impact: z.string(),
  hunks: texts,
  evidence: z.string().optional(),
  impact: z.string().optional(),
  impact_reason: z.string().optional(),
  notes: z.string().optional(),
});

const gloss = z.object({
  gloss: z.int().positive(),
  carried_from: z.unknown().optional(),
  hunks: z.array(storedHunk),
  annotation: z.object({
    task: z.string(),
    summary: z.string().optional(),
    risks: texts.default([]),
    alternatives: z.array(z.object({ option: z.string(), rejected_because: z.string() })).default([]),
    attention: z.object({
      level: z.string(),
      focus: texts.optional(),
      reasons: z.unknown().optional(),
      override_reason: z.string().optional(),
    }).optional(),
    groups: z.array(group).refine(
      (groups) => groups.flatMap(({ hunks }) => hunks).length <= MAX_HUNKS,
      `cite over ${MAX_HUNKS} hunks`,
    ),
  }),
});

/** An author's account of why each part of a commit exists. Anyone who can push may have written it. */
export type Gloss = z.output<typeof gloss>;
export type Annotation = Gloss["annotation"];
export type Group = z.output<typeof group>;
export type StoredHunk = z.output<typeof storedHunk>;

/** `problem` completes the sentence "The gloss …". */
export function parseGloss(note: Uint8Array): { gloss: Gloss } | { problem: string } {
  if (note.length > MAX_GLOSS_BYTES) return { problem: "is over 1 MiB" };
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(note));
  } catch {
    return { problem: "is not one JSON document (a squash can leave two in one note)" };
  }
  const format = gloss.pick({ gloss: true }).safeParse(value).data?.gloss ?? 0;
  if (format > NEWEST_FORMAT) {
    return { problem: `has format ${format}, and this nox reads up to ${NEWEST_FORMAT}` };
  }
  const { data, error } = gloss.safeParse(value);
  if (data) return { gloss: data };
  const [issue] = error?.issues ?? [];
  return { problem: `is malformed (${oneLine(`${issue?.path.join(".")}: ${issue?.message}`, 200)})` };
}
