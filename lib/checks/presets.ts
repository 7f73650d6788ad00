import type { Preset } from "./preset.ts";
import { CARGO } from "./presets/cargo.ts";
import { DENO } from "./presets/deno.ts";
import { GO } from "./presets/go.ts";
import { JEST, VITEST } from "./presets/jest.ts";
import { NODE_TEST } from "./presets/node_runner.ts";
import { PYTEST } from "./presets/pytest.ts";

export const PRESETS: readonly Preset[] = [VITEST, JEST, NODE_TEST, DENO, PYTEST, GO, CARGO];
