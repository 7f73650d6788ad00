import type { Language, TestBlock } from "../language.ts";
import type { Assertion, Span, TestDefinition } from "../source.ts";
import { ancestors, attributesOf, descendants, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { tokensOf } from "../syntax/tokens.ts";
import { routineName } from "./definitions.ts";

const HOOK = /^(?:set_?up_?(?:class|module|method|function|suite|test)?$|before|TestMain)/i;

/** The tests and suites of a file, under each node that they are made of. */
export type TestBlocks = ReadonlyMap<Node, TestBlock>;

export function testBlocksOf(language: Language, { nodes }: Tree): TestBlocks {
  const blocks = new Map<Node, TestBlock>();
  for (const node of nodes) {
    const block = node.named ? language.testBlock(node) : undefined;
    block?.nodes.forEach((part) => blocks.set(part, block));
  }
  return blocks;
}

/** Innermost first. */
function blocksAround(blocks: TestBlocks, node: Node): TestBlock[] {
  return ancestors(node).flatMap((outer) => blocks.get(outer) ?? []);
}

export function testsOf(
  language: Language,
  tree: Tree,
  blocks: TestBlocks,
  assertions: ReadonlyMap<Node, Assertion>,
): Map<TestBlock, TestDefinition> {
  const all = [...new Set(blocks.values())];
  if (all.length === 0) return new Map();
  const skipping = skippers(language, tree, blocks);
  const hasFocus = all.some(({ focused }) => focused);
  return new Map(
    all.filter(({ isSuite }) => !isSuite).map((test) => {
      const [first = tree.root] = test.nodes;
      const suites = blocksAround(blocks, first).reverse();
      const inside = test.nodes.flatMap((node) => descendants(node));
      const title = new Set(tokensOf(test.titleNode));
      const names = [
        ...new Set(inside.filter((node) => node.role === "name" && !title.has(node)).map(({ text }) => text)),
      ];
      const levels = [...suites, test];
      return [test, {
        title: test.title,
        suites: [...suites.map(({ title }) => title), ...test.suite ? [test.suite] : []],
        start: first.line,
        end: test.nodes.at(-1)?.endLine ?? first.line,
        skipped: skipping.has(undefined) || levels.some((block) => block.skipped || skipping.has(block)) ||
          names.some((name) => skipping.has(name)) || (hasFocus && !levels.some(({ focused }) => focused)),
        tokens: test.nodes.flatMap(tokensOf).filter((token) => !title.has(token)).map(({ text }) => text),
        names,
        assertions: inside.flatMap((node) => assertions.get(node) ?? []),
      }];
    }),
  );
}

/** What holds a call that skips: a test or suite, a helper by its name, or the file as `undefined`. */
function skippers(
  language: Language,
  { nodes }: Tree,
  blocks: TestBlocks,
): Set<TestBlock | string | undefined> {
  return new Set(
    nodes.filter((node) => node.named && language.skips(node)).map((node) => {
      for (const outer of ancestors(node)) {
        if (blocks.has(outer)) return blocks.get(outer);
        const name = outer.role === "function" ? routineName(language, outer) : undefined;
        if (name && !HOOK.test(name)) return name;
      }
      return undefined;
    }),
  );
}

export function testRegionsOf(language: Language, { nodes }: Tree): Span[] {
  const regions: Span[] = [];
  for (const node of nodes) {
    if (node.named && node.endLine > (regions.at(-1)?.end ?? 0) && language.isTestRegion?.(node)) {
      regions.push({ start: (attributesOf(node)[0] ?? node).line, end: node.endLine });
    }
  }
  return regions;
}
