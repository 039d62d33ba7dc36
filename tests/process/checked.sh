#!/bin/bash
# Checked mode finds each planted bug. Usage: checked.sh FOLDER GPURT-INFO [cuda] [hip]
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
folder=$1 info=$2
shift 2
ulimit -c 0
export GPURT_CHECKED=1 GPURT_BACKEND=host OMP_NUM_THREADS=1
bug=$folder/planted-host
pressure='400-byte device allocation "pressure"'

expect "a host read" 134 "host access to device memory: offset 12 of the $pressure" "$bug" host-read
expect "a host write" 134 "host access to device memory: offset 0 of" "$bug" host-write
expect "a write into the slack" 134 "planted_bugs.cpp.*out of bounds: offset 400 of the $pressure" "$bug" into-slack
expect "a write before the start" 134 'out of bounds: offset -[1-4] of' "$bug" before-start
expect "a write into the guard page" 134 'out of bounds: offset 4096 of the 4096-byte' "$bug" into-guard
expect "use after free" 134 'use after free: offset 8 of the 32-byte device allocation "pressure"' "$bug" after-free
expect "a span of host memory" 134 'the input is ordinary host memory' "$bug" host-span
expect "a span that is too long" 134 "404 bytes from offset 0, runs past the end of the $pressure" "$bug" long-span
expect "a host pointer for a run-time kernel" 134 'argument 1 of f is ordinary host memory' "$bug" kernel-pointer
expect "a functor with a host pointer gets one warning" 0 '^gpurt: the functor of the loop at [^ ]* seems[^:]*$' "$bug" functor
expect "which can be silenced" 0 '^$' env GPURT_CHECKED_FUNCTORS=0 "$bug" functor
expect "fresh memory reads as NaN" 0 'nan' "$bug" uninitialized
expect "dependence on order is hidden without the switch" 0 '^100$' env GPURT_CHECKED=0 "$bug" order
expect "and shows with it" 0 '^[0-9]{1,2}$' "$bug" order
expect "a leak is listed, and a global's memory is not" 0 '^gpurt: leak: the 20-byte device allocation "pressure"[^:]*$' "$bug" leak
expect "other faults reach the earlier handler" 7 '^$' "$bug" own-handler
expect "or end the process as before" 139 '^(qemu: .*)?$' "$bug" no-handler
expect "a mistyped switch gets a message" 0 'ignoring GPURT_CHECKED=yes' env GPURT_CHECKED=yes "$bug"

for compiler in host "$@"; do
  expect "a correct program from $compiler is silent" 0 '^$' "$folder/planted-$compiler"
  expect "a lambda from $compiler with a host pointer" 0 'seems to point to host memory' "$folder/planted-$compiler" lambda
done
for gpu in "$@"; do
  export GPURT_BACKEND=$gpu
  if ! "$info" >/dev/null 2>&1; then
    skip "checked mode on $gpu" "needs a GPU"
    continue
  fi
  expect "a correct program is silent on $gpu" 0 '^$' "$folder/planted-$gpu"
  expect "a span of host memory on $gpu" 134 'the input is ordinary host memory' "$folder/planted-$gpu" host-span
  expect "a queued loop's fault is reported at that loop on $gpu" 134 'parallelFor failed at [^ ]*planted_bugs.cpp.*faulted' "$folder/planted-$gpu" queued-fault
done
