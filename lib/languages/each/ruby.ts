import type { Claim, Language, TestBlock } from "../language.ts";
import { argumentsOf, chainOf } from "../syntax/chain.ts";
import { field, type Node, parts } from "../syntax/node.ts";
import { titleIn } from "../syntax/title.ts";
import { textOf, unquote } from "../syntax/tokens.ts";

const GRAMMAR = ["tree-sitter-ruby/tree-sitter-ruby.wasm"];
const EXPECTED_FIRST =
  /^(?:assert|refute)_(?:not_)?(?:equal|same|match|in_delta|in_epsilon|instance_of|kind_of)$/;
const OPERATORS: Record<string, string> = { "==": "eq", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte" };

export const ruby: Language = {
  name: "ruby",
  grammars: { rb: GRAMMAR, rake: GRAMMAR },
  testPath:
    /(?:^|\/)(?:tests?|test_[^/]+|[^/]+_(?:test|spec)|(?:spec|rails)_helper)\.rb$|(?:^|\/)features\/(?:step_definitions|support)\//,
  roles: {
    arguments: "argument_list method_parameters",
    arm: "when in_clause",
    binary: "binary",
    binding: "assignment",
    block: "program body_statement block_body then else do ensure",
    call: "call",
    catch: "rescue",
    class: "class module",
    comment: "comment",
    function: "method singleton_method block do_block",
    if: "if unless elsif if_modifier unless_modifier",
    index: "element_reference",
    list: "array hash string_array symbol_array",
    literal: "integer float true false nil simple_symbol",
    loop: "for while until while_modifier until_modifier",
    member: "scope_resolution",
    name: "identifier constant instance_variable",
    pair: "pair",
    return: "return next",
    string: "string bare_string regex heredoc_body subshell delimited_symbol uninterpreted",
    switch: "case case_match",
    ternary: "conditional",
    try: "begin rescue_modifier",
    unary: "unary",
    wrapper: "parenthesized_statements pattern",
  },
  suppressions: {
    lint: /#\s*(?:rubocop|standard)\s*:\s*(?:disable|todo)\b/,
    types: /#\s*(?:typed:\s*(?:ignore|false)|steep:ignore)/,
    coverage: /#\s*(?::nocov:|simplecov:\s*disable)/,
  },
  directives: (comments) =>
    comments.filter(({ text }) =>
      /^#.*\b(?:frozen[_-]string[_-]literal|(?:en)?coding|warn_indent|shareable_constant_value)\s*[:=]/.test(
        text,
      )
    ),
  imports(node) {
    const isLoader = node.role === "call" &&
      /^(?:require|require_relative|load)$/.test(field(node, "method")?.text ?? "");
    const [source] = isLoader ? argumentsOf(node) : [];
    return source?.role === "string" ? [unquote(source.text)] : [];
  },
  testBlock,
  skips(node) {
    const isBare = node.role === "name" && (node.parent?.role === "block" || node.field === "body");
    const name = isBare
      ? node
      : node.role === "call" && !field(node, "receiver")
      ? field(node, "method")
      : undefined;
    return /^(?:skip|pending|omit)$/.test(name?.text ?? "") && !field(node, "block");
  },
  claim,
  fakes(node) {
    const isFake = node.role === "call" &&
      /^(?:receive|stubs?)$/.test(field(node, "method")?.text ?? "");
    return isFake && !/call_original/.test(node.parent?.text ?? "")
      ? [argumentsOf(node)[0]?.text.replace(/^:/, "") ?? ""]
      : [];
  },
  runnerProbe:
    /defined\? ?\(? ?(?:::?|["'])?(?:RSpec|Mini[tT]est|Test::Unit)|(?:is_a|kind_of)\? ?\(? ?(?:RSpec::Mocks::|Mini[tT]est::Mock\b)|env\.test\?|ENV\[.\w+_ENV.\] == .test|(?:\$PROGRAM_NAME|\$0)(?:\.include\?| =~) ?\(?.(?:test|spec)\b/,
  exit: /^(?:Kernel\.|Process\.)?exit(?:!?[ (]+(?:0|true)\)?)?$/,
  runsUnasked: ({ parent }) => field(parent, "method")?.text === "at_exit",
  spelling: { not: (condition) => `!(${condition})`, without: () => "nil", nothing: "nil" },
};

function testBlock(node: Node): TestBlock | undefined {
  if (node.role === "class" || node.type === "method") {
    const titleNode = field(node, "name");
    const isSuite = node.role === "class";
    if (!titleNode || (!isSuite && !titleNode.text.startsWith("test_"))) return undefined;
    return { isSuite, title: titleNode.text, titleNode, nodes: [node], skipped: false };
  }
  if (node.role !== "call" || !/^(?:RSpec)?$/.test(field(node, "receiver")?.text ?? "")) return undefined;
  const [, prefix, word = ""] =
    /^([xf]?)(it|its|specify|example|scenario|test|should|skip|pending|describe|context|feature|shared_examples)$/
      .exec(field(node, "method")?.text ?? "") ?? [];
  if (!word) return undefined;
  const [titleNode, ...metadata] = argumentsOf(node);
  const hasBody = field(node, "block") !== undefined;
  if (!hasBody && (word !== "it" || titleNode?.role !== "string")) return undefined;
  const isSuite = /^(?:describe|context|feature|shared_examples)$/.test(word);
  return {
    isSuite,
    title: isSuite || word === "its" ? unquote(textOf(titleNode)) : titleIn(titleNode),
    titleNode,
    nodes: [node],
    skipped: !hasBody || prefix === "x" || /^(?:skip|pending)$/.test(word) ||
      metadata.some(({ text }) => /^:?(?:skip|pending|if|unless)\b(?!: false)/.test(text)),
    focused: prefix === "f",
  };
}

function claim(node: Node): Claim | undefined {
  if (node.role !== "call") return undefined;
  const name = field(node, "method")?.text ?? "";
  if (!/^(?:(?:assert|refute|must|wont)(?:_\w+)?|to|not_to|to_not|should|should_not)$/.test(name)) {
    return undefined;
  }
  const args = argumentsOf(node);
  const receiver = field(node, "receiver");
  const [first, second, ...rest] = args;
  if (/^(?:assert|refute)/.test(name)) {
    if (name === "assert_raises" || name === "assert_raise") {
      const errors = /^[A-Z]/.test(second?.text ?? "") ? field(node, "arguments") : first;
      return { matcher: name, operands: [field(field(node, "block"), "body"), errors] };
    }
    const operator = name.endsWith("_operator") ? OPERATORS[second?.text.slice(1) ?? ""] : undefined;
    if (operator) {
      return { matcher: operator, operands: [first, rest[0]], negated: /refute|_not_/.test(name) };
    }
    return { matcher: name, operands: EXPECTED_FIRST.test(name) ? [second, first, ...rest] : args };
  }
  const isWrapped = receiver?.role === "call" &&
    /^(?:expect|_|value)$/.test(field(receiver, "method")?.text ?? "");
  const actual = isWrapped ? argumentsOf(receiver)[0] ?? field(field(receiver, "block"), "body") : receiver;
  if (/^(?:must|wont)_/.test(name)) return { matcher: name, operands: [actual, ...args] };
  if (!first || (!isWrapped && !name.startsWith("should") && receiver?.text !== "is_expected")) {
    return undefined;
  }
  const negated = name.includes("not");
  if (first.role === "binary") {
    return {
      matcher: OPERATORS[field(first, "operator")?.text ?? ""] ?? "operator",
      operands: [actual, parts(first).at(-1)],
      negated,
    };
  }
  const [head, next] = chainOf(first);
  const operands = head?.name === "be_within" ? [next?.args?.[0], head.args?.[0]] : head?.args ?? [];
  return { matcher: head?.name || "other", operands: [actual, ...operands], negated };
}
