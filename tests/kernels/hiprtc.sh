#!/bin/bash
# How hipRTC and its code object manager are found. Usage: hiprtc.sh KERNEL-PROBE
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
probe=$1
export GPURT_BACKEND=host GPURT_CACHE_DIR=$work/none/cache ROCM_PATH=$work/rocm
lib=$ROCM_PATH/lib
mkdir -p "$lib" "$work/other"
touch "$work/none"

stand_in() { cc -shared -fPIC "$(dirname "$0")/stand_in_hiprtc.c" -o "$1" -Wl,-soname,"${1##*/}" "${@:2}" -ldl; }
install_hiprtc() {
  for major in 5 6 7 8; do stand_in "$lib/libhiprtc.so.$major" -DMANAGER="\"libamd_comgr.so.$1\""; done
}
precompile() { "$probe" '' "$1" && echo compiled; }
stand_in "$lib/libamd_comgr.so.2" -DTARGET='"gfx900"'
stand_in "$lib/libamd_comgr.so.3" -DTARGET='"gfx942"'
stand_in "$work/other/libamd_comgr.so.2" -DTARGET='"gfx803"'

install_hiprtc 3
expect "the manager is the one that hipRTC names" 0 '^compiled$' precompile gfx942
expect "another's targets are refused" failure 'does not know gfx900' precompile gfx900
LD_PRELOAD=$lib/libamd_comgr.so.2 expect "even if that is loaded" 0 '^compiled$' precompile gfx942
install_hiprtc 2
LD_PRELOAD=$lib/libamd_comgr.so.3 expect "or is newer" failure 'does not know gfx942' precompile gfx942
LD_LIBRARY_PATH=$work/other expect "the copy beside hipRTC comes first" 0 '^compiled$' precompile gfx900
LD_PRELOAD=$work/other/libamd_comgr.so.2 expect "unless one of that name is loaded" 0 '^compiled$' precompile gfx803
install_hiprtc 99
expect "a missing manager is named" failure 'needs libamd_comgr.so.99.*install' precompile gfx942
