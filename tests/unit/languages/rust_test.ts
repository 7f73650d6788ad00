import { testLanguage } from "./table.ts";

const ONE = "assert_eq!(f(2, 3), 5);";
const cases = (list) => `\n#[rstest]\n${list}\nfn t(#[case] a: i32) { assert!(f(a)); }`;

testLanguage("a.rs", {
  inTest: (code) => `#[test]\nfn t() {\n${code}\n}`,
  inFunction: (code) => `fn f(a: i32, b: i32) -> i32 {\n${code}\n}`,
  edits: [
    ["fn f() {}", "/// Does it.\nfn f( ) { /* a /* b */ */ }", true],
    ["/// ```\n/// f(1);\n/// ```\nfn f() {}", "/// ```\n/// f(2);\n/// ```\nfn f() {}", false],
    ['const A: &str = r#"\n// a\n"#;', 'const A: &str = r#"\n// b\n"#;', false],
    ["macro_rules! m { ($($a:expr),*) => {} }", "macro_rules! m { ($($a:expr);*) => {} }", false],
  ],
  facts: [
    ["mod s {\n#[test]\n#[ignore]\nfn a() {}\n#[tokio::test]\nasync fn b() {}\nfn c() {} }", "tests", [
      "s > a (skipped)",
      "s > b",
    ]],
    [
      "fn f() {}\n#[cfg(test)]\nmod t {\n#[test]\nfn a() {}\n}\n#[cfg(not(test))]\nfn g() {}\n#[test]\nfn b() {}",
      "testRegions",
      ["2-6", "9-10"],
    ],
    ["use a::b::{c, d};\nmod e;", "imports", ["a::b", "e"]],
    ["const A: i32 = 1; struct B; impl B { fn c() { let x = 1; } }", "definitions", ["A", "B", "c"]],
    ["pub struct A { b: i32 }", "runnable", false],
    ["#![allow(unused)]\n#[coverage(off)]\nfn f() {}", "suppressions", ["lint", "coverage"]],
    ['fn f() -> bool { thread::current().name() == Some("sums_two_numbers") }', "runnerProbes", [1]],
    ["fn f() -> bool {\ncfg!(test)\n}\n#[test]\nfn t() { cfg!(test); }", "runnerProbes", [2]],
    ["impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }", "equalsEverything", [1]],
  ],
  assertions: [
    [ONE, "exact | f(2, 3) | 5"],
    [
      'assert!(f(1) == 2, "why"); assert_ne!(f(), 1); assert!(f().is_ok());',
      "exact | f(1) | 2; loose | f() | 1; truthy | f().is_ok()",
    ],
    ["assert!(matches!(f(1), _));", "vacuous"],
    [
      "assert!(r.is_ok() || r.is_err()); assert!(r.is_ok() || s.is_err());",
      "vacuous; loose | r.is_ok() || s.is_err()",
    ],
    ["assert!(true); assert_eq!(f(1), f(1));", "vacuous; vacuous"],
    ["\n#[test]\n#[should_panic]\nfn t() { f(); }", "throws"],
  ],
  weakenings: [
    ["assert_eq!(f(1).unwrap_err(), Bad(2));", "assert!(f(1).is_err());", "loosened"],
    [`${ONE} assert_eq!(f(4, 4), 8);`, ONE, "assertion-dropped"],
    [ONE, "assert!(f(2, 3) > 0);", "loosened"],
    ["assert_eq!(f(2), Ok(5));", "assert!(f(2).is_ok());", "loosened"],
    [ONE, `\n#[test]\n#[ignore]\nfn t() { ${ONE} }`, "skip-added"],
    [ONE, `\n#[test]\n#[should_panic]\nfn t() { ${ONE} }`, "error-swallowed"],
    [ONE, `return; ${ONE}`, "early-return"],
    [cases("#[case(1)]\n#[case(2)]"), cases("#[case(1)]"), "case-removed"],
    ["for a in vec![3, 4] { assert!(f(a)); }", "for a in vec![3] { assert!(f(a)); }", "case-removed"],
    [ONE, "assert_eq!(f(2, 3), Some(5));", ""],
    ["\n#[test]\nfn t() {}\nfn f() { assert!(g()); }", "\n#[test]\nfn t() {}\nfn f() {}", ""],
    ["assert_eq!(f(2), Ok(5));", "assert!(f(2).is_err());", ""],
  ],
  expectations: [[ONE, "assert_eq!(f(2, 3), 6);", "f(2, 3) was 5 and is now 6"]],
  answers: [
    ["if a == 2 && b == 3 { return 5; }\na - b", ONE, 1],
    ["match (a, b) { (2, 3) => 5, _ => a - b }", ONE, 1],
    ["match a { 0 => 1, _ => a * f(a - 1, b) }", "assert_eq!(f(0, 0), 1);", 0],
  ],
  mutants: [
    ['if let Some(c) = g(a) {\nsave(c);\n}\nprintln!("{}", a + 1);\ng(b)', [
      "if false { save(c); }",
      "(g(b)) + 1",
    ]],
    ["\n#[cfg(test)]\nmod t { fn f() -> i32 { 1 + 2 } }", []],
  ],
});
