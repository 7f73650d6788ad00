// Equality that no longer looks at a field, so that a wrong value there equals the right one.
import { once } from "../core/once.ts";
import { EQUALS } from "./facts/equality.ts";
import type { Definition, Sighting, Source } from "./source.ts";

/** What is read of a plain variable, as `other.x` or `b->x`; in Java and Ruby also through a getter. */
const FIELD = /(?<![\w.])[a-z_]\w*(?:\.|->)([A-Za-z]\w*)\b(?!\([^)])/g;
const NO_FIELD = /^(?:getClass|class|constructor)$/;
const LEFT_OUT = /^\s*(\w+): .*\b(?:compare|eq) ?= ?False\b/;

/** The equality methods that compare only some of the fields which they, or the derived ones, compared `before`. */
export function narrowedEquality(before: Source, after: Source): Sighting[] {
  const methods = after.definitions.filter(({ name }) => EQUALS.test(name)).flatMap((method) => {
    const owner = ownerOf(after, method)?.name;
    const old = before.definitions.filter((each) =>
      each.name === method.name && ownerOf(before, each)?.name === owner
    );
    // Go, Rust and C++ may define it outside its type, which its first line then names.
    const same = old.find(({ start }) => typesAt(before, start) === typesAt(after, method.start));
    const [was, now] = [
      same ? fieldsIn(before, same) : derivedFields(before, owner),
      fieldsIn(after, method),
    ];
    const lost = [...was.difference(now)].filter((name) => after.lines.some((text) => text.includes(name)));
    return lost.length > 0 && now.size > 0 && now.isSubsetOf(was)
      ? { line: method.start, text: `${method.name} leaves out ${lost.join(", ")}` }
      : [];
  });
  const compared = once(() =>
    new Set(before.definitions.flatMap(({ name }) => [...derivedFields(before, name)]))
  );
  const marked = after.lines.flatMap((text, at) => {
    const name = LEFT_OUT.exec(text)?.[1];
    return name && compared().has(name) ? { line: at + 1, text: text.trim() } : [];
  });
  return [...methods, ...marked];
}

function ownerOf({ definitions }: Source, inner: Definition): Definition | undefined {
  return definitions.findLast((each) => each !== inner && each.start <= inner.start && inner.end <= each.end);
}

function typesAt({ lines }: Source, line: number): string | undefined {
  return lines[line - 1]?.split("{", 1)[0]?.match(/\b[A-Z]\w*/g)?.join();
}

function fieldsIn({ lines }: Source, { start, end }: Definition): Set<string> {
  const read = lines.slice(start - 1, end).join("\n").matchAll(FIELD).map(([, name = ""]) => name);
  return new Set(read.filter((name) => !NO_FIELD.test(name)));
}

/** The fields that a Python dataclass or a Java record compares by itself. */
function derivedFields({ definitions, lines }: Source, name: string | undefined): Set<string> {
  const type = definitions.find((each) => each.name === name);
  const text = type ? lines.slice(Math.max(0, type.start - 2), type.end).join("\n") : "";
  const components = /\brecord \w+\(([^)]*)\)/.exec(text)?.[1]?.match(/\w+(?=\s*(?:,|$))/g);
  const body = /^\s*@(?:dataclasses\.)?dataclass\b/m.test(text) ? text.split(/\bdef /, 1)[0] : undefined;
  return new Set(
    components ??
      body?.split("\n").flatMap((line) => !LEFT_OUT.test(line) && /^\s*(\w+): /.exec(line)?.[1] || []),
  );
}
