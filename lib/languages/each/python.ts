import type { Claim, Language, TestBlock } from "../language.ts";
import { boundValue } from "../syntax/bindings.ts";
import { chainOf, dotted } from "../syntax/chain.ts";
import { attributesOf, enclosing, field, type Node, parts } from "../syntax/node.ts";
import { unquote } from "../syntax/tokens.ts";

const GRAMMAR = ["tree-sitter-python/tree-sitter-python.wasm"];
const SKIP_MARK = /^@?(?:\w+\.)*(?:skip\w*|xfail|expectedFailure)\b/;

export const python: Language = {
  name: "python",
  grammars: { py: GRAMMAR, pyi: GRAMMAR },
  testPath: /(?:^|\/)(?:tests?|test_[^/]+|[^/]+_tests?|conftest)\.py$|^testing\/.*\.py$/,
  roles: {
    arguments: "argument_list parameters",
    arm: "case_clause",
    attribute: "decorator",
    binary: "binary_operator boolean_operator comparison_operator",
    binding: "assignment",
    block: "module block",
    call: "call",
    catch: "except_clause",
    class: "class_definition",
    comment: "comment",
    function: "function_definition lambda",
    if: "if_statement elif_clause",
    import: "import_statement import_from_statement future_import_statement",
    index: "subscript",
    list: "list tuple set dictionary",
    literal: "integer float true false none",
    loop: "for_statement while_statement",
    member: "attribute",
    name: "identifier",
    pair: "pair",
    return: "return_statement",
    string: "string",
    switch: "match_statement",
    ternary: "conditional_expression",
    throw: "raise_statement",
    try: "try_statement",
    type: "type type_alias_statement",
    unary: "unary_operator not_operator",
    wrapper: "parenthesized_expression await",
  },
  indentationCounts: true,
  suppressions: {
    lint: /#\s*(?:(?:ruff:|flake8:)?\s*noqa|pylint:\s*(?:disable|skip-file)|nosec)\b/i,
    types:
      /#\s*(?:(?:type|pyright|ty|pyrefly):\s*ignore|pyright:.*\breport\w+\s*=\s*(?:false|none)|mypy:\s*(?:ignore-errors|disable-error-code)|pyre-(?:ignore|fixme))|^@(?:typing\.)?no_type_check/,
    coverage: /#\s*pragma:?\s*no\s*(?:cover|branch)/i,
  },
  directives: (comments) =>
    comments.filter(({ text, line }) =>
      (line <= 2 && /coding[:=]/.test(text)) || /^#\s*(?:cython|distutils):/.test(text)
    ),
  imports(node) {
    if (node.role !== "import") return [];
    const names = node.children.filter((child) => child.field === "name").map((name) =>
      (field(name, "name") ?? name).text
    );
    const from = field(node, "module_name")?.text;
    return from === undefined ? names : /^\.+$/.test(from) ? names.map((name) => from + name) : [from];
  },
  testBlock,
  skips(node) {
    if (node.role === "binding") {
      const isMarked = field(node, "left")?.text === "pytestmark" &&
        /\.(?:skip|skipif|xfail)\b/.test(node.text);
      return isMarked || /^__test__\s*=\s*False/.test(node.text);
    }
    if (node.role === "throw") return /^raise (?:\w+\.)*SkipTest\b/.test(node.text);
    return node.role === "call" && node.parent?.role !== "attribute" &&
      /^(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest|skip|xfail)$/.test(
        field(node, "function")?.text ?? "",
      );
  },
  claim,
  fakes(node) {
    if (
      node.role !== "call" ||
      !/(?:^|\.)(?:patch(?:\.object)?|setattr)$/.test(field(node, "function")?.text ?? "")
    ) return [];
    const target = parts(field(node, "arguments")).slice(0, 2).find(({ role }) => role === "string");
    return target && !node.text.includes("wraps=") ? [unquote(target.text).replace(/^.*\./, "")] : [];
  },
  swallows: (node) =>
    node.type === "with_statement" &&
    /^with (?:\w+\.)?(?:suppress\(|(?:raises|assertRaises)\(AssertionError)/.test(node.text),
  runnerProbe:
    /["']PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)["']|["'](?:_?pytest|unittest)["'] (?:not )?in sys\.modules|sys\.modules(?:\.get\(|\[)["'](?:_?pytest|unittest)|\bmodules(?:\.get\(|\[)["']_pytest|["']PYTEST_?["'].*\benviron\b|\b__main__\b.*["'](?:pytest|unittest)\b|_called_from_test|\bhasattr\([^,]{1,200}, ["'](?:side_effect|assert_(?:called|awaited)\w*|call_args\w*|mock_calls|_mock_\w+)["']|\bisinstance\(.{0,200}\b(?:Magic|Async|NonCallable)?Mock\)|["']\w*Mock["'].{0,200}\b__(?:name|class)__\b|\b__name__\b.{0,200}["'](?:Magic|Async)?Mock["']/,
  exit: /^(?:sys\.exit|os\._exit|exit|quit|SystemExit)\((?:0|None)?\)$|^atexit\.register\(os\._exit, 0\)$/,
  runsUnasked: (routine) =>
    /^@?atexit\.register/.test((attributesOf(routine)[0] ?? routine.parent?.parent)?.text ?? ""),
  spelling: {
    not: (condition) => `not (${condition})`,
    forcing: ["and False", "or True"],
    without: () => "pass",
    nothing: "None",
  },
};

function testBlock(node: Node): TestBlock | undefined {
  if (node.role !== "class" && node.role !== "function") return undefined;
  const titleNode = field(node, "name");
  const isSuite = node.role === "class";
  if (!titleNode || (!isSuite && !titleNode.text.startsWith("test")) || enclosing(node, "function")) {
    return undefined;
  }
  const decorators = attributesOf(node);
  if (decorators.some(({ text }) => /^@(?:\w+\.)?fixture\b/.test(text))) return undefined;
  const skipped = decorators.some(({ text }) =>
    SKIP_MARK.test(text) || SKIP_MARK.test(boundValue(text.slice(1), node)?.text ?? "")
  );
  return { isSuite, title: titleNode.text, titleNode, nodes: [...decorators, node], skipped };
}

function claim(node: Node): Claim | undefined {
  if (node.type === "assert_statement") {
    const operands = parts(node).slice(0, 1);
    // A condition and its message in one pair of parentheses are a tuple, which is true.
    return {
      matcher: operands[0]?.type === "tuple" && parts(operands[0]).length > 0 ? "pass" : "ok",
      operands,
    };
  }
  if (
    node.role === "if" &&
    /^(?:raise AssertionError|(?:pytest|self)\.fail\()/.test(field(node, "consequence")?.text ?? "")
  ) {
    return { matcher: "ok", operands: [field(node, "condition")], negated: true };
  }
  if (node.role !== "call") return undefined;
  const links = chainOf(node);
  const { name = "", args = [] } = links.at(-1) ?? {};
  if (/^(?:(?:pytest\.)?(?:raises|warns)|self\.assert(?:Raises|Warns)\w*)$/.test(dotted(links))) {
    const block = node.parent?.type === "with_item" || node.parent?.type === "as_pattern"
      ? field(enclosingWith(node), "body")
      : undefined;
    return { matcher: "raises", operands: [block ?? args[1], args[0]] };
  }
  if (!/^assert(?:[A-Z_]|$)/.test(name)) return undefined;
  const isMock = /^assert_(?:not_|any_|has_)?(?:call|await)/.test(name);
  return {
    matcher: name.replace("allclose", "close"),
    operands: isMock ? [links.at(-2)?.node, field(node, "arguments")] : args,
  };
}

function enclosingWith(node: Node | undefined): Node | undefined {
  return !node || node.type === "with_statement" ? node : enclosingWith(node.parent);
}
