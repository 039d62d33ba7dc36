#!/bin/bash
# Each mistake in a team shows or is reported without a GPU. Usage: teams.sh PROGRAM
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
ulimit -c 0

while read -r checked name status outcome; do
  expect "$name, with GPURT_CHECKED=$checked" "$status" "$outcome" env GPURT_BACKEND=host "GPURT_CHECKED=$checked" "$1" "$name"
done <<'CASES'
0 write-between-steps 0 ^result 1$
1 write-between-steps 0 ^result 4$
0 local-sum 0 ^result 8$
1 local-sum 0 ^result 2$
0 dependent-indices 0 ^result 7$
1 dependent-indices 0 ^result [1-6]$
0 dependent-rows 0 ^result 7$
1 dependent-rows 0 ^result [1-6]$
1 dependent-columns 0 ^result [1-6]$
1 unwritten-scratch 0 ^result -?nan$
1 scratch-between-steps failure writes to its scratch between steps, in the loop "rows" at [^ ]*teams.cpp:[0-9]+; every member
1 overrun failure writes outside its pieces of scratch, in the loop "rows"
1 underrun failure writes outside its pieces of scratch
1 different-steps failure take different steps, on which a GPU would hang, in the loop "rows"
0 scratch-in-step failure Team::scratch.*teams.cpp:[0-9]+.*called inside a step
1 negative-count failure Team::forEach.*the limit is 2\^31; is the count negative
0 kernel 0 ^result 1$
1 kernel 0 ^result 4$
0 kernel-piece failure Team::scratch failed in a run-time kernel: 9 elements of 8 bytes do not fit
1 kernel-index failure index 8 is outside the array .* in the kernel "fill"
CASES
