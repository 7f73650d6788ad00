// Programs as people install them, in a home directory that the sandbox hides.
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../../lib/process/find_program.ts";
import { Inside, lacking, reporting, seenIn } from "../../support/inside.ts";
import { writeFiles } from "../../support/scratch.ts";

const EXECUTE = { args: ["--execute"] };
const installed = (name) => findProgram(name, Deno.env.get("PATH")) ?? assert.fail(`${name} is not on PATH`);

function onPath(scratch, ...folders) {
  scratch.env.PATH = [...folders.map((folder) => join(scratch.home, folder)), scratch.env.PATH].join(":");
}

async function reviewWith(scratch, command) {
  scratch.configure(`[harness.other]\ncommand = ${JSON.stringify(command)}`);
  return (await scratch.json(["review", "--base", "main", "--harness", "other", "--sandbox"])).report;
}

const nodeReviewer = (expression) =>
  `console.log(JSON.stringify({verdict: "approve", summary: "x" + btoa(${expression}), findings: []}))`;

Deno.test("bubblewrap, the reviewer and node are found through a profile of links, with the home hidden", async () => {
  using scratch = new Inside();
  writeFiles(scratch.home, {
    "store/bwrap/bin/bwrap": `#!/bin/sh\n: >${scratch.dir}/used; exec ${installed("bwrap")} "$@"`,
    "store/node/bin/mynode": `#!/bin/sh\nexec ${installed("node")} "$@"`,
    "store/stub/bin/stub": `#!/usr/bin/env mynode\n${
      nodeReviewer('require("fs").readdirSync(process.env.HOME).join()')
    }`,
    ...Object.fromEntries(
      [["bwrap", "bwrap"], ["node", "mynode"], ["stub", "stub"]]
        .map(([item, name]) => [`store/profile/bin/${name}`, { link: `../../${item}/bin/${name}` }]),
    ),
    ".profile-1": { link: "store/profile" },
    ".current": { link: ".profile-1" },
    diary: "private",
  });
  onPath(scratch, ".current/bin");
  assert.equal(seenIn(await reviewWith(scratch, ["stub"])), ".current,.profile-1,store");
  assert.equal(scratch.read("../used"), "");
});

Deno.test("an npm package under nvm loads its platform sibling, and npm's login stays hidden", async () => {
  using scratch = new Inside();
  const prefix = ".nvm/versions/node/v20";
  writeFiles(join(scratch.home, prefix), {
    "bin/tool": { link: "../lib/node_modules/@x/tool/cli.js" },
    "lib/node_modules/@x/tool/cli.js": '#!/usr/bin/env node\nconsole.log(require("@x/tool-linux"))',
    "lib/node_modules/@x/tool-linux/index.js": 'module.exports = "native"',
    "etc/npmrc": "_authToken=dummy",
  });
  onPath(scratch, `${prefix}/bin`);
  assert.equal(await scratch.sees(`tool; cat ~/${prefix}/etc/npmrc`), "native\n");
});

Deno.test("a reviewer in the repository's own node_modules runs, and a change cannot rewrite one in the tree", async () => {
  using scratch = new Inside({ base: { ".gitignore": "node_modules\n" } });
  scratch.write({
    "node_modules/.bin/tool": { link: "../tool/cli.js" },
    "node_modules/tool/cli.js": `#!/usr/bin/env node\n${nodeReviewer('require("sibling")')}`,
    "node_modules/sibling/index.js": 'module.exports = "sibling"',
  });
  assert.equal(seenIn(await reviewWith(scratch, [join(scratch.repo, "node_modules/.bin/tool")])), "sibling");

  using other = new Inside();
  other.commit({ review: reporting("echo the change") });
  other.write({ review: reporting("echo the user; ls -A $(dirname $0)") });
  assert.equal(seenIn(await reviewWith(other, [join(other.repo, "review")])), "the user\nreview\n");
});

Deno.test("a script that is named after its interpreter is readable with its package", async () => {
  using scratch = new Inside();
  writeFiles(scratch.home, {
    "tool/dist/main.js": nodeReviewer('require("./part")'),
    "tool/dist/part.js": 'module.exports = require("library")',
    "tool/package.json": "{}",
    "tool/node_modules/library/index.js": 'module.exports = "part"',
  });
  assert.equal(seenIn(await reviewWith(scratch, ["node", join(scratch.home, "tool/dist/main.js")])), "part");
});

Deno.test("a program in the home directory, or the home directory on PATH, shows nothing else of it", async () => {
  using scratch = new Inside();
  writeFiles(scratch.home, {
    reviewer: reporting("cd; find . -type f | sort"),
    ".local/bin/tool": "#!/bin/sh\n",
    ".local/bin/linked": { link: "../../work/script" },
    ".local/lib/package": "",
    ".local/share/keyring": "private",
    "work/script": "#!/bin/sh\n",
    "work/notes": "private",
  });
  onPath(scratch, "", ".local/bin");
  const seen = seenIn(await reviewWith(scratch, [join(scratch.home, "reviewer")]));
  assert.equal(seen, "./.local/bin/tool\n./.local/lib/package\n./reviewer\n./work/script\n");
});

Deno.test("a missing interpreter is absent, by name", async () => {
  using scratch = new Inside();
  writeFiles(scratch.home, { "tool/run": "#!/usr/bin/env no-such-language\n" });
  const report = await reviewWith(scratch, [join(scratch.home, "tool/run")]);
  assert.equal(report.reason, "absent");
  assert.match(report.detail, /needs no-such-language/);
});

