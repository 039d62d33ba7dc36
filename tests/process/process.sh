#!/bin/bash
# The choice of back end, plugins, fork and exit. Usage: process.sh FOLDER GPURT-INFO [cuda] [hip]
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
folder=$1 info=$2
shift 2
unset GPURT_BACKEND
ulimit -c 0
works() { GPURT_BACKEND=$1 "$info" >/dev/null 2>&1; }

probe=$folder/probe-host
expect "host loops choose the host, silently" 0 '^42 on host$' "$probe"
expect "any letter case" 0 '^42 on host$' env GPURT_BACKEND=HoSt "$probe"
expect "empty means auto" 0 '^42 on host$' env GPURT_BACKEND= "$probe"
expect "an unknown name lists the valid ones" failure 'GPURT_BACKEND is "gpu".*auto, cuda, hip and host' env GPURT_BACKEND=gpu "$probe"
expect "selecting overrides the environment" 0 '42 on host' env GPURT_BACKEND=cuda "$probe" select host
expect "selecting an unknown name changes nothing" 0 'select gpu: 1 42 on host' "$probe" select gpu
expect "a mistyped cache limit gets a message" 0 'ignoring GPURT_MEM_CACHE_MIB=1G.*42 on host' env GPURT_MEM_CACHE_MIB=1G "$probe"
expect "the library with a global pool is linked" 0 'libearly_pool' readelf -d "$folder/early-host"
expect "a global pool in a library does not sway the choice" 0 '^42 on host$' "$folder/early-host"
expect "the host back end works at exit" 0 'late call: no error' "$probe" exit
if ldd "$probe" | grep -q libtsan; then
  skip "the host back end works after fork" "ThreadSanitizer cannot follow threads that start after a fork"
else
  expect "the host back end works after fork" 0 'child: 42' env OMP_NUM_THREADS=4 "$probe" fork
  # What OpenMP keeps for the parent's threads looks leaked in a child, which has lost them.
  expect "a child and a grandchild keep their threads from loop to loop" 0 '^(3 threads with 3 numbers ?){3}$' \
    env OMP_NUM_THREADS=3 LSAN_OPTIONS=detect_leaks=0 "$folder/cores" fork
  # LeakSanitizer remarks on the lost threads. A real leak still changes the status.
  expect "and those end with the thread that they serve" 0 '^status 0$' \
    env OMP_NUM_THREADS=3 "LSAN_OPTIONS=log_path=$work/leaks" "$folder/cores" fork-thread
fi
expect "a call site that was cheap gets every thread once it is not" 0 '^more rows: 2 threads, longer rows: 2$' \
  env OMP_NUM_THREADS=2 "$folder/cores" vary
if (($(nproc) > 1)); then
  expect "threads that share a core give way, and come back" 0 '^started 1, adapted 1, recovered 1, 2 threads kept$' \
    env OMP_NUM_THREADS=2 "$folder/cores" share
else
  skip "threads that share a core give way" "needs two cores"
fi
withLittleMemory() { (ulimit -v 1000000 && env "$@" "$folder/cores" copy); }
if ldd "$probe" | grep -qE 'lib[at]san'; then
  skip "threads that the system refuses" "a sanitizer needs more address space"
else
  expect "threads that the system refuses are left out" 0 '^gpurt: using [0-9]+ threads.* copied$' withLittleMemory OMP_NUM_THREADS=1024
  loopsThatEndAroundTheLimit() {
    for threads in {32..50..2}; do
      (ulimit -v 400000 && OMP_NUM_THREADS=$threads "$folder/cores" fork-once)
    done 2>/dev/null | grep -c 'threads with'
  }
  expect "also in a child of fork, whose parent's threads only just fit" 0 '^20$' loopsThatEndAroundTheLimit
  expect "also where OpenMP's stacks are large" 0 '^gpurt: using [0-9]+ threads.* copied$' withLittleMemory OMP_NUM_THREADS=8 'OMP_STACKSIZE=200 M'
fi
expect "a pool outlives its plugin" 0 '^84 on host$' "$folder/plugin_host" early "$folder/plugin-host.so"
expect "threads, nesting and the process's own settings" 0 '^0 failures, settings kept$' env OMP_NUM_THREADS=3 "$folder/guest"
expect "gpurt-info explains each back end" 0 'back end: .* cuda .*built in.* hip .*built in.* host +built in' "$info"

for gpu in cuda hip; do
  works $gpu && continue
  expect "$gpu by name never falls back" failure "the $gpu back end was asked for, but" env GPURT_BACKEND=$gpu "$probe"
  expect "nor after a failed selection of $gpu" failure "the $gpu back end was asked for" "$probe" select $gpu
  expect "which another selection mends" 0 'select host: 0 42 on host' "$probe" select $gpu host
  expect "or auto" 0 'select auto: 0 42 on host' "$probe" select $gpu auto
done

for gpu in "$@"; do
  probe=$folder/probe-$gpu
  hidden=(env CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1)
  once='^gpurt: running on the CPU: [^%]* silently. '
  expect "$gpu loops without a device fall back, saying why once" 0 "${once}42 on host$" "${hidden[@]}" "$probe"
  expect "$gpu loops are known before a library's global pool" 0 "${once}42 on host$" "${hidden[@]}" "$folder/early-$gpu"
  expect "$gpu loops run on the host when asked, silently" 0 '^42 on host$' env GPURT_BACKEND=host "$probe"
  expect "a late $gpu plugin gets one warning" 0 '^gpurt: a loop compiled by [a-z]+ was loaded after[^:]* 84 on host$' \
    "${hidden[@]}" "$folder/plugin_host" late "$folder/plugin-$gpu.so"
  for order in first last; do
    expect "mixed compilers on the host, $gpu $order" 0 'gpu file: 42 host file: 42' env GPURT_BACKEND=host "$folder/mixed-$gpu-$order"
  done
  if [[ $gpu == cuda ]]; then
    expect "a __device__ function on the CPU is loud" 1 'device_only.cpp.*mark that function GPURT_HOST_DEVICE' \
      env GPURT_BACKEND=host "$folder/device_only"
  fi

  if ! works "$gpu"; then
    skip "choice, plugins, fork and exit on $gpu" "needs a GPU"
    continue
  fi
  expect "$gpu loops choose the GPU" 0 "^42 on $gpu$" "$probe"
  expect "also after a library's global pool" 0 "^42 on $gpu$" "$folder/early-$gpu"
  expect "a global pool is freed silently at exit on $gpu" 0 "^42 on $gpu late call: shut down$" "$probe" exit
  expect "a child cannot use $gpu, and is told of fork" failure 'cannot be used after fork' "$probe" fork
  expect "a $gpu plugin runs on the GPU" 0 "^84 on $gpu$" "$folder/plugin_host" early "$folder/plugin-$gpu.so"
  expect "a late host plugin is refused on $gpu" failure 'loaded after.*compile it with' "$folder/plugin_host" late "$folder/plugin-host.so"
  for order in first last; do
    expect "each file has its own launch path, $gpu $order" failure 'gpu file: 42 .*compiled by a host compiler' "$folder/mixed-$gpu-$order"
  done
  if [[ $gpu == cuda ]]; then
    expect "code for another GPU names this one" failure 'no code for this GPU.*compile with -arch=sm_[0-9]+' "$folder/probe-other-gpu"
  fi
done
