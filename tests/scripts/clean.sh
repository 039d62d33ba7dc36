#!/bin/bash
# Passes if the command succeeds in checked mode, without a finding. Usage: clean.sh COMMAND...
output=$(GPURT_CHECKED=1 "$@" 2>&1)
status=$?
echo "$output"
[[ $status == 0 ]] && ! grep -qE '^gpurt: (leak|the functor)' <<<"$output"
