#!/bin/bash
# The field must not depend on the number of ranks. Usage: mpi.sh PROGRAM
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
# Open MPI: on this machine only, with more ranks than cores, and in a container that runs as root.
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=1

one=$(mpirun -n 1 "$1" 2>/dev/null)
expect "1 rank" 0 '^checksum [0-9a-f]*[1-9a-f]' echo "$one"
for ranks in 2 4; do
  expect "$ranks ranks give the same field" 0 "$one" mpirun -n $ranks "$1"
done
