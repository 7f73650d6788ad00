import { isArid, onlyReports } from "./facts/arid.ts";
import { isStatement } from "./facts/lines.ts";
import { testRegionsOf } from "./facts/tests.ts";
import type { Language } from "./language.ts";
import { extensionOf, languageFor } from "./registry.ts";
import { bare, conditionOf, consequenceOf, resultsOf, statementsOf } from "./syntax/flow.ts";
import { ancestors, descendants, enclosing, field, type Node, parts, unwrap } from "./syntax/node.ts";
import { parse } from "./syntax/parse.ts";
import { isLiteral, textOf, tokensOf, unquote } from "./syntax/tokens.ts";

export interface Mutant {
  line: number;
  /** The line as it is and as mutated, with its indentation and without its line end. */
  before: string;
  after: string;
  /** The whole mutated file. */
  text: string;
}

/** A node, which must lie on one line, and what to write in its place. */
type Edit = [Node | undefined, string];
type Mutator = (node: Node, language: Language) => Edit | undefined;

const BOUNDARIES = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };
const OPPOSITES = {
  ...{ "<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "===": "!==", "!==": "===" },
  ...{ is: "is not", "is not": "is", in: "not in", "not in": "in" },
};
const CONNECTIVES = { "&&": "||", "||": "&&", and: "or", or: "and" };
const ARITHMETIC = {
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "//": "*",
  "%": "/",
  "**": "*",
  "//=": "*=",
  "+=": "-=",
  "-=": "+=",
  "*=": "/=",
  "/=": "*=",
};

const moveBoundary: Mutator = (node) => isClamp(node) ? undefined : swap(node, BOUNDARIES);

/** The most telling first. */
const MUTATORS: readonly Mutator[] = [
  (node) =>
    node.type === "binary_expression" && field(node, "operator")?.text === "in"
      ? undefined
      : swap(node, OPPOSITES),
  (node) => parts(node).some(({ text }) => /^let\b/.test(text)) ? undefined : swap(node, CONNECTIVES),
  negateCondition,
  (node) =>
    tokensOf(node.role === "binary" || /assignment/.test(node.type) ? node : undefined).some(({ role }) =>
        role === "string"
      )
      ? undefined
      : swap(node, ARITHMETIC),
  loosenPattern,
  changeResult,
  dropStatement,
  dropLabel,
  (node) =>
    node.role === "literal" && /^(?:binding|pair|unary)$/.test(node.parent?.role ?? "") &&
      node.field !== "key"
      ? changeLiteral(node)
      : undefined,
];

/**
 * What a mutant of a condition asks: whether the tests depend on it at all (`blunt`) or on its boundary (`plain`),
 * whether they try both its sides (`subtle`, which also tries defaults, bounds and conversions), or whether they need
 * a branch that leaves early (`forced`).
 */
export type Style = "blunt" | "plain" | "subtle" | "forced";

/** At most one mutant for each of `lines`, in order. None where the file does not parse. */
export async function mutantsOf(
  path: string,
  text: string,
  lines: ReadonlySet<number>,
  style: Style = "plain",
): Promise<Mutant[]> {
  const language = languageFor(path);
  const tree = language && await parse(language, extensionOf(path), text);
  if (!language || !tree) return [];
  const regions = testRegionsOf(language, tree);
  const open = new Set(
    [...lines].filter((line) => !regions.some(({ start, end }) => start <= line && line <= end)),
  );
  const isWanted = (node: Node): boolean => {
    for (let line = node.line; line <= node.endLine; line++) {
      if (open.has(line)) return node.named && !isArid(node, language);
    }
    return false;
  };
  const candidates = descendants(tree.root, isWanted).filter(isWanted);
  // The tree's offsets leave out a BOM and the CR of each CRLF, so edits are placed by line and column.
  const starts = [
    Number(text.startsWith("\uFEFF")),
    ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1),
  ];
  const plain = text.slice(starts[0]).replaceAll("\r\n", "\n");
  const mutants: Mutant[] = [];
  const forced: Mutator = (node) => forceCondition(node, language, style === "subtle" ? lines : undefined);
  const first = {
    blunt: [],
    plain: [moveBoundary],
    subtle: [moveBoundary, forced, changeDefault],
    forced: [forced, moveBoundary],
  }[style];
  for (const mutate of [...first, ...MUTATORS, ...style === "subtle" ? [dropConversion, changeBound] : []]) {
    for (const candidate of candidates) {
      const [node, replacement] = mutate(candidate, language) ?? [];
      if (!node || node.line !== node.endLine || replacement === node.text || !open.delete(node.line)) {
        continue;
      }
      const start = starts[node.line - 1] ?? 0;
      const before = text.slice(start, starts[node.line]).replace(/\r?\n$/, "");
      const column = node.from === 0 ? 0 : node.from - plain.lastIndexOf("\n", node.from - 1) - 1;
      const after = before.slice(0, column) + replacement + before.slice(column + node.text.length);
      mutants.push({
        line: node.line,
        before,
        after,
        text: text.slice(0, start) + after + text.slice(start + before.length),
      });
    }
  }
  return mutants.sort((a, b) => a.line - b.line);
}

