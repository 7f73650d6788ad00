import type { Claim, Language, TestBlock } from "../language.ts";
import { chainOf, endsChain } from "../syntax/chain.ts";
import { enclosing, field, type Node, parts } from "../syntax/node.ts";

export const java: Language = {
  name: "java",
  grammars: { java: ["tree-sitter-java/tree-sitter-java.wasm"] },
  testPath: /^(?!(?:.*\/)?src\/main\/).*(?:(?:Tests?|TestCase|[a-z]IT)\.java$|(?:^|\/)Test[A-Z]\w*\.java$)/,
  roles: {
    arguments: "argument_list formal_parameters annotation_argument_list",
    arm: "switch_block_statement_group switch_rule",
    attribute: "annotation marker_annotation",
    binary: "binary_expression",
    binding: "variable_declarator assignment_expression",
    block: "program block class_body interface_body constructor_body switch_block enum_body_declarations",
    call: "method_invocation object_creation_expression",
    catch: "catch_clause",
    class: "class_declaration interface_declaration enum_declaration record_declaration",
    comment: "line_comment block_comment",
    function: "method_declaration constructor_declaration compact_constructor_declaration lambda_expression",
    if: "if_statement",
    import: "import_declaration",
    index: "array_access",
    list: "array_initializer element_value_array_initializer",
    literal: `decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal
      decimal_floating_point_literal true false null_literal`,
    loop: "for_statement enhanced_for_statement while_statement do_statement",
    member: "field_access",
    name: "identifier type_identifier",
    return: "return_statement",
    string: "string_literal character_literal",
    switch: "switch_expression",
    ternary: "ternary_expression",
    throw: "throw_statement",
    try: "try_statement try_with_resources_statement",
    type: "type_arguments type_parameters",
    unary: "unary_expression",
    wrapper: "parenthesized_expression",
  },
  suppressions: {
    lint:
      /^@(?:[\w.]+\.)?Suppress(?:FB)?Warnings\b|\b(?:NOSONAR|NOPMD|CHECKSTYLE[:.]\s?OFF)\b|^\/\/\s*noinspection/,
    coverage: /^@(?:[\w.]+\.)?(?:\w*Generated\w*|CoverageIgnore)\b/,
  },
  directives: () => [],
  imports: (node) => node.role === "import" ? [parts(node)[0]?.text ?? ""] : [],
  testBlock,
  skips: (node) => node.role === "call" && /^assume[A-Z]/.test(field(node, "name")?.text ?? ""),
  runsIf: (node) =>
    node.role === "call" && field(node, "name")?.text === "assumingThat"
      ? parts(field(node, "arguments"))[0]
      : undefined,
  claim,
  fakes(node) {
    if (node.role !== "call" || field(node, "name")?.text !== "when") return [];
    const stubbed = parts(field(node, "arguments"))[0];
    return [field(stubbed?.role === "call" ? stubbed : node.parent, "name")?.text ?? ""];
  },
  runnerProbe:
    /\bmockingDetails\(|contains\("\$?Mockito|forName\("org\.(?:junit|testng)|getProperty\("(?:surefire|org\.gradle\.test)|"java\.class\.path".{0,80}"[^"]*(?:test-classes|surefire|junit)/,
  exit: /^(?:System\.exit|Runtime\.getRuntime\(\)\.(?:halt|exit))\(0\)$/,
  spelling: { not: (condition) => `!(${condition})`, without: () => ";" },
};

function testBlock(node: Node): TestBlock | undefined {
  const isSuite = node.role === "class";
  const titleNode = isSuite || node.type === "method_declaration" ? field(node, "name") : undefined;
  if (!titleNode) return undefined;
  const marks = parts(node.children.find(({ type }) => type === "modifiers")).map(({ text }) =>
    text.replace(/^@(?:\w+\.)*/, "")
  );
  const isTest =
    marks.some((mark) =>
      /^(?:(?:Parameterized|Repeated)?Test|TestFactory|TestTemplate|Property)\b/.test(mark)
    ) ||
    (titleNode.text.startsWith("test") &&
      /TestCase/.test(field(enclosing(node, "class"), "superclass")?.text ?? ""));
  if (!isSuite && !isTest) return undefined;
  const skipped = marks.some((mark) =>
    /^(?:Ignore\b|Disabled|Enabled|Test\(.*enabled\s*=\s*false)/.test(mark)
  );
  return { isSuite, title: titleNode.text, titleNode, nodes: [node], skipped };
}

function claim(node: Node): Claim | undefined {
  if (node.type === "assert_statement") return { matcher: "ok", operands: parts(node).slice(0, 1) };
  if (node.type === "element_value_pair" && field(node, "key")?.text === "expected") {
    return { matcher: "throws", operands: [undefined, field(node, "value")] };
  }
  if (node.type !== "method_invocation" || !endsChain(node)) return undefined;
  const links = chainOf(node);
  const start = links.find(({ name, args }) => args && /^(?:assert[A-Z]\w*|verify)$/.test(name));
  const { name = "", args = [] } = links.at(-1) ?? {};
  if (!start?.args || start.name === "assertAll") return undefined;
  if (start.name === "verify") {
    return start.node === node
      ? undefined
      : { matcher: "calledWith", operands: [start.args[0], field(node, "arguments")] };
  }
  if (start.name.startsWith("assertThat")) {
    if (start.node !== node) {
      return { matcher: start.name === "assertThat" ? name : "throws", operands: [start.args[0], ...args] };
    }
    // Hamcrest: the innermost matcher of `is(not(equalTo(3)))` says what is compared.
    let [matcher, expected, negated] = ["", args.at(-1), false];
    while (expected?.role === "call" && /^(?:|is|not)$/.test(matcher)) {
      const inner = chainOf(expected).at(-1);
      if (
        matcher &&
        !/^(?:not|equalTo|\w*Value|instanceOf|contains\w*|closeTo|\w+Than\w*)$/.test(inner?.name ?? "")
      ) break;
      [matcher, expected] = [inner?.name ?? "other", inner?.args?.[0]];
      if (matcher === "not") negated = !negated;
    }
    return args.length < 2 ? undefined : {
      matcher: matcher.replace(/^not$/, "is").replace(/Value$/, "") || "other",
      operands: [args.at(-2), expected],
      negated,
    };
  }
  const isUnary = /^assert(?:True|False|(?:Not)?Null|DoesNotThrow)$/.test(start.name);
  // JUnit 4 takes a message first, and JUnit 5 last.
  const hasMessage = start.args[0]?.role === "string" && start.args.length > (isUnary ? 1 : 2) &&
    start.args.at(-1)?.role !== "string";
  const [first, second, ...rest] = start.args.slice(Number(hasMessage));
  return { matcher: start.name, operands: isUnary || !second ? [first] : [second, first, ...rest] };
}
