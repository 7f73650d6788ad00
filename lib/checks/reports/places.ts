const PLACE = /(?<![^\s"'(])([^\s"'():]{1,500}\.\w+)(?::|", line )(\d+)/g;

/** The files and lines that a compiler's message or a stack names. */
export function placesIn(text: string): { named: string; line: number }[] {
  return [...text.matchAll(PLACE)].map(([, named = "", line]) => ({ named, line: Number(line) }));
}

/** Those of one file, of which some runners give only the last name. */
export function linesNamed(text: string, path: string): number[] {
  const own = placesIn(text.replaceAll("file://", "")).filter(({ named }) =>
    `/${named}`.endsWith(`/${path}`) || path.endsWith(`/${named}`)
  );
  return [...new Set(own.map(({ line }) => line))];
}
