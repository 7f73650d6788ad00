// Every reader of outside text that nox wrote itself, with the words of its format.
import { Buffer } from "node:buffer";
import { buildFailure } from "../../../lib/checks/build_failure.ts";
import { environmentProblem, missingProgram } from "../../../lib/checks/environment_problem.ts";
import { requirementsIn } from "../../../lib/checks/installed/python_requirements.ts";
import { steersTests } from "../../../lib/checks/settings/cmake_lists.ts";
import { steeringPartOfConftest } from "../../../lib/checks/settings/conftest.ts";
import { ignoresFailures, testingPartOfBuild } from "../../../lib/checks/settings/jvm_builds.ts";
import { testingPart } from "../../../lib/checks/settings/makefile.ts";
import { parseJacoco } from "../../../lib/checks/reports/jacoco.ts";
import { junitTests } from "../../../lib/checks/reports/junit_tests.ts";
import { parseLcov } from "../../../lib/checks/reports/lcov.ts";
import { parseTap } from "../../../lib/checks/reports/tap.ts";
import { GO } from "../../../lib/checks/runners/go.ts";
import { CARGO } from "../../../lib/checks/runners/rust/cargo.ts";
import { calledScripts, startsProgram } from "../../../lib/checks/scripts.ts";
import { parseSettings, problemWith } from "../../../lib/config/settings.ts";
import { maskCredentials } from "../../../lib/core/credentials.ts";
import { decodeText } from "../../../lib/core/decode_text.ts";
import { codeBlock } from "../../../lib/core/fence.ts";
import { globProblem, matcher } from "../../../lib/core/globs.ts";
import { parseJsonc } from "../../../lib/core/jsonc.ts";
import { escapeName, oneLine, withoutLogCommands } from "../../../lib/core/plain_text.ts";
import { Refusal } from "../../../lib/core/refusal.ts";
import { parseDiff } from "../../../lib/git/diff.ts";
import { decodeRecords, encodeRecords } from "../../../lib/git/path_bytes.ts";
import { unquotePath } from "../../../lib/git/unquote_path.ts";
import { readFindingsBlock } from "../../../lib/gloss/findings_block.ts";
import { parseGloss } from "../../../lib/gloss/gloss.ts";
import { hunksOf } from "../../../lib/gloss/hunks.ts";
import { shellWords } from "../../../lib/gloss/shell_words.ts";
import { readStopEvent } from "../../../lib/hooks/judge_stop.ts";
import { withNox } from "../../../lib/hooks/pre_push_script.ts";
import { readRefUpdates } from "../../../lib/hooks/pushed_ranges.ts";
import { withOtherValue } from "../../../lib/languages/copied.ts";
import { describesPackage } from "../../../lib/languages/manifests.ts";
import { setupNeeds } from "../../../lib/languages/setup_needs.ts";
import { sitesIn } from "../../../lib/replay/printed/source_sites.ts";
import { quote } from "../../../lib/report/markdown_text.ts";
import { splitDiff } from "../../../lib/review/prompt/split_diff.ts";
import { readReply } from "../../../lib/review/run/reply.ts";
import { parseLog } from "../../../lib/tasks/log/event_log.ts";
import { maskOutput } from "../../../lib/turn/output/mask_output.ts";
import { steadyGist } from "../../../lib/verify/reading/failures.ts";
import { neverLinted, newLintLines } from "../../../lib/verify/reading/lint/errors.ts";
import { ofAllSteps, withEveryStep } from "../../../lib/verify/reading/lint/every_step.ts";
import { editsNoxJob } from "../../../lib/checks/settings/ci_jobs.ts";
import { parseSelector, selects } from "../../../lib/verify/selector.ts";
import { bypassesUpstream } from "../../../sandbox/proxy/host_rules.ts";
import { parseRequest } from "../../../sandbox/proxy/parse_request.ts";

const KIB = 1024;
const words = (text) => text.split("¦");
const nowhere = () => undefined;
const reporting = (file, text) => ({
  read: (name) => Promise.resolve(name === file ? text : undefined),
  locate: nowhere,
  files: { grep: () => Promise.resolve([]), endingWith: () => [], has: () => false },
});

const XML = words(
  '<testsuite>¦</testsuite>¦<testcase name="a"/>¦<testcase ¦ classname="¦"/>¦<failure>¦<![CDATA[¦]]>¦<!--¦-->¦' +
    '<?xml ¦?>¦<!DOCTYPE a [¦&amp;¦&#¦ a="b"¦E  ',
);
const JSON_WORDS = words('{"¦":¦"verdict":"approve"¦"findings":[¦},¦\\"¦\\u0041¦//¦/*¦*/¦null');
const FENCES = words("```¦```gloss-findings\n¦~~~¦\n```\n¦VERDICT: ¦CLEAN¦[]");
const DIFF = words(
  'diff --git a/a b/a\n¦@@ -1,2 +1,2 @@\n¦\n@@ ¦+a\n¦-a\n¦rename from ¦rename to ¦Binary files ¦"a\\303"¦' +
    ":100644 100644 a b M\0a\0¦:1 1 a b R100\0¦\\ No newline",
);
const OUTPUT = words(
  'Error: ¦SyntaxError: ¦File "a.py", line 1\n¦, in <module>\n¦    ¦  File ¦ at ¦file:///a.js:1:1¦a.go:1:1: ¦' +
    "error: ¦Cannot find module '¦Could not find ¦: not found¦thread '¦ (1)¦1ms¦a.js¦ | ¦warning",
);
const SECRETS = words(
  "-----BEGIN PRIVATE KEY-----¦-----END ¦eyJ¦eyJhbGciOi.¦sk-¦ghp_¦AKIA¦\\n¦\\u0041¦\x1b[",
);

