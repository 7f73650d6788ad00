# shellcheck shell=bash disable=SC2154
# The real programs that the tests run. Sourced after common.sh.

ACTIONLINT_VERSION=1.7.12
RECENT_TOOLCHAINS=(nodejs=26 git=2.56 pytest=9 pytest-cov go-nocgo=1.26)

# Each Debian package, with the program that shows it is there.
missing_packages() {
  local pair
  for pair in bubblewrap:bwrap git:git curl:curl golang-go:go cargo:cargo gcc:cc make:make chromium:chromium \
    default-jdk-headless:javac ripgrep:rg zsh:zsh fish:fish procps:ps openssl:openssl cmake:cmake ruby:ruby \
    ruby-rspec:rspec bundler:bundle rake:rake; do
    has "${pair#*:}" || echo "${pair%:*}"
  done
  for pair in python3-pytest:pytest python3-pytest-cov:pytest_cov python3-venv:ensurepip; do
    /usr/bin/python3 -c "import importlib.util as u; exit(not u.find_spec('${pair#*:}'))" 2>/dev/null ||
      echo "${pair%:*}"
  done
  has g++ || echo g++
  [[ -e /usr/share/java/junit4.jar ]] || echo junit4
  [[ -e /usr/include/gtest/gtest.h ]] || echo libgtest-dev
}

install_packages() {
  local missing
  mapfile -t missing < <(missing_packages)
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}" ||
    die "The tests need these programs, which could not be installed for you. On Debian:" \
      "  sudo apt-get install ${missing[*]}"
}

# Runs a command in a network namespace that has loopback alone. Root keeps its powers there.
offline() { bwrap --dev-bind / / --unshare-net --die-with-parent -- "$@"; }

install_npm_tools() { # FOLDER
  [[ ! -e $1/installed ]] || return 0
  say "Installing the agent CLIs and test runners of tests/tools/package.json into $1."
  mkdir -p "$1/home"
  cp "$root"/tests/tools/package{,-lock}.json "$1/"
  cd "$1" || exit
  # Not `npm ci`, which refuses a lockfile that lacks the optional packages of other platforms.
  npm install --no-save --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  # Install scripts start the agent CLIs, which must see neither the network nor the user's login.
  offline env -i PATH="$PATH" HOME="$1/home" npm rebuild --loglevel=error @anthropic-ai/claude-code opencode-ai >&2
  rm -rf home
  touch installed
}

install_npm_runners() { # FOLDER
  [[ ! -e $1/installed ]] || return 0
  say "Installing the test runners of tests/tools/runners/package.json into $1."
  mkdir -p "$1"
  cp "$root"/tests/tools/runners/package{,-lock}.json "$1/"
  cd "$1" || exit
  npm install --no-save --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  touch installed
}

install_from_conda() { # FOLDER PACKAGE...
  [[ ! -e $1/installed ]] || return 0
  say "Installing ${*:2} from conda-forge into $1."
  rm -rf "$1"
  micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >&2 && touch "$1/installed"
}

install_actionlint() { # FOLDER
  has micromamba || die "The tests need actionlint and shellcheck. Put them on PATH, or install micromamba."
  install_from_conda "$1" "actionlint=$ACTIONLINT_VERSION" shellcheck
}

# Prints the folder with the programs of RECENT_TOOLCHAINS, and fails where they cannot be installed.
recent_toolchains() {
  local folder
  folder=$cache/toolchains-$(sha256sum <<<"${RECENT_TOOLCHAINS[*]}" | cut -c1-12)
  [[ -e $folder/installed ]] ||
    { has micromamba && with_install_lock install_from_conda "$folder" "${RECENT_TOOLCHAINS[@]}"; } || return
  echo "$folder/bin"
}

# Installs what is missing, then exports PATH, NOX_TEST_TOOLS and NOX_TEST_RUNNERS.
use_test_tools() {
  local deno linters=$cache/actionlint-$ACTIONLINT_VERSION
  [[ $OSTYPE == linux* ]] || die "The tests need Linux, for bubblewrap."
  has npm || die "The tests need Node.js 20 or later, with npm."
  deno=$(pinned_deno)
  # pyenv's shims would hide Debian's pytest, and rustup's need a home that the tests replace.
  PATH=${deno%/*}:$(tr : '\n' <<<"$PATH" | grep -v pyenv | paste -sd:)
  if has rustup; then PATH=$(rustc --print sysroot)/bin:$PATH; fi

  [[ -z $(missing_packages) ]] || with_install_lock install_packages || exit
  offline true || die "bubblewrap cannot make a namespace here. docs/install.md lists the causes and remedies."

  NOX_TEST_TOOLS=$cache/tools-$(sha256sum <"$root/tests/tools/package-lock.json" | cut -c1-12)
  [[ -e $NOX_TEST_TOOLS/installed ]] || with_install_lock install_npm_tools "$NOX_TEST_TOOLS"
  NOX_TEST_RUNNERS=$cache/runners-$(sha256sum <"$root/tests/tools/runners/package-lock.json" | cut -c1-12)
  [[ -e $NOX_TEST_RUNNERS/installed ]] || with_install_lock install_npm_runners "$NOX_TEST_RUNNERS"
  { has actionlint && has shellcheck; } || [[ -e $linters/installed ]] || with_install_lock install_actionlint "$linters"
  export NOX_TEST_TOOLS NOX_TEST_RUNNERS PATH=$NOX_TEST_TOOLS/node_modules/.bin:$PATH:$linters/bin
}
