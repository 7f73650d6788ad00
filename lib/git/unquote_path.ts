import { Buffer } from "node:buffer";

const C_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** A path that git printed without `-z`, and so perhaps in C quotes. */
export function unquotePath(name: string): string {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1)).toString("latin1").replace(
    /\\(?:([0-7]{3})|(.))/gs,
    (_, octal: string | undefined, letter: string) =>
      octal ? String.fromCharCode(parseInt(octal, 8)) : C_ESCAPES[letter] ?? letter,
  );
  return Buffer.from(bytes, "latin1").toString();
}
