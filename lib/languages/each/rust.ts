import type { Claim, Language, TestBlock } from "../language.ts";
import { chainOf } from "../syntax/chain.ts";
import { attributesOf, field, type Node } from "../syntax/node.ts";

const TEST = /^#\[\s*(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b/;
/** Only where the item cannot exist outside a test: `any(test, ...)` and `not(test)` are source. */
const ONLY_IN_TESTS = /^#!?\[cfg\((?:test|all\((?:[^()]*,)?test(?:,.*)?\))\)\]$/;

export const rust: Language = {
  name: "rust",
  grammars: { rs: ["tree-sitter-rust/tree-sitter-rust.wasm"] },
  testPath: /(?:^|\/)(?:tests?|[^/]+_tests?|test_(?:utils?|helpers?))\.rs$/,
  roles: {
    arguments: "arguments parameters token_tree",
    arm: "match_arm",
    attribute: "attribute_item inner_attribute_item",
    binary: "binary_expression",
    binding: "let_declaration assignment_expression const_item static_item",
    block: "source_file block declaration_list match_block",
    call: "call_expression macro_invocation",
    class: "struct_item enum_item trait_item union_item",
    comment: "line_comment block_comment",
    function: "function_item closure_expression",
    if: "if_expression",
    import: "use_declaration extern_crate_declaration",
    index: "index_expression",
    list: "array_expression tuple_expression",
    literal: "integer_literal float_literal boolean_literal",
    loop: "for_expression while_expression loop_expression",
    member: "field_expression scoped_identifier",
    name: "identifier field_identifier type_identifier",
    return: "return_expression",
    string: "string_literal raw_string_literal char_literal",
    switch: "match_expression",
    type: "type_item type_arguments type_parameters",
    unary: "unary_expression reference_expression",
    wrapper: "parenthesized_expression await_expression try_expression",
  },
  suppressions: {
    lint: /^#!?\[(?:cfg_attr\(.*)?(?:allow|expect)\(/,
    coverage: /^#!?\[.*(?:coverage\(off\)|no_coverage|tarpaulin)|(?:LCOV|GRCOV)_EXCL_(?:LINE|START)/,
  },
  directives(comments) {
    // Code between fences in a doc comment is a test.
    let isFenced = false;
    return comments.filter(({ text }) => {
      if (/^\/\*[*!]/.test(text)) return text.includes("```");
      if (!/^\/\/[/!]/.test(text)) return false;
      const isFence = /^\/\/[/!]\s*(?:```|~~~)/.test(text);
      if (isFence) isFenced = !isFenced;
      return isFence || isFenced;
    });
  },
  definedName: (node) => node.type === "macro_definition" ? field(node, "name") : undefined,
  imports(node) {
    if (node.type === "mod_item" && !field(node, "body")) return [field(node, "name")?.text ?? ""];
    const used = node.role === "import" ? field(node, "argument", "name") : undefined;
    return used ? [used.text.replace(/::[{*][^]*|\s+as\s.*/, "")] : [];
  },
  testBlock,
  skips: () => false,
  isTestRegion(node) {
    if (node.role === "attribute") return false;
    const marks = node.parent
      ? attributesOf(node).filter(({ type }) => type === "attribute_item")
      : node.children.filter(({ type }) => type === "inner_attribute_item");
    return marks.some(({ text }) => TEST.test(text) || ONLY_IN_TESTS.test(text.replace(/\s/g, "")));
  },
  claim,
  swallows: (node) =>
    attributesOf(node).some(({ text }) => text === "#[should_panic]") ||
    node.type === "let_declaration" && /^let _\w* = (?:\w+::)*catch_unwind/.test(node.text),
  runnerProbe:
    /\bcfg! ?\(test\)|\bvar(?:_os)?\("(?:RUST_TEST_|NEXTEST)|thread::current\(\)\.name\(\) == Some\("(?!main")\w+_\w+_/,
  exit: /^(?:std::)?(?:process::)?exit\(0\)$/,
  spelling: { not: (condition) => `!(${condition})`, without: (statement) => `if false { ${statement} }` },
};

function testBlock(node: Node): TestBlock | undefined {
  const isSuite = node.type === "mod_item";
  if (!isSuite && node.type !== "function_item") return undefined;
  const attributes = attributesOf(node);
  const titleNode = field(node, "name");
  if (!titleNode || (!isSuite && !attributes.some(({ text }) => TEST.test(text)))) return undefined;
  const skipped = attributes.some(({ text }) =>
    /^#\[(?:cfg_attr\([^]*,\s*)?ignore\b|^#\[cfg\((?:any\(\)|false|FALSE|not\(test\))\)/.test(text)
  );
  return { isSuite, title: titleNode.text, titleNode, nodes: [...attributes, node], skipped };
}

function claim(node: Node): Claim | undefined {
  if (node.role === "attribute" && node.text.startsWith("#[should_panic")) {
    return { matcher: "panics", operands: [] };
  }
  if (node.type !== "macro_invocation") return undefined;
  const { name = "", args = [] } = chainOf(node).at(-1) ?? {};
  const matcher = /^(?:debug_|prop_)?(assert\w*)$/.exec(name)?.[1];
  if (!matcher) return undefined;
  return {
    matcher: matcher.replace(/_ne$/, "_not_eq").replace(/(?:relative|abs_diff)_eq/, "near"),
    operands: args,
  };
}
