#!/bin/bash
# Installs a build, moves it, and uses the result from outside the checkout. Usage: installed.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")
# What there is to check is asked of the build, since a file that the install tree lacks is a failure.
builds() { meson introspect --targets "$build" | grep -qF "/$1"; }
expect "installs" 0 '' meson install -C "$build" --no-rebuild --quiet --destdir "$work/first place"
cd "$work" || exit
mv "first place" tree
library=$(find "$work/tree" -name libgpurt.so)
libdir=$(dirname "$library")
export PKG_CONFIG_PATH=$libdir/pkgconfig GPURT_CACHE_DIR=$work/cache
# A distribution's build has fixed paths.
grep -q pcfiledir "$PKG_CONFIG_PATH/gpurt.pc" || export PKG_CONFIG_SYSROOT_DIR=$work/tree

same() { diff <(sort "$1") <(sort "$2"); }
cat "$root"/capi/gpurt/*.h | tr '\n' ' ' | grep -oE 'GPURT_API [^(;#]*\(' | grep -oE 'gpurt_[a-z0-9_]+\($' | tr -d '(' >declared
grep -oE 'gpurt_[a-z0-9_]+' "$root/capi/gpurt.map" >mapped
nm -D --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' >exported
expect "the headers and the symbol map agree" 0 '' same declared mapped
expect "the symbol map and the exports agree" 0 '' same mapped exported
expect "the soname has a version, and the library stays loaded" 0 'libgpurt.so.1\].*NODELETE' readelf -d "$library"
readelf -d "$library" >dynamic
expect "no vendor library is needed" 1 '^$' grep -E 'NEEDED.*(cuda|hip|hsa|nv|fortran)' dynamic
readelf -S "$library" >sections
expect "there is no GPU code" 1 '^$' grep fatbin sections
expect "gpurt-info runs where it was put" 0 'back end: ' "$(find "$work/tree" -name gpurt-info -type f)"

# buildAndRun COMPILER SOURCE FLAGS...
buildAndRun() { "$1" "$root/examples/$2" "${@:3}" -Wl,-rpath,"$libdir" -o program && ./program; }
read -ra shared < <(pkg-config --cflags --libs gpurt)
expect "C with pkg-config" 0 'peak' buildAndRun cc heat.c -std=c99 "${shared[@]}" -lm
expect "C++ with pkg-config" 0 '998001' buildAndRun c++ first.cpp -std=c++17 "${shared[@]}"
driver=$(find "$work/tree" -name 'gpurt-c++' -type f)
expect "C++ with gpurt-c++" 0 '998001' buildAndRun "$driver" first.cpp --for=host
if builds libgpurt_fortran.; then
  read -ra fortran < <(pkg-config --cflags --libs gpurt-fortran)
  expect "Fortran with pkg-config" 0 'peak' buildAndRun gfortran heat.f90 "${fortran[@]}"
  expect "the module's source is installed" 0 'include/gpurt/gpurt.f90' find "$work/tree" -name gpurt.f90
fi
if builds libgpurt.a; then
  # Without the shared libraries, the linker takes the archives.
  rm -f "$libdir"/libgpurt*.so*
  read -ra static < <(pkg-config --cflags --libs --static gpurt)
  expect "C, statically" 0 'peak' buildAndRun cc heat.c "${static[@]}" -lm
  expect "C++, statically" 0 '998001' buildAndRun c++ first.cpp -std=c++17 "${static[@]}"
  if builds libgpurt_fortran.; then
    read -ra static < <(pkg-config --cflags --libs --static gpurt-fortran)
    expect "Fortran, statically" 0 'peak' buildAndRun gfortran heat.f90 "${static[@]}"
  fi
  nm -g --defined-only "$libdir/libgpurt.a" >archived
  expect "the static library hides its CUDA runtime" 1 '^$' grep -E ' (__)?(lib)?cuda' archived
else
  skip "static linking" "the static library was not built"
fi
