import assert from "node:assert/strict";
import { testingPart } from "../../../lib/checks/settings/makefile.ts";

const BASE = `VERSION = 1.0.0
API_VERSION := 2
FLAGS = -O2
.PHONY: all test docs
all: calc
test: calc install
\t./run $(FLAGS) \\
\t  --all
ifeq ($(API_VERSION),2)
\t./run --more
endif
install:
\tcp calc out
docs:
\tdoxygen
`;

Deno.test("an edit to a Makefile counts only if it can change what the tests do", () => {
  const edits = [
    ["1.0.0", "1.1.0-rc.1", false],
    ["\n", "\r\n", false],
    ["FLAGS =", "# Why.\n\nFLAGS =", false],
    ["doxygen", "doxygen -q", false],
    ["docs:", ".PHONY: clean\nclean:\n\trm calc\ndocs:", false],
    ["1.0.0", "1 $(eval FLAGS =)", true],
    [":= 2", ":= 3", true],
    ["-O2", "-DNDEBUG", true],
    ["--all", "--none", true],
    ["\t./run $", "\t# ./run $", true],
    ["cp calc out", "true", true],
    ["all test docs", "all docs", true],
    ["all: calc", "help:\nall: calc", true],
    ["docs:", "test:\n\ttrue\ndocs:", true],
  ];
  for (const [from, to, counts] of edits) {
    const edited = BASE.replaceAll(from, () => to);
    assert.equal(testingPart(edited, "make test") !== testingPart(BASE, "make test"), counts, to);
  }
  assert.notEqual(
    testingPart(BASE.replace("doxygen", "true"), "make docs test"),
    testingPart(BASE, "make docs test"),
  );
});
