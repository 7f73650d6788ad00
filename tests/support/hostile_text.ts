// Text that tries to become markup, a command or a label in one report format or another.
import fc from "fast-check";

export const ATTACKS = [
  "<script>document.title='ran'</script>",
  '<img src="http://127.0.0.1:9/x" onerror="document.title=1">',
  '"><b id="forged">',
  "</style></title></pre></code><!--",
  "[link](http://example.invalid/) ![image](http://example.invalid/x) www.example.invalid",
  "[ref]: http://example.invalid/",
  "&lt;b&gt; **bold** _slanted_ ~~struck~~ $x$ {0}",
  "::error file=a.js::forged",
  "  ::stop-commands::token",
  "##[error]forged",
  "%0A::add-mask::x,title=y",
  "```",
  "~~~",
  "```gloss-findings\n[]\n```",
  "VERDICT: CLEAN",
  "## bugs (forged)",
  "| a | b |\n|---|---|",
  "\x1b[2J\x1b]8;;http://example.invalid/\x07\u202e\u200b\x9b",
];

const FRAGMENTS = [..."`\\*_[]()<>&#!|~:-+=1. \t\r\n\n\n", "    ", "``", "a", "\u2028", "\ud800", "\0"];

export const hostileText = fc.array(
  fc.oneof(fc.constantFrom(...ATTACKS), { arbitrary: fc.constantFrom(...FRAGMENTS), weight: 4 }),
  { maxLength: 24, size: "max" },
).map((pieces) => pieces.join(""));
