#!/bin/bash
# Passes if the command succeeds in checked mode, without a finding. Usage: clean.sh COMMAND...
output=$(GPURT_CHECKED=1 "$@" 2>&1)
status=$?
echo "$output"
# Whatever gpurt prints is a finding, but for these remarks on the machine.
remarks='running on the CPU|using [0-9]+ threads|the indices in Fortran kernels are checked only'
[[ $status == 0 ]] && ! grep -qP "^gpurt: (?!$remarks)" <<<"$output"
