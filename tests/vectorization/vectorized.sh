#!/bin/bash
# Loops through views must use vectors on x86-64. Usage: vectorized.sh COMPILE-KERNEL COMPILER...
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
compile_kernel=$(realpath "$1")
compiler=("${@:2}")
project=$(realpath "$(dirname "$0")/../..")
cd "$work" || exit

# divides_vectors PATTERN FILE: a function with such a name has a block that divides vectors, without gathering them from scalars.
divides_vectors() {
  awk -v name="$1" '
    /^[A-Za-z_][A-Za-z0-9_.]*:/ { inside = $0 ~ name }
    /^[A-Za-z_.][A-Za-z0-9_.]*:/ { if (divides && !gathers) found = 1; divides = gathers = 0 }
    inside && /divpd/ { divides = 1 }
    /movhp[ds]|unpcklpd|movlhps/ { gathers = 1 }
    END { print found ? "vectorized" : "scalar" }' "$2"
}

kernel_divides_vectors() {
  rm -f ./*kernel.s
  GPURT_BACKEND=host GPURT_CXX="${compiler[*]} -save-temps=cwd" GPURT_CACHE_DIR=$work/cache "$compile_kernel" "$1" &&
    divides_vectors . ./*kernel.s
}

"${compiler[@]}" -std=c++17 -O2 -I"$project/include" -I"$project/capi" -S "$project/tests/vectorization/loops.cpp" -o loops.s || exit
formula="(u(i - 1, j) + u(i + 1, j)) / u(i, j - 1)"
declare -A mangled=([int]=i [int64_t]=l)
for index in int int64_t; do
  for functor in Line Cube Mutable Patches CubeSum PatchSum; do
    expect "$functor with $index" 0 vectorized divides_vectors "${#functor}${functor}I${mangled[$index]}E" loops.s
  done
  parameters="$index i, $index j, gpurt::View<double, 2> u"
  expect "a run-time loop with $index" 0 vectorized \
    kernel_divides_vectors "GPURT_KERNEL void f($parameters, gpurt::View<double, 2> out) { out(i, j) = $formula; }"
  expect "a run-time reduction with $index" 0 vectorized \
    kernel_divides_vectors "GPURT_KERNEL double f($parameters) { return $formula; }"
done
expect "a run-time reduction over a count" 0 vectorized \
  kernel_divides_vectors "GPURT_KERNEL double f(int64_t i, gpurt::View<double, 1> u) { return u(i + 1) / u(i); }"
