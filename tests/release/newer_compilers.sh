#!/bin/bash
# Loops through views also vectorize with versions of g++ that the system lacks. Usage: newer_compilers.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")

if ! command -v micromamba >/dev/null || [[ $(uname -m) != x86_64 ]]; then
  skip "newer versions of g++" "they need micromamba and x86-64"
  exit
fi

# Prints all that is not a pass.
checkVectors() { "$root/tests/vectorization/vectorized.sh" "$build/tests/vectorization/compile_kernel" "$1" | sed '/^ok/d'; }

for version in 13 15; do
  expect "g++ $version installs" 0 '' micromamba create -y -q -p "$work/$version" -c conda-forge "gxx=$version"
  expect "g++ $version vectorizes loops through views" 0 '^1\.\.[1-9][0-9]*$' checkVectors "$work/$version/bin/g++"
done
