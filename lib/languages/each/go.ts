import type { Claim, Language, TestBlock } from "../language.ts";
import { boundValue } from "../syntax/bindings.ts";
import { chainOf, dotted, endsChain } from "../syntax/chain.ts";
import { descendants, field, type Node, parts } from "../syntax/node.ts";
import { textOf, unquote } from "../syntax/tokens.ts";

const FAILS = /^(?:t|tt|tb|b|f|\w+\.T\(\)|\w+\.t)\.(?:Errorf?|Fatalf?|Fail|FailNow)\(/;
const EXPECTED_FIRST =
  /^(?:Not)?(?:Equal(?!Error)|Exactly|Same|InDelta|InEpsilon|IsType|JSONEq|YAMLEq|Regexp)/;
/** The comment that says what an example must print. */
export const EXAMPLE_OUTPUT = /^\s*\/[/*]\s*(?:unordered )?output:/i;

export const go: Language = {
  name: "go",
  grammars: { go: ["tree-sitter-go/tree-sitter-go.wasm"] },
  testPath: /_test\.go$|(?:^|\/)testutils?\//,
  roles: {
    arguments: "argument_list parameter_list",
    arm: "expression_case default_case type_case communication_case",
    binary: "binary_expression",
    binding: "short_var_declaration assignment_statement var_spec const_spec",
    block: "source_file block statement_list",
    call: "call_expression",
    comment: "comment",
    function: "function_declaration method_declaration func_literal",
    if: "if_statement",
    import: "import_spec",
    index: "index_expression slice_expression",
    list: "literal_value",
    literal: "int_literal float_literal true false nil",
    loop: "for_statement",
    member: "selector_expression",
    name: "identifier field_identifier type_identifier package_identifier",
    pair: "keyed_element",
    return: "return_statement",
    string: "interpreted_string_literal raw_string_literal rune_literal",
    switch: "expression_switch_statement type_switch_statement select_statement",
    type: "type_spec type_alias",
    unary: "unary_expression",
    wrapper: "parenthesized_expression literal_element",
  },
  suppressions: {
    lint: /^\/\/\s*(?:nolint|lint:(?:file-)?ignore|revive:disable)\b|#nosec\b/,
    coverage: /^\/\/\s*coverage[-:]ignore/,
  },
  directives(comments, root) {
    const cgo = root.children.find(({ type, text }) => type === "import_declaration" && text.includes('"C"'));
    let isOutput = false;
    return comments.filter(({ text, from, line }, index) => {
      // An example's expected output goes on to the end of its comment.
      isOutput = EXAMPLE_OUTPUT.test(text) ||
        (isOutput && comments[index - 1]?.endLine === line - 1);
      const isPreamble = cgo !== undefined && from < cgo.to && from > (root.children[0]?.to ?? 0);
      return isOutput || isPreamble || /^\/\/(?:go:|line |export |extern |\s*\+build )/.test(text);
    });
  },
  imports: (node) => node.role === "import" ? [unquote(field(node, "path")?.text ?? "")] : [],
  testBlock,
  skips: (node) =>
    node.role === "call" && /\.Skip(?:f|Now)?$/.test(field(node, "function")?.text ?? "") &&
    /^(?:t|tt|tb|b|f|\w+\.T\(\))\./.test(node.text),
  claim,
  swallows: (node) =>
    node.role === "function" && /defer func\(\) \{\s*(?:_ = )?recover\(\)\s*\}/.test(node.text),
  runnerProbe: /\btesting\.Testing\(\)|flag\.Lookup\("test\./,
  exit: /^(?:os|syscall)\.Exit\(0\)$/,
  runsUnasked: (routine) => /^(?:init|TestMain)$/.test(field(routine, "name")?.text ?? ""),
  // What the statement alone uses must stay in use.
  spelling: { not: (condition) => `!(${condition})`, without: (statement) => `if false { ${statement} }` },
};

function testBlock(node: Node): TestBlock | undefined {
  if (node.role === "function") {
    const titleNode = field(node, "name");
    if (!titleNode || !/^(?:Test|Fuzz|Example)(?![a-z]|Main$)/.test(titleNode.text)) return undefined;
    return { isSuite: false, title: titleNode.text, titleNode, nodes: [node], skipped: false };
  }
  if (node.role !== "call" || !/^\w+\.Run$/.test(field(node, "function")?.text ?? "")) return undefined;
  const [titleNode, body] = parts(field(node, "arguments"));
  // A subtest named by a row of a table is one case of the test around it.
  if (titleNode?.role !== "string" || body?.role !== "function") return undefined;
  return { isSuite: false, title: unquote(titleNode.text), titleNode, nodes: [node], skipped: false };
}

function claim(node: Node): Claim | undefined {
  if (node.role === "if") {
    const body = field(node, "consequence");
    const statements = body ? descendants(body, ({ role }) => role === "block") : [];
    if (!statements.some(({ type, text }) => type === "expression_statement" && FAILS.test(text))) {
      return undefined;
    }
    const quoted = node.children.slice(0, body?.index);
    const diff = descendants(field(node, "initializer") ?? node.children[0] ?? node).find(({ role, text }) =>
      role === "call" && text.startsWith("cmp.Diff(")
    );
    if (diff) {
      return { matcher: "equal", operands: parts(field(diff, "arguments")).slice(0, 2).reverse(), quoted };
    }
    return { matcher: "ok", operands: [field(node, "condition")], negated: true, quoted };
  }
  if (node.role !== "call" || !endsChain(node)) return undefined;
  const links = chainOf(node);
  const { name = "", args = [] } = links.at(-1) ?? {};
  const isMethod =
    /^(?:s|suite)\.(?:(?:Require|Assert)\.\w+|(?:Not?)?(?:Equal\w*|True|False|Nil|Error|Len|Contains|Empty))$/
      .test(dotted(links));
  const maker = links.length === 2 ? boundValue(links[0]?.name ?? "", node)?.text.slice(0, 20) : undefined;
  const isMade = /^(?:(?:assert|require|is)\.New|\w+\.(?:Require|Assert))\(/.test(maker ?? "");
  if (!isMethod && !isMade && !/^(?:assert|require|is)\.(?!New$)\w+$/.test(dotted(links))) return undefined;
  const [first, second, ...rest] = /^(?:t|tt|tb|b|\w+\.T\(\))$/.test(textOf(args[0])) ? args.slice(1) : args;
  return {
    matcher: name.replace(/(?<!O)f$/, ""),
    operands: EXPECTED_FIRST.test(name) ? [second, first, ...rest] : [first, second, ...rest],
  };
}
