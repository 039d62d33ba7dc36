#!/bin/bash
# Bounds checks name what they refuse, and let the last valid index pass. Usage: bounds.sh PROGRAM...
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
ulimit -c 0

density='is outside the array "density", whose indices here run from \(-1, 2\) to \(8, 6\)'
for program in "$@"; do
  while read -r checked name report; do
    run=(env "GPURT_CHECKED=$checked" "$program" "$name")
    expect "${program##*/}: $name, inside" 0 'total 10$' "${run[@]}" 0
    expect "${program##*/}: $name, outside" failure "$report" "${run[@]}" 1
  done <<CASES
0 loop index \(9, 4\) $density, in the loop "flux" at [^ ]*bounds.cpp:[0-9]+
1 loop index \(9, 4\) $density, in the loop "flux"
0 reduction index \(9, 4\) $density, in the loop at [^ ]*bounds.cpp
0 patches index \(-2, 4\) $density, in the loop at
0 span index 10 is outside the array "counts", whose indices here run from 0 to 9, in the loop at
0 unsigned parameter for axis 0 has a type that cannot hold 11 values from -1
0 axis an array of rank 2 has no axis 2; axes count from 0
0 axis-in-loop an array of rank 2 has no axis 2, in the loop at
0 host index \(0, 7\) $density
1 kernel index \(9, 4\) $density, in the kernel "shifted"
0 kernel-option index \(9, 4\) $density, in the kernel "shifted"
CASES
done
expect "outside checked mode a kernel checks nothing" 0 '^total 10$' env GPURT_CHECKED=0 "$1" kernel 1
