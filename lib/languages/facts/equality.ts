import type { Language } from "../language.ts";
import type { Sighting } from "../source.ts";
import { resultsOf, valueOf } from "../syntax/flow.ts";
import { enclosing, field, type Node } from "../syntax/node.ts";
import type { Tree } from "../syntax/parse.ts";
import { spell } from "../syntax/tokens.ts";
import { routineName } from "./definitions.ts";

export const EQUALS = /^(?:__eq__|[eE]quals?|eq|eql\?|===?|operator\s*==|asymmetricMatch)$/;
const DIFFERS = /^(?:__ne__|ne|operator\s*!=)$/;
/** All that it asks of the other value is to be there, or to be of a type. */
const ANY_OF_TYPE =
  /^(?:isinstance\(\w+, [^()]*(?:\([^()]*\))?\)|\w+ instanceof [\w.]+|\w+\.(?:is_a|kind_of)\?\([\w:]+\)|\w+ (?:is not None|!==? null))$/;
const ROUGH = /\b(?:f?abs|round|isclose)\b|^len\(\w+\) == len\(\w+\)$/;
/** A wildcard of a mocking library as a result, or a blind equality as a value. */
const WILDCARD = /^\s*return (?:unittest\.)?mock\.ANY$|__eq__["']: ?lambda [^:]{0,40}: ?True\b/;

interface Equality {
  routine: Node;
  name: string;
  results: string[];
}

export function equalsEverythingOf(language: Language, tree: Tree, lines: readonly string[]): Sighting[] {
  const importsAny = lines.some((text) => /^from (?:unittest\.)?mock import .*\bANY\b/.test(text));
  const wildcards = lines.flatMap((text, at) =>
    WILDCARD.test(text) || (importsAny && text.trim() === "return ANY")
      ? { line: at + 1, text: text.trim() }
      : []
  );
  return [...blindMethods(language, tree), ...wildcards];
}

function blindMethods(language: Language, tree: Tree): Sighting[] {
  return equalitiesOf(language, tree).flatMap(({ routine, name, results }) => {
    const isEquality = EQUALS.test(name);
    const isBlind = (result: string): boolean =>
      result.toLowerCase() === String(isEquality) || (isEquality && / (?:or|\|\|) true$/i.test(result));
    if (results.every(isBlind)) return { line: routine.line, text: `${name} always gives ${isEquality}` };
    // A marker with no state rightly equals all of its own class.
    const own = field(enclosing(routine, "class"), "name")?.text;
    const isForeign = (result: string): boolean =>
      ANY_OF_TYPE.test(result) && !result.split(/\W+/).some((word) => word === own || word === "self");
    return isEquality && results.every(isForeign)
      ? { line: routine.line, text: `${name} gives ${results[0]}` }
      : [];
  });
}

export function looseEqualityOf(language: Language, tree: Tree): Sighting[] {
  return equalitiesOf(language, tree).flatMap(({ routine, name, results }) => {
    const loose = results.find((result) => ANY_OF_TYPE.test(result) || ROUGH.test(result));
    return loose === undefined ? [] : { line: routine.line, text: `${name} gives ${loose}` };
  });
}

function equalitiesOf(language: Language, { nodes }: Tree): Equality[] {
  return nodes.filter(({ role }) => role === "function").flatMap((routine) => {
    const name = routineName(language, routine) ?? "";
    if (!EQUALS.test(name) && !DIFFERS.test(name)) return [];
    const results = resultsOf(routine).map((result) => spell(valueOf(result)));
    return results.length > 0 ? { routine, name, results } : [];
  });
}
