import assert from "node:assert/strict";
import { unmetNeed } from "../../../lib/checks/absent/unmet_need.ts";

const NO_FILE = "FileNotFoundError: [Errno 2] No such file or directory: 'ffmpeg'";

Deno.test("a need of the machine is told from a fault of the code", () => {
  for (
    const [message, need] of [
      ['java.io.IOException: Cannot run program "dot": error=2', 'Cannot run program "dot"'],
      [`${NO_FILE}\n    self._execute_child(args)`, NO_FILE],
      ["Error: browserType.launch: Executable doesn't exist at /x/chrome", "Executable doesn't exist at"],
      ["db_test.go:9: dial tcp 127.0.0.1:5432: connect: connection refused", "connection refused"],
      ["ConnectionRefusedError: [Errno 111] Connection refused", "Connection refused"],
      [
        "IllegalStateException: Could not find a valid Docker environment.",
        "Could not find a valid Docker environment",
      ],
      [
        "openai.OpenAIError: set the OPENAI_API_KEY environment variable",
        "OPENAI_API_KEY environment variable",
      ],
      ["locale.Error: unsupported locale setting", "unsupported locale setting"],
      ["OSError: [Errno 6] No such device or address: '/dev/tty'", "No such device or address: '/dev/tty'"],
      [`${NO_FILE}\n    open(name)`, undefined],
      ["AssertionError: expected 'set the HOME_URL environment variable'", undefined],
      ["KeyError: 'NAME'", undefined],
    ]
  ) assert.equal(unmetNeed(message), need, message);
});
