import type { Claim, Language, TestBlock } from "../language.ts";
import { argumentsOf } from "../syntax/chain.ts";
import { ancestors, enclosing, field, type Node, parts } from "../syntax/node.ts";
import { textOf, tokensOf, unquote } from "../syntax/tokens.ts";

const C = ["tree-sitter-c/tree-sitter-c.wasm"];
const CPP = ["tree-sitter-cpp/tree-sitter-cpp.wasm"];

const NAMED_BY_WORDS =
  /^(?:(?:TYPED_)?TEST(?:_[FP])?|Test|BOOST_(?:AUTO|FIXTURE)_TEST_CASE|START_TEST|CTEST2?|UTEST)$/;
const NAMED_BY_STRING =
  /^(?:DOCTEST_|CATCH_)?(?:(?:TEMPLATE_)?TEST_CASE\w*|SCENARIO|SECTION|SUBCASE|TEST_SUITE)$/;
const MATCHER =
  /^(?:BOOST_|DOCTEST_|CATCH_|CU_|ck_|cr_|g_|mu_|munit_)?((?:EXPECT|ASSERT|REQUIRE|CHECK|TEST_ASSERT|assert)(?:_\w+)?)$/;
/** Those that pass whatever they are given. A `WARN` of a text is Catch2's logging. */
const NEVER_FAILS =
  /^(?:(?:SUCCEED|TEST_PASS|CHECK_NOFAIL)\(|(?:BOOST_|DOCTEST_)?WARN(?:_[A-Z_]+)?\((?!\s*"))/;
/** Raw strings, strings, numbers (which may hold `'`), characters, header names, and comments. */
const LEXEMES =
  /R"(\w*)\([^]*?\)\1"|"(?:[^"\\\n]|\\[^])*"|\b\d[\w']*|'(?:[^'\\\n]|\\.)+'|include\s*<[^>\n]*>|\/\/(?:\\\n|.)*|\/\*[^]*?\*\//g;

/** The head of a block that is compiled only to make a file its own test program. */
const SELF_TEST =
  /^# *if(?:def +| +defined *\(? *| +)(?:\w*_)?(?:UNIT|SELF)?TEST(?:S|ING)?(?:_\w+)?\)? *(?:\/[/*].*)?\r?\n/;

/** C and C++, which share headers and test frameworks. */
export const c: Language = {
  name: "c",
  grammars: { c: C, h: CPP, cc: CPP, cpp: CPP, cxx: CPP, "c++": CPP, hh: CPP, hpp: CPP, hxx: CPP, ipp: CPP },
  testPath:
    /(?:^|\/)(?:tests?|testutils?|test[-_][^/]+|[^/]+[._-](?:unit)?tests?|[^/]*[a-z]Tests?|Test[A-Z]\w*)\.[\w+]+$/,
  roles: {
    arguments: "argument_list parameter_list preproc_params",
    arm: "case_statement",
    attribute: "attribute_declaration attribute_specifier preproc_call",
    binary: "binary_expression",
    binding: "init_declarator assignment_expression",
    block:
      `translation_unit compound_statement declaration_list field_declaration_list preproc_if preproc_ifdef
      preproc_else preproc_elif`,
    call: "call_expression",
    catch: "catch_clause",
    class: "class_specifier struct_specifier enum_specifier union_specifier",
    comment: "comment",
    function: "function_definition lambda_expression",
    if: "if_statement",
    import: "preproc_include",
    index: "subscript_expression subscript_argument_list",
    list: "initializer_list",
    literal: "number_literal true false null",
    loop: "for_statement for_range_loop while_statement do_statement",
    member: "field_expression qualified_identifier",
    name: "identifier field_identifier type_identifier namespace_identifier",
    return: "return_statement",
    string: "string_literal raw_string_literal char_literal system_lib_string",
    switch: "switch_statement",
    ternary: "conditional_expression",
    throw: "throw_statement",
    try: "try_statement",
    type: "type_definition alias_declaration template_argument_list template_parameter_list",
    unary: "unary_expression pointer_expression",
    wrapper: "parenthesized_expression condition_clause",
  },
  suppressions: {
    lint:
      /\bNOLINT(?!END)|cppcheck-suppress|\bNOSONAR\b|^#\s*pragma\s+(?:(?:GCC|clang) diagnostic ignored|warning\s*\(\s*(?:disable|suppress))/,
    coverage: /\b(?:LCOV|GCOVR?)_EXCL_(?:BR_)?(?:LINE|START)/,
  },
  directives: () => [],
  // No grammar can expand macros, so much valid code has errors. It is read if its brackets pair up and a
  // plain scan finds a comment wherever the grammar did.
  vouchesFor(text, root, comments) {
    const scanned = new Map([...text.matchAll(LEXEMES)].map((match) => [match.index, match[0]]));
    const tokens = tokensOf(root).map((token) => token.text);
    const count = (bracket: string): number => tokens.filter((token) => token === bracket).length;
    return count("{") === count("}") && comments.every(({ from, text }) => scanned.get(from) === text);
  },
  definedName(node) {
    if (node.type === "preproc_def" || node.type === "preproc_function_def") return field(node, "name");
    return node.type === "function_definition" || node.type === "type_definition"
      ? declaredName(node)
      : undefined;
  },
  imports: (node) =>
    node.role === "import" ? [field(node, "path")?.text.replace(/^["<]|[">]$/g, "") ?? ""] : [],
  testBlock,
  skips: (node) =>
    node.role === "call" &&
    /^(?:GTEST_SKIP|SKIP|TEST_IGNORE\w*|skip|cr_skip_test)$/.test(field(node, "function")?.text ?? ""),
  isTestRegion: (node) =>
    node.type.startsWith("preproc_if") && !node.parent?.parent && SELF_TEST.test(node.text) &&
    !field(node, "alternative") && /assert|expect|check/i.test(node.text) &&
    node.children.some((child) =>
      child.type === "function_definition" && declaredName(child).text === "main"
    ),
  claim,
  returnsFailure,
  runnerProbe:
    /getenv\("[GC]TEST_|UnitTest::GetInstance\(\)|^\s*# ?if.{0,80}\b(?:_ASSERT_H|EXPECT_EQ|TEST_F|GTEST_API_|UNITY_FRAMEWORK_H)\b/,
  exit: /^(?:std::)?(?:_?exit|_Exit|quick_exit)\((?:0|EXIT_SUCCESS)\)$/,
  // A function with no type is a constructor or a destructor, which a static object runs.
  runsUnasked: (routine) => /^[^{]*\(\((?:con|de)structor/.test(routine.text) || !field(routine, "type"),
  spelling: { not: (condition) => `!(${condition})`, forcing: ["&& 0", "|| 1"], without: () => ";" },
};

function declaredName(node: Node): Node {
  const inner = field(node, "declarator", "name") ??
    (node.type === "reference_declarator" ? parts(node)[0] : undefined);
  return inner ? declaredName(inner) : node;
}

/** `TEST(a, b) {}` parses as a function, and `TEST_CASE("a") {}` as a call with a block after it. */
function testBlock(node: Node): TestBlock | undefined {
  const next = node.parent?.children[node.index + 1];
  const isCall = node.type === "expression_statement" && next?.type === "compound_statement";
  if (!isCall && node.type !== "function_definition") return undefined;
  const nodes = isCall ? [node, next] : [node];
  const head = node.children.filter((child) => child.field !== "body").flatMap(tokensOf);
  const [macro = "", ...words] = head.filter(({ named }) => named).map(({ text }) => text);
  const isDead = ancestors(node).some((outer) =>
    outer.type === "preproc_if" && field(outer, "condition")?.text === "0"
  );
  if (NAMED_BY_STRING.test(macro)) {
    const titleNode = head.find(({ role }) => role === "string");
    const skipped = isDead ||
      words.some((word) =>
        /\[(?:\.|!(?:hide|mayfail|shouldfail))|^(?:skip|may_fail|should_fail)$/.test(word)
      );
    return {
      isSuite: macro.endsWith("SUITE"),
      title: unquote(titleNode?.text ?? ""),
      titleNode,
      nodes,
      skipped,
    };
  }
  if (NAMED_BY_WORDS.test(macro) && head[1]?.text === "(") {
    const hasSuite = head[3]?.text === "," && !macro.startsWith("BOOST");
    const titleNode = head[hasSuite ? 4 : 2];
    const skipped = isDead || words.some((word) => /^(?:DISABLED_|disabled$)/.test(word));
    return {
      isSuite: false,
      title: titleNode?.text ?? "",
      titleNode,
      suite: hasSuite ? words[0] : undefined,
      nodes,
      skipped,
    };
  }
  const titleNode = isCall ? undefined : declaredName(node);
  if (!titleNode || !/^test(?:_|[A-Z])|_test$/.test(titleNode.text)) return undefined;
  return { isSuite: false, title: titleNode.text, titleNode, nodes, skipped: isDead };
}

function claim(node: Node): Claim | undefined {
  if (node.role === "call" && NEVER_FAILS.test(node.text)) {
    return { matcher: "pass", operands: [] };
  }
  const matcher = node.role === "call" ? MATCHER.exec(field(node, "function")?.text ?? "")?.[1] : undefined;
  if (!matcher) return undefined;
  const [first, second, ...rest] = argumentsOf(node);
  if (matcher.endsWith("_THAT")) {
    const inner = second?.role === "call" ? second : undefined;
    const name = textOf(field(inner, "function")).replace(/^.*::/, "").replace(/^ElementsAre$/, "Eq").replace(
      "HasSubstr",
      "Contains",
    );
    return { matcher: inner ? name : "eq", operands: [first, ...inner ? argumentsOf(inner) : [second]] };
  }
  if (matcher.startsWith("TEST_ASSERT")) {
    if (matcher.includes("WITHIN")) return { matcher, operands: [rest[0], second, first] };
    if (/EQUAL|THAN/.test(matcher)) return { matcher, operands: [second, first] };
  }
  return {
    matcher: matcher.replace(/_(?:int|uint|string|str|ptr|memory)_/, "_").replace(/_(?:STR)?NE$/i, "_NOT_EQ"),
    operands: [first, second, ...rest],
  };
}

/** Some tests pass by returning 1, so the function must end by returning zero or a count. 77 means "skipped". */
function returnsFailure(node: Node): boolean {
  if (node.role !== "return" || !/^return\W*(?!77\b)(?:[1-9]\d*|EXIT_FAILURE)\W*$/.test(node.text)) {
    return false;
  }
  const last = parts(field(enclosing(node, "function"), "body")).at(-1);
  return /^return\W*(?:0|EXIT_SUCCESS|\w*(?:fail|err)\w*(?: *[>!]=? *0)?(?: *\?.*)?)\W*$/i.test(
    last?.text ?? "",
  );
}
