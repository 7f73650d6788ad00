import assert from "node:assert/strict";
import fc from "fast-check";
import { probesFor } from "../../lib/checks/try_checks.ts";
import { Refusal } from "../../lib/core/refusal.ts";
import { readStopEvent } from "../../lib/hooks/judge_stop.ts";
import { withServer } from "../../lib/hooks/mcp_codex.ts";
import { FORWARDING_HOOK, withNox, withoutNox } from "../../lib/hooks/pre_push_script.ts";
import { readRefUpdates } from "../../lib/hooks/pushed_ranges.ts";

const SEEDED = { seed: 6, numRuns: 200 };

Deno.test("the first release's forwarding hook is renewed by another install", () => {
  const released = `#!/bin/sh
# Written by nox.
earlier="$(dirname "$0").before-nox/pre-push"
if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi
`;
  assert.equal(withoutNox(withNox(released, "nox")), FORWARDING_HOOK);
});

Deno.test("adding nox to a shell hook, however often, is undone exactly", () => {
  const firstLine = fc.constantFrom("#!/bin/sh\n", "#!/usr/bin/env bash\n", "#! /bin/bash -eu\n");
  fc.assert(
    fc.property(firstLine, fc.string({ unit: "binary" }), fc.string(), (line, body, command) => {
      const once = withNox(line + body, command);
      assert.ok(once.startsWith(`${line}# nox`) && once.includes(command));
      assert.equal(withNox(once, command), once);
      assert.equal(withoutNox(once), line + body);
    }),
    SEEDED,
  );
});

Deno.test("a ref update is read whatever the user typed as its source", () => {
  const id = fc.stringMatching(/^[1-9a-f][0-9a-f]{39}$/);
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), id, id, (typed, local, remote) => {
      const updates = readRefUpdates(`${typed} ${local} refs/heads/x ${remote}\n`);
      assert.deepEqual(updates, [{ ref: "refs/heads/x", local, remote }]);
    }),
    SEEDED,
  );
});

Deno.test("any other input to a hook is refused, never taken for nothing to check", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), fc.array(fc.jsonValue()), (text, list) => {
      assert.throws(() => readRefUpdates(text), Refusal);
      assert.throws(() => readStopEvent(`x${text}`), Refusal);
      assert.throws(() => readStopEvent(JSON.stringify(list)), Refusal);
    }),
    SEEDED,
  );
});

Deno.test("nox's table in Codex's settings comes and goes, and all else stays", () => {
  const ours = { command: "/bin/nox", args: ["mcp"] };
  const table = '[mcp_servers.nox]\ncommand = "/old/nox"\nargs = [\n  "mcp",\n]\n';
  for (const text of ["", 'model = "big"\n', '[mcp_servers.docs] # mine\ncommand = "docs"\n\n# the end\n']) {
    const once = withServer(text, "config.toml", ours);
    assert.ok(once.startsWith(text) && once.includes("/bin/nox"));
    assert.equal(withServer(once, "config.toml", ours), once);
    assert.equal(withServer(once, "config.toml", undefined), text);
  }

  const approval = '[mcp_servers."nox".tools.review]\napproval_mode = "approve"\n';
  const next = '# Trusted\n[projects."/[a]/b"]\ntrust_level = "trusted"\n';
  const grown = `a = 1\n\n${table}\n${approval}\n${next}`;
  assert.equal(withServer(grown, "config.toml", undefined), `a = 1\n\n${next}`);
  assert.match(
    withServer(grown, "config.toml", ours),
    /# Trusted[^]*"\/bin\/nox"[^]*approval_mode = "approve"/,
  );

  for (
    const [text, cause] of [
      ['[mcp_servers.nox]\ncommand = "uvx"\nargs = ["nox-sessions"]\n', /another MCP server named nox/],
      ["model = ", /not valid TOML/],
      ['mcp_servers = { docs = { command = "docs" } }\n', /a table of its own/],
      ['[mcp_servers]\nnox = { command = "nox", args = ["mcp"] }\n', /a table of its own/],
      [`note = """\n${table}"""\n`, /a table of its own/],
    ]
  ) assert.throws(() => withServer(text, "config.toml", ours), cause);
});

Deno.test("a check is probed only for what it is sure to need", () => {
  for (
    const [command, needs] of [
      ["node --test", ["node"]],
      ["(tsc -p .) && CI=1 jest 'a && b' | tee log", ["tsc", "jest", "tee"]],
      ["python3 -m pytest -q", ["python3 -m pytest"]],
      ["python3 -m tests", ["python3"]],
      ["make && cd web && vitest", ["make"]],
      [". env.sh && runner", []],
      ['PYTHONPATH="$PWD" pytest', ["pytest"]],
      ["PYTHONPATH=vendor python3 -m pytest", ["python3"]],
      ["NODE_PATH=lib GOPATH=/go mocha", ["mocha"]],
      ["make && PATH=bin runner", ["make"]],
      ["fast || slow", []],
      ["./run-tests 2>&1", []],
      ['"$RUNNER" x; $OTHER y', []],
    ]
  ) assert.deepEqual(probesFor(command).map((probe) => /nox-lacks (.*)'/.exec(probe)[1]), needs, command);
});
