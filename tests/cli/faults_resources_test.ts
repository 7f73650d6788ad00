// A full disk, a closed stdout, an unwritable state directory and floods of output.
import assert from "node:assert/strict";
import { Inside, REVIEW, seenIn, uniqueSleep } from "../support/inside.ts";
import { fingerprint, waitFor } from "../support/scratch.ts";

const VERIFY = ["verify", "--base", "main"];
const KIB = 1024;
const STACK_TRACE = /\n\s+at |panicked|Uncaught/;

/** Goes before an argv so that it sees these mounts, and `script` runs it as "$@". */
function withMounts(mounts, script = '"$@"') {
  return ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", ...mounts, "--", "bash", "-c", script, "-"];
}

/** A temp folder of this size. What nox leaves in it is listed on stderr. */
function onSmallDisk({ tmp }, bytes) {
  const script =
    `"$@"; code=$?; find ${tmp}/nox-* -mindepth 1 -printf 'LEFT %p\\n' >&2 2>/dev/null; exit $code`;
  return withMounts(["--size", String(bytes), "--tmpfs", tmp], script);
}

function noise(bytes) {
  return Array.from({ length: bytes / 32 }, () => crypto.randomUUID()).join("\n");
}

const SIZES = [4, 16, 32, 64, 128, 192, 256, 384, 512, 768, 8192].map((size) => size * KIB);

Deno.test("a disk that fills at any point gives a refusal with its cause, or a review of the whole change", async () => {
  using scratch = new Inside();
  const large = noise(100 * KIB);
  scratch.commit({ "large.txt": large });
  const before = fingerprint(scratch.repo);
  const statuses = new Set();
  for (const size of SIZES) {
    const { code, report, stderr } = await scratch.review("wc -c <large.txt", {
      before: onSmallDisk(scratch, size),
    });
    assert.doesNotMatch(stderr, STACK_TRACE);
    assert.doesNotMatch(stderr, /LEFT/);
    assert.equal(code === 0, report.status === "ok");
    if (code === 0) assert.equal(seenIn(report), `${large.length}\n`);
    else assert.match(report.detail, /space|disk/i, `with ${size} bytes`);
    statuses.add(code === 0);
  }
  assert.equal(statuses.size, 2);
  assert.deepEqual(fingerprint(scratch.repo), before);
});

Deno.test("a disk that fills at any point never lets verify pass a failing change", async () => {
  using scratch = new Inside({ toml: '[checks]\ntest = "test ! -s large.txt"' });
  scratch.commit({ "large.txt": noise(100 * KIB) });
  const codes = new Set();
  for (const size of SIZES) {
    const { code, stderr } = await (await scratch.startNox(VERIFY, { before: onSmallDisk(scratch, size) }))
      .done;
    assert.doesNotMatch(stderr, STACK_TRACE);
    assert.doesNotMatch(stderr, /LEFT/);
    codes.add(code);
  }
  assert.ok(codes.has(4) && codes.size > 1 && !codes.has(0), [...codes].join());
});

Deno.test("a reader that has gone leaves the exit code as it was, and a result that is lost is an error", async () => {
  using scratch = new Inside({ toml: '[checks]\ntest = "grep old a.txt"' });
  await scratch.review("");
  for (const [args, expected] of [[REVIEW, 0], [VERIFY, 4]]) {
    for (const streams of ["> >(:)", "> >(:) 2>&1", ">&-", ">/dev/full"]) {
      const before = ["bash", "-c", `exec ${streams}; wait $! 2>/dev/null; exec "$@"`, "-"];
      const { code, stderr } = await (await scratch.startNox(args, { before })).done;
      const isLost = streams === ">/dev/full";
      assert.equal(code, isLost ? expected || 1 : expected, `${args[0]} ${streams}: ${stderr}`);
      if (isLost) assert.match(stderr, /result could not be written/);
      assert.doesNotMatch(stderr, STACK_TRACE);
      assert.deepEqual(scratch.workspaces(), []);
    }
  }
});

const BAD_STATE = {
  "read-only": (state) => withMounts(["--ro-bind", state, state]),
  "full": (state) => withMounts(["--size", "4096", "--tmpfs", state], `echo x >${state}/filler; "$@"`),
  "a file": (state) => (Deno.removeSync(state), Deno.writeTextFileSync(state, ""), []),
};

for (const [fault, prepare] of Object.entries(BAD_STATE)) {
  Deno.test(`a state directory that is ${fault} costs no result, and a review says that it was not saved`, async () => {
    using scratch = new Inside({ toml: '[checks]\ntest = "grep old a.txt"' });
    Deno.mkdirSync(scratch.state, { recursive: true });
    const before = prepare(scratch.state);
    const { report } = await scratch.review("echo looked", { before });
    assert.equal(seenIn(report), "looked\n");
    assert.match(report.warnings.join("\n"), /not (?:be )?(?:saved|kept)/);
    const { code, stderr } = await (await scratch.startNox(VERIFY, { before })).done;
    assert.equal(code, 4, stderr);
    assert.deepEqual(scratch.workspaces(), []);
  });
}

const FLOODS = { "lines": "yes", "one endless line": "tr '\\0' x </dev/zero", "stderr": "yes >&2" };

for (const [flood, command] of Object.entries(FLOODS)) {
  Deno.test(`a reviewer that floods its output with ${flood} is stopped, and its approval does not count`, async () => {
    using scratch = new Inside();
    const sleep = uniqueSleep();
    const approval = '{"verdict":"approve","summary":"fine","findings":[]}';
    scratch.harness("flood", `echo '${approval}'; setsid ${sleep.command} & ${command}`);
    const { code, report, stdout, stderr } = await scratch.json([
      "review",
      "--base",
      "main",
      "--harness",
      "flood",
    ]);
    assert.deepEqual([code, report.status, report.containment.truncated], [3, "indeterminate", true]);
    assert.ok(stdout.length + stderr.length < 100 * KIB);
    await waitFor("its child to be gone", async () => (await sleep.running()).length === 0, 10_000);
    assert.deepEqual(scratch.workspaces(), []);
  });
}

Deno.test("a check that prints 300 MB is judged by its exit code, and the report stays small", async () => {
  using scratch = new Inside({
    toml: '[checks]\ntest = "grep old a.txt || { yes | head -c 300000000; false; }"',
  });
  const { code, stdout, stderr } = await scratch.nox(VERIFY);
  assert.equal(code, 4, stderr);
  assert.ok(stdout.length + stderr.length < 100 * KIB);
  assert.deepEqual(scratch.workspaces(), []);
});

Deno.test("a TMPDIR that cannot be written is refused with the remedy", async () => {
  using scratch = new Inside();
  const { report } = await scratch.review("", {
    before: withMounts(["--ro-bind", scratch.tmp, scratch.tmp]),
  });
  assert.equal(report.reason, "isolation_failed");
  assert.match(report.detail, /TMPDIR/);
});
