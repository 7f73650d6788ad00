import { ownReport } from "../../reports/own_report.ts";
import type { Runner } from "../runner.ts";
import { RUBY, rubyHooks } from "./ecosystem.ts";

/** A fault outside any test, as in `startup`, is its file's. */
const LISTENER = `
module NoxHooks::UnitTests
  def self.place(test)
    file = test.class.instance_method(test.method_name).source_location&.first || ""
    [file, "#{test.class.name.to_s.gsub("::", " > ")} > #{test.local_name.sub(/\\Atest: /, "")}"]
  end

  def self.prune(suite)
    suite.delete_tests(suite.tests.reject do |test|
      test.respond_to?(:tests) ? !prune(test).empty? : NoxHooks.wants?(*place(test))
    end)
    suite
  end

  module Mediator
    def run
      out = NoxHooks.start("test-unit") or return super
      unit, tests, errors, running, result = Test::Unit, [], [], nil, nil
      NoxHooks::UnitTests.prune(@suite) if NoxHooks.request["only"]
      add_listener(self.class::STARTED) { |started| result = started }
      add_listener(unit::TestCase::STARTED_OBJECT) do |test|
        file, name = NoxHooks::UnitTests.place(test)
        tests << (running = { file: file, name: name, status: "passed" })
      end
      add_listener(unit::TestCase::FINISHED_OBJECT) do
        result.stop if NoxHooks.request["bail"] && running && running[:status] == "failed"
        running = nil
      end
      add_listener(unit::TestResult::FAULT) do |fault|
        if fault.is_a?(unit::Failure) || fault.is_a?(unit::Error)
          message = fault.message.to_s
          next running.update(status: "failed", message: message, stack: NoxHooks.stack(fault.location)) if running
          errors << { file: Array(fault.location).first.to_s[/\\A[^:]*/], message: message }
        elsif fault.critical? && running && running[:status] == "passed"
          running[:status] = "skipped"
        end
      end
      super.tap { NoxHooks.finish(out, tests, errors) }
    end
  end
end
NoxHooks.when_defined("Test::Unit::UI::TestRunnerMediator") { |found| found.prepend(NoxHooks::UnitTests::Mediator) }
`;

/** Its files and its Rake task are like minitest's, so that runner's default command starts it. */
export const TEST_UNIT: Runner = {
  name: "test-unit",
  ecosystem: RUBY,
  hooks: () => rubyHooks("test_unit", LISTENER),
  tests: ownReport,
};
