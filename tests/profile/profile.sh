#!/bin/bash
# GPURT_PROFILE=1. Usage: profile.sh GPURT-INFO (BACKEND PROGRAM)...
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
info=$1
shift
export GPURT_PROFILE=1 OMP_NUM_THREADS=1
time='[0-9]+\.[0-9]{3} +[0-9]+\.[0-9]%'

# Prints the sum of the calls' shares, rounded, and whether each region's time is that of its rows.
addUp() {
  "$@" 2>&1 | awk '
    $4 ~ /%$/ && !/region|in all/ { shares += $4; time += $3 }
    $6 == "main" { ofMain = $3 }
    END { printf "%.0f %s\n", shares, (ofMain - time) ^ 2 < 1e-4 ? "agree" : "differ" }'
}
# count PATTERN COMMAND...: says nothing unless the command succeeds.
count() { "${@:2}" >"$work/output" 2>&1 && grep -c "$1" "$work/output"; }

# Four ranks write thousands of lines into one pipe. Prints how many tables came, and how many lines are of no known form.
garbledLines() {
  for rank in 0 1 2 3; do OMPI_COMM_WORLD_RANK=$rank "$1" labels & done 2>&1 | cat >"$work/output"
  grep -c 'in all' "$work/output"
  grep -Evc "^gpurt: rank [0-3]: ( +[0-9]+ +$time +[-0-9]+  [^%]*| +calls .*name|profile, .*|.* was idle .*|[0-9]+ of the .*)$" \
    "$work/output"
}

while (($# > 0)); do
  export GPURT_BACKEND=$1
  run=$2
  shift 2
  if ! GPURT_PROFILE=0 "$info" >/dev/null 2>&1; then
    skip "the profile on $GPURT_BACKEND" "needs a GPU"
    continue
  fi
  for mode in plain batch; do
    on="($GPURT_BACKEND, $mode)"
    expect "regions nest, and the slowest comes first $on" 0 \
      " 1 +$time +[0-9]+  main \(region.* 100 +$time +-    step \(region.* 100 +$time +-      inner \(region[^%]* 100 +$time +-        slow .* 100 +$time +-        [^ ]*profiled.cpp:[0-9]+ .* 100 +$time +-      quick " "$run" $mode
    expect "the shares add up $on" 0 '^100 agree$' addUp "$run" $mode
  done
  on="($GPURT_BACKEND)"
  expect "a transform has its bytes $on" 0 " 1 +$time +12000    narrow " "$run" plain
  expect "and so has a copy $on" 0 " 1 +$time +4000    Buffer::download at [^ ]*profiled.cpp" "$run" plain
  expect "and a fill $on" 0 " 1 +$time +24    gpurt_mem_fill " "$run" plain
  for row in '33554432    Buffer::upload' '33554432    Buffer::fill' '67108864    same'; do
    expect "a call in many parts counts once $on" 0 " 1 +$time +$row" "$run" large
  done
  expect "batches are counted $on" 0 'Batches: 1 created, 100 runs, 300 calls, of which 0 had to wait' "$run" batch
  expect "a pause shows as idle time $on" 0 'was idle for [1-9][0-9]{3,}\.[0-9]+ ms' "$run" pause
  expect "small loops get advice $on" 0 '[0-9]+ of the 304 calls were small loops outside a batch.*batch would help' "$run" plain
  expect "but not in a batch $on" 1 '^0$' count 'would help' "$run" batch
  expect "it is silent when off $on" 0 '^$' env GPURT_PROFILE=0 "$run" plain
  [[ $GPURT_BACKEND == host ]] || continue
  expect "a child of fork does not repeat the table" 0 '^1$' count 'in all' "$run" fork
  expect "a batch for each step gets advice" 0 'create it before the time loop' "$run" new-batches
  expect "and so does one that always waits" 0 '200 had to wait.*gains little' "$run" waits
  expect "regions that never end are marked, and few" 0 '^31$' count 'again .*never ended' "$run" unended
  expect "a region chooses no back end" 0 'on the host back end' env GPURT_BACKEND=none-such "$run" region-first
  expect "endless labels share a row" 0 " [0-9]{3} +$time +[0-9]+    \(other names\)" "$run" labels
  expect "ranks do not garble each other's lines" 1 '^4 0$' garbledLines "$run"
  expect "it works in checked mode" 0 " 304 +$time +[0-9]+  in all" env GPURT_CHECKED=1 "$run" batch
  expect "a mistyped switch gets a message" 0 'ignoring GPURT_PROFILE=yes' env GPURT_PROFILE=yes "$run" plain
done
