# shellcheck shell=bash
# Sourced by the scripts beside this folder, after they have set `root`.
# shellcheck disable=SC2034

DENO_VERSION=2.9.6
# The versions that can run nox from source.
USABLE_DENO='2.@([7-9]|[1-9][0-9]).*'

# All that nox may ask of Deno, from source, as the script and as the binary.
# docs/reference/security.md explains each.
PERMISSIONS=(
  --no-prompt --allow-read --allow-write --allow-env --allow-run --allow-net --allow-sys=uid
  --deny-ffi --deny-import
)

cache=${XDG_CACHE_HOME:-$HOME/.cache}/nox-dev
export DENO_NO_UPDATE_CHECK=1 NPM_CONFIG_UPDATE_NOTIFIER=false

say() { printf '%s\n' "$@" >&2; }

die() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Runs a command once no other script is installing anything. macOS has no flock and goes without.
with_install_lock() {
  mkdir -p "$cache"
  (
    if has flock; then flock 9; fi
    "$@" 9>&-
  ) 9>"$cache/lock"
}

# Installs Debian packages where that needs no password. Fails elsewhere.
apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  has apt-get || return 1
  if [[ $EUID != 0 ]]; then
    sudo -n true 2>/dev/null || return 1
    as_root=(sudo -n "${as_root[@]}")
  fi
  say "Installing $* with apt-get."
  "${as_root[@]}" apt-get update -qq </dev/null >&2 &&
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" \
      </dev/null >/dev/null
}

# The npm package in which Deno's makers publish the build for this machine.
deno_package() {
  case $(uname -sm) in
    "Linux x86_64") echo @deno/linux-x64-glibc ;;
    "Linux aarch64") echo @deno/linux-arm64-glibc ;;
    "Darwin x86_64") echo @deno/darwin-x64 ;;
    "Darwin arm64") echo @deno/darwin-arm64 ;;
    *) die "nox runs on Linux and macOS, on x86-64 and arm64. This is $(uname -sm)." ;;
  esac
}

fetch_deno() { # DESTINATION
  local package download
  [[ ! -x $1 ]] || return 0
  has npm || die "Deno $DENO_VERSION is needed, and there is no npm to fetch it with." \
    "Install either one: https://docs.deno.com/runtime/getting_started/installation/"
  package=$(deno_package) || exit
  say "Fetching Deno $DENO_VERSION from npm into ${1%/*}."
  download=$(mktemp -d "$cache/download.XXXXXX")
  # shellcheck disable=SC2064
  trap "rm -rf $(printf %q "$download")" EXIT
  (cd "$download" && tar -xzf "$(npm pack --loglevel=error "$package@$DENO_VERSION")") ||
    die "Could not fetch $package@$DENO_VERSION. Check the network, or install Deno yourself."
  chmod +x "$download/package/deno"
  mkdir -p "${1%/*}"
  mv "$download/package/deno" "$1"
}

# Prints the path of the pinned Deno, which is fetched on first use.
pinned_deno() {
  local path=$cache/deno-$DENO_VERSION/deno
  [[ -x $path ]] || with_install_lock fetch_deno "$path" || exit
  echo "$path"
}

# Prints the path of the installed Deno if its version matches the pattern, or else of the pinned one.
find_deno() { # PATTERN
  # shellcheck disable=SC2053
  if has deno && [[ $(deno -V) == deno\ $1 ]]; then command -v deno; else pinned_deno; fi
}
