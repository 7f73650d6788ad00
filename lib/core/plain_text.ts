// deno-lint-ignore-file no-control-regex

/** Whole sequences only, so that an unterminated one loses its introducer and none of the text after it. */
const ESCAPE_SEQUENCE =
  /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B|\x1b[[\]PX^_]/g;

/** Controls other than tab and newline, bidi marks, zero-width and tag characters, and line separators. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Text with nothing left that a terminal would obey or a reader would not see. Keeps tabs and newlines. */
export function plainText(text: string): string {
  return text.toWellFormed().replace(ESCAPE_SEQUENCE, "").replace(/\r\n?/g, "\n").replace(INVISIBLE, "");
}

const JOINING = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f\u0600-\u06ff\u0900-\u0dff]`;
const JOINER = new RegExp(String.raw`(?<=${JOINING})([\u200c\u200d])(?=${JOINING})`, "u");

/** Plain text that keeps a joiner where it shows: inside an emoji, or a word in Arabic or an Indic script. */
export function plainTextAsSpelled(text: string): string {
  if (!/[\u200c\u200d]/.test(text)) return plainText(text);
  return text.split(JOINER).map((piece, at) => at % 2 ? piece : plainText(piece)).join("");
}

/** Plain text on a single line of at most `limit` characters. */
export function oneLine(text: string, limit = Infinity): string {
  const line = plainText(text).replace(/\s+/g, " ").trim();
  return line.length > limit ? `${line.slice(0, limit - 1).toWellFormed()}…` : line;
}

/** The end of some output as plain text, marked when its start was cut. */
export function tailOf(text: string, limit: number): string {
  const plain = plainText(text).trimEnd();
  return plain.length > limit ? `…${plain.slice(1 - limit).toWellFormed()}` : plain;
}

/** A path or name on one line with its odd characters spelled out, so that two names never look alike. */
export function escapeName(name: string): string {
  return name.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (character === "\n") return "\\n";
    if (character === "\t") return "\\t";
    const isByte = code < 0x80 || (code >= 0xdc80 && code <= 0xdcff);
    return isByte ? `\\x${(code & 0xff).toString(16).padStart(2, "0")}` : `\\u{${code.toString(16)}}`;
  });
}

/** Indented JSON in which invisible characters are escapes, so it is as safe on a terminal as in a parser. */
export function plainJson(value: unknown): string {
  const escape = (character: string): string =>
    character.split("").map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");
  return JSON.stringify(value, null, 2).replace(INVISIBLE, escape).replaceAll("##[", "#\\u0023[");
}

/** CI runners obey `##[command]` anywhere in a line of their log, and `::command` at the start of one. */
export function withoutLogCommands(text: string): string {
  return text.replaceAll("##[", "## [").replace(/^([^\S\n\r\u2028\u2029]*):(?=:)/gm, "$1: ");
}
