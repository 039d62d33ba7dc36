#!/bin/bash
# The plasma example grows as theory says, and has the same bits on every back end. Usage: plasma.sh PROGRAM
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"

run=("$1" --per-cell 8 --output "$work/plasma.png")
right='3000 steps .* checksum fee8fc587771efcb .* growth rate 0\.35[0-9]+, and by linear theory 0\.3536$'
expect "it has the checksum of every back end" 0 "$right" "${run[@]}"
expect "it draws a picture" 0 PNG head -c 4 "$work/plasma.png"
expect "three threads give the same" 0 "$right" env GPURT_BACKEND=host OMP_NUM_THREADS=3 "${run[@]}"
expect "checked mode gives the same, and finds nothing" 0 "^2048 particles on host $right" \
  env GPURT_BACKEND=host "$(dirname "$0")/clean.sh" "${run[@]}"
expect "a short run says that it has measured nothing" 0 'too small to measure' "${run[@]}" --steps 10
expect "beams of different sizes are refused" 2 'is odd' "$1" --per-cell 7
