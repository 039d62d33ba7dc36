#!/bin/bash
# Compiles each case of refusals.cpp. Usage: refusals.sh BACKEND COMPILER-AND-FLAGS...
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
source=$(dirname "$0")/refusals.cpp
backend=$1
shift

expect "the legal limits compile" 0 '' "$@" -DCASE=0 -c "$source" -o "$work/case.o"
while read -r number compilers message; do
  case $compilers/$backend in
    all:/* | host:/host | nvcc:/cuda | hipcc:/amd)
      expect "case $number: $message" failure "$message" "$@" -DCASE="$number" -c "$source" -o "$work/case.o" ;;
  esac
done < <(sed -nE 's|^#(el)?if CASE == ([0-9]+) +// |\2 |p' "$source")
