import type { Finding } from "../core/finding.ts";
import { plainText, tailOf } from "../core/plain_text.ts";
import { attribution, proofLine, proofSides } from "./review_wording.ts";

const MAX_TAIL = 1500;

/** All but a finding's title, as plain text. Outside text is indented, so that it cannot pass for a label. */
export function findingText(finding: Finding): string {
  const { id, body, recommendation, proof } = finding;
  return [
    ...indented(body),
    ...(recommendation ? ["Recommendation:", ...indented(recommendation)] : []),
    ...(proof === null ? [] : [
      `Proof: ${proofLine(proof)}`,
      ...indented(`$ ${proof.command}`),
      ...proofSides(proof).flatMap(({ caption, output }) => [caption, ...indented(tailOf(output, MAX_TAIL))]),
    ]),
    `Finding ${id}: ${attribution(finding)}`,
  ].join("\n");
}

function indented(text: string): string[] {
  return text.trim() === "" ? [] : plainText(text).trimEnd().split("\n").map((line) => `  ${line}`);
}
