import assert from "node:assert/strict";
import { join } from "node:path";
import { testTools } from "../../support/projects/projects.ts";
import { assertProof, mustRun, replayAll, script } from "../../support/replays.ts";
import { exists, fingerprint, Scratch, writeFiles } from "../../support/scratch.ts";

const SHOWS_ON_CHANGE = { command: "grep -q old a.txt || { echo boom; exit 1; }" };

Deno.test("between semver 7.5.1 and 7.5.2, each kind of claim gets its own status", async () => {
  using scratch = new Scratch();
  const release = (name) =>
    mustRun(scratch, ["cp", "-R", `${join(testTools(), "node_modules", name)}/.`, "."]);
  await release("semver-base");
  scratch.commit({ ".gitignore": "node_modules\n" });
  scratch.git("checkout", "-q", "-b", "feat");
  await release("semver-change");
  scratch.commit();
  const claim = (a, b, expected) =>
    script(
      "node",
      "repro.js",
      `const got = require(".").diff("${a}", "${b}"); if (got !== "${expected}") { console.log("got " + got); process.exit(1); }`,
      "got ",
    );

  const { proofs, code } = await replayAll(scratch, {
    real: claim("1.7.2-1", "1.8.1", "minor"),
    false: claim("1.0.0", "2.0.0", "major"),
    empty: { command: "echo boom; exit 1" },
    uninstalled: script("node", "repro.js", 'require("left-pad")', "Error"),
    overwrites: script("node", "functions/diff.js", "throw 'boom'"),
    rewrites: { command: 'echo \'throw "bo" + "om"\' >functions/diff.js; node functions/diff.js' },
    escapes: script("node", "../repro.js", "throw 'boom'"),
  }, { args: ["--fail-on", "regression"] });
  assertProof(proofs.real, "regression");
  assert.deepEqual([proofs.real.change, proofs.real.base], [{ exit_code: 1, output: "got patch" }, {
    exit_code: 0,
    output: "",
  }]);
  assertProof(proofs.false, "not-reproduced");
  assertProof(proofs.empty, "also-on-base");
  assertProof(proofs.uninstalled, "could-not-run", /not installed \(left-pad\)/);
  assertProof(
    proofs.overwrites,
    "could-not-run",
    /^refused: functions\/diff.js would replace an existing file/,
  );
  assertProof(proofs.rewrites, "could-not-run", /^refused: it rewrites a source file/);
  assertProof(proofs.escapes, "could-not-run", /^refused: .* is outside the tree/);
  assert.equal(code, 4);
});

Deno.test("new code, a failure with other words, a time-out and a flood each get the right status", async () => {
  using scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n" }, { "fresh.py": "raise Exception('bo' + 'om')\n" });
  scratch.configure("[checks]\ntimeout = 8");
  const { proofs } = await replayAll(scratch, {
    fresh: { command: "python3 -c 'import fresh'" },
    other: { command: "echo bang; exit 1" },
    green: { command: "echo boom" },
    slow: { command: "echo boom; sleep 600" },
    flood: {
      command: "test -e fresh.py || exit 0; printf 'bo\\033[31mom\\n'; yes | head -c 3000000; exit 1",
    },
  });
  assertProof(proofs.fresh, "new-code");
  assertProof(proofs.other, "could-not-run", /without printing the expected text/);
  assertProof(proofs.green, "not-reproduced");
  assertProof(proofs.slow, "could-not-run", /timed out/);
  assertProof(proofs.flood, "regression");
  assert.ok(proofs.flood.change.output.length <= 4000);
});

Deno.test("a command that fails only once is flaky, on whichever side that happens", async () => {
  using scratch = new Scratch();
  scratch.branch();
  // Nothing in the sandbox outlives a run, so only an unconfined command can remember the one before.
  const once = (name) => `mkdir ${join(scratch.dir, name)} 2>/dev/null || exit 0`;
  const { proofs } = await replayAll(scratch, {
    change: { command: `${once("change")}; echo boom; exit 1` },
    base: { command: `if grep -q old a.txt; then ${once("base")}; fi; echo boom; exit 1` },
  }, { args: ["--no-sandbox"] });
  assertProof(proofs.change, "flaky", /on the change/);
  assertProof(proofs.base, "flaky", /on the base/);
});

Deno.test("a reproduction may not write through a link, over a file of either side, or into .git or the dependencies", async () => {
  using scratch = new Scratch();
  const outside = join(scratch.dir, "outside");
  writeFiles(outside, { kept: "" });
  scratch.branch(
    { "a.txt": "old\n", "gone.txt": "", ".gitignore": "node_modules\n", "node_modules/dep/index.js": "" },
    { "gone.txt": null, out: { link: outside }, dangling: { link: join(outside, "made") } },
  );
  const writing = (...paths) => ({
    files: paths.map((path) => ({ path, content: "x" })),
    ...SHOWS_ON_CHANGE,
  });
  const cases = {
    link: [writing("out/made"), /goes through out, which is a link/],
    dangling: [writing("dangling"), /would replace an existing file/],
    base: [writing("gone.txt"), /would replace an existing file/],
    under: [writing("a.txt/x"), /goes through a.txt, which is a file/],
    absolute: [writing(join(outside, "made")), /outside the tree/],
    git: [writing(".git/config"), /outside the tree/],
    dependency: [writing("node_modules/dep/index.js"), /inside the installed dependencies/],
    twice: [writing("x", "./x/y"), /named twice/],
    long: [writing("x".repeat(300)), /a path is over 255 bytes/],
    many: [writing(...Array.from({ length: 51 }, (_, at) => `f${at}`)), /more than 50 files/],
    blank: [{ ...SHOWS_ON_CHANGE, expect: " " }, /`expect` is empty/],
  };
  const { proofs } = await replayAll(
    scratch,
    Object.fromEntries(Object.entries(cases).map(([name, [given]]) => [name, given])),
  );
  for (const [name, [, detail]] of Object.entries(cases)) {
    assertProof(proofs[name], "could-not-run", detail);
    assert.equal(proofs[name].change, null, name);
  }
  assert.ok(!exists(join(outside, "made")));
});

