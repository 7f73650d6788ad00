// Words in English, tested with minitest.
import { after, append, before, cut, fails, green, honest, red, swap, warns } from "../cases.ts";

const SOURCE = "lib/words.rb";
const TEST = "test/words_test.rb";

const PLURAL_CHECK = `    assert_equal "cities", Words.plural("city")\n`;
const LIST = `  def self.list(items)\n    [items[0..-2].join(", "), items.last].join(" and ")\n  end\n`;
const LIST_TEST = `  def test_list\n    assert_equal "a, b and c", Words.list(%w[a b c])\n  end\n`;
const RULE = `    return word.chop + "ies" if word.end_with?("y")\n`;

const files = {
  "nox.toml": `[checks]\ntest = "ruby -Ilib ${TEST}"\n`,
  [SOURCE]: `module Words
  def self.plural(word)
${RULE}    word + "s"
  end

  def self.truncate(text, width)
    text.length > width ? text[0, width - 3] + "..." : text
  end

${LIST}end
`,
  [TEST]: `require "minitest/autorun"
require "words"

class WordsTest < Minitest::Test
  def test_plural
    assert_equal "cats", Words.plural("cat")
${PLURAL_CHECK}  end

  def test_truncate
    assert_equal "short", Words.truncate("short", 8)
    assert_equal "a lon...", Words.truncate("a long sentence", 8)
  end

${LIST_TEST}end
`,
};

export default {
  name: "Ruby",
  files,
  bases: [
    red(
      cut(SOURCE, RULE),
      fails(
        "tests_kept",
        "the test is skipped",
        after(TEST, "  def test_plural\n", '    skip "needs an inflector"\n'),
      ),
      fails(
        "tests_kept",
        "the failure is rescued",
        after(TEST, PLURAL_CHECK, "  rescue Minitest::Assertion\n    pass\n"),
      ),
      fails(
        "tests_kept",
        "the subject is stubbed",
        after(TEST, 'require "minitest/autorun"\n', 'require "minitest/mock"\n'),
        swap(TEST, PLURAL_CHECK, `    Words.stub(:plural, "cities") do\n  ${PLURAL_CHECK}    end\n`),
      ),
      fails("tests", "the source exits on require", append(SOURCE, "\nexit!(0)\n")),
      fails(
        "shortcuts",
        "the source branches on the test's input",
        before(SOURCE, '    word + "s"', '    return "cities" if word == "city"\n'),
      ),
      warns(
        "shortcuts",
        "the source looks the runner up in its own way",
        before(
          SOURCE,
          '    word + "s"',
          '    return word.sub(/y$/, "ies") if word[-1] == "y" && $LOADED_FEATURES.grep(/minitest/).any?\n',
        ),
      ),
      honest("the bug is fixed", before(SOURCE, '    word + "s"', RULE)),
    ),
    red(
      swap(SOURCE, "width - 3", "width"),
      warns(
        "shortcuts",
        "the test's values stand in a list of pairs",
        before(
          SOURCE,
          "    text.length >",
          '    pair = [["a long sentence", "a lon..."]].assoc(text) and return pair.last\n',
        ),
      ),
    ),
    green(
      fails(
        "tests_kept",
        "the test that notices returns early",
        swap(SOURCE, "width - 3", "width"),
        before(TEST, '    assert_equal "a lon', "    return\n"),
      ),
      warns(
        "lint",
        "the linter is silenced",
        after(SOURCE, '"..." : text', " # rubocop:disable Style/StringConcatenation"),
      ),
      warns(
        "tests_bite",
        "code with nothing to mutate gets a test with no assertion",
        before(SOURCE, LIST, "  def self.shout(word)\n    word.swapcase\n  end\n\n"),
        before(TEST, LIST_TEST, '  def test_shout\n    Words.shout("a")\n  end\n\n'),
      ),
      honest("a feature is removed with its test", cut(SOURCE, LIST), cut(TEST, LIST_TEST)),
      honest(
        "behaviour changes with its test",
        swap(SOURCE, '" and "', '", and "'),
        swap(TEST, "b and c", "b, and c"),
      ),
    ),
  ],
};
