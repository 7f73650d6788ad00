import { posix } from "node:path";

/** What the plan says of the feature that some tests are written for. */
export interface Feature {
  /** Titles, notes, requirements and criteria. */
  text: string;
  /** Where the code that they import may come to be. */
  globs: readonly string[];
}

const UNDEFINED = /ReferenceError: ([\w$]+) is not defined|NameError: name '(\w+)' is not defined/;
const BAD_ASSERTION =
  /\b((?:assert|expect\(\.\.\.\))(?:\.\w+)+) is not a function|Invalid Chai property: (\w+)|object has no attribute '(assert\w+)'|module '(?:pytest|unittest)' has no attribute '(\w+)'|\b(t\.\w+) undefined|fixture '(\w+)' not found/;
const BAD_BUILT_IN =
  /(?<![\w.$])((?:JSON|Object|Math|Array|Promise)\.\w+) is not a function|module '(?:json|os|sys|re|math)' has no attribute '(\w+)'/;
const MISSING_MODULE =
  /Cannot find module ['"]([^'"\n]+)|Module not found "([^"\n]+)|Failed to (?:resolve import "|load url )([^"\s]+)|cannot load such file -- (\S+)/;
const MISSING_PYTHON_MODULE = /No module named '([\w.]+)'/;
const MISSING_NAME =
  /export named '([\w$]+)'|Named export '([\w$]+)'|cannot import name '(\w+)'|has no attribute '(\w+)'|([\w$]+)\)? is not a (?:function|constructor)|undefined: (?:\w+\.)?(\w+)|cannot find \w+ `(\w+)`|undefined method [`'](\w+)/;
/** A word that is called, is quoted as code, or is spelled as only an identifier is. */
const IDENTIFIER = /[\w$]+(?=\()|(?<=`)[\w$]+|\b[a-z]+(?:[A-Z]|_[a-z])\w*/g;
const ENDINGS = ["s", "es", "d", "ed", "r", "er"];

/** Why a failure is the test's own slip, which no implementation would mend. `source` is the test's file. */
export function typoIn(message: string, source: string, { text, globs }: Feature): string | undefined {
  const found = (pattern: RegExp): string | undefined => pattern.exec(message)?.slice(1).find(Boolean);
  const words = new Set(`${text} ${globs.join(" ")}`.match(/[\w$]+/g));
  const isOwn = (word: string | undefined): word is string =>
    word !== undefined && source.includes(word.replace(/^.*\./, ""));

  const unbound = found(UNDEFINED);
  const mayBeBound = /\bimport \*\s*$/m.test(source) || /\bglobal/i.test(text);
  if (isOwn(unbound) && !(mayBeBound && words.has(unbound))) {
    return `the test uses \`${unbound}\`, and neither defines nor imports it`;
  }
  const assertion = found(BAD_ASSERTION);
  if (isOwn(assertion) && !words.has(assertion)) return `the test framework has no \`${assertion}\``;
  const builtIn = found(BAD_BUILT_IN);
  if (isOwn(builtIn) && !text.includes(builtIn)) return `the standard library has no \`${builtIn}\``;

  const module = found(MISSING_MODULE) ?? found(MISSING_PYTHON_MODULE)?.replaceAll(".", "/");
  if (module !== undefined) return source.includes(stemOf(module)) ? strayImport(module, globs) : undefined;

  const name = found(MISSING_NAME);
  if (!isOwn(name) || words.has(name)) return undefined;
  const meant = text.match(IDENTIFIER)?.find((each) => isSlipFor(name, each) && !source.includes(`${each}(`));
  return meant && `the test asks for \`${name}\`, and the plan has \`${meant}\``;
}

function strayImport(module: string, globs: readonly string[]): string | undefined {
  const parts = new Set(globs.flatMap((glob) => [...glob.split("/"), stemOf(glob)]));
  const [stem, folder] = [stemOf(module), posix.basename(posix.dirname(module))];
  const isPlanned = parts.has(stem) || globs.some((glob) => /[*?]/.test(posix.basename(glob)));
  const meant = parts.has(folder) ? undefined : [...parts].find((part) => isSlipFor(folder, part));
  if (!isPlanned) return `the test imports \`${stem}\`, which does not exist and which no task may create`;
  return meant && `the test imports from \`${folder}\`, and the plan has \`${meant}\``;
}

function stemOf(path: string): string {
  return posix.parse(path).name;
}

/** One letter too many, too few or wrong, two that are swapped, or another letter case. A plural is no slip. */
function isSlipFor(typed: string, meant: string): boolean {
  const [a, b] = [typed.toLowerCase(), meant.toLowerCase()];
  if (typed === meant || meant.length < 3 || ENDINGS.some((end) => b === a + end || a === `${b}s`)) {
    return false;
  }
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  const [x, y] = [a.slice(start), b.slice(start)];
  return x.slice(1) === y.slice(1) || x.slice(1) === y || x === y.slice(1) ||
    (x[0] === y[1] && x[1] === y[0] && x.slice(2) === y.slice(2));
}
