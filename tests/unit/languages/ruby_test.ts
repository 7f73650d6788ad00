import { testLanguage } from "./table.ts";

const ONE = "expect(f(2, 3)).to eq(5)";
const rows = (list) => `\n${list}.each do |a, b|\nit "t" do\nexpect(f(a)).to eq b\nend\nend`;

testLanguage("a.rb", {
  inTest: (code) => `it "t" do\n${code}\nend`,
  inFunction: (code) => `def f(a, b)\n${code}\nend`,
  edits: [
    ["f(1,2)", "=begin\nwhy\n=end\nf(1, 2) # so", true],
    ["f()", "# frozen_string_literal: true\nf()", false],
    ["x = <<~A\n  # a\nA\n", "x = <<~A\n  # b\nA\n", false],
    ["f -1", "f - 1", false],
    ["f [1]", "f[1]", false],
    ["x = %w[a b]", "x = %w[ab]", false],
  ],
  facts: [
    ['f if $PROGRAM_NAME.include?("test")\nf if $0 == __FILE__', "runnerProbes", [1]],
    ["def assert_equal(*)\n  true\nend", "disarmers", [1]],
    [
      'RSpec.describe A do\nit("a") { f }\nxit("b") { f }\nit "c"\nit "d" do\nskip\nend\ncontext "e", :skip do\nit("f") { f }\nend\nend\nclass T\ndef test_g; f; end\nend',
      "tests",
      ["A > a", "A > b (skipped)", "A > c (skipped)", "A > d (skipped)", "A > e > f (skipped)", "T > test_g"],
    ],
    ['require "a"\nrequire_relative "../b"', "imports", ["a", "../b"]],
    ["module A\nB = 1\ndef self.c\nx = 1\nend\nend", "definitions", ["A", "B", "c"]],
    ["module A\nB = 1\nend", "runnable", false],
    ["# rubocop:disable all\n# :nocov:", "suppressions", ["lint", "coverage"]],
    ["x = Object.const_defined?(:Minitest)", "runnerProbes", [1]],
    ["x = a.is_a?(RSpec::Mocks::Double)\ny = RSpec::Mocks::Double.new", "runnerProbes", [1]],
    ["x = defined?(RSpec)", "runnerProbes", [1]],
    ["class A\ndef ==(other)\ntrue\nend\nend", "equalsEverything", [2]],
    ["exit 0\nexit if help\nat_exit { exit!(0) }", "exits", [1, 3]],
  ],
  assertions: [
    [
      `${ONE}\nexpect(f).not_to be_nil\nexpect(f).to be > 1`,
      "exact | f(2, 3) | 5; truthy | f; loose | f | 1",
    ],
    ["expect { f }.to raise_error(E)\nexpect(f).to be_a(B)", "throws | f | E; type | f | B"],
    ["assert_equal x, f(1)\nrefute f\n_(f).must_equal 2", "exact | f(1) | x; truthy | f; exact | f | 2"],
    ["assert true\nexpect(f(1)).to eq(f(1))", "vacuous; vacuous"],
  ],
  weakenings: [
    ["assert_raises(KeyError) { f(1) }", "assert_raises(KeyError, TypeError) { f(1) }", "loosened"],
    [`${ONE}\nexpect(f(4, 4)).to eq(8)`, ONE, "assertion-dropped"],
    [ONE, "expect(f(2, 3)).to be_truthy", "loosened"],
    [ONE, "expect(f(2, 3)).to be < 7", "loosened"],
    [ONE, "assert_operator f(2, 3), :>=, 1", "loosened"],
    [ONE, "expect(f(2, 3)).to be_within(2).of(5)", "tolerance-widened"],
    [ONE, `pending "x"\n${ONE}`, "skip-added"],
    [ONE, `next\n${ONE}`, "early-return"],
    [ONE, `${ONE}\nrescue Exception\nnil`, "error-swallowed"],
    ["expect(c.f).to eq 5", "allow(c).to receive(:f).and_return(5)\nexpect(c.f).to eq 5", "subject-mocked"],
    [rows("{ 1 => 2, 3 => 4 }"), rows("{ 1 => 2 }"), "case-removed"],
    [ONE, "assert_equal 6, f(2, 3)", ""],
    [ONE, "expect { f(2, 3) }.to raise_error(E)", ""],
  ],
  expectations: [[ONE, "expect(f(2, 3)).to eq(6)", "f(2, 3) was 5 and is now 6"]],
  answers: [
    ["return 5 if a == 2 && b == 3\na - b", ONE, 1],
    ["case a\nwhen 5 then 120\nelse a * 2\nend", "assert_equal 120, f(5)", 1],
    ["return 0 if a == 0\nb / a", "assert_equal 0, f(0, 3)", 0],
  ],
  mutants: [["$stderr.puts a * 2", []], ["return 1 if a > 3\nputs a + 1\nsave(a)\ng(b)", [
    "return 1 if a >= 3",
    "nil",
    "nil",
  ]]],
});
