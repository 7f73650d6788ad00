import { ownReport } from "../../reports/own_report.ts";
import type { Runner } from "../runner.ts";
import { bundled, RUBY, rubyHooks } from "./ecosystem.ts";

/** An example with no description gets one from its matcher as it runs, so it cannot be chosen by name. */
const LISTENER = `
module NoxHooks::Specs
  def self.title(example)
    groups = example.example_group.parent_groups.reverse.map(&:description)
    [*groups, example.description.gsub(/0x\\h{8,}/, "0x")].join(" > ")
  end

  module Reporter
    def notify_non_example_exception(error, context)
      file = context[/loading (.+?\\.rb)/, 1] || "spec"
      (@nox_errors ||= []) << { file: file, message: "#{error.class}: #{error.message}" }
      super
    end

    def start(*)
      @nox_out = NoxHooks.start("rspec")
      RSpec.configuration.force(fail_fast: NoxHooks.request["bail"])
      super
    end

    def finish
      tests = examples.map do |example|
        result = example.execution_result
        { file: example.metadata[:rerun_file_path], name: NoxHooks::Specs.title(example),
          status: { passed: "passed", failed: "failed" }.fetch(result.status, "skipped"),
          message: result.exception&.message.to_s, stack: NoxHooks.stack(result.exception&.backtrace),
          flaky: example.metadata[:retry_attempts].to_i > 0 }
      end
      NoxHooks.finish(@nox_out, tests, @nox_errors || []) if @nox_out
      super
    end
  end

  module Filter
    def prune(examples)
      super.select do |example|
        NoxHooks.wants?(example.metadata[:rerun_file_path], example.metadata[:description].empty? ? nil : NoxHooks::Specs.title(example))
      end
    end
  end
end
NoxHooks.when_defined("RSpec::Core::Reporter") { |found| found.prepend(NoxHooks::Specs::Reporter) }
NoxHooks.when_defined("RSpec::Core::FilterManager") { |found| found.prepend(NoxHooks::Specs::Filter) }
`;

export const RSPEC: Runner = {
  name: "rspec",
  ecosystem: RUBY,
  async detect(files): Promise<string | undefined> {
    if (!files.paths.some((path) => /^spec\/.*_spec\.rb$/.test(path))) return undefined;
    const isMinitest = !files.has(".rspec") && (await files.grep("minitest/", "spec/*.rb")).length > 0;
    return isMinitest ? undefined : bundled(files, "rspec");
  },
  settings: /(?:^|\/)\.rspec$/,
  hooks: () => rubyHooks("rspec", LISTENER),
  tests: ownReport,
};
