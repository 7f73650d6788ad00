import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { type Finding, PROOF_STATUSES, type SecondTry } from "../../core/finding.ts";
import { oneLine } from "../../core/plain_text.ts";
import type { Prover } from "../../replay/prover.ts";
import { findJson, strictSchema } from "../../turn/reply/reply_json.ts";
import type { ReplyFormat } from "../../turn/turn.ts";
import {
  askedReproduction,
  edit,
  fix,
  optionalText,
  readAs,
  reproduction,
  VERDICTS,
  word,
} from "./reply_fields.ts";

const asked = z.object({
  verdict: z.enum(VERDICTS),
  findings: z.array(z.object({
    id: z.string(),
    withdrawn: z.string().optional(),
    reproduction: askedReproduction.optional(),
    fix: z.array(edit).optional(),
  })),
});

// A whole review is accepted too, its findings known by their titles: a script may have no other answer.
const accepted = z.object({
  verdict: word.pipe(z.enum(VERDICTS)).nullable().catch(null),
  findings: z.array(z.object({
    id: optionalText.catch(null),
    title: optionalText.catch(null),
    withdrawn: z.union([z.literal(true).transform(() => "no reason was given"), optionalText]).catch(null),
    reproduction: reproduction.catch(null),
    fix,
  })),
});

/** A model that is held to a string for `withdrawn` may say no in it. */
const DENIAL = /^(?:false|no|none|null|n\/a|not withdrawn)(?:$|\s*[,.:;!(—–]|\s+-)/i;

export type SecondReply = z.output<typeof accepted>;

export function secondReply(): ReplyFormat<SecondReply> {
  return {
    schema: strictSchema(asked),
    read: (answer) => readAs(accepted, findJson(answer)),
    exact: true,
    repairs: 0,
    reminder: "",
  };
}

/**
 * The findings that were sent back, as the reviewer's answer leaves them. Only an explicit withdrawal, or a
 * reproduction that fares no worse, changes one: silence, a repeat and a failed turn all leave it as it was.
 */
export async function afterSecondTry(
  prover: Prover,
  sent: readonly Finding[],
  reply: SecondReply | undefined,
): Promise<Finding[]> {
  const answers = reply?.findings ?? [];
  const isOnly = (title: string): boolean =>
    sent.filter((finding) => finding.title === title).length === 1 &&
    answers.filter((answer) => oneLine(answer.title ?? "", 300) === title).length === 1;
  const revised: Finding[] = [];
  for (const finding of sent) {
    const answer = answers.find(({ id }) => id === finding.id) ??
      answers.find(({ title }) => oneLine(title ?? "", 300) === finding.title && isOnly(finding.title));
    revised.push(await revise(prover, finding, answer));
  }
  return revised;
}

async function revise(
  prover: Prover,
  finding: Finding,
  answer: SecondReply["findings"][number] | undefined,
): Promise<Finding> {
  const first = finding.proof?.status ?? "could-not-run";
  const ending = (
    result: SecondTry["result"],
    detail: string | null,
    changes?: Partial<Finding>,
  ): Finding => ({
    ...finding,
    ...changes,
    second_try: { first, result, detail: detail && oneLine(detail, 1000) },
  });
  if (answer?.withdrawn && !DENIAL.test(answer.withdrawn.trim())) {
    return ending("withdrawn", answer.withdrawn, { withdrawn: true });
  }
  const reproduction = answer?.reproduction;
  if (!reproduction || isDeepStrictEqual(reproduction, finding.reproduction)) {
    return ending("unchanged", null);
  }

  const fix = answer.fix ?? finding.fix;
  const { proof } = await prover.prove(reproduction, fix);
  return PROOF_STATUSES.indexOf(proof.status) > PROOF_STATUSES.indexOf(first)
    ? ending("unchanged", `a new reproduction ended ${proof.status}, so the first stands`)
    : ending("replaced", null, { reproduction, fix, proof });
}