Deno.test("shims reach their version manager, and a virtual environment its base interpreter", async () => {
  using scratch = new Inside({ base: { ".gitignore": ".venv\n" } });
  writeFiles(scratch.home, {
    ".pyenv/shims/snake": '#!/bin/sh\nexec "$HOME/.pyenv/versions/$PYENV_VERSION/bin/snake"',
    ".pyenv/versions/3/bin/snake": "#!/bin/sh\necho shimmed",
    "pythons/3/bin/python": '#!/bin/sh\ncat "$HOME/pythons/3/lib/os.py"',
    "pythons/3/lib/os.py": "standard library\n",
  });
  const base = join(scratch.home, "pythons/3/bin");
  scratch.write({
    ".venv/pyvenv.cfg": `home = ${base}\n`,
    ".venv/bin/python": { link: join(base, "python") },
  });
  onPath(scratch, ".pyenv/shims");
  const seen = await scratch.sees("snake; .venv/bin/python", { ...EXECUTE, env: { PYENV_VERSION: "3" } });
  assert.equal(seen, "shimmed\nstandard library\n");
});

Deno.test("toolchain caches are there for a reviewer that runs code, without logins, and never change", async () => {
  using scratch = new Inside();
  const caches = [
    ".rustup/toolchains/a",
    ".cargo/registry/a",
    "go/pkg/mod/a",
    ".cache/deno/npm/a",
    ".m2/repository/a",
    ".gem/ruby/a",
  ];
  writeFiles(scratch.home, {
    ".rustup/toolchains/a": "rust ",
    ".cargo/registry/a": "crate ",
    ".cargo/bin/tool": "#!/bin/sh\n",
    ".cargo/credentials.toml": 'token = "private"',
    ".cargo/config.toml": '[registries.mirror]\nindex = "sparse+https://mirror.test/"\ntoken = "private"',
    "moved/modules/a": "module ",
    ".cache/deno/npm/a": "package ",
    ".m2/repository/a": "jar ",
    ".m2/settings.xml": "private",
    ".gem/ruby/a": "gem ",
    ".gem/credentials": "private",
    ".local/share/uv/credentials/credentials.toml": "private",
    ".config/pypoetry/auth.toml": "private",
    ".gradle/gradle.properties": "private",
    ".cache/deno/location_data/a": "private",
  });
  onPath(scratch, ".cargo/bin");
  const env = { GOMODCACHE: join(scratch.home, "moved/modules") };
  const script = `cd; cat ${
    caches.join(" ")
  } 2>/dev/null; grep -rl private .; grep -so mirror.test .cargo/config.toml
    echo "$GOPROXY"; (echo changed >.cargo/registry/a) 2>/dev/null`;
  assert.equal(await scratch.sees(script, { env }), "\n");
  assert.equal(
    await scratch.sees(script, { ...EXECUTE, env }),
    "rust crate module package jar gem mirror.test\noff\n",
  );
  assert.equal(scratch.read(join(scratch.home, caches[1])), "crate ");
  assert.equal(await scratch.sees("echo $pnpm_config_verify_deps_before_run", EXECUTE), "false\n");
});

Deno.test("without overlays, package caches are read-only and Go gets a build cache that it can write", async () => {
  using scratch = new Inside();
  writeFiles(scratch.home, { "go/pkg/mod/a": "module\n", ".cache/go-build/README": "" });
  scratch.fakeBwrap(lacking("--overlay-src"));
  const script =
    "cat ~/go/pkg/mod/a; test -w ~/go/pkg/mod || go list errors && touch $(go env GOCACHE)/entry";
  assert.equal(await scratch.sees(script, EXECUTE), "module\nerrors\n");
});

Deno.test("a repository that is the home directory shows its tracked files and the user's tools, and nothing else", async () => {
  using scratch = new Inside({
    repoName: "home",
    base: { ".gitignore": "/*\n!/a.txt\n!/.gitignore\n", "a.txt": "old\n" },
  });
  writeFiles(scratch.home, { diary: "private", "tools/bin/tool": "#!/bin/sh\necho tool" });
  onPath(scratch, "tools/bin");
  for (const options of [{}, EXECUTE]) {
    assert.equal(
      await scratch.sees("ls; tool; touch ~/made && echo ~", options),
      "a.txt\ntools\ntool\n/run/nox/home\n",
    );
  }
});

Deno.test("a repository with spaces in its path, in a home that is reached through a link, works", async () => {
  using scratch = new Inside({ repoName: "home/my code:a,b" });
  writeFiles(scratch.dir, { linked: { link: "home" }, "home/bin/tool": "#!/bin/sh\necho tool" });
  const HOME = join(scratch.dir, "linked");
  const env = { HOME, PATH: `${HOME}/bin:${scratch.env.PATH}` };
  assert.equal(
    await scratch.sees("tool; cat a.txt; ls ~", { ...EXECUTE, env }),
    "tool\nnew\nbin\nmy code:a,b\n",
  );
});

Deno.test("Chromium draws text inside the sandbox", async () => {
  using scratch = new Inside();
  const page =
    `<body style="font: 40px sans-serif"><span id=s>text</span><script>document.title = s.offsetWidth > 40</script>`;
  const flags =
    "--headless --no-sandbox --disable-gpu --disable-background-networking --disable-component-update";
  const seen = await scratch.sees(
    `echo '${page}' >/tmp/p.html; chromium ${flags} --dump-dom /tmp/p.html 2>/dev/null`,
    EXECUTE,
  );
  assert.match(seen, /<title>true<\/title>/);
});
