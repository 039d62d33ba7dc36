#!/bin/bash
# Checked mode examines every functor, array and box. Usage: pointers.sh GPURT-INFO HOST-COMPILER'S-PROGRAM [GPU-COMPILER'S]...
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
info=$1
shift
ulimit -c 0
export GPURT_CHECKED=1 GPURT_BACKEND=host OMP_NUM_THREADS=1
warning='^gpurt: the functor of the loop at [^ ]*pointers.cpp:[0-9]+ seems to point to'

for program in "$@"; do
  name=$(basename "$program")
  expect "$name: padding, a wrapped lambda and empty boxes are not blamed" 0 '^$' "$program"
  expect "$name: a host pointer beside padding" 0 "$warning host memory.*byte 8\.[^:]*$" "$program" beside-padding
  expect "$name: a host pointer in a wrapped lambda" 0 "$warning host memory.*byte 0\.[^:]*$" "$program" wrapped-lambda
done

for functor in reference reduced combiner inclusive exclusive predicate pair key query own-key; do
  expect "a host pointer in a functor: $functor" 0 "$warning host memory[^:]*$" "$1" $functor
done
expect "a pinned pointer" 0 "$warning pinned host memory, the 16-byte pinned.*mappedMemoryResource" "$1" pinned
expect "an array that is pinned in place" 0 "$warning pinned host memory" "$1" pinned-in-place
expect "a freed pointer" 0 "$warning freed memory, the 32-byte device allocation" "$1" freed

for array in scan-input select-output sort-values second-input order-input; do
  expect "a span of host memory: $array" 134 'the (in|out)put is ordinary host memory' "$1" $array
done
for array in result empty-result; do
  expect "a reduction into host memory: $array" 134 'the result is ordinary host memory' "$1" $array
done
expect "a freed span" 134 'the input is in the 4-byte device allocation.*which has been freed' "$1" freed-span

expect "a box of corners gets one warning" 0 \
  '^gpurt: the loop at [^ ]*pointers.cpp:[0-9]+ runs no index[^:]*write Box2\{\{1, 29\}, \{1, 19\}\}\.$' "$1" corners
expect "also if its first range has an index" 0 'write Box2\{\{0, 30\}, \{1, 30\}\}' "$1" uneven-corners

for program in "${@:2}"; do
  export GPURT_BACKEND=${program##*-}
  if ! "$info" >/dev/null 2>&1; then
    skip "pointers on $GPURT_BACKEND" "needs a GPU"
    continue
  fi
  expect "good pointers on $GPURT_BACKEND" 0 '^$' "$program"
  expect "a pinned pointer on $GPURT_BACKEND" 0 "$warning pinned host memory" "$program" pinned
  expect "a freed pointer on $GPURT_BACKEND" 0 "$warning freed memory" "$program" freed
done