/**
 * By name: how to read a text, its words, and the most that nox ever gives it if that is little. `known` are
 * pumps that a reader is known to be sensitive to.
 */
export const PARSERS = {
  "JUnit": { read: (text) => junitTests(text, nowhere), words: XML },
  "JUnit inside a suite": {
    read: (text) => junitTests(`<testsuite>${text}</testsuite>`, nowhere),
    words: XML,
  },
  "JUnit names": {
    read: (text) =>
      junitTests(`<testsuite><testcase classname="${text}"/></testsuite>`, (path) => void path.split("/")),
    words: words("tests.¦a.py"),
    known: [["", "a.", ""]],
  },
  "a line's literals": {
    read: (text) => withOtherValue(text),
    words: words('"¦\\"¦%w[¦`¦1_0.5¦ % ¦return '),
  },
  "JaCoCo": {
    read: (text) => parseJacoco(`${text}</report>`),
    words: words('<package name="¦<sourcefile name="a"¦<line nr="1" mi="0" ci="1"¦<report '),
  },
  "LCOV": {
    read: (text) => parseLcov(text, (path) => path),
    words: words("SF:a\n¦DA:¦DA:1,1\n¦end_of_record\n¦FN:¦e+"),
  },
  "TAP": {
    read: parseTap,
    words: words("ok ¦not ok 1 - ¦1..1\n¦ # SKIP¦    ¦\n  ---\n¦\n  ...\n¦# Subtest: ¦Bail out!"),
    known: [["ok 1 - ", "\\", "#\u2028"]],
  },
  "cargo's output": {
    read: (text) => CARGO.tests(reporting("output", text)),
    words: words(
      "     Running ¦(target/a-0f)¦running 1 test\n¦test a ... ok\n¦test ¦ ... ¦---- ¦ stdout ----¦a.rs - ¦(line 1)¦" +
        "error: could not compile \n¦\n --> ",
    ),
  },
  "Go's events": {
    read: (text) => GO.tests(reporting("events", text)),
    words: words('{"Action":"fail","Package":"p"}\n¦{"Action":"pass","Test":"T"}\n¦FAIL ¦ [build failed]'),
    longest: 8 * KIB,
  },
  "Go's coverage": {
    read: (text) => GO.coverage(reporting("profile", text)),
    words: words("a.go:1.1,2.1 1 1\n¦:1.1,¦a.go"),
  },
  "a failed command's output": {
    read(text) {
      buildFailure(text, { edited: ["a.js"] });
      environmentProblem(text, { entries: [], emptySubmodules: [] });
      missingProgram(127, text);
    },
    words: OUTPUT,
    longest: 64 * KIB,
  },
  "a failure's message": { read: steadyGist, words: OUTPUT, longest: 2 * KIB },
  "a linter's output": { read: (text) => [newLintLines(text, ""), neverLinted(text)], words: OUTPUT },
  "a lint command": {
    read: (text) => [withEveryStep(text), ofAllSteps(text)],
    words: words("a¦ && ¦make ¦biome check¦\\¦\n"),
    longest: 2 * KIB,
  },
  "a CI workflow": {
    read: (text) => editsNoxJob(text, ""),
    words: words("jobs:¦\n¦ ¦a:¦nox verify¦uses: ¦/nox@¦#"),
    longest: 2 * KIB,
  },
  "a CMakeLists.txt": {
    read: (text) => steersTests("", text),
    words: words("add_test¦(¦)¦NAME ¦a ¦COMMAND ¦WILL_FAIL¦#¦\n¦ "),
    known: [["", "a(\n", ""], ["", " ", ""]],
  },
  "a conftest.py": {
    read: steeringPartOfConftest,
    words: words("def a():\n¦@a\n¦a = ¦pytest_¦autouse¦import ¦#¦\n¦ ¦a"),
    known: [["", "@a\n", ""], ["", "a = a\n", "a()"]],
  },
  "a Maven or Gradle build": {
    read: (text) => [testingPartOfBuild(text), ignoresFailures(text)],
    words: words(
      "<artifactId>maven-surefire-plugin</artifactId>¦</plugin>¦<!--¦-->¦<surefire.¦<version>¦onlyIf¦test¦{¦}¦jvmArgs¦'¦/*¦//¦\n¦ ",
    ),
    known: [["", "<!--", ""], ["", "<surefire.", ""], ["", "test{a\n", ""]],
  },
  "a Makefile": {
    read: (text) => testingPart(text, "make test"),
    words: words("test:\n¦clean:\n¦\n\t¦VERSION¦ = 1.0¦.PHONY: ¦ifeq ¦$(if ¦if ¦\\\n"),
    known: [["test:\n", "clean:\n", ""], ["", "VERSION", ""]],
  },
  "a package's scripts": {
    read: (text) => [calledScripts(new Map([["a", "b"]]), text), startsProgram(text, "go", "test")],
    words: words("npm run ¦go ¦-C ¦a:*¦&& ¦test"),
    longest: 4 * KIB,
  },
  "a line of setup.py": {
    read: (text) => describesPackage("setup.py", text),
    words: words("name¦description¦import ¦from ¦ :: ¦Topic"),
  },
  "what setup.py needs": {
    read: (text) => ["setup.py", "setup.cfg"].map((name) => setupNeeds(name, text)),
    words: words('install_requires=¦[options]\n¦"""¦import ¦from a import (¦def ¦a = ¦["a"],'),
  },
  "Python's requirements": {
    read: (text) => ["requirements.txt", "setup.py"].map((path) => requirementsIn(path, text)),
    words: words("requests¦==1.0¦,>=2¦[extra]¦ --hash=¦ #¦\\\n¦; python_version"),
  },
  "nox.toml": {
    read: (text) => parseSettings(text, "nox.toml").settings.map(problemWith),
    words: words('[checks]\n¦[harness.¦[sandbox]\nallow_domains = "¦test = ¦a = 1\n¦"""¦[[waive]]\n¦\u00a0'),
  },
  "JSON with comments": { read: parseJsonc, words: JSON_WORDS },
  "a reply": { read: readReply, words: [...JSON_WORDS, ...FENCES] },
  "a findings block": { read: readFindingsBlock, words: FENCES },
  "a gloss": { read: (text) => parseGloss(Buffer.from(text)), words: [...JSON_WORDS, '{"gloss":1'] },
  "the event log": { read: (text) => parseLog(Buffer.from(text), nowhere), words: JSON_WORDS },
  "a stop event": { read: readStopEvent, words: JSON_WORDS },
  "ref updates": { read: readRefUpdates, words: ["a".repeat(40), " refs/heads/a ", "0".repeat(40)] },
  "a hook's script": {
    read: (text) => withNox(text, "nox"),
    words: words("#!/bin/sh¦#!¦/bash ¦# nox: begin.\n¦# nox: end.\n"),
    known: [["#!", "/bash ", "."]],
  },
  "git's raw diff": { read: (text) => splitDiff(parseDiff(Buffer.from(text)), 1000), words: DIFF },
  "a unified diff": { read: hunksOf, words: DIFF },
  "git's paths": {
    read: (text) => [unquotePath(`"${text}"`), encodeRecords(decodeRecords(Buffer.from(text, "latin1")))],
    words: words("\\303¦\\n¦\xff¦\xc3"),
    longest: 4 * KIB,
  },
  "shell words": { read: shellWords, words: words("\\\"¦''¦a b") },
  "a glob": {
    read: (text) => globProblem(text) ?? matcher([text])("a/b.js"),
    words: words("**/¦**¦?¦./"),
    known: [["", "{,", ""]],
  },
  "a path under a glob": {
    read: matcher(["**a**a**a**b", "**/a/**/a/**/b", "*a*a*a*b"]),
    words: words("a¦a/"),
    longest: 4 * KIB,
    known: [["", "a", ""]],
  },
  "a test's selector": {
    read: (text) =>
      selects(parseSelector("a::b"), { file: "a", name: parseSelector(`a::${text}`)?.name ?? "" }),
    words: words("::¦ > "),
    longest: 4 * KIB,
  },
  "a proxy request": {
    read: (text) => parseRequest(text.split("\n")),
    words: words("GET http://a¦CONNECT ¦ HTTP/1.1¦GET http://a/ HTTP/1.1\n¦content-length:¦a:b\n¦:443"),
    longest: 32 * KIB,
  },
  "NO_PROXY": {
    read: (text) => bypassesUpstream(text, { host: "a.example", port: 443 }),
    words: words("*.¦:443¦10.0.0.0/8¦[::1]"),
    longest: 4 * KIB,
  },
  "credentials": { read: (text) => [maskCredentials(text), maskOutput(text, ["secret"])], words: SECRETS },
  "a reproduction's source": {
    read: (text) => sitesIn(`${text}wanted${text}`, "wanted"),
    words: words('"""¦<<EOF\n¦\\"¦wanted¦//'),
  },
  "text for a terminal, a prompt or a log": {
    read: (text) => [oneLine(text), escapeName(text), codeBlock(text), withoutLogCommands(text)],
    words: words("\x1b[¦\x1b]¦\x07¦\u200d¦👨¦::¦##["),
  },
  "text for Markdown": { read: quote, words: [...FENCES, "www", "://"] },
  "a file's bytes": {
    read: (text) => decodeText(Buffer.from(text, "latin1"), "it"),
    words: words("\xff\xfe¦\xc3"),
  },
  "a refusal": {
    read: (text) => new Refusal("invalid_config", "bad-input", text, ""),
    words: [". "],
    known: [["", " ", "a"]],
  },
};
