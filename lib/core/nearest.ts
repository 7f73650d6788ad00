/** The known word that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = word.trim().toLowerCase().slice(0, 64);
  const [best] = known.map((name) => ({ name, steps: distance(typed, name) })).sort((a, b) =>
    a.steps - b.steps
  );
  return best && best.steps <= Math.max(2, best.name.length / 3) ? best.name : undefined;
}

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] ?? 0) + Number(a[i] !== b[j]);
      next.push(Math.min(replace, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
