import { posix } from "node:path";

const LOCKFILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock deno.lock Cargo.lock go.sum go.work.sum
  poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock pylock.toml Gemfile.lock composer.lock mix.lock pubspec.lock
  Podfile.lock Package.resolved flake.lock packages.lock.json gradle.lockfile .terraform.lock.hcl conan.lock`
    .split(/\s+/),
);

/** Files that mix dependencies with other settings, and the dotted names of the sections that hold them. */
const SECTIONS = new Map([
  ["package.json", /^(?:\w*[dD]ependencies|overrides|resolutions|pnpm)$/],
  ["deno.json", /^(?:imports|scopes)$/],
  ["deno.jsonc", /^(?:imports|scopes)$/],
  ["composer.json", /^require(?:-dev)?$/],
  ["pyproject.toml", /dependenc(?:ies|y-groups)$|^tool\.poetry\.group$/],
  ["pixi.toml", /dependencies$/],
  ["Cargo.toml", /dependencies$|^patch$/],
  ["vcpkg.json", /^(?:dependencies|overrides|builtin-baseline)$/],
]);

/** Lists of dependencies, and programs that declare them, in which any edit may change them. */
const WHOLE_FILES = new Set(
  `bun.lockb Pipfile setup.py setup.cfg environment.yml environment.yaml go.mod go.work Gemfile gems.rb pom.xml
  build.gradle build.gradle.kts libs.versions.toml build.sbt deps.edn project.clj conanfile.txt conanfile.py
  pubspec.yaml mix.exs rebar.config Podfile Package.swift packages.config Directory.Packages.props stack.yaml
  cpanfile build.zig.zon`.split(/\s+/),
);
const WHOLE_FILE_PATTERN =
  /\.(?:gemspec|podspec|cabal|rockspec|[cf]sproj)$|(?:^|\/)(?:(?:[^/]*[-_])?(?:requirements|constraints)[^/]*|requirements\/[^/]+)\.(?:txt|in)$/;

/** By exact name only, so that no pattern and no setting can hide a script from review. */
export function isLockfile(path: string): boolean {
  return LOCKFILES.has(posix.basename(path));
}

/** Whether people declare dependencies in it. A lockfile is no manifest. */
export function isManifest(path: string): boolean {
  const name = posix.basename(path);
  return SECTIONS.has(name) || WHOLE_FILES.has(name) || WHOLE_FILE_PATTERN.test(path);
}

/** Matches the dotted names of a manifest's dependency sections. Undefined where all of the file counts. */
export function dependencySections(path: string): RegExp | undefined {
  return SECTIONS.get(posix.basename(path));
}

const METADATA =
  /^\s*(?:\w+\.)?(?:(?:name|version|(?:author|maintainer)s?(?:_email)?|url|homepage|summary|(?:long_)?description\w*|licen[cs]e\w*|keywords|python_requires|packages|py_modules|(?:test_|extra_rdoc_)?files|date|email|rubygems_version|metadata(?:\[.{1,100}\])?|(?:include_)?package_data|zip_safe)\s*[=:]|(?:import|from) [\w.]+(?: import [\w, ]+)?\s*$|["']?[A-Z][\w ]+ :: )/;

/** Whether a line of a manifest says what the package is, and nothing of what it needs. */
export function describesPackage(path: string, line: string): boolean {
  // Elsewhere such a line may be the name or the version of a dependency.
  return /(?:^|\/)setup\.(?:py|cfg)$|\.gemspec$/.test(path) && METADATA.test(line) &&
    !/require|depend/i.test(line.replace("python_requires", ""));
}
