import type { Hooks } from "../runner.ts";
import { onStartOf } from "./ecosystem.ts";

/** Once a runner has begun, the stand-in for `node` is off PATH, and would find Yarn's script in place of the real one. */
const NODE = `#!/bin/sh
case $PATH in *"\${0%/*}":*) exec "\${0%/*}/node" "$@" ;; esac
exec "$(cat "$0.real")" "$@"
`;

const LOADED = `
const fs = require("fs");
if (!fs.existsSync(__dirname + "/yarn_node.real")) fs.writeFileSync(__dirname + "/yarn_node.real", process.execPath);
process.execPath = __dirname + "/yarn_node";
process.execArgv = process.execArgv.filter((option) => !option.endsWith("/yarn.cjs"));`;

/** Yarn puts first on PATH a script that starts the Node.js which it runs on. That is made to lead to nox's stand-in. */
export const THROUGH_YARN: Hooks = {
  standIns: onStartOf(
    "*/yarn | */yarnpkg | */yarn.js | */yarn-*.cjs | */yarn-*.js",
    '  exec "$real" --require="$NOX_HOOKS/yarn.cjs" "$@"',
  ),
  support: { "yarn.cjs": LOADED, yarn_node: NODE },
};
