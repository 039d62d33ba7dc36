#!/bin/bash
# Atomics must use an AMD GPU's own instructions, at the device's scope. Usage: instructions.sh GPURT-C++ ARCHITECTURE...
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
driver=$1
source=$(realpath "$(dirname "$0")/instructions.cpp")
cd "$work" || exit

# compile ARCHITECTURE [FLAGS...]: leaves the GPU's assembly in kernels.s.
compile() { "$driver" --for="$1" "${@:2}" -O2 -Wno-unused-command-line-argument --cuda-device-only -S "$source" -o kernels.s; }
assembly_of() { sed -n "/^$1:/,/^\.Lfunc_end/p" kernels.s; }
# uses KERNEL INSTRUCTION: how often.
uses() { assembly_of "$1" | grep -cE "_atomic_($2) "; }

declare -A integer_instructions=([minOfInt]='smin|min_i32' [maxOfUnsigned]='umax|max_u32'
  [minOfWideUnsigned]='umin_x2|min_u64' [maxOfWideInt]='smax_x2|max_i64')

for architecture in "${@:2}"; do
  compile "$architecture" || exit
  # Where some memory lacks the instruction, a probe goes first. The compiler may repeat either.
  wanted='^[2-9]$'
  [[ $architecture =~ ^gfx(942|950|12) ]] && wanted='^1$'
  for kernel in "${!integer_instructions[@]}"; do
    expect "$kernel on $architecture" 0 "$wanted" uses "$kernel" "${integer_instructions[$kernel]}"
  done
  expect "addOfInt on $architecture" 0 '^1$' uses addOfInt 'add|add_u32'
  if [[ $architecture =~ ^gfx9(0a|42|50) ]]; then
    expect "addOfFloat on $architecture" 0 "$wanted" uses addOfFloat add_f32
    expect "addOfDouble on $architecture" 0 "$wanted" uses addOfDouble add_f64
  fi
  # Only there do the instructions say which scope they have.
  if [[ $architecture =~ ^gfx9(42|50) ]]; then
    expect "nothing on $architecture has the system's scope" 1 '^$' grep -E '_atomic_.* sc1' kernels.s
  fi
  if [[ $architecture == gfx90a* ]]; then
    compile "$architecture" -munsafe-fp-atomics || exit
    expect "-munsafe-fp-atomics saves the probe" 0 '^1$' uses addOfDouble add_f64
  fi
done
