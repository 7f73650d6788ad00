import { runnerContract } from "../support/projects/runner_contract.ts";

runnerContract("mocha");
runnerContract("ava");
runnerContract("tape", { picks: false });
runnerContract("uvu", { namesSkips: false });
runnerContract("unittest");
runnerContract("rspec", { measures: false });
runnerContract("minitest", { measures: false });
runnerContract("test-unit", { measures: false });
runnerContract("ctest", { measures: false });
