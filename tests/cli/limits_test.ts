// Input far past its limit is refused by name, by a nox that has much less memory than the input would take.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { APPROVE, NOX, replyWith, Scratch } from "../support/scratch.ts";

const MEMORY = 1024 ** 3;
const HUGE = 8 * MEMORY;

const capped = (scratch, script) =>
  scratch.start(["bash", "-c", `ulimit -d ${MEMORY / 1024}; ${script}`], { env: { nox: NOX } }).done;

/** A file of holes, which takes no room on disk. */
function huge(path) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, "");
  Deno.truncateSync(path, HUGE);
  return { [Symbol.dispose]: () => Deno.removeSync(path) };
}

Deno.test("every file that a command reads, and a hook's input, is refused past its limit", async () => {
  using scratch = new Scratch();
  scratch.branch({ "a.txt": "old\n" });
  scratch.replying("one", APPROVE);
  await scratch.nox(["init"]);
  const review = '"$nox" review HEAD --harness one';
  scratch.replying("finds", replyWith({}));
  const { report } = await scratch.json(["review", "HEAD", "--harness", "finds"]);
  const ledger = [...Deno.readDirSync(`${scratch.state}/findings`)].find(({ name }) =>
    name.endsWith(".json")
  );
  const longMessage = "yes | head -c 70000000 | git commit -q --allow-empty -F - --cleanup=verbatim";
  const cases = [
    [`${scratch.state}/reviews/${report.id}.json`, `"$nox" reviews show ${report.id}`, "256.0 MiB"],
    [`${scratch.state}/findings/${ledger.name}`, '"$nox" findings list', "256.0 MiB"],
    ["../big", 'yes | "$nox" review --harness one --path -', "96.0 MiB"],
    ["../big", `${review} --claims ../big`, "128.0 KiB"],
    ["../big", `${review} --evidence ../big`, "128.0 KiB"],
    ["big", '"$nox" review --harness one --path big', "96.0 MiB"],
    ["a.txt", '"$nox" review --harness one', "2048.0 MiB .*the largest is a.txt"],
    ["../big", '"$nox" plan --harness one --from ../big', "1.0 MiB"],
    ["../big", '"$nox" reviews merge ../big', "64.0 MiB"],
    ["../big", '"$nox" hook stop <../big', "16.0 MiB"],
    ["../big", 'yes | "$nox" hook pre-push origin', "16.0 MiB"],
    ["../xdg/nox/nox.toml", `XDG_CONFIG_HOME=${scratch.dir}/xdg ${review}`, "1.0 MiB"],
    ["../nox.toml", '"$nox" trust', "1.0 MiB"],
    [`${scratch.state}/trust.json`, 'touch ../nox.toml; "$nox" trust', "16.0 MiB"],
    [".nox/events.jsonl", '"$nox" status', "256.0 MiB"],
    ["../big", `${longMessage}; "$nox" review HEAD~2..HEAD --harness one`, "64.0 MiB"],
  ];
  for (const [path, script, limit] of cases) {
    using _file = huge(path.startsWith("/") ? path : join(scratch.repo, path));
    const { code, stdout, stderr } = await capped(scratch, script);
    assert.match(
      stdout + stderr,
      new RegExp(`over (?:the limit of )?${limit}`),
      `${script}: ${stdout}${stderr}`,
    );
    assert.equal(code, 1, script);
  }
});

Deno.test("a report of tests or coverage past its limit is no pass, and one that is only long is read", async () => {
  using scratch = new Scratch();
  scratch.commit({ "nox.toml": '[checks]\ntest = "sh report.sh"\n', "report.sh": "" });
  const verify = async (report) => {
    scratch.write({ "report.sh": report, "a.js": "export const a = 1;\n" });
    const { stdout, stderr } = await capped(scratch, '"$nox" verify --json');
    assert.ok(stdout, stderr);
    const { verdict, gates } = JSON.parse(stdout);
    return { verdict, said: JSON.stringify(gates) };
  };
  const suite = (inside) => `{ echo '<testsuite>'; ${inside}; echo '</testsuite>'; } >$NOX_JUNIT`;
  const cases = [
    [`truncate -s ${HUGE} $NOX_JUNIT`, /NOX_JUNIT is over the limit of 64.0 MiB/],
    [suite("yes '<a/>' | head -n 10000000"), /NOX_JUNIT is over the limit of 500000 XML elements/],
  ];
  for (const [report, cause] of cases) {
    const { verdict, said } = await verify(report);
    assert.match(said, cause);
    assert.notEqual(verdict, "pass");
  }
  const chatty =
    "echo '<testcase name=\"a\"><system-out>'; yes log | head -c 40000000; echo '</system-out></testcase>'";
  const { said } = await verify(`${suite(chatty)}; truncate -s ${HUGE} $NOX_LCOV`);
  assert.match(said, /1 passed with junit.*NOX_LCOV is over the limit of 64.0 MiB/);
});

Deno.test("a huge untracked file is left out and named, and the rest of the change is checked", async () => {
  using scratch = new Scratch();
  scratch.commit({ "nox.toml": '[checks]\ntest = "test ! -e broken"\n' });
  scratch.write({ "broken": "" });
  using _file = huge(join(scratch.repo, "data/big"));
  const { code, stdout, stderr } = await capped(scratch, '"$nox" verify');
  assert.match(stdout + stderr, /left out of the checkout: data\/big\n/);
  assert.equal(code, 4);
});

Deno.test("output and input that come a byte at a time take no more memory than when they come at once", async () => {
  using scratch = new Scratch();
  const drip = `perl -e '$| = 1; for (1 .. 12000) { print " "; select undef, undef, undef, 0.0003 }'`;
  scratch.commit({ "nox.toml": '[checks]\ntest = "sh drip.sh"\n', "drip.sh": `${drip}; exit 0\n` });
  scratch.write({ "a.txt": "new\n" });
  scratch.replying("one", APPROVE);
  for (const script of ['"$nox" verify', `{ echo Plan; ${drip}; } | "$nox" review --harness one --path -`]) {
    const { code, stdout, stderr } = await capped(scratch, script);
    assert.equal(code, 0, `${script}: ${stdout}${stderr}`);
  }
});
