# shellcheck shell=bash
# What the scripts in tools/ and .ci/run share.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034  # used by the scripts that read this file
build=$(realpath -m "${GPURT_BUILD_DIR:-$root/build}")

# shellcheck disable=SC2034  # used by the scripts that read this file
demo_packages=(g++ meson ninja-build pkg-config libgeos-dev libstb-dev)
# shellcheck disable=SC2034  # used by the scripts that read this file
test_packages=("${demo_packages[@]}" gfortran libgtest-dev libx11-dev glmark2-data libopenmpi-dev openmpi-bin)

stop() {
  echo "${0##*/}: $*" >&2
  exit 1
}

is_installed() {
  case $1 in
    meson | g++ | pkg-config) command -v "$1" >/dev/null ;;
    ninja-build) command -v ninja >/dev/null ;;
    *) [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]] ;;
  esac
}

# Installs those of the named Debian or Ubuntu packages that are missing, or says how.
install_packages() {
  local package missing=() as_root=()
  command -v apt-get >/dev/null || return 0  # elsewhere, Meson names what is missing
  for package in "$@"; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    as_root=(sudo -n)
    if ! sudo -n true 2>/dev/null; then
      printf 'Some packages are missing. Install them with:\n  sudo apt-get update && sudo apt-get install %s\n' "${missing[*]}" >&2
      exit 1
    fi
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# quietly COMMAND...: shows the output only if the command fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# configure FOLDER [MESON-OPTIONS...]. It is done anew each time, to find what was installed since.
configure() {
  local again=()
  [[ -f $1/build.ninja ]] && again=(--reconfigure)
  quietly meson setup "${again[@]}" "${@:2}" "$1" "$root"
}

# Adds up the cases in the given JUnit and TAP logs.
print_totals() {
  local log
  for log in "$@"; do
    if [[ $log == *.tap ]]; then
      sed -nE 's/^not ok.*/<testcase <failure>/p; s/^ok.*# SKIP.*/<testcase <skipped>/p; s/^ok.*/<testcase >/p' "$log"
    else
      sed 's/<testcase /\n&/g' "$log" && echo
    fi
  done | awk '
    /^<testcase / { ++all; state = "passed" }
    state == "passed" && /<(failure|error)[ \/>]/ { ++failed; state = "" }
    state == "passed" && /<skipped[ \/>]/ { ++skipped; state = "" }
    END { printf "%d passed, %d failed, %d skipped\n", all - failed - skipped, failed, skipped }'
}
