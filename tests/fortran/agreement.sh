#!/bin/bash
# The module against the header. Usage: agreement.sh MODULE-SOURCE MODULE-TEST LIBRARY-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
header=$root/capi/gpurt/gpurt.h
source=$(realpath "$1")
libraries=$(realpath "$3")
expect "a failure without stat stops with the message" failure 'gpurt: .*there is no device -1' "$2" fail
expect "and tells the failure handler" failure 'handled 1: .*there is no device -1' "$2" fail handled
cd "$work" || exit

# Both languages print the same list, which is made from the header, so nothing can be left out.
{
  grep -oE '^ +GPURT_[A-Z0-9_]+ =|^#define GPURT_(VERSION_[A-Z]+|CPU_DEVICE|MAX_RANK)' "$header" | grep -oE 'GPURT_\w+' | sed 's/^/constant /'
  awk '/^typedef struct gpurt_[a-z_]+ \{/ { type = $3; print "struct", type } /^\}/ { type = "" }
       type && /^  [a-z].*;/ { sub(/(\[[A-Z_0-9]+\])?;.*/, ""); print "member", type, $NF }' "$header"
  tr '\n' ' ' <"$header" | grep -oE 'GPURT_API [^(;#]*\(' | grep -oE 'gpurt_\w+\($' | tr -d '(' | grep -v _abi_ | sed 's/^/function /'
} >list
awk 'BEGIN { print "#include <gpurt/gpurt.h>\n#include <stdio.h>\nint main(void) {" } END { print "}" }
     function show(value) { print "printf(\"%ld\\n\", (long)" value ");" }
     $1 == "constant" { show($2) } $1 == "struct" { show("sizeof(" $2 ")") } $1 == "member" { show("offsetof(" $2 "," $3 ")") }' list >from_c.c
awk 'BEGIN { print "use iso_c_binding\nuse gpurt" } $1 == "function" { print "use gpurt, only: " $2 } $1 == "struct" { types = types "type(" $2 "), target :: x" $2 "\n" }
     function show(value) { body = body "print \"(i0)\", " value "\n" }
     $1 == "constant" { show($2) } $1 == "struct" { show("c_sizeof(x" $2 ")") }
     $1 == "member" { show("loc(x" $2 "%" $3 ") - loc(x" $2 ")") }
     END { print "implicit none\n" types body "end" }' list >from_fortran.f90

compare() {
  cc -I"$root/capi" from_c.c -o from_c && gfortran -fsyntax-only "$source" && gfortran from_fortran.f90 -o from_fortran &&
    diff <(./from_c) <(./from_fortran) && ./from_c | wc -l
}
expect "every function, constant and layout agrees" 0 '^[0-9]{2,}$' compare

exported() {
  local name
  for name in "$@"; do
    printf 'use gpurt, only: %s\nend\n' "$name" >only.f90
    if gfortran -fsyntax-only only.f90 2>/dev/null; then echo "$name"; fi
  done
}
mapfile -t helpers < <(grep -oP '\bc_\w+|(subroutine|function|parameter ::|type ::) \K(?!gpurt_|GPURT_)[a-z]\w*' "$source" | sort -u)
expect "none of ${#helpers[@]} helpers is exported" 0 '^gpurt_copy$' exported "${helpers[@]}" gpurt_copy
printf 'use gpurt\ntype(gpurt_event) :: event\ncall gpurt_check(gpurt_stream_destroy(event))\nend\n' >mixed.f90
expect "handles have types" failure 'passed TYPE.gpurt_event. to TYPE.gpurt_stream' gfortran -fsyntax-only mixed.f90

# A variable with a first value is saved too, and lies among the data, beside the compiler's own constants.
staticStorage() { gfortran -frecursive -c "$source" -o module.o && nm module.o | awk '$2 ~ /^[bd]$/ && $3 !~ /^(jumptable|A)\./'; }
expect "no procedure has storage that threads would share" 0 '^$' staticStorage

if command -v flang-new-19 >/dev/null; then
  rm -f ./*.mod
  expect "the source compiles with flang 19" 0 '' flang-new-19 -mmlir -allow-assumed-rank -c "$source"
else
  skip "the source compiles with flang 19" "needs flang-19"
fi

# Any compiler but gfortran has its arrays read through the standard's descriptors. It prints all that is not a pass.
runWithFlang() {
  flang-22 "$root"/tests/fortran/{tap,"$1"}.f90 gpurt.o "-L$libraries" -lgpurt "-Wl,-rpath,$libraries" -w -o "$1" && "./$1" | sed '/^ok/d'
}
if [[ $(flang-22 -dumpmachine 2>/dev/null) == "$(gfortran -dumpmachine | cut -d- -f1)"-* ]]; then
  rm -f ./*.mod
  flang-22 -w -c "$source" -o gpurt.o
  for name in views_test arguments_test; do expect "$name passes with flang 22" 0 '^1\.\.[0-9]+$' runWithFlang $name; done
else
  skip "the tests pass with flang 22" "needs flang-22 for this processor"
fi
