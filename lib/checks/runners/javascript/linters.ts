import type { Hooks } from "../runner.ts";
import { onStartOf } from "./ecosystem.ts";

export const LINTERS = "eslint xo standard semistandard prettier biome oxlint jshint tsd".split(" ");

/** Many test scripts also lint. That takes longer than a few tests, and a mutant that upsets a linter is not caught. */
export const WITHOUT_LINTERS: Hooks = {
  standIns: onStartOf(
    LINTERS.flatMap((name) => [`*/.bin/${name}`, `*/.bin/../${name}/*`, `*/node_modules/${name}/bin/*`]).join(
      " | ",
    ),
    "  exit 0",
  ),
};
