import { ownReport } from "../../reports/own_report.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { Runner } from "../runner.ts";
import { bundled, RUBY, rubyHooks } from "./ecosystem.ts";

/** A spec's method is numbered by its place in the file, which is no part of its name. */
const LISTENER = `
module NoxHooks::Minitests
  class << self
    attr_accessor :failed
    def title(suite, method)
      "#{suite.to_s.gsub("::", " > ")} > #{method.sub(/\\Atest_\\d{4}_/, "")}"
    end
  end

  module Reporter
    def start
      @nox_out, @nox_tests = NoxHooks.start("minitest"), []
      super
    end

    def record(result)
      status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
      NoxHooks::Minitests.failed ||= status == "failed"
      @nox_tests&.push({ file: result.source_location.first, name: NoxHooks::Minitests.title(result.klass, result.name),
                         status: status, message: result.failure&.message.to_s, stack: NoxHooks.stack(result.failure&.backtrace) })
      super
    end

    def report
      NoxHooks.finish(@nox_out, @nox_tests) if @nox_out
      super
    end
  end

  module Filter
    def runnable_methods
      return [] if NoxHooks.request["bail"] && NoxHooks::Minitests.failed
      super.select do |method|
        NoxHooks.wants?(instance_method(method).source_location&.first || "", NoxHooks::Minitests.title(name, method))
      end
    end
  end
end
NoxHooks.when_defined("Minitest::CompositeReporter") { |found| found.prepend(NoxHooks::Minitests::Reporter) }
NoxHooks.when_defined("Minitest::Test") { |found| found.singleton_class.prepend(NoxHooks::Minitests::Filter) }
`;

const LOAD_ALL =
  `ruby -Ilib -Itest -Ispec -e 'Dir["{test,spec}/**/{test_*,*_test,*_spec}.rb"].sort.each { |f| require "./#{f}" }'`;

async function detect(files: TreeFiles): Promise<string | undefined> {
  if (
    !files.paths.some((path) => /^(?:test|spec)\/(?:.*\/)?(?:test_[^/]*|[^/]*_(?:test|spec))\.rb$/.test(path))
  ) {
    return undefined;
  }
  if (files.has("bin/rails")) return "bin/rails test";
  const hasTask = /TestTask\.(?:new|create)(?:[( ]+["':]test\b|\s*(?:do|\{|$))/m.test(
    await files.text("Rakefile"),
  );
  return bundled(files, hasTask ? "rake test" : LOAD_ALL);
}

export const MINITEST: Runner = {
  name: "minitest",
  ecosystem: RUBY,
  detect,
  settings: /(?:^|\/)Rakefile$/,
  hooks: () => rubyHooks("minitest", LISTENER),
  tests: ownReport,
};