function swap(node: Node, table: Readonly<Record<string, string>>): Edit | undefined {
  if (node.role !== "binary" && !/^(?:augmented|compound|operator)?_?assignment/.test(node.type)) {
    return undefined;
  }
  const operator = node.children.find(({ named, text }) => !named && Object.hasOwn(table, text));
  return operator && [operator, table[operator.text] ?? ""];
}

/** In `if (x < low) return low`, both branches give the same at the boundary, so no test could tell. */
function isClamp(comparison: Node): boolean {
  const branch = ancestors(comparison).find(({ role }) => role !== "wrapper");
  if (comparison.role !== "binary" || (branch?.role !== "if" && branch?.role !== "ternary")) return false;
  const result = textOf(statementsOf(consequenceOf(branch))[0]).replace(/^return |^[\w.]+ = |;$/g, "");
  return parts(comparison).some((side) => result === textOf(side) || result === `-${textOf(side)}`);
}

function negateCondition(node: Node, { spelling }: Language): Edit | undefined {
  const condition = plainCondition(node);
  return condition && [condition, spelling.not(condition.text)];
}

/**
 * Any test that passes through an `if` catches it being negated. So one that leaves early never does, and any other always
 * goes in. A body that is not among `lines` may never have run, which coverage already says.
 */
function forceCondition(node: Node, { spelling }: Language, lines?: ReadonlySet<number>): Edit | undefined {
  if (node.role !== "if" || field(node, "alternative") || node.type.startsWith("unless")) return undefined;
  const [condition, body] = [plainCondition(node), statementsOf(consequenceOf(node))];
  const last = body.at(-1);
  if (!condition || !last || !body.some(({ line }) => lines?.has(line) ?? true)) return undefined;
  const [never, always] = spelling.forcing ?? ["&& false", "|| true"];
  const leaves = /^(?:return|throw|raise|continue|break|next|panic)\b/.test(last.text);
  return [condition, `(${condition.text}) ${leaves ? never : always}`];
}

function plainCondition(node: Node): Node | undefined {
  const written = node.role === "if" || node.role === "ternary" ? conditionOf(node) : undefined;
  const condition = written?.role === "wrapper" && written.text.startsWith("(")
    ? parts(written).at(-1)
    : written;
  return condition && !/^let_|declaration/.test(condition.type) ? condition : undefined;
}

function changeResult(node: Node, { spelling }: Language): Edit | undefined {
  const routine = node.role === "return" || (isStatement(node) && !node.type.endsWith("statement"))
    ? enclosing(node, "function")
    : undefined;
  const isLast = !node.parent?.children[node.index + 1]?.named;
  if (!routine || (node.role !== "return" && !(isLast && resultsOf(routine).includes(node)))) {
    return undefined;
  }
  let value = node.role === "return" ? parts(node)[0] : node;
  if (value && /^(?:expression|argument)_list$/.test(value.type)) value = parts(value)[0];
  if (!value || /^(?:null|nil|None|undefined)$/.test(value.text)) return undefined;
  if (isLiteral(value)) return changeLiteral(value);
  if (spelling.nothing) return [value, spelling.nothing];
  const type = field(routine, "type", "result", "return_type")?.text ?? "";
  if (/^bool(?:ean)?$/.test(type)) return [value, spelling.not(value.text)];
  // The old value stays in use, or a strict compiler would object to its variables.
  if (field(routine, "declarator")?.type === "pointer_declarator") return undefined;
  if (/^(?:u?int\d*(?:_t)?|long|size_t|[iu](?:\d+|size))$/.test(type)) return [value, `(${value.text}) + 1`];
  if (/^(?:float\d*|double|f\d+)$/.test(type)) return [value, `-(${value.text})`];
  if (
    /^(?:std::)?string$/.test(type) ||
    (type === "String" && node.role === "return" && routine.type === "method_declaration")
  ) return [value, `(${value.text}) + "?"`];
  return type === "String" ? [value, "String::new()"] : undefined;
}

