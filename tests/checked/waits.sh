#!/bin/bash
# Checked mode finds missing waits, overruns and races. Usage: waits.sh MISSING-WAITS RACE FORTRAN-MISTAKES
# The last two are empty where they cannot be built.
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
run=$1 race=$2 fortran=$3
ulimit -c 0
export GPURT_CHECKED=1 GPURT_BACKEND=host OMP_NUM_THREADS=2
touched='missing wait: the host touched'
download='Buffer::download at [^ ]*missing_waits.cpp:[0-9]+ has yet to write. Synchronize its stream'
staging="$touched offset 24 of the 800-byte pinned allocation \"staging\".* element 3, which $download"

expect "a read in the middle of a vector" 134 "$touched offset 400000 of the array.*$download" "$run" large-vector 50000
expect "a read of pinned memory" 134 "$staging" "$run" pinned
expect "a write to it" 134 "$staging" "$run" pinned 1
expect "a wait for an event that comes too early" 134 "$staging" "$run" earlier-event
expect "a query whose answer is ignored" 134 "$staging" "$run" one-query
expect "the target of a fill" 134 "$touched offset 0 .*gpurt_mem_fill_async" "$run" fill
expect "and the wait that mends it" 0 '^2$' "$run" in-batch 1
wrote='missing wait: the host wrote to offset 0 .*managed.*the loop "add" at .* may yet read'
expect "a loop's input that is changed inside a batch" 134 "$wrote" "$run" input-in-batch 0
expect "also after a read" 134 "$wrote" "$run" input-in-batch 1
expect "but not the read alone" 0 '^1$' "$run" input-in-batch 2
expect "or a change after a wait" 0 '^1$' "$run" input-in-batch 3
expect "a pinned source that is reused" 134 'missing wait: the source of Buffer::upload at .* changed' "$run" reuse-source
expect "a target that is freed" 134 'missing wait: .*Buffer::download at' "$run" free-target
expect "a free on another stream" 134 'use after free: .*, in the loop at [^ ]*missing_waits.cpp' "$run" free-on-other-stream
expect "without checked mode, work runs at once" 0 '^1$' env GPURT_CHECKED=0 "$run" pinned
expect "and so it does with its switch" 0 '^1$' env GPURT_CHECKED_WAITS=0 "$run" pinned

for variation in 0 1 4 5; do
  expect "a missing event changes the result ($variation)" 0 '^2$' "$run" two-streams $variation
done
for variation in 8 9 10 12 14; do
  expect "and the event mends it ($variation)" 0 '^4$' "$run" two-streams $variation
done

if readelf -h "$run" | grep -q X86-64 && printf '5.11\n%s\n' "$(uname -r)" | sort -CV; then
  expect "the target of a loop" 134 "$touched offset 56 .*managed.*the loop \"twice\" at [^ ]*missing_waits.cpp" "$run" managed
  expect "also after a read of its input" 134 "$touched offset 56 " "$run" managed 1
  expect "managed memory inside a batch" 134 "$touched offset 56 .*the loop \"set\".*Inside a batch" "$run" in-batch
  expect "the target of a reduction" 134 "$touched offset 0 of the 8-byte" "$run" reduction
  expect "the target of a scan" 134 "$touched offset 792 " "$run" scan
  for index in 0 99999; do
    expect "element $index of a large vector" 134 "$touched offset $((8 * index)) .*$download" "$run" large-vector $index
  done
  expect "a small vector" 134 "$touched offset 400 .*$download" "$run" small-vector 50
  expect "a variable on the stack" 134 "$touched offset 0 .*gpurt_memcpy_async" "$run" stack
  expect "after other work and output" 134 "^queued gpurt: $touched offset 0 " "$run" after-other-work
  expect "a row of a pitched copy" 134 "$touched offset 160 .*gpurt_memcpy_2d_async" "$run" row 20
  for writer in copy fill loop; do
    for row in 0 300 599; do
      expect "row $row of a grid's $writer" 134 "$touched .*\"grid\".* element \(1199, $row\)" "$run" grid-$writer $row
    done
    expect "but not the ghost row after that $writer" 0 '^1$' "$run" grid-$writer 600
  done
  for side in 8 100 300; do
    expect "a loop's target of side $side, after its ghost cells" 134 "$touched .*element \(3, 4\)" "$run" after-ghosts $side
  done
  expect "and after much use of a far one" 134 "$touched .*element \(3, 4\)" "$run" after-one-ghost 100
  expect "a missing event, with managed memory" 0 '^2$' "$run" two-streams 2
  [[ -z $fortran ]] || expect "a missing wait in Fortran" 134 "$touched offset 16 .*gpurt_copy" "$fortran" no-wait
else
  skip "the targets of loops, and parts of pages" "needs x86-64 and Linux 5.11"
fi
expect "but not the gap between rows" 0 '^0$' "$run" row 21

for queued in 0 1; do
  flux='in the loop "flux" at [^ ]*missing_waits.cpp:[0-9]+'
  expect "an overrun names its loop ($queued)" 134 "write out of bounds: offset 800 .*, element 100, $flux" "$run" into-slack $queued
  expect "at the guard page too ($queued)" 134 "access out of bounds: offset 4096 .*, element 512, $flux" "$run" into-guard $queued
done
expect "an overrun through a table of pointers" 134 'write out of bounds: offset 800 .*in the loop' "$run" through-table
expect "into managed memory" 134 'write out of bounds, found when the memory was freed: offset 800' "$run" through-table 1
if [[ -n $fortran ]]; then
  expect "an overrun in Fortran" 134 'element \(0, 4\) of \(0:9, 1:3\), in the kernel "clear"' "$fortran" overrun
  expect "an index outside a Fortran view" 134 'index \(10, 2\) is outside the array "grid".*shift' "$fortran" index
  expect "a right Fortran program" 0 '^$' "$fortran"
fi

[[ -n $race ]] || { skip "races" "needs ThreadSanitizer" && exit; }
for count in 0 5 1000; do
  expect "ThreadSanitizer finds a race in $count indices" 66 'data race.*race.cpp' env OMP_NUM_THREADS=1 "$race" $count
  expect "and none with an atomic" 0 '^$' "$race" $count atomic
done
