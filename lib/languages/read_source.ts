import { assertionOf } from "./facts/assertions.ts";
import { definitionsOf } from "./facts/definitions.ts";
import { equalsEverythingOf, looseEqualityOf } from "./facts/equality.ts";
import { armSpans, codeLines, statementSpans } from "./facts/lines.ts";
import { routinesOf } from "./facts/routines.ts";
import { fixedEffectsOf } from "./facts/fixed_effects.ts";
import { fixedResultsOf, ignoringInput } from "./facts/fixed_results.ts";
import { fixedTermsOf } from "./facts/fixed_terms.ts";
import { silencersOf } from "./facts/silencers.ts";
import { singledOutBy } from "./facts/singled_out.ts";
import { specialCasesOf } from "./facts/special_cases.ts";
import { disarmersOf, exitsOf, quitsOf, runnerProbesOf } from "./facts/tampering.ts";
import { testBlocksOf, testRegionsOf, testsOf } from "./facts/tests.ts";
import type { Language } from "./language.ts";
import { isTestPath } from "./paths.ts";
import { extensionOf, languageFor } from "./registry.ts";
import type { Assertion, Source, Suppression } from "./source.ts";
import { contains, field, type Node } from "./syntax/node.ts";
import { parse, type Tree } from "./syntax/parse.ts";

/** Undefined when the file has no grammar, does not parse or is too large. Such a file is never harmless. */
export async function readSource(path: string, text: string): Promise<Source | undefined> {
  const language = languageFor(path);
  const tree = language && await parse(language, extensionOf(path), text);
  if (!language || !tree) return undefined;
  const named = tree.nodes.filter((node) => node.named);
  const definitions = definitionsOf(language, tree);
  const own = new Set(definitions.map(({ name }) => name));
  const assertions = new Map<Node, Assertion>();
  for (const node of named) {
    const claim = language.claim(node);
    if (!claim) continue;
    // The name of a file's own `assertArray` says nothing sure about its arguments.
    const isOwn = node.role === "call" && own.has(field(node, "function", "name", "method")?.text ?? "") &&
      !/^(?:assert_?)?(?:|ok|true|eq|equals?)$/i.test(claim.matcher);
    assertions.set(node, assertionOf(node, isOwn ? { ...claim, matcher: "other" } : claim));
  }
  const blocks = testBlocksOf(language, tree);
  const lines = codeLines(language, tree, text);
  const tests = testsOf(language, tree, blocks, assertions);
  const testRegions = testRegionsOf(language, tree);
  const isSource = ({ line }: { line: number }): boolean =>
    !testRegions.some(({ start, end }) => start <= line && line <= end);
  const runnerProbes = runnerProbesOf(language, tree, lines).filter(isSource);
  return {
    lines,
    statements: statementSpans(tree),
    arms: armSpans(tree),
    runnable: named.some(executes) || (tree.isRough && /\) \{/.test(lines.filter(Boolean).join(" "))),
    suppressions: suppressionsOf(language, tree),
    testRegions,
    definitions,
    imports: [...new Set(named.flatMap((node) => language.imports(node)))],
    tests: [...tests.values()],
    assertions: [...assertions.values()],
    routines: routinesOf(language, tree, { blocks, tests, assertions }).filter((routine) =>
      testRegions.length === 0 || isTestPath(path) || !isSource(routine)
    ),
    specialCases: specialCasesOf(language, tree).filter(isSource),
    singledOut: singledOutBy(language, tree).filter(isSource),
    fixedResults: fixedResultsOf(language, tree).filter(isSource),
    fixedEffects: fixedEffectsOf(language, tree).filter(isSource),
    fixedTerms: fixedTermsOf(tree).filter(isSource),
    ignoringInput: ignoringInput(language, tree),
    runnerProbes,
    equalsEverything: equalsEverythingOf(language, tree, lines).filter(isSource),
    looseEquality: looseEqualityOf(language, tree).filter(isSource),
    disarmers: disarmersOf(lines),
    silencers: silencersOf(tree, lines).filter(isSource),
    exits: exitsOf(language, tree, runnerProbes).filter(isSource),
    quits: quitsOf(language, tree).filter(isSource),
  };
}

function executes(node: Node): boolean {
  if (node.role === "function") return field(node, "body") !== undefined;
  return /^(?:call|if|ternary|switch|loop|try|throw)$/.test(node.role ?? "");
}

function suppressionsOf(language: Language, { nodes, comments }: Tree): Suppression[] {
  // A decorator's text takes in a comment at the end of its line.
  const attributes = nodes.filter((node) =>
    node.role === "attribute" && !comments.some((each) => contains(node, each))
  );
  return [...comments, ...attributes].flatMap((node) =>
    node.text.split("\n").flatMap((text, offset) =>
      (["lint", "types", "coverage"] as const).filter((of) => language.suppressions[of]?.test(text))
        .map((of) => ({ line: node.line + offset, text: text.trim(), of }))
    )
  ).sort((a, b) => a.line - b.line);
}
