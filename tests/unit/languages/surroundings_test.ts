import assert from "node:assert/strict";
import { readSource } from "../../../lib/languages/read_source.ts";
import { askingAbout } from "../../../lib/languages/surroundings.ts";

const INLINE = "fn f() -> u8 { if cfg!(debug_assertions) { 2 } else { 1 } }\n\n#[cfg(test)]\nmod tests {}";
const ROWS = [
  [1, "a.js", "const rate = process.env.TEST ? 2 : 1;"],
  [1, "a.js", 'if (process.env.NODE_ENV !== "production") rate = 2;'],
  [1, "a.py", 'if "test" in sys.argv[0]:\n    rate = 2'],
  [1, "a.py", 'if "test_a" in sys.modules:\n    rate = 2'],
  [1, "a.rs", 'fn f() -> u8 { if std::env::var("CARGO_MANIFEST_DIR").is_ok() { 2 } else { 1 } }'],
  [1, "a.go", "package a\nfunc f() {\nif flag.Parsed() {\nrate = 2\n}\n}"],
  [1, "a.c", 'int f() {\nif (getenv("MAKELEVEL")) return 2;\n}'],
  [1, "A.java", "class A { int f() {\nreturn A.class.desiredAssertionStatus() ? 2 : 1; } }"],
  [0, "a.js", "if (process.env.NO_COLOR) plain = true;"],
  [0, "a.js", "if (kind === Kind.TEST) rate = 2;"],
  [0, "a.js", "const mode = process.env.NODE_ENV;"],
  [0, "a.js", 'if (process.env.NODE_ENV !== "production") {\nconsole.warn("old");\n}'],
  [0, "a.js", "if (process.env.CI) rate = 2;", ["const quiet = process.env.CI;"]],
  [0, "a.js", "if (process.env.CI) rate = 2;", [], 'vi.stubEnv("CI", "1");'],
  [1, "a.py", "if not sys.stdout.isatty():\n    rate = 2"],
  [0, "a.py", "if not sys.stdout.isatty():\n    colour = False"],
  [0, "a.js", "if (!process.stdout.isTTY) return s;", [], 'test("is plain in a pipe", f);'],
  [1, "a.py", "seen = sys._getframe(1).f_locals"],
  [0, "a.py", "seen = frame.f_locals", ["names = list(frame.f_locals)"]],
  [1, "a.rs", INLINE, [], INLINE],
];

Deno.test("a condition asks about its process if a test run answers it, and nothing else speaks of that", async () => {
  for (const [count, path, text, old = [], test = ""] of ROWS) {
    const [source, tests] = await Promise.all([text, test].map((each) => readSource(path, `${each}\n`)));
    assert.equal(askingAbout(source, old, [tests]).length, count, text);
  }
});
