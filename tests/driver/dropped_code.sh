#!/bin/bash
# gpurt-c++ reports what nvcc drops from a loop, and nothing else. Usage: dropped_code.sh DRIVER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
source=$(realpath "$(dirname "$0")/dropped_code.cpp")
compile=("$(realpath "$1")" --cuda-compiler=nvcc -O0 -c "$source" -o loops.o)
cd "$work" || exit

expect "right loops compile in silence" 0 '^$' "${compile[@]}" --for=sm_90 -Werror -D_GLIBCXX_ASSERTIONS

# toLog COMMAND...
toLog() { "$@" 2>log; }
# messageFor LINE: from the first line of its message to the last.
messageFor() { sed -n "\\|^$source:$1: warning|,\\|^$source:$1: note|p" log; }
expect "a mistake is a warning, since the program is right on the CPU" 0 '' toLog "${compile[@]}" --for=sm_90 -std=c++20 -DWITH_MISTAKES
mistakes=0
while IFS=: read -r line text; do
  expect "line $line is reported" 0 "${text#*// }" messageFor "$line"
  mistakes=$((mistakes + 1))
done < <(grep -nP '; +// (?!NOLINT)' "$source")
expect "std::complex is traced to the loop" 0 \
  "operator\+=.*$source:$(grep -n 'z\[3\] + z\[4\]' "$source" | cut -d: -f1): note: called from here.*gpurt::Complex" cat log
expect "so is a comparison that the library calls" 0 "std::max<int, .*Closer.*note: if it calls a functor or an operator of yours" cat log
expect "nothing else is reported" 0 "^$((mistakes + 2))$" grep -c -e -Wdropped-code log

echo 'constexpr int half(int x) { return x < 0 ? throw 1 : x / 2; } __global__ void k(int* x) { *x = half(*x); }' >throws.cu
expect "a throw may never happen, so -Werror lets it pass" 0 'warning: .*throws' "${compile[0]}" --for=sm_90 \
  --cuda-compiler=nvcc -Werror -ptx throws.cu

cat >prints.cu <<'END'
#include <cassert>
#include <cstdio>
__global__ void k(size_t i, size_t ti) {
  printf("%llu is 90%%zulu at %*.3f\n", static_cast<unsigned long long>(i), 8, 1.0);
  printf("cell %5zu\n", i);
  printf("%.*f\n", 2, 1.0);
  assert(i%ti == 0);
}
void onHost(size_t i) { printf("%zu\n", i); }
END
expect "formats that a GPU lacks are warnings, also under -Werror" 0 '' toLog "${compile[0]}" --for=sm_90 \
  --cuda-compiler=nvcc -Werror -ptx prints.cu
expect "which name the remedy" 0 'prints.cu:5: warning: .*%5zu.*%llu.*prints.cu:6: warning: .*%\.\*f.*precision' cat log
expect "and no other format" 0 '^2$' grep -c warning: log

# The newest architecture has another code generator.
newest=$(nvcc --list-gpu-code | sort -V | tail -n 1)
expect "-Werror refuses the same, for $newest and with -G" 1 "error: 'int .*callsUnmarked.*error: .*readsTable" \
  "${compile[@]}" --for="$newest" -DWITH_MISTAKES -std=c++20 -Werror -G
expect "and leaves no object" 1 '' test -e loops.o
