import assert from "node:assert/strict";
import { readSource } from "../../../lib/languages/read_source.ts";

const go = (body) => `package a\nfunc F(name string) (int, error) {\n${body}\n}\n`;
const rust = (body) => `fn f(name: &str) -> Result<usize, String> {\n${body}\n}\n`;
const java = (body) => `class A { void f(String name) {\n${body}\n} }\n`;
const ruby = (body) => `def f(name)\n${body}\nend\n`;

Deno.test("a function that always fails, and a fixed effect for one word, are read in each language", async () => {
  for (
    const [path, text, words] of [
      ["a.go", go("return 0, ErrName"), [null]],
      ["a.go", go('return 0, fmt.Errorf("bad %s", name)'), [null]],
      ["a.go", go('if name != "" {\nreturn 1, nil\n}\nreturn 0, ErrName'), []],
      ["a.go", go('if name == "bob" {\nreturn 0, ErrName\n}\nreturn len(name), nil'), ['"bob"']],
      ["a.rs", rust('Err("bad".into())'), [null]],
      ["a.rs", rust('panic!("bad");'), [null]],
      ["a.rs", rust('if name == "bob" { panic!("bad"); }\nOk(name.len())'), ['"bob"']],
      ["a.rs", rust('if name == "all" { panic!("bad"); }\nmatch name { "a" => Ok(1), _ => Ok(2) }'), []],
      ["A.java", java("throw new IllegalStateException();"), [null]],
      ["A.java", java('if (name.equals("bob")) { seen.put(name, 7); return; }\nadd(name);'), ['"bob"']],
      ["A.java", java('if (name.equals("bob")) { seen.add(name + "!"); }\nadd(name);'), []],
      ["A.java", java('if (name.equals("add")) say("a");\nif (name.equals("drop")) say("d");'), []],
      ["a.rb", ruby("raise ArgumentError"), [null]],
      ["a.rb", ruby("raise ArgumentError if name.empty?\nputs name"), []],
      ["a.rb", ruby('raise ArgumentError if name == "bob"\nputs name'), ['"bob"']],
      ["a.rb", ruby('raise ArgumentError unless name == "bob"\nputs name'), []],
      ["a.c", 'void f(char *name) {\nif (!strcmp(name, "bob")) { puts("Bob"); return; }\nputs(name);\n}', [
        '"bob"',
      ]],
      ["a.go", "package a\nfunc (e Gone) Unwrap() error {\nreturn ErrMissing\n}\n", []],
      ["a.py", "def main(argv):\n    raise SystemExit(0 if argv else 2)\n", []],
      ["a.js", "function fail(message) { throw new Error(message); }", []],
      [
        "a.py",
        'def f(c):\n    if c.lower() == "on":\n        say("a")\n    if c.lower() == "off":\n        say("b")\n',
        [],
      ],
      ["a.py", "def f(name):\n    yield name\n    raise Done()\n", []],
      ["a.py", 'def f(mode):\n    if mode == "fast":\n        tries = 1\n    run(mode)\n', []],
      ["a.py", 'def f(mode):\n    if mode == "loud":\n        print("on")\n', []],
    ]
  ) {
    const { fixedEffects } = await readSource(path, text);
    assert.deepEqual(fixedEffects.map(({ word }) => word), words, text);
  }
});
