import type { Claim, Language, TestBlock } from "../language.ts";
import { boundValue, parametersOf } from "../syntax/bindings.ts";
import { chainOf, dotted, endsChain, type Link } from "../syntax/chain.ts";
import { ancestors, descendants, field, type Node, parts } from "../syntax/node.ts";
import { titleIn } from "../syntax/title.ts";
import { textOf, unquote } from "../syntax/tokens.ts";

const JS = "tree-sitter-javascript/tree-sitter-javascript.wasm";
const TS = "tree-sitter-typescript/tree-sitter-typescript.wasm";
const TSX = "tree-sitter-typescript/tree-sitter-tsx.wasm";

const BLOCK =
  /^(?:(?:Deno|QUnit|tap|test)\.(?=test|describe|module|suite))?[xf]?(test|it|specify|describe|context|suite|module)((?:\.(?:skip|todo|only|each|for|concurrent|sequential|serial|parallel|fails|failing|fixme|ignore|skipIf|todoIf|failingIf|runIf|if|cb))*)$/;
const SUBTEST = /^(?:t|tt|st|ctx|context|assert)\.(?:test|step)$/;
/** What ava, tap and tape offer on the test's argument. */
const CONTEXT_MATCHER =
  /^(?:is|not|ok|notOk|true|false|truthy|falsy|assert|pass|fail|like|has|type|error|ifError|regex|notRegex|rejects|resolves|\w*(?:[eE]quals?|[sS]ame|[mM]atch|[tT]hrows?(?:Async)?|[sS]napshot))$/;
const BARE_MATCHER =
  /^(?:assert(?:[A-Z]\w*)?|ok|(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]qual|throws|rejects|doesNotThrow)$/;

