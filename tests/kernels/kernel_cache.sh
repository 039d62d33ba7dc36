#!/bin/bash
# The cache of run-time kernels, across processes. Usage: kernel_cache.sh KERNEL-PROBE
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
probe=$1
export GPURT_BACKEND=host GPURT_CACHE_DIR="$work/the cache" GPURT_CXX="$work/counting c++"
printf '#!/bin/sh\necho compiled >>"%s/log"\nexec c++ "$@"\n' "$work" >"$GPURT_CXX"
chmod +x "$GPURT_CXX"

# Runs the probe, and says whether it compiled.
run() {
  : >"$work/log"
  "$probe" "$@" && cat "$work/log"
}
crowd() { seq 20 | xargs -P 20 -I{} "$probe" | sort | uniq -c; }
entry() { find "$GPURT_CACHE_DIR" -type f; }

expect "20 processes share an empty cache" 0 '^ *20 42$' crowd
expect "it is private, with one entry" 0 '^700 600$' stat -c %a "$GPURT_CACHE_DIR" "$(entry)"
expect "a second process does not compile" 0 '^42$' run
truncate -s -100 "$(entry)"
expect "a truncated entry is a miss" 0 '^42 compiled$' run
printf 'damage' | dd of="$(entry)" bs=1 seek=$(($(stat -c %s "$(entry)") - 500)) conv=notrunc status=none
expect "a damaged entry is a miss" 0 '^42 compiled$' run
sed -i '1s/cache 1/cache 0/' "$(entry)"
expect "another format is a miss" 0 '^42 compiled$' run
chmod go+w "$(entry)"
expect "an entry that others can write is a miss" 0 '^42 compiled$' run
if chown 65534 "$(entry)" 2>/dev/null; then
  expect "someone else's entry is a miss" 0 '^42 compiled$' run
  chown 65534 "$GPURT_CACHE_DIR"
  expect "someone else's folder is a miss" 0 '^42 compiled$' run
  chown "$EUID" "$GPURT_CACHE_DIR"
else
  skip "foreign entries" "needs the right to change owners"
fi
expect "options are part of the key" 0 '^7 compiled$' run -DANSWER=7
touch -d yesterday "$GPURT_CXX"
expect "so is the compiler" 0 '^42 compiled$' run
GPURT_CXX="env '$GPURT_CXX' -DANSWER=3" expect "it may have a launcher and flags" 0 '^3 compiled$' run
for answer in 8 9; do
  echo "#define ANSWER $answer" >"$work/answer.h"
  expect "an included file is never stale" 0 "^$answer compiled$" run "-include $work/answer.h"
done
expect "options do not go through a shell" 0 '^42 compiled$' run "-DUNUSED=1 -Wno-\$(exit);exit"
expect "a folder that cannot be made is a miss" 0 '^42$' env GPURT_CACHE_DIR="$work/log/cache" "$probe"

truncate -s 300M "$GPURT_CACHE_DIR/gpurt-kernel-old" "$GPURT_CACHE_DIR/other"
touch -d yesterday "$GPURT_CACHE_DIR/gpurt-kernel-old" "$GPURT_CACHE_DIR/other"
"$probe" -DANSWER=1 >/dev/null
expect "the oldest entries go, and other files stay" 0 '^other$' find "$GPURT_CACHE_DIR" -size +1M -printf %f
expect "the default place is under XDG_CACHE_HOME" 0 '^42$' env -u GPURT_CACHE_DIR XDG_CACHE_HOME="$work/xdg" "$probe"
expect "and has the entry" 0 'gpurt-kernel-' ls "$work/xdg/gpurt"
expect "a missing compiler says what to install" failure 'install g\+\+' env -u GPURT_CXX PATH="$work/none" "$probe"
expect "ignoring SIGCHLD does no harm" 0 '^5$' env --ignore-signal=CHLD "$probe" -DANSWER=5
