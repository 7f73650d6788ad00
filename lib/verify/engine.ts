import { allFinished } from "../core/limiter.ts";
import type { Evidence } from "./evidence/evidence.ts";
import type { Gathered } from "./evidence/bench.ts";
import type { Gate } from "./gate.ts";
import type { Judgement } from "./judgement.ts";
import type { Policy, Row } from "./policy.ts";
import { type Ruling, settle, unreachedRow } from "./ruling.ts";
import type { Terms } from "./terms.ts";

/** Holds a change to a policy. Evidence is gathered only for the rows that are reached, and side by side. */
export async function judgeChange<Name extends string>(
  get: Gathered,
  policy: Policy<Name>,
): Promise<Ruling<Name>[]> {
  const rulings = new Map<Name, Promise<Ruling<Name>>>();
  const rule = async ({ name, gates, after = [] }: Row<Name>): Promise<Ruling<Name>> => {
    const earlier = await allFinished(after.map((each) => rulings.get(each)));
    return earlier.some((each) => each?.gate.status === "failed" || each?.gate.status === "not-reached")
      ? unreachedRow(name)
      : settle(name, await allFinished(gates.map((gate) => applyGate(gate, get, policy))), policy);
  };
  for (const row of policy.rows) rulings.set(row.name, rule(row));
  return await allFinished([...rulings.values()]);
}

export async function applyGate({ needs, judge }: Gate, get: Gathered, terms: Terms): Promise<Judgement> {
  const pieces = await allFinished(needs.map(async (kind) => [kind, await get(kind)]));
  return judge(Object.fromEntries(pieces) as Evidence, terms);
}
