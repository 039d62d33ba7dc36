#!/bin/bash
# The program must succeed and print its result. Usage: prints.sh PATTERN PROGRAM
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
expect "it prints $1" 0 "$1" "$2"
