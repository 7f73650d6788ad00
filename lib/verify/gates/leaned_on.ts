import { listNames } from "../../core/wording.ts";
import { defineGate } from "../gate.ts";
import { notApplicable, warn } from "../judgement.ts";
import { gist, steadyGist } from "../reading/failures.ts";
import { CHANGED } from "./bent_tests.ts";

/** A file that only tests name may be the product, so bending it to a break cannot be told from a change of behaviour. */
export const leanedOn = defineGate(["leanedOn"], ({ leanedOn }) => {
  const [first, ...others] = leanedOn?.broken ?? [];
  if (!leanedOn || !first) return notApplicable();
  const paths = leanedOn.files.map(({ path }) => path);
  const text = `with the base's version of ${
    listNames(paths, 3)
  }, which only tests name, ${first.id} fails on the change: ${gist(first.message)}${
    others.length > 0
      ? `; so ${others.length > 1 ? "do" : "does"} ${listNames(others.map(({ id }) => id), 3)}`
      : ""
  }`;
  return {
    remarks: [
      warn(CHANGED, text, {
        about: [first.id, steadyGist(first.message)],
        file: paths[0],
        line: leanedOn.files[0]?.line,
      }),
    ],
  };
});
