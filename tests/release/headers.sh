#!/bin/bash
# Each public header compiles alone, without a warning, under every compiler. Usage: headers.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
driver=$(realpath "$1/tools/gpurt-c++")
cd "$work" || exit
strict=(-Wall -Wextra -Werror "-I$root/include" "-I$root/capi")
stricter=("${strict[@]}" -Wpedantic -Wshadow -Wconversion -Wundef -fsyntax-only)

for header in "$root"/capi/gpurt/*.h "$root"/include/gpurt/*.hpp; do
  name=$(basename "$header")
  echo "#include <gpurt/$name>" | tee alone.c >alone.cpp
  if [[ $name == *.h ]]; then
    for compiler in gcc clang-19; do expect "$name, $compiler, c99" 0 '^$' $compiler -std=c99 "${stricter[@]}" alone.c; done
  fi
  for standard in c++17 c++20; do
    for compiler in g++ clang++-19; do
      expect "$name, $compiler, $standard" 0 '^$' $compiler -std=$standard "${stricter[@]}" alone.cpp
    done
    expect "$name, nvcc, $standard" 0 '^$' "$driver" --for=sm_90 -std=$standard "${strict[@]}" -cuda -c alone.cpp
    expect "$name, hipcc, $standard" 0 '^$' "$driver" --for=gfx90a -std=$standard "${strict[@]}" -fsyntax-only alone.cpp
  done
done

# Templates show their warnings only once they are used.
awk -f "$root/tests/manual/join.awk" "$root/README.md" "$root"/docs/*.md >manual.cpp
expect "the manual, g++, c++20" 0 '^$' g++ -std=c++20 "${stricter[@]}" manual.cpp
# clang 19 warns of a deprecated call inside libstdc++ 12's own stable_sort.
for standard in c++17 c++20; do
  expect "the manual, clang++, $standard" 0 '^$' clang++-19 -std=$standard "${stricter[@]}" -Wno-deprecated-declarations manual.cpp
done
expect "the manual, nvcc, c++20" 0 '^$' "$driver" --for=sm_90 -std=c++20 "${strict[@]}" -cuda -c manual.cpp
expect "the manual, hipcc, c++20" 0 '^$' "$driver" --for=gfx90a -std=c++20 "${strict[@]}" -fsyntax-only manual.cpp

leftDefined() {
  printf '#include <gpurt/%s.hpp>\n' algorithm array >alone.cpp
  "$@" -E alone.cpp | grep -oP '^#define \KGPURT_(?!DETAIL_)\w+' | LC_ALL=C sort -u
}
public='GPURT_HOST_DEVICE GPURT_MAX_RANK GPURT_VERSION GPURT_VERSION_MAJOR GPURT_VERSION_MINOR GPURT_VERSION_PATCH$'
expect "no macro leaks" 0 "^GPURT_ABI_H GPURT_API GPURT_CHECK GPURT_CPU_DEVICE GPURT_GPURT_H $public" leftDefined "$driver" --for=host -dM
expect "nor under nvcc" 0 "GPURT_CPU_DEVICE GPURT_DEVICE_PASS GPURT_GPURT_H GPURT_GPU_COMPILE $public" \
  leftDefined "$driver" --for=sm_90 -Xcompiler -dM
