#!/bin/bash
# The field must not depend on the number of ranks. Usage: mpi.sh PROGRAM
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
allow_local_mpi
export OMP_NUM_THREADS=1

one=$(mpirun -n 1 "$1" 2>/dev/null)
expect "1 rank" 0 '^checksum [0-9a-f]*[1-9a-f]' echo "$one"
for ranks in 2 4; do
  expect "$ranks ranks give the same field" 0 "$one" mpirun -n $ranks "$1"
done
