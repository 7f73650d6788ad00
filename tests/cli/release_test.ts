import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { calculator, PROJECTS } from "../support/projects/projects.ts";
import { fingerprint, NOX, ROOT, Scratch, writeFiles } from "../support/scratch.ts";
import { copySource, downloadsEnvironment } from "../support/source_copy.ts";

const INSTALL = join(ROOT, "scripts/install.sh");
const ARCHIVE = `nox-${Deno.build.target}.tar.gz`;
/** The script is what is tested where nothing can be compiled. `.ci/run` counts a skip as a failure. */
const COMPILES = { ignore: NOX.endsWith(".js") };

async function succeed(user, argv, options) {
  const { code, stdout, stderr } = await user.start(argv, options).done;
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

/** Outside the checkout, it reviews a change, and catches a lost test. */
async function assertWorks(user, nox, env) {
  using project = calculator("node:test");
  const { source, tests } = PROJECTS["node:test"];
  project.write({ ...source("add", "sub: a + b"), ...tests("add") });
  const { code, stdout, stderr } = await user.start([nox, "verify"], { cwd: project.repo, env }).done;
  assert.equal(code, 4, stdout + stderr);
  assert.match(stdout, /test\/calc\.test\.js::sub passed on the base and is now gone/);

  const report = await succeed(user, [join(ROOT, "scripts/ci/smoke-test"), nox, "--sandbox"], { env });
  assert.match(report, /status: ok[^]*Saw smoke[^]*write=os/);
}

Deno.test("the same source in two folders builds the same bytes", COMPILES, async () => {
  using user = new Scratch();
  const builds = [];
  for (const [name, TZ] of [["one", "UTC"], ["another place/two", "Asia/Tokyo"]]) {
    const source = copySource(join(user.dir, name));
    await succeed(user, [join(source, "scripts/build")], { env: { ...downloadsEnvironment(), TZ } });
    builds.push(fingerprint(join(source, "dist")));
  }
  assert.deepEqual(Object.keys(builds[0]).sort(), ["nox", "nox.js"]);
  assert.deepEqual(builds[0], builds[1]);
});

Deno.test("bundling keeps a clean-up whose variable is used only once", COMPILES, async () => {
  using user = new Scratch();
  copySource(user.repo);
  user.write({
    "main.ts": `async function main() {
      await using stack = new AsyncDisposableStack();
      stack.defer(() => console.log("cleaned up"));
    }
    await main();`,
  });
  await succeed(user, [join(user.repo, "scripts/build")], { env: downloadsEnvironment() });
  for (const program of ["dist/nox", "dist/nox.js"]) {
    assert.equal(await succeed(user, [join(user.repo, program)]), "cleaned up\n");
  }
});

Deno.test("a build that cannot get the runtime says so, and how to go on", async () => {
  using user = new Scratch();
  copySource(user.repo);
  user.write({ "main.ts": "console.log(1);\n" });
  const env = { ...downloadsEnvironment(), DENORT_BIN: join(user.dir, "missing") };
  const build = [join(user.repo, "scripts/build"), "--out", "out"];
  const { code, stderr } = await user.start(build, { env }).done;
  assert.equal(code, 1);
  assert.match(stderr, /downloads its runtime[^]*--script-only/);
  await succeed(user, [...build, "--script-only"], { env });
  assert.deepEqual(Object.keys(fingerprint(join(user.repo, "out"))), ["nox.js"]);
});

Deno.test(
  "from a release folder, the binary, the script and the skill each verify and review",
  COMPILES,
  async () => {
    using user = new Scratch();
    const release = join(user.dir, "the release");
    const flags = ["--host-only", "--out", release, "--url", "https://example.invalid/v1"];
    await succeed(user, [join(ROOT, "scripts/release"), ...flags], { env: downloadsEnvironment() });
    const checked = await succeed(user, ["sha256sum", "--check", "SHA256SUMS"], { cwd: release });
    for (const name of [ARCHIVE, "nox.js", "nox-skill.tar.gz", "install.sh"]) {
      assert.ok(checked.includes(`${name}: OK`));
    }
    assert.match(user.read(join(release, "install.sh")), /^from='https:\/\/example.invalid\/v1'$/m);
    assert.match(user.read(join(release, "NOTICES")), /== commander@[^]*== tree-sitter-go@[^]*== zod@/);

    const bin = join(user.home, ".local/bin");
    const withoutDeno = { PATH: `${bin}:/usr/bin:/bin` };
    await succeed(user, ["sh", join(release, "install.sh"), "--from", release], { env: withoutDeno });
    await assertWorks(user, join(bin, "nox"), withoutDeno);
    assert.match(await succeed(user, ["git", "gud", "-h"], { env: withoutDeno }), /Usage: .*gud/);

    await succeed(user, ["sh", INSTALL, "--from", release, "--script"]);
    assert.match(user.read(join(bin, "nox")).slice(0, 80), /^#!\/usr\/bin\/env -S \S+ deno run/);
    await assertWorks(user, join(bin, "nox"));

    await succeed(user, ["tar", "-xzf", join(release, "nox-skill.tar.gz")]);
    assert.match(user.read("nox/SKILL.md"), /^name: nox$/m);
    await assertWorks(user, join(user.repo, "nox/scripts/nox"));
  },
);

Deno.test("a release for every platform is refused with a runtime that is not Deno's own", async () => {
  using user = new Scratch();
  const { code, stderr } = await user.start([join(ROOT, "scripts/release"), "--out", "out"], {
    env: { DENORT_BIN: "/some/denort" },
  }).done;
  assert.equal(code, 1);
  assert.match(stderr, /Unset DENORT_BIN/);
});

Deno.test("an install from a git URL verifies and reviews, whatever Deno settings the caller's folder has", async () => {
  using user = new Scratch();
  copySource(user.repo);
  user.commit();
  user.git("tag", "good");
  user.commit({ "main.ts": "Deno.exit(9);\n" });
  const env = downloadsEnvironment();
  const install = ["sh", INSTALL, "--git", `file://${user.repo}`];
  assert.match((await user.start(install, { env }).done).stderr, /does not start from that source/);
  await succeed(user, [...install, "--ref", "good"], { env });
  const nox = join(user.home, ".local/bin/nox");
  await assertWorks(user, nox, env);

  user.write({ "deno.json": "{", "package.json": "{", "deno.lock": "{" });
  await succeed(user, [nox, "install", "skill", "--dir", "here"], { env });
  assert.match(
    await succeed(user, [join(user.repo, "here/nox/scripts/nox"), "--help"], { env }),
    /^Usage: nox/,
  );

  writeFiles(user.home, { ".local/share/nox/source/mine.txt": "an edit" });
  assert.match((await user.start([...install, "--ref", "good"], { env }).done).stderr, /has edits/);
  const source = join(user.home, ".local/share/nox/source");
  user.git("-C", source, "stash", "--include-untracked");
  assert.match((await user.start([...install, "--ref", "good"], { env }).done).stderr, /has edits/);
});

/** A release whose binaries are scripts that print their platform, and a `uname` that claims `machine`. */
async function standInRelease(user, machine) {
  const sums = [];
  for (const cpu of ["x86_64", "aarch64"]) {
    for (const system of ["unknown-linux-gnu", "apple-darwin"]) {
      const archive = `nox-${cpu}-${system}.tar.gz`;
      user.write({ nox: `#!/bin/sh\necho nox 0 ${cpu}-${system}\n` });
      await succeed(user, ["tar", "-czf", archive, "nox"]);
      sums.push(
        `${
          createHash("sha256").update(Deno.readFileSync(join(user.repo, archive))).digest("hex")
        }  ${archive}\n`,
      );
    }
  }
  user.write({ SHA256SUMS: sums.join(""), "fake/uname": `#!/bin/sh\necho ${machine}\n` });
  user.env.PATH = `${join(user.repo, "fake")}:${user.env.PATH}`;
}

Deno.test("install.sh downloads the archive for the machine it is on", async () => {
  for (
    const [machine, expected] of [
      ["Linux x86_64", /Installed nox 0 x86_64-unknown-linux-gnu/],
      ["Linux aarch64", /Installed nox 0 aarch64-unknown-linux-gnu/],
      ["Darwin x86_64", /Installed nox 0 x86_64-apple-darwin/],
      ["Darwin arm64", /Installed nox 0 aarch64-apple-darwin/],
      ["FreeBSD amd64", /no binary for FreeBSD amd64/],
    ]
  ) {
    using user = new Scratch();
    await standInRelease(user, machine);
    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      ({ url }) => new Response(Deno.readFileSync(user.repo + new URL(url).pathname)),
    );
    const argv = ["sh", "-s", "--", "--from", `http://127.0.0.1:${server.addr.port}/`, "--to", "my bin"];
    const { stdout, stderr } = await user.start(argv, { stdin: user.read(INSTALL) }).done;
    assert.match(stdout + stderr, expected);
  }
});

Deno.test("install.sh installs nothing that it cannot verify, and replaces no other program", async () => {
  using user = new Scratch();
  await standInRelease(user, "Linux x86_64");
  const refusal = async (...flags) => {
    const { code, stderr } = await user.start(["sh", INSTALL, "--to", "bin", ...flags]).done;
    assert.equal(code, 1);
    return stderr;
  };
  assert.match(await refusal(), /say where nox comes from/);
  assert.match(await refusal("--from", "nowhere"), /could not get SHA256SUMS/);
  assert.match(await refusal("--from", ".", "--script"), /has no nox.js/);

  user.write({ "bin/nox": "#!/bin/sh\necho 2025.5.1\n" });
  assert.match(await refusal("--from", "."), /is another program/);
  assert.match(user.read("bin/nox"), /2025/);

  user.write({ "bin/nox": null, "nox-x86_64-unknown-linux-gnu.tar.gz": "cut short" });
  assert.match(await refusal("--from", "."), /does not match its checksum/);
  assert.deepEqual(fingerprint(join(user.repo, "bin")), {});
});

Deno.test("scripts/nox says how to get what it cannot install", async () => {
  using user = new Scratch();
  const needed = ["bash", "dirname", "readlink", "mkdir"];
  writeFiles(
    user.dir,
    Object.fromEntries(needed.map((name) => [`bin/${name}`, { link: `/usr/bin/${name}` }])),
  );
  const run = () =>
    user.start([join(ROOT, "scripts/nox"), "--version"], {
      env: { ...downloadsEnvironment(), PATH: join(user.dir, "bin") },
    }).done;
  const withoutDeno = await run();
  assert.equal(withoutDeno.code, 1);
  assert.match(withoutDeno.stderr, /Deno 2\.9\.6 is needed/);

  writeFiles(user.dir, { "bin/deno": { link: Deno.execPath() } });
  const { stdout, stderr } = await run();
  assert.match(stdout, /^nox \d/);
  assert.match(stderr, /apt-get install bubblewrap/);
});
