import { harnessContract } from "./harness_contract.ts";

harnessContract("codex");
