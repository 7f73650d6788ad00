import type { Routine } from "../source.ts";
import { bindingsOf, boundValue } from "../syntax/bindings.ts";
import { argumentsOf, chainOf, dotted } from "../syntax/chain.ts";
import { attributesOf, descendants, enclosing, field, type Node, parts } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { literalsOf, textOf, tokensOf } from "../syntax/tokens.ts";
import { loopHead } from "./checks.ts";

type Table = Routine["tables"][0];

const LIST_MAKER = /^(?:(?:List|Set|Stream)\.of|Arrays\.asList|vec|GENERATE|(?:testing\.)?Values)$/;
const GIVES_ROWS =
  /^(?:(?:test|it|describe)\.(?:\w+\.)?(?:each|for)|(?:\w+\.)*(?:parametrize|expand|fixture)|INSTANTIATE_\w+)$/;
const ROW_ATTRIBUTE = /^#\[(?:case|test_case)\b/;

/** The lists of cases in a file, each under its node. `checking` has every node that holds a check or a test. */
export function tablesOf({ nodes }: Tree, checking: ReadonlySet<Node>): Map<Node, Table> {
  const tables = new Map<Node, Table>();
  const add = (node: Node, name: string, rows: readonly Node[]): void => {
    const isCsv = /^@CsvSource\b/.test(enclosing(node, "attribute")?.text ?? "");
    const read = rows.map((row) => {
      const literals = literalsOf(tokensOf(row));
      return { text: textOf(row), literals: isCsv ? literals.flatMap(cellsOf) : literals };
    });
    tables.set(node, { name, line: node.line, rows: read });
  };
  const search = (source: Node, name: string): void => {
    const own = rowsOf(source);
    if (own) return add(source, name, own);
    for (const node of descendants(source, (inner) => !rowsOf(inner) && inner.role !== "function")) {
      const rows = rowsOf(node);
      if (rows) add(node, name, rows);
      const value = node.role === "name" && !name ? boundValue(node.text, node) : undefined;
      if (value && !tables.has(value) && value.role !== "function") search(value, node.text);
    }
  };
  for (const node of nodes) {
    if (checking.has(node)) {
      loopHead(node)?.filter(({ field }) => field !== "left" && field !== "pattern").forEach((head) =>
        search(head, "")
      );
      const cases = attributesOf(node).filter(({ text }) => ROW_ATTRIBUTE.test(text));
      if (cases[0]) add(cases[0], "", cases);
    }
    if (node.role === "attribute" && /^@\w+Source\b/.test(node.text)) search(node, "");
    if (node.role === "call" && /^(?:GENERATE\(|Stream\.of\(\s*(?:Arguments|arguments))/.test(node.text)) {
      search(node, "");
    }
    if (node.role === "call" && GIVES_ROWS.test(field(node, "function")?.text ?? "")) {
      const given = argumentsOf(node).filter(({ text }) => !/^ids\b/.test(text));
      const [first] = given;
      if (first?.type === "template_string") {
        const rows = first.text.slice(1, -1).trim().split("\n").slice(1).map((row) => ({
          text: row.replace(/\s+/g, " ").trim(),
          literals: [],
        }));
        tables.set(first, { name: "", line: first.line, rows });
      } else {given.slice(/parametrize/.test(field(node, "function")?.text ?? "") ? 1 : 0).forEach((rows) =>
          search(rows, "")
        );}
    }
    for (const { name, value } of bindingsOf(node)) {
      if (/(?:cases|vectors)$/i.test(name.text)) search(value, name.text);
    }
  }
  return tables;
}

/** The values in one string of JUnit's `@CsvSource`, which quotes with apostrophes. */
function cellsOf(row: string): string[] {
  return (row.slice(1, -1).match(/'[^']*'|[^,\s][^,]*/g) ?? []).map((cell) => cell.trim()).map((cell) => {
    if (/^-?\d+(?:\.\d+)?$/.test(cell)) return String(Number(cell));
    return /^(?:true|false)$/.test(cell) ? cell : `"${cell.replace(/^'(.*)'$/, "$1")}"`;
  });
}

function rowsOf(node: Node): Node[] | undefined {
  if (node.role === "list") return parts(node);
  return node.role === "call" && LIST_MAKER.test(dotted(chainOf(node))) ? argumentsOf(node) : undefined;
}
