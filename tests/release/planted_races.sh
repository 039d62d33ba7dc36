#!/bin/bash
# Proves that the scripted vendor's tests see mistakes of stream order, on changed copies of the library.
# Usage: planted_races.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")
cd "$work" || exit

# withMistake FILE SED-SCRIPT: links the build's objects with a changed copy of one file, and runs the tests on that.
withMistake() {
  local replaced=${1//\//_}.o
  sed -E "$2" "$root/src/$1" >changed.cpp
  if [[ -n $2 ]] && cmp -s changed.cpp "$root/src/$1"; then
    echo "the script no longer changes $1"
    return 2
  fi
  c++ -std=c++17 -fPIC "-I$root/"{include,capi,src} -c changed.cpp || return 2
  find "$build/src" \( -path '*/libgpurt.so.*.p/*.o' -o -path '*/libhip_backend.a.p/*.o' -o -name cuda_backend.o \) ! -name "$replaced" -print0 |
    xargs -0 c++ -shared -fopenmp -Wl,-soname,libgpurt.so.1 -Wl,--version-script="$root/capi/gpurt.map" -o libgpurt.so.1 changed.o || return 2
  LD_LIBRARY_PATH=$work GPURT_BACKEND=hip OMP_NUM_THREADS=2 "$build/tests/fake_hip/vendor_ordering_test" --gtest_brief=1 --gtest_filter='Seeds/*'
}

expect "an unchanged copy passes" 0 'PASSED' withMistake memory/staging.cpp ''
expect "staging that does not wait for queued work fails" 1 'FAILED.*StagingComesAfterQueuedWork' \
  withMistake memory/staging.cpp '/^void runPipeline/,/^}/ { /waitForStream\(backend, Stream::defaultOf/d }'
expect "so does a small transform that does not" 1 'FAILED.*StagingComesAfterQueuedWork' \
  withMistake memory/staging.cpp '/^void transformInOnePiece/,/^}/ { /waitForStream/d }'
expect "a wait that ignores the ticket fails" 1 'FAILED.*AnEventVouchesOnlyForEarlierFrees' \
  withMistake memory/block_cache.cpp 's/ && entries.front\(\).age <= ticket//'
expect "a pending block for any stream fails" 1 'FAILED.*APendingBlockGoesToNoOtherStream' \
  withMistake memory/block_cache.cpp 's/pending_.find\(stream\)/pending_.begin()/'
expect "a default stream that vouches for a non-blocking one fails" 1 'FAILED.*AWaitWithoutAStream' \
  withMistake memory/block_cache.cpp 's/ && pending.precedesDefault//'
expect "a fence that is never waited for fails" 1 'FAILED.*AnOverfullCache' \
  withMistake memory/fences.cpp 's/ && backend.streams.isEventDone\(fences.front\(\).event\)//'
expect "one id for every thread's stream fails" 1 'FAILED.*EachThreadHasItsOwn' \
  withMistake queue/streams.cpp '/identity.perThread/d'
