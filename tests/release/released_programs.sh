#!/bin/bash
# The tests and examples of release 1.0 run on today's libraries, and compile against today's headers.
# Usage: released_programs.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
today=$(realpath "$1")
release=75b6e43

if ! git -C "$root" cat-file -e "$release^{commit}" 2>/dev/null; then
  skip "the programs of release 1.0" "this tree has no git history that reaches $release"
  exit
fi
mkdir "$work/released" && cd "$work/released" && git -C "$root" archive $release | tar -x || exit

buildPrograms() {
  # The programs that run longest are worth optimizing.
  sed -i -E "s/link_language: 'cpp'|link_whole: without_loops/&, override_options: ['optimization=1']/" \
    examples/meson.build tests/contract/meson.build
  meson setup build -Doptimization=0 -Ddebug=false -Ddefault_library=shared -Dtests=enabled -Dexamples=enabled \
    -Dfortran=enabled -Dbenchmarks=disabled -Dtest_arch=sm_90,gfx90a || return
  ninja -C build -t targets all | sed -nE 's/^((examples|tests\/contract)\/[a-z-]+|tests\/(c_api|module)_test): .*/\1/p' |
    xargs ninja -C build
}

# runTests PATTERN: the release's own tests of those names. At least one must match.
runTests() {
  local names
  mapfile -t names < <(meson test -C build --no-rebuild --list | sed 's/.* \/ //' | grep -E "$1")
  ((${#names[@]} > 0)) && GPURT_TEST_SMALL=1 meson test -C build --no-rebuild --print-errorlogs "${names[@]}"
}

expect "the programs of 1.0 build against its own headers and libraries" 0 '' buildPrograms
cp "$today/src/libgpurt.so" build/src/libgpurt.so.1.0.0 &&
  cp "$today/capi/fortran/libgpurt_fortran.so" build/capi/fortran/libgpurt_fortran.so.1.0.0 || exit
loaded() { ldd "build/$1" | awk -v name="$2" '$1 == name { print $3 }'; }
expect "they now load today's library" 0 '' cmp "$(loaded tests/contract/contract-host libgpurt.so.1)" "$today/src/libgpurt.so"
expect "and today's Fortran library" 0 '' cmp "$(loaded tests/module_test libgpurt_fortran.so.1)" \
  "$today/capi/fortran/libgpurt_fortran.so"
expect "the contract suite of 1.0 passes" 0 '' runTests '^contract'
expect "the C test of 1.0 passes" 0 '' runTests '^C interface'
expect "the Fortran test of 1.0 passes" 0 '' runTests '^Fortran interface'
expect "the examples of 1.0 run" 0 '' runTests '^(example|demo|MPI)'

# Checked mode holds a batch's work back, as a GPU would.
runMixedProgram() {
  local mixed=$root/tests/release/mixed
  c++ -std=c++17 -O2 -Iinclude -Icapi -c "$mixed/library_of_1_0.cpp" -o library.o &&
    "$today/tools/gpurt-c++" --for=host -O2 "$mixed/main.cpp" library.o -o mixed &&
    GPURT_BACKEND=host GPURT_CHECKED=1 ./mixed
}
expect "a loop and a memory resource of 1.0 work inside a batch" 0 '^123 when freed$' runMixedProgram

# What a later release will do: every struct that may grow gains a member.
buildGrownLibrary() {
  local growing
  growing=$(sed -n 's/.*name_regexp = ^\(.*\)\$/\1/p' "$root/capi/baseline/may-grow")
  mkdir "$work/grown" && cp -r "$root"/{capi,cmake,include,meson,meson.build,meson_options.txt,src,tools} "$work/grown" &&
    sed -i -E "s/^\} $growing;/uint64_t later; &/; /^struct $growing \{/,/^\};/ s/^\};/uint64_t later; &/" \
      "$work"/grown/capi/gpurt/*.h &&
    meson setup "$work/grown/build" "$work/grown" -Doptimization=0 -Ddebug=false -Ddefault_library=shared \
      -Dauto_features=disabled -Dwarning_level=0 >/dev/null && ninja -C "$work/grown/build" >/dev/null &&
    cp "$work/grown/build/src/libgpurt.so" build/src/libgpurt.so.1.0.0 &&
    cat "$work"/grown/capi/gpurt/*.h | grep -c 'uint64_t later;'
}
expect "a library builds in which all seven sized structs have grown" 0 '^7$' buildGrownLibrary
# One case poses as a later release, with a member of its own that it expects the library not to know.
GTEST_FILTER=-Devices.PropertiesFitTheCallersStruct expect "the programs of 1.0 pass on it too" 0 '' \
  runTests '^(contract on host$|contract in checked|C interface|Fortran interface)'
askForProperties() {
  cc -Icapi -x c - -Lbuild/src -lgpurt -o properties <<'C' && LD_LIBRARY_PATH=build/src GPURT_BACKEND=host ./properties
#include <gpurt/gpurt.h>
int main(void) {
  struct { gpurt_device_properties known; int next; } asked = {{sizeof asked.known}, 7};
  return gpurt_get_device_properties(&asked.known, 0) != GPURT_SUCCESS || asked.known.total_bytes == 0 || asked.next != 7;
}
C
}
expect "and it fills 1.0's device properties, and no more" 0 '' askForProperties

strict=(-Wall -Wextra -Werror)
for source in tests/contract/*.cpp examples/*.cpp examples/sdf/main.cpp; do
  compile=("$today/tools/gpurt-c++" "${strict[@]}" -Itests/support -Iexamples "$source")
  expect "$source of 1.0 compiles with g++" 0 '^$' "${compile[@]}" --for=host -fsyntax-only
  # The other files have no loops, and the release compiled them with the host compiler alone.
  [[ $source == examples/* ]] || sed -n '/^with_loops/,/^$/p' tests/contract/meson.build | grep -qF "${source##*/}" || continue
  expect "$source of 1.0 compiles with nvcc" 0 '^$' "${compile[@]}" --for=sm_90 -cuda -c -o "$work/compiled"
  expect "$source of 1.0 compiles with hipcc" 0 '^$' "${compile[@]}" --for=gfx90a -fsyntax-only
done
for source in tests/c_api_test.c examples/*.c; do
  expect "$source of 1.0 compiles" 0 '^$' mpicc -std=c99 "${strict[@]}" "-I$root/capi" -fsyntax-only "$source"
done
for source in tests/fortran/module_test.f90 examples/*.f90; do
  expect "$source of 1.0 compiles" 0 '^$' gfortran -std=f2018 "-I$today/capi/fortran" -fsyntax-only "$source"
done