/** The number or truth value that stands in where none is given. */
function changeDefault(node: Node): Edit | undefined {
  const { parent } = node;
  if (node.role !== "literal" || !parent || parts(parent).at(-1) !== node || parts(parent).length < 2) {
    return undefined;
  }
  const isDefault =
    /^(?:(?:typed_)?default_parameter|(?:object_)?assignment_pattern|(?:required|optional|keyword)_parameter)$/
      .test(parent.type) ||
    (parent.role === "binary" && parent.children.some(({ text }) => /^(?:\?\?|\|\||or)$/.test(text))) ||
    (parent.role === "arguments" && /\.(?:get|fetch|getOrDefault)$/.test(calleeOf(parent)));
  return isDefault ? changeLiteral(node) : undefined;
}

function dropConversion(node: Node): Edit | undefined {
  const kept = node.role === "call" &&
    /^(.+)\.(?:to(?:Lower|Upper)Case|trim|lower|upper|strip|reverse|sort)\(\)$/.exec(node.text)?.[1];
  return kept && node.parent?.type !== "expression_statement" ? [node, kept] : undefined;
}

/** An end of a slice or a range. */
function changeBound(node: Node): Edit | undefined {
  const { parent } = node;
  const isBound = /^(?:slice|range)$/.test(parent?.type ?? "") ||
    (parent?.role === "arguments" && /(?:\.slice|\.substring|^range)$/.test(calleeOf(parent)));
  return node.role === "literal" && isBound ? changeLiteral(node) : undefined;
}

function calleeOf({ parent, from }: Node): string {
  return parent?.text.slice(0, from - parent.from).slice(-100) ?? "";
}

function loosenPattern(node: Node): Edit | undefined {
  return node.type === "regex"
    ? [node, node.text.replace(/^\/\^(?!\/)|(?<=[^\\/])\$\/(?=\w*$)/, "/")]
    : undefined;
}

/** A `case` that only falls through to the next. */
function dropLabel(node: Node): Edit | undefined {
  const isBare = node.role === "arm" && /^case .*:$/.test(node.text) &&
    /^(?:switch_case|case_statement)$/.test(node.type);
  return isBare ? [node, ""] : undefined;
}

function changeLiteral(node: Node): Edit | undefined {
  const { text } = node;
  const flipped = { true: "false", false: "true", True: "False", False: "True" }[text];
  if (typeof flipped === "string") return [node, flipped];
  if (/^(?:0|[1-9]\d{0,8})(?:\.\d+)?$/.test(text)) {
    return [
      node,
      text.replace(/^\d+/, (digits) => String(Number(digits) + 1)),
    ];
  }
  const isText = node.role === "string" && /^["']/.test(text) && !/char|rune/.test(node.type);
  return isText ? [node, unquote(text) === "" ? '"?"' : '""'] : undefined;
}

function dropStatement(statement: Node, { spelling }: Language): Edit | undefined {
  if (statement.parent?.role !== "block" || !enclosing(statement, "function")) return undefined;
  const node = unwrap(bare(statement));
  const isStore = node.role === "binding" && /^(?:member|index)$/.test(parts(node)[0]?.role ?? "");
  const isEffect = node.role === "call" || isStore ||
    /^(?:update_expression|(?:inc|dec)_statement)$/.test(node.type);
  // Without a last `throw`, a function that must return something does not build.
  const isGuard = node.role === "throw" && statement.parent.parent?.role === "if";
  if ((!isEffect && !isGuard) || onlyReports(node) || /^(?:super\b|panic|unreachable)/.test(node.text)) {
    return undefined;
  }
  const isValue = !spelling.nothing && !statement.type.endsWith("statement");
  return isValue ? undefined : [statement, spelling.without(statement.text)];
}
