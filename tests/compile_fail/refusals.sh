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

# says GROUP errors|warnings COMPILER-AND-FLAGS...: each message of that group of messages.cpp comes as often as it is
# listed, and there is no other.
says() {
  local group=$1 kind=$2 count message
  shift 2
  sed -nE "/GROUP == $group  \/\//,/^#(elif|endif)/ s|.*;  // ||p" "$messages" >"$work/wanted"
  if ! "$@" -DGROUP="$group" -c "$messages" -o "$work/case.o" >"$work/output" 2>&1; then
    [[ $kind == errors || " $* " == *" -Werror "* ]] || echo "a warning stopped the compilation"
  elif [[ $kind == errors ]]; then
    echo "it compiled"
  fi
  # g++ 16 explains a failed assertion in an indented list, which may quote other errors.
  grep -E '^[^ ].*(error|warning)( #[0-9]+-D)?:|^(error|warning):' "$work/output" >"$work/said"
  grep -vE -f "$work/wanted" "$work/said"
  sort "$work/wanted" | uniq -c | while read -r count message; do
    (($(grep -cE "$message" "$work/said") >= count)) || echo "missing: $message"
  done
}

messages=$(dirname "$0")/messages.cpp
while read -r group compilers kind; do
  if [[ $compilers == all || $compilers == "$([[ $backend == host ]] && echo host || echo gpu)" ]]; then
    expect "group $group gets gpurt's own $kind, and no others" 0 '^$' says "$group" "$kind" "$@"
  fi
done < <(sed -nE 's|^#(el)?if GROUP == ([0-9]+) +// |\2 |p' "$messages")
