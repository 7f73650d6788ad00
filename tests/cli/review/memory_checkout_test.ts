import assert from "node:assert/strict";
import { inspect } from "../../support/inspecting.ts";
import { exists, NOX, Scratch, waitFor } from "../../support/scratch.ts";

const IN_MEMORY = `grep -F " $PWD " /proc/self/mountinfo | grep -c ' /nox-[^/]* .* - tmpfs '`;
const LOOK = `${IN_MEMORY}; git status --short; git diff --name-only base; ls many | wc -l; touch x`;

Deno.test("a checkout that several gits write has every file, whatever folders their slices share", async () => {
  using scratch = new Scratch();
  const files = Array.from({ length: 2100 }, (_, at) => [`one/two/${at % 3}/é ${at % 7}/${at}`, `${at}\n`]);
  scratch.branch({ ...Object.fromEntries(files), "run": "#!/bin/sh\n", "one/.env": "KEY=1\n" });
  // Its own index takes every file as unchanged, so a fresh one looks.
  const compare = "export GIT_INDEX_FILE=/tmp/index; git read-tree HEAD; git status --short";
  const look = `${IN_MEMORY}; git ls-files -v | cut -c1 | uniq; ${compare}; find one -type f | wc -l`;
  assert.equal((await inspect(scratch, look)).seen, "1\nh\n2100\n");
});

Deno.test("a large read-only checkout is held in memory, within a bound, and is gone even after a kill", async () => {
  using scratch = new Scratch();
  scratch.branch(Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`many/${at}`, `${at}\n`])));
  assert.match((await inspect(scratch, LOOK)).seen, /^1\na.txt\n400\n.*Read-only file system\n$/);
  assert.match((await inspect(scratch, LOOK, ["--execute"])).seen, /^0\na.txt\n400\n$/);

  // A /dev/shm of its own shows what this one nox leaves there.
  const withShm = (size, script) =>
    scratch.start([
      "unshare",
      "-rm",
      "sh",
      "-c",
      `mount -t tmpfs -o size=${size} none /dev/shm && ${script}`,
      NOX,
    ]);
  scratch.harness(
    "where",
    `printf '{"verdict":"approve","findings":[],"summary":"in memory: %s"}' "$(${IN_MEMORY})"`,
  );
  const REVIEW = '"$0" review --harness where; echo "left: $(ls /dev/shm)."';
  assert.match((await withShm("64m", REVIEW).done).stdout, /in memory: 1[^]*left: \./);
  assert.match((await withShm("4m", REVIEW).done).stdout, /in memory: 0[^]*left: \./);

  // It is begun before the diff is read, and so before that can be refused.
  scratch.harness("small", "true", "max_input_bytes = 100");
  const refused = await withShm("64m", REVIEW.replace("where", "small")).done;
  assert.match(refused.stdout, /max_input_bytes[^]*left: \./);

  scratch.harness("slow", "sleep 600");
  const killed = withShm(
    "64m",
    `{ "$0" review --harness slow & until ls /dev/shm/nox-*/.git/index; do sleep 0.1; done; kill -9 $!; ` +
      `while ls /dev/shm/nox-* >/dev/null; do sleep 0.1; done; touch ../emptied; }`,
  );
  await waitFor("the memory to be given back", () => exists(`${scratch.dir}/emptied`));
  await killed.done;
});
