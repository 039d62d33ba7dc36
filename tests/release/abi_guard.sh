#!/bin/bash
# Proves that tools/abi fails when it should, on changed copies of the entry points. Usage: abi_guard.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
expect "the build matches the baseline" 0 'matches' "$root/tools/abi" check "$1/src/libgpurt.so" "$1/capi/fortran/libgpurt_fortran.so"

# The entry points alone make the ABI, so the rest of the library is left unresolved.
compile() { c++ -std=c++17 -g -fPIC -Iinclude -Icapi -Isrc -c "$@"; }
mkdir "$work/original" && cd "$work/original" && cp -r "$root"/{capi,include,src,tools} . && compile capi/*.cpp || exit

# after ACTION FILE SED-SCRIPT [LINK-FLAGS]: edits the headers, the map and one file of entry points, and runs tools/abi.
after() {
  rm -rf "$work/changed" && cp -r "$work/original" "$work/changed" && cd "$work/changed" &&
    sed -i -E "$3" capi/gpurt/*.h capi/gpurt.map include/gpurt/*.hpp "capi/$2.cpp" && compile "capi/$2.cpp" &&
    c++ -shared ./*.o -Wl,-soname,libgpurt.so.1 -Wl,--version-script=capi/gpurt.map "${@:4}" -o libgpurt.so &&
    tools/abi "$1" libgpurt.so
}
grow='s/^\} gpurt_mem_cache_stats;/uint64_t later; &/'
add='s/^ *gpurt_version;/& gpurt_later;/; s/^int gpurt_version\(\) \{/extern "C" int gpurt_later() { return 0; } &/'

expect "an unchanged copy passes" 0 'matches' after check errors ''
expect "no debug information fails" 1 'no debug information' after check errors '' -Wl,--strip-debug
expect "a changed signature fails" 1 'gpurt_set_device.*breaks programs' after record devices 's/gpurt_set_device\(int /gpurt_set_device(short /'
expect "a changed struct fails" 1 'gpurt_device_properties.*breaks programs' after record devices 's/char name\[256\]/char name[264]/'
expect "swapped members fail" 1 'hits.*breaks programs' after record memory 's/uint64_t hits;/uint64_t misses;/; t; s/uint64_t misses;/uint64_t hits;/'
expect "a changed struct that also grew fails" 1 'hits.*breaks programs' after record memory "$grow; s/uint64_t hits;/double hits;/"
expect "growing a struct without a size fails" 1 'gpurt_arg.*breaks programs' after record kernels 's/^\} gpurt_arg;/uint64_t later; &/'
expect "a removed function fails" 1 'gpurt_version.*breaks programs' after record errors '/^ *gpurt_version;/d'
expect "a changed constant fails" 1 'was: GPURT_TYPE_BOOL 13.*breaks programs' after record errors 's/GPURT_TYPE_BOOL = 13/GPURT_TYPE_BOOL = 15/'
expect "a changed C++ class fails" 1 'was: sizeof\(Pool\).*breaks programs' after record errors 's/^  bool frozen_ = false;/& void* later_;/'
changeFortran() {
  after check errors '' && sed -i 's/name, options, stat, errmsg)/name, stat, options, errmsg)/' capi/fortran/gpurt.f90.in &&
    tools/abi record libgpurt.so "$1/capi/fortran/libgpurt_fortran.so"
}
expect "a changed Fortran procedure fails" 1 'was: __gpurt_MOD_gpurt_compile.*breaks programs' changeFortran "$1"
expect "an addition must be recorded" 1 'has grown' after check errors "$add"
expect "which works for a function" 0 'matches' after record errors "$add"
expect "and for a member at the end" 0 'matches' after record memory "$grow"
expect "after which it passes" 0 'matches' "$work/changed/tools/abi" check "$work/changed/libgpurt.so"
