import * as z from "zod";
import { oneLine } from "../core/plain_text.ts";
import { messageOf } from "../core/refusal.ts";

export const BLOCK_INFO = "gloss-findings";
export const ITEM_LIMITS = { items: 200, title: 200, where: 200, detail: 500 } as const;
export const ITEM_ID = /^[\w.-]{1,32}$/;

const MAX_TEXT = 8 * 1024 ** 2;
const MAX_PROBLEMS = 25;
const FENCE = /^ {0,3}(`{3,}|~{3,})(.*)$/s;
const VERDICT = /^[^\p{L}\p{N}]*VERDICT:[^\p{L}\p{N}]*(CLEAN|ISSUES)[^\p{L}\p{N}]*$/iu;

const item = z.object({
  id: z.string().regex(ITEM_ID, "must be 1 to 32 of A-Z, a-z, 0-9, '.', '_' and '-'"),
  kind: z.enum(["defect", "mismatch", "missing-risk", "simplification", "unproven"]),
  severity: z.enum(["major", "minor", "nit"]),
  basis: z.enum(["verified", "read"]),
  title: z.string().max(ITEM_LIMITS.title).regex(/\S/, "must not be blank"),
  where: z.string().max(ITEM_LIMITS.where).optional(),
  detail: z.string().max(ITEM_LIMITS.detail).optional(),
});

export type BlockItem = z.output<typeof item>;
export type BlockVerdict = "clean" | "issues";
type BlockReading = { items: BlockItem[]; verdict?: BlockVerdict } | { problems: string[] };

/** The last `gloss-findings` block of a report and its VERDICT line. Undefined when there is no such block. */
export function readFindingsBlock(text: string): BlockReading | undefined {
  if (text.length > MAX_TEXT) return { problems: [`the report is over ${MAX_TEXT} characters`] };
  const lines = text.split(/\r?\n/);
  const block = lastBlock(lines);
  if (block === undefined) return undefined;
  if (!block.closed) return { problems: [`the ${BLOCK_INFO} block is never closed`] };
  const reading = readItems(block.lines.join("\n"));
  const verdict = verdictOf(lines);
  return "items" in reading && verdict ? { ...reading, verdict } : reading;
}

function lastBlock(lines: readonly string[]): { lines: string[]; closed: boolean } | undefined {
  let last: { lines: string[]; closed: boolean } | undefined;
  let open: { fence: string; block?: typeof last } | undefined;
  for (const line of lines) {
    const [, fence = "", rest = ""] = FENCE.exec(line) ?? [];
    if (open === undefined) {
      if (fence === "" || (fence.startsWith("`") && rest.includes("`"))) continue;
      const isBlock = fence.startsWith("`") && rest.trim() === BLOCK_INFO;
      open = isBlock ? { fence, block: last = { lines: [], closed: false } } : { fence };
    } else if (fence.startsWith(open.fence) && /^[ \t]*$/.test(rest)) {
      if (open.block) open.block.closed = true;
      open = undefined;
    } else open.block?.lines.push(line);
  }
  return last;
}

function readItems(json: string): BlockReading {
  const refuse = (problem: string): BlockReading => ({ problems: [`the ${BLOCK_INFO} block ${problem}`] });
  if (json.trim() === "") return refuse("is empty; write [] for no findings");
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    return refuse(`is not JSON: ${oneLine(messageOf(error), 200)}`);
  }
  if (!Array.isArray(value)) return refuse("is not a JSON array");
  if (value.length > ITEM_LIMITS.items) return refuse(`has over ${ITEM_LIMITS.items} items`);

  const { data: items = [], error } = z.array(item).safeParse(value);
  const invalid = (error?.issues ?? []).map(({ path: [at, ...field], message }) =>
    `${[`item ${Number(at) + 1}`, ...field].join(" ")}: ${oneLine(message, 200)}`
  );
  const repeated = items.flatMap(({ id }, at) =>
    items.findIndex((other) => other.id === id) < at ? [`item ${at + 1} id: "${id}" is used twice`] : []
  );
  const problems = [...invalid, ...repeated].slice(0, MAX_PROBLEMS);
  return problems.length > 0 ? { problems } : { items };
}

function verdictOf(lines: readonly string[]): BlockVerdict | undefined {
  const word = lines.filter((line) => line.trim() !== "").slice(-3)
    .map((line) => VERDICT.exec(line)?.[1]).findLast(Boolean);
  return word === undefined ? undefined : word.toLowerCase() === "clean" ? "clean" : "issues";
}
