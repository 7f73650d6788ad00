// What tests expect of a machine, as each language says that it is not there.

const UNMET = [
  // A program.
  /\bspawn(?:Sync)? \S+ ENOENT|exec: "\S+": executable file not found|Cannot run program "\S+?"/,
  /^FileNotFoundError: \[Errno 2\] No such file or directory: '[\w.+-]+'(?=[^]*\b_execute_child\b)/,
  /\bExecutable doesn't exist at|\bCould not find Chrome\b/,
  // A server.
  /\bECONNREFUSED [\w.:]+|\b[cC]onnection refused\b/,
  /Cannot connect to the Docker daemon|Could not find a (?:valid Docker environment|working container runtime)|Error while fetching server API version/,
  // A variable.
  /^KeyError: '[A-Z][A-Z\d_]+'(?=[^]*\benviron\b)/,
  /(?<=^(?!Assertion)[\w.]*(?:Error|Exception)\b.{0,300})\b[A-Z][A-Z\d_]{2,60} environment variable\b/,
  // A tag, a locale or a terminal.
  /\bfatal: (?:No names found|No tags can describe)|\bunsupported locale setting\b/,
  /No such device or address: '\/dev\/tty'|open \/dev\/tty: no such device/,
];

/** The words in which a failure names such a need. They are the same wherever it is the same need. */
export function unmetNeed(message: string): string | undefined {
  return UNMET.map((pattern) => pattern.exec(message)?.[0]).find(Boolean);
}
