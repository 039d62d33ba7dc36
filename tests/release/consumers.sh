#!/bin/bash
# Follows the manual's own commands and build files, against an install tree that was moved. Usage: consumers.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
meson install -C "$1" --no-rebuild --quiet --destdir "$work/staged" && mv "$work/staged/usr/local" "$work/moved" || exit
libdir=$(dirname "$(find "$work/moved" -name libgpurt.so)")
export GPURT_CACHE_DIR=$work/cache
allow_local_mpi

# block PAGE LANGUAGE [NUMBER]
block() {
  awk -v fence='```'"$2" -v wanted="${3:-1}" '$0 == "```" { inside = 0 } inside; $0 == fence { inside = ++seen == wanted }' "$root/docs/$1.md"
}
newProject() {
  cd "$(mktemp -d -p "$work")" || exit
  block first-program cpp >first.cpp
}
fortranPage() {
  block fortran fortran >kernels.f90
  block fortran fortran 2 >first.f90
}
installed() { PATH=$work/moved/bin:$PATH PKG_CONFIG_PATH=$libdir/pkgconfig CMAKE_PREFIX_PATH=$work/moved "$@"; }
follow() { LD_LIBRARY_PATH=$libdir installed bash -ec "$(block "$1" sh "${2:-1}"); ${3:-}"; }
sum='last 998001, sum 332833500, on'
# ranFor BACKEND PROGRAM: the note that a file with loops leaves tells which compiler built it.
ranFor() {
  local -A types=([host]=1 [cuda]=2 [hip]=3)
  readelf -x .note.gpurt "$2" | grep -q "00000000 0${types[$1]}000000" && "$2"
}

newProject
expect "the first program" 0 "$sum.*$sum host$" installed bash -ec "$(block first-program sh 2)"
expect "each compiler with pkg-config" 0 "($sum.*){3}" follow building 1 './first-host; ./first-cuda; ./first-hip'
expect "statically" 0 "^$sum host$" follow building 2 'LD_LIBRARY_PATH= ./first-static'
sed 's/double(i \* i)/std::max(0.0, double(i * i))/; 1i #include <algorithm>' first.cpp >constexpr.cpp
expect "nvcc keeps a loop that calls std::max" 0 'st\.global\.f64' installed bash -c 'gpurt-c++ --for=sm_90 -Werror -c -ptx constexpr.cpp -o - | sed -n "/entry.*indexKernel/,/^}/p"'
sed 's/double(i \* i)/unmarked()/; 1i double unmarked();' first.cpp >unmarked.cpp
expect "and refuses one that calls an unmarked function" failure 'error.*__host__ function' installed gpurt-c++ --for=sm_90 -c unmarked.cpp
block c c >first.c
expect "the C page" 0 '^10 20 30$' follow c
fortranPage
expect "the Fortran page" 0 '^ 10 20 30$' follow fortran
block mpi c >ranks.c
expect "the MPI page" 0 '(device 0 of [a-z]+.*){2}' follow mpi
expect "no other page has C or Fortran" 0 '^4$' grep -cE '^```(c|fortran)$' <(cat "$root/README.md" "$root"/docs/*.md)

# withCMake BACKEND OPTIONS...
withCMake() { installed cmake -S . -B "build-$1" "${@:2}" && cmake --build "build-$1" && ranFor "$1" "build-$1/first"; }
withMeson() { GPURT_COMPILE_FOR=$2 "${@:3}" meson setup "--wrap-mode=${wrap_mode:-default}" "build-$1" && ninja -C "build-$1" && ranFor "$1" "build-$1/first"; }
withClang() { "$@" && grep -aom 1 by_cuda_clang build-cuda/first; }
declare -A targets=([host]=host [cuda]=sm_90 [hip]=gfx90a)

newProject
block building cmake >CMakeLists.txt
block building meson >meson.build
for backend in host cuda hip; do
  expect "CMake, for $backend" 0 "$sum" withCMake $backend -DGPURT_COMPILE_FOR="${targets[$backend]}"
  rm -rf "build-$backend"
  expect "Meson, for $backend" 0 "$sum" withMeson $backend "${targets[$backend]}" installed
done

# Calls across files, where CMake has them in a static library, with response files, a precompiled header and coverage.
newProject
cp "$root/tests/driver/caller.cpp" solver.cpp
cp "$root/tests/driver/callee.cpp" flux.cpp
block building cmake | sed '$d' >CMakeLists.txt
cat >>CMakeLists.txt <<'END'
add_library(flux STATIC)
gpurt_target_sources(flux CROSS_FILE_CALLS flux.cpp)
gpurt_target_sources(first CROSS_FILE_CALLS solver.cpp)
target_link_libraries(first flux)
target_precompile_headers(first PRIVATE <cstddef>)
END
block building meson | sed "/^executable/,\$d; s/arguments: \[target,/& '--cuda-compiler=clang',/" >meson.build
block building meson 2 >>meson.build
block building meson | sed -n '/^executable/,$ { s/loops.process.*/joined,/; p }' >>meson.build
for backend in host cuda hip; do
  CMAKE_NINJA_FORCE_RESPONSE_FILE=1 expect "CMake calls across files, for $backend" 0 '0 3 6 on' withCMake $backend -G Ninja \
    -DGPURT_COMPILE_FOR="${targets[$backend]}" -DCMAKE_CXX_FLAGS=--coverage
