#!/bin/sh
# Installs nox for one user. Nothing from a release is installed unless its checksum matches.
set -eu

# scripts/release writes the address of the release here.
from=''

usage() {
  cat <<'END'
usage: install.sh [--from URL|FOLDER] [--script] [--to FOLDER]
       install.sh --git URL [--ref BRANCH|TAG] [--to FOLDER]

  --from    where the files of a release are
  --script  take the one-file script, which needs Deno, in place of the binary
  --git     keep a clone in ~/.local/share/nox/source and run from source
  --to      the folder for the programs (default: ~/.local/bin)
END
}

die() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

platform() {
  case $(uname -sm) in
    "Linux x86_64") echo x86_64-unknown-linux-gnu ;;
    "Linux aarch64" | "Linux arm64") echo aarch64-unknown-linux-gnu ;;
    "Darwin x86_64") echo x86_64-apple-darwin ;;
    "Darwin arm64") echo aarch64-apple-darwin ;;
    *) die "there is no binary for $(uname -sm). nox runs on Linux (WSL 2 too) and macOS, on x86-64 and arm64." ;;
  esac
}

download() { # NAME
  case $from in
    *://*)
      has curl || die "curl is needed to download $from/$1."
      curl --fail --silent --show-error --location --proto-redir =https --output "$work/$1" -- "$from/$1"
      ;;
    *) cp -- "$from/$1" "$work/$1" ;;
  esac || die "could not get $1 from $from. Check --from."
}

download_verified() { # NAME
  download SHA256SUMS
  expected=$(tr -d '\r' <"$work/SHA256SUMS" | awk -v name="$1" '$2 == name || $2 == "*" name { print $1 }')
  [ -n "$expected" ] || die "the release at $from has no $1."
  download "$1"
  if has sha256sum; then actual=$(sha256sum <"$work/$1"); else actual=$(shasum -a 256 <"$work/$1"); fi
  [ "${actual%% *}" = "$expected" ] || die "$1 does not match its checksum, so nothing was installed. Try again."
}

get_binary() {
  target=$(platform)
  download_verified "nox-$target.tar.gz"
  tar -xzf "$work/nox-$target.tar.gz" -C "$work"
  "$work/nox" --version >/dev/null || die "the binary does not run here; on Linux it needs glibc. Try --script."
}

get_script() {
  has deno || die "the script needs Deno 2.7 or later on PATH. Install that, or leave out --script."
  download_verified nox.js
  mv "$work/nox.js" "$work/nox"
  chmod 755 "$work/nox"
  "$work/nox" --version >/dev/null || die "the script does not run on this Deno. Run: deno upgrade"
}

# Edits, stashes and commits that only this clone has.
own_work() {
  git -C "$1" status --porcelain || echo unreadable
  git -C "$1" rev-list --max-count=1 --all --not --remotes --tags "$(cat "$1/.git/nox-installed" 2>/dev/null || echo --tags)"
}

get_source() {
  source=${XDG_DATA_HOME:-$HOME/.local/share}/nox/source
  git clone --quiet --depth 1 ${ref:+--branch "$ref"} -- "$git" "$work/source" || die "could not clone $git."
  "$work/source/scripts/nox" --version >/dev/null || die "nox does not start from that source."
  if [ -d "$source" ] && [ -n "$(own_work "$source")" ]; then
    die "$source has edits that an update would lose. Move it away first."
  fi
  git -C "$work/source" rev-parse HEAD >"$work/source/.git/nox-installed"
  rm -rf "$source"
  mkdir -p "${source%/*}"
  mv "$work/source" "$source"
  ln -s "$source/scripts/nox" "$source/scripts/git-gud" "$work/"
}

# Python's task runner is also called nox, and pipx puts it in the same folder.
is_ours() { "$1" --version 2>/dev/null </dev/null | grep -q '^nox [0-9]'; }

main() {
  to=$HOME/.local/bin get=get_binary git='' ref=''
  while [ $# -gt 0 ]; do
    case $1 in
      --from) from=${2:?--from needs an address or a folder} && shift ;;
      --to) to=${2:?--to needs a folder} && shift ;;
      --git) get=get_source git=${2:?--git needs an address} && shift ;;
      --ref) ref=${2:?--ref needs a branch or a tag} && shift ;;
      --script) get=get_script ;;
      -h | --help) usage && exit 0 ;;
      *) usage >&2 && exit 2 ;;
    esac
    shift
  done
  [ -n "$from$git" ] || die "say where nox comes from: --from URL, --from FOLDER or --git URL."
  [ -z "$ref" ] || [ -n "$git" ] || die "--ref goes with --git."
  from=${from%/}
  if [ -e "$to/nox" ] && ! is_ours "$to/nox"; then
    die "$to/nox is another program, or is broken. Remove it, or choose another folder with --to."
  fi

  mkdir -p -- "$to"
  to=$(cd -- "$to" && pwd)
  # Beside the destination, so that the last step is a rename, and because /tmp may forbid running programs.
  work=$(mktemp -d "$to/.nox-install.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  $get
  mv -f "$work/nox" "$to/nox"
  if [ -e "$work/git-gud" ] && { [ ! -e "$to/git-gud" ] || grep -q 'nox.* gud' "$to/git-gud"; }; then
    mv -f "$work/git-gud" "$to/git-gud"
  fi

  echo "Installed $("$to/nox" --version) as $to/nox"
  [ "$(command -v nox)" = "$to/nox" ] || echo "Put that folder first on PATH: export PATH=\"$to:\$PATH\""
  if [ "$(uname -s)" = Linux ] && ! has bwrap; then
    echo "The sandbox needs bubblewrap: sudo apt-get install bubblewrap (or dnf install, pacman -S)"
  fi
  echo "Next: nox doctor"
}

# Called last, so that a download which was cut short runs nothing.
main "$@"
