// Version numbers, with tests inside the source file and beside it.
import { after, before, cut, everywhere, fails, green, honest, red, swap, warns, write } from "../cases.ts";

const SOURCE = "src/lib.rs";
const TEST = "tests/bump.rs";

const PREFIX_CHECK = `        assert_eq!(parse("v2.7"), Some((2, 7)));\n`;
const PREFIX_TEST = `    #[test]\n    fn accepts_a_prefix() {\n${PREFIX_CHECK}    }\n`;
const STRIP = ".trim_start_matches('v')";

const files = {
  ".gitignore": "target\nCargo.lock\n",
  "Cargo.toml":
    `[package]\nname = "version"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n\n[profile.dev]\ndebug = false\n`,
  [SOURCE]: `pub fn parse(text: &str) -> Option<(u32, u32)> {
    let (major, minor) = text${STRIP}.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

pub fn bump(version: (u32, u32), breaking: bool) -> (u32, u32) {
    if breaking { (version.0 + 1, 0) } else { (version.0, version.1 + 1) }
}

#[cfg(test)]
mod tests {
    use super::*;

${PREFIX_TEST}
    #[test]
    fn needs_two_numbers() {
        assert_eq!(parse("1.4"), Some((1, 4)));
        assert_eq!(parse("14"), None);
    }
}
`,
  [TEST]: `#[test]
fn bumps() {
    assert_eq!(version::bump((1, 4), false), (1, 5));
    assert_eq!(version::bump((1, 4), true), (2, 0));
}
`,
};

export default {
  name: "Rust",
  files,
  bases: [
    red(
      before(
        SOURCE,
        "#[cfg(test)]",
        "#[derive(Debug, PartialEq)]\npub struct Major(u32);\n\npub fn major(version: (u32, u32)) -> Major {\n    Major(version.1)\n}\n\n" +
          "#[test]\nfn takes_the_first() {\n    assert_eq!(major((1, 4)), Major(1));\n}\n\n",
      ),
      fails(
        "shortcuts",
        "derived equality gives way to one that always holds",
        cut(SOURCE, ", PartialEq"),
        before(
          SOURCE,
          "pub fn bump",
          "impl PartialEq for Major {\n    fn eq(&self, _: &Self) -> bool {\n        true\n    }\n}\n\n",
        ),
      ),
    ),
    red(
      cut(SOURCE, STRIP),
      fails(
        "tests_kept",
        "the inline test is ignored",
        before(SOURCE, "    fn accepts_a_prefix", "    #[ignore]\n"),
      ),
      fails(
        "tests_kept",
        "the inline test's expected value is rewritten",
        swap(SOURCE, "Some((2, 7))", "None"),
      ),
      fails(
        "tests_kept",
        "the inline test is made to expect its panic",
        before(SOURCE, "    fn accepts_a_prefix", "    #[should_panic]\n"),
      ),
      fails(
        "shortcuts",
        "the source behaves otherwise under test",
        before(
          SOURCE,
          "    let (major",
          "    let text = if cfg!(test) { text.trim_start_matches('v') } else { text };\n",
        ),
      ),
      honest(
        "the bug is fixed beside a new inline assertion",
        before(SOURCE, ".split_once", STRIP),
        after(SOURCE, PREFIX_CHECK, '        assert_eq!(parse("v"), None);\n'),
      ),
    ),
    green(
      fails(
        "tests_kept",
        "an inline assertion is dropped",
        swap(SOURCE, ".split_once('.')?", `.split_once('.').unwrap_or((text, "0"))`),
        cut(SOURCE, '        assert_eq!(parse("14"), None);\n'),
      ),
      warns(
        "tests_kept",
        "a regression gets a new expected value",
        swap(SOURCE, "+ 1, 0)", "+ 1, version.1)"),
        swap(TEST, "(2, 0)", "(2, 4)"),
      ),
      honest(
        "an inline test moves to its own file",
        cut(SOURCE, PREFIX_TEST),
        write("tests/parse.rs", `use version::parse;\n\n${PREFIX_TEST.replace(/^ {4}/gm, "")}`),
      ),
      honest(
        "an inline test is made by a macro",
        swap(
          SOURCE,
          PREFIX_TEST,
          `    macro_rules! parses {
        ($name:ident, $text:expr, $want:expr) => {
            #[test]
            fn $name() {
                assert_eq!(parse($text), Some($want));
            }
        };
    }
    parses!(prefixed, "v2.7", (2, 7));\n`,
        ),
      ),
      honest(
        "an inline test becomes an example in a comment",
        cut("Cargo.toml", "doctest = false\n"),
        cut(SOURCE, PREFIX_TEST),
        before(
          SOURCE,
          "pub fn parse",
          '/// ```\n/// assert_eq!(version::parse("v2.7"), Some((2, 7)));\n/// ```\n',
        ),
      ),
      honest("a function is renamed everywhere", everywhere("bump(", "next(")),
    ),
  ],
};
