import type { Language, TestBlock } from "../language.ts";
import type { Assertion, Routine, TestDefinition } from "../source.ts";
import { bindingsOf, parametersOf } from "../syntax/bindings.ts";
import { chainOf, endsChain } from "../syntax/chain.ts";
import { isLogging, resultsOf, valueOf } from "../syntax/flow.ts";
import { descendants, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { spell } from "../syntax/tokens.ts";
import { CheckReader, isFailure } from "./checks.ts";
import { routineName } from "./definitions.ts";
import { tablesOf } from "./tables.ts";
import type { TestBlocks } from "./tests.ts";

const CHECKER = /^_?(?!(?:expect|assertThat)$)(?:assert|expect|check|verify|should|RUN_TEST$)/i;

interface Known {
  blocks: TestBlocks;
  tests: ReadonlyMap<TestBlock, TestDefinition>;
  assertions: ReadonlyMap<Node, Assertion>;
}

/** A routine while its file is walked. */
interface Draft {
  routine: Routine;
  node: Node;
  /** Assertions and failures. */
  failing: Node[];
  /** The calls that stand as statements, with the name of each. */
  steps: [Node, string][];
}

export function routinesOf(language: Language, tree: Tree, known: Known): Routine[] {
  const owners = new Map<Node, Draft>();
  const drafts = draftsOf(language, tree, known, owners);
  const checkers = new Set(
    drafts.filter(({ routine, failing }) => routine.kind !== "file" && failing.length > 0).map((
      { routine },
    ) => routine.name),
  );
  const reader = new CheckReader(language, known.assertions);
  const checking = new Set<Node>();
  for (const { routine, node, failing, steps } of drafts) {
    const calls = steps.filter(([, name]) => checkers.has(name) || CHECKER.test(name));
    const isBare = routine.kind === "test" && failing.length + calls.length === 0;
    const checks = [...failing, ...(isBare ? steps : calls).map(([call]) => call)].sort((a, b) =>
      a.from - b.from
    );
    routine.checks = checks.map((check) => reader.read(check, node, isBare));
    routine.calls = [...new Set(routine.calls)];
    for (const check of checks) {
      for (let next: Node | undefined = check; next && !checking.has(next); next = next.parent) {
        checking.add(next);
      }
    }
  }
  for (const [node, table] of tablesOf(tree, checking)) {
    (owners.get(node) ?? owners.get(node.parent ?? node))?.routine.tables.push(table);
  }
  return drafts.map(({ routine }) => routine);
}

function draftsOf(
  language: Language,
  { root }: Tree,
  { blocks, tests, assertions }: Known,
  owners: Map<Node, Draft>,
): Draft[] {
  const drafts = new Map<TestBlock | Node, Draft>();
  const open = (
    key: TestBlock | Node,
    node: Node,
    fields: Pick<Routine, "kind" | "name"> & Partial<Routine>,
  ): Draft => {
    const empty = {
      suites: [],
      skipped: false,
      checks: [],
      calls: [],
      tables: [],
      fakes: [],
      alwaysAgrees: null,
    };
    const draft = drafts.get(key) ??
      { routine: { ...empty, line: node.line, ...fields }, node, failing: [], steps: [] };
    drafts.set(key, draft);
    draft.node = node;
    return draft;
  };
  const visit = (node: Node, outer: Draft, isInCheck: boolean): void => {
    const block = blocks.get(node);
    const test = block && tests.get(block);
    const name = node.role === "function" && !test ? routineName(language, node) : undefined;
    let draft = outer;
    if (block && test) {
      draft = open(block, node, {
        kind: "test",
        name: test.title,
        suites: test.suites,
        skipped: test.skipped,
      });
    } else if (name && outer.routine.kind === "file") {
      draft = open(node, node, { kind: "helper", name, alwaysAgrees: alwaysAgrees(node, name) });
    }
    if (node.role === "list" || node.role === "call" || node.role === "attribute") owners.set(node, draft);

    const faked = [
      ...language.fakes?.(node) ?? [],
      ...name && isStandIn(node) ? [name] : [],
      ...reassigned(node),
    ];
    outer.routine.fakes.push(...faked.map((name) => ({ name, line: node.line })));
    const fails = assertions.has(node) || (!isInCheck && isFailure(node));
    if (fails) draft.failing.push(node);
    else if (node.role === "call" && !block && !isLogging(node) && !language.skips(node)) {
      const called = chainOf(node).at(-1)?.name ?? "";
      draft.routine.calls.push(called);
      const isStep = !isInCheck && endsChain(node) && standsAlone(node) &&
        !descendants(node).some((inner) => inner !== node && (assertions.has(inner) || blocks.has(inner)));
      if (isStep) draft.steps.push([node, called]);
    }
    if (isLogging(node)) return;
    for (const child of node.children) {
      if (child.named) visit(child, draft, isInCheck || fails);
    }
  };
  visit(root, open(root, root, { kind: "file", name: "" }), false);
  return [...drafts.values()];
}

function standsAlone({ parent }: Node): boolean {
  if (parent?.role === "wrapper") return standsAlone(parent);
  return parent?.role === "block" || parent?.type === "expression_statement";
}

function alwaysAgrees(routine: Node, name: string): boolean | null {
  const success = name === "main"
    ? /^(?:0|EXIT_SUCCESS)$/
    : /^true$|(?:\|\||\bor) true$|^true (?:\|\||or\b)/i;
  const results = resultsOf(routine).map((result) => spell(valueOf(result)));
  return results.length === 0 ? null : results.every((result) => success.test(result));
}

/** A function that calls on nothing of the project, so that it can only stand in for it. */
function isStandIn(routine: Node): boolean {
  const parameters = parametersOf(routine);
  return descendants(field(routine, "body") ?? routine).every((node) =>
    node.role !== "call" || parameters.includes(chainOf(node)[0]?.name ?? "") ||
    node.text.startsWith("Math.")
  );
}

/** `calc.add = Mock(...)`. */
function reassigned(node: Node): string[] {
  return bindingsOf(node).filter(({ value }) =>
    /^(?:(?:\w+\.)?(?:Magic|Async)?Mock|(?:jest|vi|mock)\.fn|sinon\.stub)\(/.test(value.text)
  )
    .map(({ name }) => name.text.replace(/^.*\./, ""));
}
