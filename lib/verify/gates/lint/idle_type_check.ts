import { oneLine } from "../../../core/plain_text.ts";
import { defineGate } from "../../gate.ts";
import { notApplicable, note } from "../../judgement.ts";

/** A pass says nothing of types, which a reader of a TypeScript change would take it to. */
export const idleTypeCheck = defineGate(
  ["idleTypeCheck", "commands"],
  ({ idleTypeCheck: script, commands }) => {
    if (script === null) return notApplicable();
    const text = `types were not checked; to check them, add the \`${
      oneLine(script, 80)
    }\` script to \`lint\` under [checks] in nox.toml`;
    return commands.inForce.lint === null ? notApplicable(text) : { remarks: [note(text)] };
  },
);