done
expect "CMake changes to clang" 0 '0 3 6 on.*by_cuda_clang' withClang withCMake cuda -DGPURT_CUDA_COMPILER=clang
rm -rf build-*
expect "Meson calls across files, with clang" 0 '0 3 6 on.*by_cuda_clang' withClang withMeson cuda sm_90 installed
expect "and for hip" 0 '0 3 6 on' withMeson hip gfx90a installed

newProject
block building cmake 2 >CMakeLists.txt
expect "CMake with the CUDA language" 0 "$sum" withCMake cuda -DCMAKE_CUDA_ARCHITECTURES=90

newProject
mkdir "my headers" part
echo 'static_assert(ANSWER == 42 && FROM_OPTION && FROM_FLAGS && NDEBUG && __cplusplus > 201703L); static int unused;' >"my headers/own.hpp"
sed 's/int main()/#include <own.hpp>\nextern "C" void loops()/' first.cpp >part/loops.cpp
printf '#ifdef __NVCC__\n#error only files with loops are for nvcc\n#endif\n' >plain.cpp
echo 'void loops(void); int main(void) { loops(); }' >main.c
echo 'gpurt_target_sources(library PRIVATE loops.cpp "../my headers/own.hpp")' >part/CMakeLists.txt
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(first C CXX)
find_package(gpurt 1.0 REQUIRED)
add_library(library STATIC plain.cpp)
add_subdirectory(part)
target_link_libraries(library m)
target_include_directories(library SYSTEM PRIVATE "my headers")
target_compile_definitions(library PRIVATE ANSWER=42)
target_compile_options(library PRIVATE -Wall -Wpedantic -Werror "SHELL:-D FROM_OPTION")
target_compile_features(library PRIVATE cxx_std_20)
add_executable(first main.c)
target_link_libraries(first library)
END
expect "a CMake library with flags, a subfolder and a C program" 0 "$sum" withCMake cuda -G Ninja -DGPURT_COMPILE_FOR=sm_90 \
  -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS=-DFROM_FLAGS -Wextra"
echo '#error rebuilt' >"my headers/own.hpp"
expect "and a changed header rebuilds" failure 'error rebuilt' cmake --build build-cuda
expect "a wrong target stops CMake" failure 'is no target' withCMake hip -DGPURT_COMPILE_FOR=ampere
sed -i 's/gpurt 1.0/gpurt 1.99/' CMakeLists.txt
expect "so does a later version" failure 'compatible +with +requested +version' withCMake host

newProject
block c c >first.c
block building cmake 2 | sed "s/CXX CUDA/C/; s/first.cpp/first.c/; /CUDA/d" >CMakeLists.txt
expect "CMake, in C alone" 0 '10 20 30' installed sh -c 'cmake -S . -B build && cmake --build build && build/first'

newProject
fortranPage
block ahead cmake >CMakeLists.txt
export GPURT_COMPILE_FOR=host
expect "CMake, in Fortran alone" 0 '10 20 30' installed sh -c 'cmake -S . -B build && cmake --build build && build/first'
touch empty.f90
sed -i '$d' CMakeLists.txt
printf '%s\n' 'add_library(part STATIC empty.f90)' 'gpurt_target_kernels(part kernels.f90 OPTIONS -O1)' \
  'target_link_libraries(first part)' >>CMakeLists.txt
expect "and with the kernels in a static library" 0 '10 20 30' installed sh -c 'cmake -G Ninja -S . -B ninja && ninja -C ninja && ninja/first'

newProject
mkdir subprojects
block building ini | sed "s|GPURT-REPOSITORY|file://$root|" >subprojects/gpurt.wrap
block building meson >meson.build
fortranPage
block ahead meson | sed "s/^project.*/add_languages('fortran', native: false)/; s/^executable('first'/executable('fortran'/" >>meson.build
# packages.sh may have gpurt installed at this moment.
wrap_mode=forcefallback expect "a Meson subproject from git" 0 "Executing subproject gpurt.*$sum" withMeson cuda sm_90 env
expect "and its Fortran module and kernels" 0 '10 20 30' build-cuda/fortran