export const javascript: Language = {
  name: "javascript",
  grammars: {
    js: [JS, TSX],
    mjs: [JS],
    cjs: [JS],
    jsx: [JS, TSX],
    ts: [TS],
    mts: [TS],
    cts: [TS],
    tsx: [TSX],
  },
  testPath:
    /(?:^|\/)(?:tests?|[^/]+[._-](?:tests?|spec|test-d|tst|cy|e2e)|setupTests|(?:jest|vitest)[.-]setup|test[-_]?(?:[uU]tils?|[hH]elpers?|[sS]etup))\.\w+$|^test-[^/]+$|(?:^|\/)cypress\//,
  roles: {
    arguments: "arguments formal_parameters",
    arm: "switch_case switch_default",
    attribute: "decorator",
    binary: "binary_expression",
    binding: "variable_declarator assignment_expression",
    block: "program statement_block class_body switch_body",
    call: "call_expression new_expression",
    catch: "catch_clause",
    class: "class class_declaration abstract_class_declaration enum_declaration",
    comment: "comment",
    function: `function_declaration function_expression arrow_function method_definition generator_function
      generator_function_declaration`,
    if: "if_statement",
    import: "import_statement",
    index: "subscript_expression",
    list: "array object",
    literal: "number true false null undefined",
    loop: "for_statement for_in_statement while_statement do_statement",
    member: "member_expression",
    name: `identifier property_identifier private_property_identifier shorthand_property_identifier
      shorthand_property_identifier_pattern type_identifier`,
    pair: "pair",
    return: "return_statement",
    string: "string template_string regex",
    switch: "switch_statement",
    ternary: "ternary_expression",
    throw: "throw_statement",
    try: "try_statement",
    type: "interface_declaration type_alias_declaration type_annotation type_arguments ambient_declaration",
    unary: "unary_expression",
    wrapper:
      "parenthesized_expression await_expression non_null_expression as_expression satisfies_expression",
  },
  suppressions: {
    lint:
      /^\W*(?:(?:es|ox|ts)lint[-:]disable|eslint\s+[\w@/-]+\s*:\s*["']?(?:off|0)|deno-lint-ignore|biome-ignore|jshint ignore)|\bNOSONAR\b/,
    types: /^\W*(?:@ts-(?:ignore|nocheck|expect-error)|\$Flow(?:FixMe|Ignore))/,
    coverage:
      /^\W*(?:(?:istanbul|c8|v8) ignore(?! (?:stop|end))|node:coverage (?:ignore|disable)|deno-coverage-ignore(?!-stop))/,
  },
  directives: (comments) =>
    comments.filter(({ text }) =>
      /^\/\/\/\s*<(?:reference|amd)|@(?:jsx\w*|(?:jest|vitest)-environment|deno-types|ts-(?:self-)?types)\b|[@#]__PURE__|webpack[A-Z]\w+:/
        .test(text)
    ),
  simplify: (text) =>
    text.replace(/\busing(?=\s*[(.,)=])/g, "usin_").replace(/\bexport type(?= \*)/g, "export     ")
      .replace(
        /(?<=[<,]\s*)(?:in out|in|out) (?=[A-Z]\w*\s*(?:[,>=]|extends))/g,
        (word) => " ".repeat(word.length),
      )
      .replace(
        /(?<=(?:[:<|&,]|typeof|\btype \w+ =)\s*)import\(["'][^"'\n]*["']\)(?=\.[A-Z])/g,
        (type) => "_".repeat(type.length),
      )
      // Generic call signatures that follow each other with no semicolon.
      .replace(
        / (?=<(?:\n|\w+(?:>\(|,| extends| =)))(?<=^(?! *(?:\/\/|\/?\*)).*[\w>\]}]\n(?: *(?:(?:\/\/|\/?\*).*)?\n)* +)/gm,
        ";",
      ),
  definedName(node) {
    if (node.type === "export_specifier") return field(node, "alias") ?? field(node, "name");
    if (/field_definition$/.test(node.type)) return field(node, "name", "property");
    if (node.role === "pair" && field(node, "value")?.role === "function") return field(node, "key");
    const target = node.type === "assignment_expression" ? field(node, "left") : undefined;
    return /^(?:module\.)?exports\.|\.prototype\./.test(target?.text ?? "")
      ? field(target, "property")
      : undefined;
  },
  imports(node) {
    const isLoader = node.role === "call" && /^(?:require|import)$/.test(field(node, "function")?.text ?? "");
    const source = isLoader
      ? parts(field(node, "arguments"))[0]
      : node.role === "block"
      ? undefined
      : field(node, "source");
    return source?.role === "string" ? [unquote(source.text)] : [];
  },
  testBlock,
  skips: (node) =>
    node.role === "call" &&
    /^(?:(?:this|t|ctx|context|test)\.(?:skip|todo|fixme)|pending|skip)$/.test(
      field(node, "function")?.text ?? "",
    ) &&
    !testBlock(node),
  isTestRegion: (node) => node.role === "if" && textOf(field(node, "condition")) === "(import.meta.vitest)",
  claim,
  fakes,
  swallows: (node) =>
    node.role === "call" &&
    /\.catch\(\s*\(?\w*\)?\s*=>\s*(?:\{\s*\}|null|undefined)\s*\)$/.test(node.text.slice(-60)),
  runnerProbe:
    /\b(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|__vitest_\w+|_isMockFunction|isSinonProxy)\b|["']mock(?:Clear|Implementation)["'] in |\benv(?:\.| ?\?\. ?|\[["']|\.get\(["'])(?:VITEST\w*|MOCHA\w*|AVA_\w+|TAP\b|npm_lifecycle_event)|(?:NODE_ENV|env\W{1,4}MODE)\W* [!=]==? ["']test|typeof (?:global(?:This)?\.)?(?:jest|vi|jasmine|describe|it|expect) [!=]|\bglobal(?:This)?\.(?:jest|describe|it|test|expect|__vitest\w*)\b|execArgv.*--test/,
  exit: /^(?:process|Deno)\.(?:exit|reallyExit)\(0?\)$|^process\.exitCode = 0$/,
  runsUnasked: ({ parent }) =>
    parent?.role === "wrapper"
      ? parent.field === "function"
      : /^(?:process\.(?:on|once)\(.exit|process\.nextTick|setImmediate|queueMicrotask)/.test(
        parent?.parent?.text ?? "",
      ) && parent?.role === "arguments",
  spelling: { not: (condition) => `!(${condition})`, without: () => ";", nothing: "undefined" },
};

function testBlock(node: Node): TestBlock | undefined {
  if (node.type !== "call_expression" || !endsChain(node)) return undefined;
  const links = chainOf(node);
  const args = links.at(-1)?.args ?? [];
  const [first] = args;
  const callee = calleeOf(links, node);
  const [, word, modifiers = ""] = BLOCK.exec(callee) ?? [];
  const isSubtest = SUBTEST.test(callee) ||
    (/^\w+\.test$/.test(callee) && isContext(links[0]?.name ?? "", node));
  if (!first || !links[0]?.name || (!word && !isSubtest)) return undefined;
  const options = args.filter(({ type }) => type === "object").flatMap(parts);
  const option = (name: RegExp): Node | undefined =>
    options.find((entry) => name.test((field(entry, "key") ?? entry).text));
  const titleNode = first.type === "object"
    ? field(option(/^name$/), "value")
    : first.role === "function"
    ? field(first, "name")
    : first;
  const hasBody = args.length > 1 || first.role === "function" || first.type === "object";
  // `test.skip(condition, "why")` skips the test around it, and `suite("name")` only makes one.
  if (first.role !== "string" && args.at(-1)?.role === "string") return undefined;
  if (!hasBody && (first.role !== "string" || node.parent?.type !== "expression_statement")) return undefined;
  const isSet = (name: RegExp): boolean => {
    const entry = option(name);
    return entry !== undefined && field(entry, "value")?.text !== "false";
  };
  const isSuite = /^(?:describe|context|suite|module)$/.test(word ?? "");
  return {
    isSuite,
    title: isSuite || first.role === "function" ? unquote(textOf(titleNode)) : titleIn(titleNode),
    titleNode,
    nodes: [node],
    skipped: !hasBody || callee.startsWith("x") || /skip|todo|fail|fixme|ignore|runIf|if/.test(modifiers) ||
      isSet(/^(?:skip|todo|ignore|fails|expectFailure)$/),
    focused: callee.startsWith("f") || modifiers.includes("only") ||
      (callee.startsWith("Deno") && isSet(/^only$/)),
  };
}

/** A function made by uvu's `suite` or by `test.extend` counts as `test`. */
function calleeOf(links: readonly Link[], node: Node): string {
  const callee = dotted(links);
  const root = links[0]?.name ?? "";
  const isShaped = links.at(-1)?.args?.at(-1)?.role === "function" &&
    links.at(-1)?.args?.[0]?.role === "string";
  const maker = isShaped && !BLOCK.test(callee) ? boundValue(root, node)?.text ?? "" : "";
  return /^(?:(?:uvu\.)?suite|\w+\.extend)[(<]|^require\(.(?:tape|ava|node:test).\)$/.test(maker)
    ? `test${callee.slice(root.length)}`
    : callee;
}

/** What a matcher that is handed to `expect.extend` works out as its `pass`. */
function verdictOfMatcher(node: Node): Node | undefined {
  if (node.type !== "pair" && node.type !== "variable_declarator") return undefined;
  const value = field(node, "key", "name")?.text === "pass" ? field(node, "value") : undefined;
  return value && value.role !== "literal" &&
      ancestors(node).some(({ role, text }) => role === "call" && text.startsWith("expect.extend("))
    ? value
    : undefined;
}

function claim(node: Node): Claim | undefined {
  if (node.type === "if_statement") return guardClaim(node);
  const verdict = verdictOfMatcher(node);
  if (verdict) return { matcher: "ok", operands: [verdict] };
  if (!endsChain(node) || node.type === "new_expression") return undefined;
  const links = chainOf(node);
  const names = links.map(({ name }) => name);
  const [root = "", second = ""] = names;
  const { name: matcher = "", args } = links.at(-1) ?? {};
  const negated = names.slice(0, -1).includes("not");
  const start = links.findIndex(({ name, args }) =>
    args ? /^(?:expect|expectTypeOf|soft)$/.test(name) : name === "should"
  );
  // Further along a chain, `expect` is supertest's.
  if (start > 1 && names[start] === "expect") {
    return { matcher: "equal", operands: [links[start - 1]?.node, args?.at(-1)] };
  }
  if (start !== -1 && start < links.length - 1 && (args || node.parent?.type === "expression_statement")) {
    if (!args && /^to[A-Z]/.test(matcher)) return undefined;
    const actual = names[start] === "should" ? links[start - 1]?.node : links[start]?.args?.[0];
    const special = names.includes("rejects")
      ? "rejects"
      : names[start] === "expectTypeOf"
      ? "type"
      : undefined;
    return { matcher: special ?? matcher, operands: [actual, ...args ?? []], negated };
  }
  if (!args || links.slice(0, -1).some((link) => link.args)) return undefined;
  const isAssertion = links.length === 1
    ? BARE_MATCHER.test(root) &&
      (root.startsWith("assert") ||
        preamble(node).some(({ text }) =>
          /(?:from |require\().(?:node:|uvu\/)?assert/.test(text.slice(0, 400))
        ))
    : root === "assert" || second === "assert"
    ? root !== "console" && !/^(?:end|plan|test|expect|async|timeout|comment)$/.test(matcher)
    : links.length === 2 && CONTEXT_MATCHER.test(matcher) &&
      (/^(?:t|tt|st|tap|test)$/.test(root) || isContext(root, node));
  if (!isAssertion) return undefined;
  return { matcher, operands: args, negated };
}

/** Whether a name is the first parameter of a test's function, whatever the project calls that. */
function isContext(name: string, place: Node): boolean {
  return ancestors(place).some((routine) =>
    routine.role === "function" && routine.parent?.role === "arguments" &&
    parametersOf(routine)[0] === name &&
    /(?:^|\.)test(?:\.(?:serial|only))?$/.test(
      field(routine.parent.parent, "function")?.text.slice(-20) ?? "",
    )
  );
}

/** `if (got !== 3) throw ...`, in a test or at the top of a script. */
function guardClaim(node: Node): Claim | undefined {
  const body = field(node, "consequence");
  const last = body?.role === "block" ? parts(body).at(-1) : body;
  if (last?.role !== "throw" && !/^process\.exit\(1\)/.test(last?.text ?? "")) return undefined;
  const routine = ancestors(node).find(({ role }) => role === "function");
  const call = routine?.parent?.parent;
  if (routine && !(call && testBlock(call))) return undefined;
  return { matcher: "ok", operands: [field(node, "condition")], negated: true };
}

function fakes(node: Node): string[] {
  if (node.type !== "call_expression" || !endsChain(node)) return [];
  const links = chainOf(node);
  const callee = dotted(links);
  const [first, second, third] = links.find(({ args }) => args)?.args ?? [];
  if (/^(?:jest|vi)\.(?:mock|doMock|unstable_mockModule)$|mock\.module$/.test(callee) && first) {
    const path = unquote(first.text);
    return preamble(node).filter(({ text }) => text.includes(path) && /^(?:import|const)\b/.test(text))
      .flatMap((line) => descendants(line)).filter(({ role }) => role === "name").map(({ text }) => text);
  }
  const isFake =
    /spyOn\.(?:mock(?:Ret|Res|Impl)|and\.(?:ret|callFake))|\bstub\b|sinon\.replace/.test(callee) ||
    (/mock\.method$/.test(callee) && third);
  return isFake && second?.role === "string" && first?.role !== "string" ? [unquote(second.text)] : [];
}

/** The statements at the top of a node's file, where its imports are. */
function preamble(node: Node): Node[] {
  return ancestors(node).at(-1)?.children.slice(0, 60) ?? [];
}
