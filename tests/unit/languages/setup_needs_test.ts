import assert from "node:assert/strict";
import { setupNeeds } from "../../../lib/languages/setup_needs.ts";

const call = (needs, more = "") => `${more}\nsetup(name="a", install_requires=${needs}, zip_safe=False)\n`;
const settings = (more) => `[options]\ninstall_requires =\n    six\n${more}`;

Deno.test("an edit of setup.py or setup.cfg counts unless it is known to leave the dependencies alone", () => {
  for (
    const [name, before, after, isSame] of [
      ["setup.py", call('["six"]'), call('[\n  "six"\n]', "import re\nversion = re.match(a, b)"), true],
      ["setup.py", "setup(name='a')", "", true],
      ["setup.py", call('open("r.txt").read().split()'), call('open("r.txt").read().split()', "x = 1"), true],
      ["setup.py", call('["six"]'), call('["six", "idna"]'), false],
      ["setup.py", call('["a,)", "b"]'), call('["a,)", "c"]'), false],
      ["setup.py", call("NEEDS", 'NEEDS = ["a"]'), call("NEEDS", 'NEEDS = ["b"]'), false],
      [
        "setup.py",
        call("needs()", "def needs(): return []"),
        call("needs()", "def needs(): return X"),
        false,
      ],
      ["setup.py", call("NEEDS", "from a import NEEDS"), call("NEEDS", "from b import NEEDS"), false],
      ["setup.py", 'a["install_requires"] = [1]', 'a["install_requires"] = [2]', false],
      ["setup.py", "setup(**load(1))", "setup(**load(2))", false],
      ["setup.cfg", settings(""), settings("python_requires = >=3\n[flake8]\nignore = E501\n"), true],
      ["setup.cfg", settings(""), settings("    idna\n"), false],
      ["setup.cfg", settings(""), settings("[options.extras_require]\ntest = pytest\n"), false],
    ]
  ) {
    const old = setupNeeds(name, before);
    assert.equal(old !== undefined && old === setupNeeds(name, after), isSame, after);
  }
});
