import { escapeName } from "./plain_text.ts";

/** "1 file", "2 files". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** Names on one line, escaped, with the number left over past `limit`. */
export function listNames(names: readonly string[], limit = 10): string {
  const shown = names.slice(0, limit).map(escapeName).join(", ");
  return names.length > limit ? `${shown} and ${names.length - limit} more` : shown;
}

/** "512 bytes", "3.0 MiB (3145728 bytes)". */
export function byteSize(bytes: number): string {
  if (bytes < 1024) return count(bytes, "byte");
  const [unit, size] = bytes < 1024 ** 2 ? ["KiB", 1024] : ["MiB", 1024 ** 2];
  return `${(bytes / size).toFixed(1)} ${unit} (${bytes} bytes)`;
}

/** One argument as a POSIX shell would need it typed. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
