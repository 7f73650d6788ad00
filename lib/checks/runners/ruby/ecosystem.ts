import { startsProgram } from "../../scripts.ts";
import type { TreeFiles } from "../../tree_files.ts";
import type { Ecosystem, Hooks } from "../runner.ts";

export const RUBY: Ecosystem = {
  files: /\.rb$/,
  manifests: /^Gemfile$|\.gemspec$/,
  isOftenBeside: true,
  testedBy: (script) => ["rspec", "rake", "rails"].some((program) => startsProgram(script, program)),
  output: /(?:^|\/)(?:Gemfile\.lock|\.rspec_status)$/,
};

export function bundled(files: TreeFiles, command: string): string {
  return files.has("Gemfile") ? `bundle exec ${command}` : command;
}

/** It loads no library before Bundler has chosen their versions. */
const SHARED = `
module NoxHooks
  # Calls the block once, as soon as a class of this name has been defined.
  def self.when_defined(name)
    name_of = Module.instance_method(:name)
    TracePoint.new(:end) do |point|
      next unless name_of.bind(point.self).call == name
      point.disable
      yield point.self if ENV["NOX_REPORTS"]
    end.enable
  end

  def self.request
    @request ||= (require "json"; JSON.parse(File.read(File.join(__dir__, "request.json"), encoding: "UTF-8")))
  end

  # With no name, whether any test of the file is wanted.
  def self.wants?(file, name)
    @wanted ||= (request["only"] || []).group_by { |test| File.join(request["root"], test["file"]) }
    !request["only"] || @wanted.fetch(File.expand_path(file), []).any? { |test| !name || (test["name"] || name) == name }
  end

  # Nil within a test run, whose own runners are left alone.
  def self.start(runner)
    reports = ENV.delete("NOX_REPORTS") or return
    (1..).each do |n|
      Dir.mkdir(out = File.join(reports, "#{runner}.#{n}"))
      File.write(File.join(out, "cwd"), Dir.pwd)
      return out
    rescue Errno::EEXIST
      next
    end
  end

  def self.stack(frames)
    Array(frames).first(20).map { |frame| frame.to_s.b }.join("\\n")
  end

  def self.finish(out, tests, load_errors = [])
    require "json"
    text = ->(value) { value.is_a?(String) ? value.dup.force_encoding("UTF-8").scrub : value }
    clean = ->(list) { list.map { |entry| entry.transform_values(&text) } }
    File.write(File.join(out, "tests.json"), JSON.generate(tests: clean.(tests), loadErrors: clean.(load_errors)))
  end
end
`;

/** Hooks that load `source` into every Ruby. RUBYOPT is split at spaces, so a path that has one goes in RUBYLIB. */
export function rubyHooks(runner: string, source: string): Hooks {
  return {
    ahead: `case $NOX_HOOKS in
  *[[:space:]]*) export RUBYLIB="$NOX_HOOKS" RUBYOPT="$RUBYOPT -rnox_${runner}" ;;
  *) export RUBYOPT="$RUBYOPT -r$NOX_HOOKS/nox_${runner}" ;;
esac`,
    support: { "nox_shared.rb": SHARED, [`nox_${runner}.rb`]: `require_relative "nox_shared"\n${source}` },
  };
}
