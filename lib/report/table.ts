import Table from "cli-table3";
import { oneLine } from "../core/plain_text.ts";

const BORDERS = [
  ...["top", "top-mid", "top-left", "top-right", "bottom", "bottom-mid", "bottom-left", "bottom-right"],
  ...["left", "left-mid", "mid", "mid-mid", "right", "right-mid"],
];

/** Aligned columns with no borders or colour, one line a row, so that `grep` and `awk` can read them too. */
export function renderTable(
  head: readonly string[],
  rows: readonly (readonly (string | number)[])[],
): string {
  const table = new Table({
    head: [...head],
    chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ""])), middle: "  " },
    style: { head: [], border: [], compact: true, "padding-left": 0, "padding-right": 0 },
  });
  for (const row of rows) table.push(row.map((cell) => oneLine(String(cell), 100)));
  return table.toString().replace(/ +$/gm, "");
}
