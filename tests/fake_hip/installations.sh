#!/bin/bash
# How a C program finds ROCm, and what it says of a GPU that it cannot use.
# Usage: installations.sh PROBE HIDE-VENDORS SCRIPTED-RUNTIME HIP-MAJOR
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
program=$1 hider=$2 scripted=$3 major=$4
unset GPURT_BACKEND ROCM_PATH {CUDA,HIP,ROCR}_VISIBLE_DEVICES
export MACHINE=$work/machine GPURT_CACHE_DIR=$work/cache
ulimit -c 0
runtime=libamdhip64.so.$major
mkdir -p "$MACHINE"/{dev,opt/rocm/lib} "$work"/{rocm,other}/lib "$work/known"

probe() { LD_AUDIT=$hider "$program" "$@"; }
library() { cc -shared -fPIC -o "$1" -Wl,-soname,"${1##*/}",--no-as-needed "${@:2}"; }
stand_in() { library "$1" "$(dirname "$0")/../kernels/stand_in_hiprtc.c" "${@:2}" -ldl; }
warning() { echo "^gpurt: running on the CPU: this machine has an $1 GPU, but .*$2.* silently. on host$"; }

expect "without a GPU it runs on the CPU, silently" 0 '^on host$' probe
touch "$MACHINE/dev/nvidiactl"
expect "an NVIDIA GPU without its libraries gets a warning" 0 "$(warning NVIDIA '')" probe
mv "$MACHINE"/dev/{nvidiactl,kfd}
expect "so does an AMD GPU without ROCm" 0 "$(warning AMD 'install ROCm.*ROCM_PATH')" probe
for hidden in '' -1 NoDevFiles; do
  HIP_VISIBLE_DEVICES=$hidden expect "unless \"$hidden\" hides it" 0 '^on host$' probe
done
GPURT_BACKEND=host expect "or the CPU was asked for" 0 '^on host$' probe

# Like a build without a RUNPATH: the runtime needs a library, which needs another, and opens a third as it starts.
lib=$work/rocm/lib
cat >"$work/starts.c" <<'END'
#include <dlfcn.h>
int hipGetDeviceCount(int* count) {
  int (*scripted)(int*) = dlsym(dlopen("libscripted.so", RTLD_LAZY), "hipGetDeviceCount");
  return dlopen("libamd_comgr.so.3", RTLD_LAZY) != 0 ? scripted(count) : 101;
}
END
# A copy under another soname, of the same length.
sed "s/${runtime//./\\.}/libscripted.so\x00\x00/" "$scripted" >"$lib/libscripted.so"
library "$lib/libamd_inner.so" -x c /dev/null
library "$lib/libamd_outer.so" "$lib/libamd_inner.so"
library "$lib/$runtime" "$work/starts.c" "$lib/libamd_outer.so" "$lib/libscripted.so" -Wl,-rpath-link,"$lib" -ldl
stand_in "$lib/libamd_comgr.so.3" -DTARGET='"gfx90a"'
stand_in "$lib/libhiprtc.so.$major" -DMANAGER='"libamd_comgr.so.3"'

export ROCM_PATH=$work/rocm
expect "ROCm is found through ROCM_PATH, with all that it needs" 0 '^on hip$' probe
echo 'int ownVersion;' | library "$lib/libhsa-runtime64.so.1" -x c -
library "$work/known/libhsa-runtime64.so.1" -x c /dev/null
echo 'extern int ownVersion; int* needed = &ownVersion;' |
  library "$lib/libamd_outer.so" "$lib"/{libamd_inner.so,libhsa-runtime64.so.1} -x c -
LD_LIBRARY_PATH=$work/known expect "it gets its own HSA runtime, although the loader knows an older one" 0 '^on hip$' probe
rm "$work"/known/*
FAKE_HIP_NO_DEVICE=1 expect "a GPU that the runtime does not take gets a warning" 0 "$(warning AMD 'no device')" probe
FAKE_HIP_NO_DEVICE=1 HIP_VISIBLE_DEVICES=-1 expect "but not one that the user hid" 0 '^on host$' probe
FAKE_HIP_NO_DEVICE=1 ROCR_VISIBLE_DEVICES=0 expect "a scheduler's grant hides nothing" 0 "$(warning AMD 'no device')" probe
touch "$MACHINE/dev/kfd.closed"
FAKE_HIP_NO_DEVICE=1 HIP_VISIBLE_DEVICES=0 expect "a closed device file is named" 0 \
  "$(warning AMD 'may not open /dev/kfd; join the group')" probe
FAKE_HIP_NO_DEVICE=1 GPURT_BACKEND=hip expect "also when HIP was asked for" failure 'may not open /dev/kfd' probe
rm "$MACHINE/dev/kfd.closed"

entries_after() { rm -rf "$GPURT_CACHE_DIR" && for step; do probe "$step" >/dev/null || return; done && find "$GPURT_CACHE_DIR" -type f | wc -l; }
# One entry is for this compiler, and one for a machine that has none.
for name in gfx90a gfx90a:xnack- gfx90a:xnack+:sramecc-; do
  expect "code for $name serves gfx90a:sramecc+:xnack-" 0 '^2$' entries_after "$name" create
done
expect "an unknown feature is refused" failure 'does not know gfx90a:fast' probe gfx90a:fast
rm "$lib/libamd_inner.so"
expect "a broken ROCm that the loader does not know only warns" 0 "$(warning AMD 'does not load: libamd_inner.so')" probe

export ROCM_PATH=$work/other
library "$ROCM_PATH/lib/libamdhip64.so.$((major + 1))" -x c /dev/null
mismatch="is libamdhip64.so.$((major + 1)), but libgpurt was built for HIP $major"
expect "so does another major version" 0 "$(warning AMD "$mismatch")" probe
cp "$ROCM_PATH"/lib/* "$work/known"
LD_LIBRARY_PATH=$work/known expect "which is an error where the loader knows it" failure "$mismatch" probe
cp "$scripted" "$ROCM_PATH/lib/$runtime"
LD_LIBRARY_PATH=$work/known expect "unless ROCM_PATH has the right one" 0 '^on hip$' probe

unset ROCM_PATH
touch "$MACHINE/opt/rocm/lib/$runtime"
if [[ -e /opt/rocm/lib/$runtime ]]; then
  skip "it looks in /opt/rocm" "this machine has a real one there"
else
  expect "it looks in /opt/rocm" 0 "$(warning AMD "/opt/rocm/lib/$runtime does not load")" probe
fi