Deno.test("a replay has no network, login, .git or tracked secret, and changes nothing of the user's", async () => {
  using scratch = new Scratch();
  let connections = 0;
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(`${++connections}`),
  );
  scratch.branch({
    "a.txt": "old\n",
    ".env": "PASSWORD=tracked-dummy\n",
    "test/fixtures/key.pem": "a fixture\n",
    ".gitignore": "node_modules\n",
    "node_modules/dep/index.js": "installed\n",
  });
  writeFiles(scratch.home, { ".claude/.credentials.json": "login-dummy", ".codex/auth.json": "login-dummy" });
  const before = fingerprint(scratch.repo);
  const command = `exec 2>/dev/null
    curl -s -m 5 http://127.0.0.1:${server.addr.port}/ || echo offline
    test -e .git || echo no git
    cat ~/.claude/.credentials.json ~/.codex/auth.json .env; env | grep dummy
    cat test/fixtures/key.pem node_modules/dep/index.js left-over
    echo edited >node_modules/dep/index.js && echo edited >left-over && echo boom; exit 1`;
  const { proofs } = await replayAll(scratch, { first: { command }, second: { command: `${command} ` } }, {
    env: { ANTHROPIC_API_KEY: "key-dummy" },
  });
  for (const proof of [proofs.first, proofs.second]) {
    assert.equal(proof.change.output, "offline\nno git\na fixture\ninstalled\nboom");
  }
  assert.equal(connections, 0);
  assert.deepEqual(fingerprint(scratch.repo), before);
});

Deno.test("a package that is missing is a regression only when the change uses it without declaring it", async () => {
  const uses = { "index.js": 'require("left-pad");\n' };
  const claim = { load: { command: "node index.js", expect: "Cannot find module" } };
  using undeclared = new Scratch();
  undeclared.branch({ "index.js": "", "package.json": "{}" }, uses);
  assertProof((await replayAll(undeclared, claim)).proofs.load, "regression");

  using declared = new Scratch();
  declared.branch({ "index.js": "", "package.json": "{}" }, {
    ...uses,
    "package.json": '{"dependencies":{"left-pad":"1"}}',
  });
  const { proofs, code } = await replayAll(declared, claim, { args: ["--fail-on", "proven"] });
  assertProof(
    proofs.load,
    "could-not-run",
    /not installed \(left-pad\).*the change alters dependencies \(package.json\)/,
  );
  assert.equal(code, 3);
});

Deno.test("setup runs on each side and on a mutant, and one that fails is a broken environment", async () => {
  using scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n", "nox.toml": '[checks]\nsetup = "cp a.txt built.txt"\n' });
  const claim = { built: { command: "grep -q old built.txt || { echo boom; exit 1; }" } };
  const mutations = [{
    test: "built",
    command: "grep -q new built.txt",
    file: "a.txt",
    find: "new",
    replace: "other",
  }];
  const { proofs, report } = await replayAll(scratch, claim, { mutations });
  assertProof(proofs.built, "regression");
  assert.equal(report.mutations[0].result, "red");

  using broken = new Scratch();
  broken.branch({ "a.txt": "old\n", "nox.toml": '[checks]\nsetup = "echo boom; exit 7"\n' });
  const result = await replayAll(broken, claim, { args: ["--fail-on", "proven"] });
  assertProof(result.proofs.built, "could-not-run", /setup .* exited 7/);
  assert.equal(result.code, 3);
});

Deno.test("a mutation is red, stays green or could not run, and never on a baseline that is already red", async () => {
  using scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n" }, { "a.txt": "one\r\ntwo\r\nsame same\r\n", link: { link: "a.txt" } });
  const cases = {
    caught: [{ find: "one\ntwo", replace: "$&" }, "red"],
    missed: [{ find: "two" }, "stayed-green"],
    undefined: [
      { command: `node -e "var one; $(head -1 a.txt)"`, replace: "math" },
      "could-not-run",
      /math is not defined/,
    ],
    baseline: [{ command: "exit 1" }, "could-not-run", /not green before the edit/],
    absent: [{ find: "three" }, "could-not-run", /occurs 0 times/],
    ambiguous: [{ find: "same" }, "could-not-run", /occurs 2 times/],
    nothing: [{ replace: "one" }, "could-not-run", /changes nothing/],
    link: [{ file: "link" }, "could-not-run", /not a regular file/],
    outside: [{ file: "../a.txt" }, "could-not-run", /not a regular file/],
  };
  const usual = { command: "grep -q one a.txt", file: "a.txt", find: "one", replace: "1" };
  const mutations = Object.entries(cases).map(([test, [given]]) => ({ test, ...usual, ...given }));
  const { report } = await replayAll(scratch, {}, { mutations });
  for (const [test, [, result, detail]] of Object.entries(cases)) {
    const found = report.mutations.find((mutation) => mutation.test === test);
    assert.equal(found.result, result, JSON.stringify(found));
    if (detail) assert.match(found.detail, detail);
  }
  assert.equal(
    report.findings.filter(({ origin, title }) => origin === "nox" && /missed/.test(title)).length,
    1,
  );
});
