import assert from "node:assert/strict";
import { environmentProblem, missingProgram } from "../../../lib/checks/environment_problem.ts";

Deno.test("what a failed command printed tells a fault of the machine from one of the code", () => {
  for (
    const [output, pattern] of [
      ["Error: listen EPERM: operation not permitted 127.0.0.1", /may not listen/],
      ["listen tcp 127.0.0.1:0: bind: operation not permitted", /may not listen/],
      [
        "    s.bind(address)\n    ~~~~~~^^^\nPermissionError: [Errno 1] Operation not permitted",
        /may not listen/,
      ],
      ["getaddrinfo EAI_AGAIN example.invalid", /network/],
      ["Package alsa was not found in the pkg-config search path.", /system library .*\(alsa\)/],
      ["/usr/bin/ld: cannot find -lpq: No such file or directory", /system library .*\(pq\)/],
      ["ImportError: libGL.so.1: cannot open shared object file", /system library .*\(libGL.so.1\)/],
      ["OSError: ./build/libown.so: cannot open shared object file", /^none$/],
      ["Error: Could not locate the bindings file. Tried:", /npm rebuild/],
      [
        "a.go:1:2: x.invalid/b@v0.0.0: replacement directory /src/b does not exist",
        /from \/src\/b, which is not/,
      ],
      ["Error: listen EADDRINUSE", /^none$/],
    ]
  ) assert.match(environmentProblem(output, { entries: [], emptySubmodules: [] }) ?? "none", pattern);
});

Deno.test("a program whose interpreter has gone is missing, however the shell says so", () => {
  const program = "/home/a/b/.venv/bin/pytest";
  for (
    const output of [
      `/home/a/nox-hooks/pytest: 55: exec: ${program}: not found`,
      `/home/a/nox-hooks/pytest: line 55: ${program}: cannot execute: required file not found`,
      `sh: ${program}: /old/.venv/bin/python: bad interpreter: No such file or directory`,
    ]
  ) assert.match(missingProgram(127, output) ?? "none", /pytest` or its interpreter .* made anew/, output);
});
