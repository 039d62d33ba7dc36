#!/bin/bash
# gpurt-kernels as a user runs it. Usage: tool.sh BUILD-FOLDER TARGETS. TARGETS are those that Fortran can have here.
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath "$1")
targets=$2
cd "$work" || exit
export GPURT_BACKEND=host GPURT_COMPILE_FOR=host
kernels() { "$build/tools/gpurt-kernels" "$@"; }
libraries=("-I$build/capi/fortran" "-L$build/capi/fortran" "-L$build/src" -lgpurt_fortran -lgpurt "-Wl,-rpath,$build/src:$build/capi/fortran")

# A machine with GCC and nothing else.
mkdir plain
for program in python3 gfortran cc c++ as ld nm objcopy; do ln -s "$(command -v $program)" plain; done
ln -sf "$(python3 -c 'import sys; print(sys.executable)')" plain/python3
withoutFlang() { PATH=$work/plain kernels "$@"; }

# unreported FILE COMMAND...: prints how the marks of the file and the errors differ.
unreported() {
  local line words
  "${@:2}" "$here/$1" -o refused.o 2>errors && echo "it was compiled"
  [[ ! -e refused.o ]] || echo "there is an object"
  while IFS=: read -r line words; do
    # Older versions of gfortran give the use of such a variable the line of its procedure.
    [[ $words == *EQUIVALENCE* ]] && line='[0-9]*'
    grep "$1:$line: error: the procedure " errors | grep -qF "$words" || echo "missing at line $line: $words"
  done < <(grep -n '! refused: ' "$here/$1" | sed 's/:.*! refused: /:/')
  (($(wc -l <errors) == $(grep -c '! refused: ' "$here/$1"))) || cat errors
}
expect "what a GPU cannot do is refused without Flang, and for the CPU alone" 0 '^$' unreported refused.f90 withoutFlang
expect "a GPU without Flang says what to install" 2 'needs Flang 22 or later.*apt install flang-22' \
  withoutFlang --for=sm_90 "$here/physics.f90"
GPURT_FC=no-fortran expect "so does a missing gfortran" 2 'needs no-fortran.*install gfortran' kernels "$here/physics.f90"
if [[ $targets == host ]]; then
  skip "what only Flang finds" "needs flang-22 and a GPU's toolkit"
else
  expect "what only Flang finds is refused for a GPU" 0 '^$' unreported refused_by_flang.f90 kernels "--for=$targets"
  expect "and for the CPU alone" 0 '^$' unreported refused_by_flang.f90 kernels
fi
if [[ -n ${GPURT_TEST_AMD:-} ]]; then
  expect "Fortran compiles for $GPURT_TEST_AMD" 0 '^$' kernels "--for=$GPURT_TEST_AMD" "$here"/{column,kernels,physics}.f90 -o amd.o
  expect "and so does C++" 0 '^$' kernels "--for=$GPURT_TEST_AMD" -DSECOND=20 "$here"/dialect/grid.hpp -o amd.o
fi

# Fixed form with tabs, an included file, a macro, a byte order mark, Windows' line ends and Latin-1, in the wrong order.
mkdir "run[1]" && cd "run[1]" && mkdir "my files" modules || exit
printf '\xef\xbb\xbfmodule constants\r\n  real :: factor = 2 ! \xe9\r\nend module\r\n' >"my files/constants.f90"
printf '      integer, parameter :: extra = 1\n' >"my files/extra.inc"
printf '%b\n' 'C     It reads one element too far.' '\tsubroutine grow(i, n, x) bind(c)' '\tuse constants' "\tinclude 'extra.inc'" \
  '\tinteger, value :: i, n' '\treal, intent(inout) :: x(n)' '\tcommon /block/ more' '\tx(i) = factor*x(i) + extra' '     &    + more' '\tend' \
  '\tblock data' '\tcommon /block/ more' '\tdata more /MORE/' '\tend' >grow.F
cat >main.f90 <<'END'
use gpurt
use constants
real, pointer :: x(:)
real :: found(3)
type(gpurt_kernel) :: grow
common /block/ more
factor = 10
call gpurt_allocate(x, 4)
call gpurt_fill(x, 1.0)
call gpurt_find(grow, 'grow')
call gpurt_launch(grow, 3 + command_argument_count(), 3, x, lower=1)
call gpurt_copy(found, x(:3))
print '(3i4)', nint(found)
end
END
compile=(withoutFlang grow.F "my files/constants.f90" -I "my files" -DMORE=100 -fdefault-real-8 -Jmodules -MF grow.d -o grow.o)
link() { gfortran -fdefault-real-8 -Imodules main.f90 "$@" "${libraries[@]}" -o main && ./main; }
expect "files as people save them, in any order" 0 '^$' "${compile[@]}"
expect "the program uses their module, and sets its variable" 0 '^ 111 111 111$' link grow.o
expect "the rule for make names the included file" 0 '^grow.o: .*my\\ files/extra.inc$' cat grow.d
expect "outside checked mode, no index is checked" 0 '111' ./main too-far
GPURT_CHECKED=1 expect "in checked mode, a wrong one stops with the array and the line" failure \
  "Index '4' of dimension 1 of array 'x' above upper bound of 3, in the kernel \"grow\". At line 8 of file .*grow.F" ./main too-far
expect "the program may compile the module too" 0 '^ 111 111 111$' link grow.o "my files/constants.f90"
echo 'GPURT_KERNEL void grow(int) {}' >twin.cpp && kernels twin.cpp
expect "two objects with one kernel are an error" failure 'two kernels "grow", from constants.f90 grow.F and from twin.cpp' link grow.o twin.o
gfortran -shared grow.o "${libraries[@]}" -o libgrow.so
expect "the object serves in a shared library" 0 '^ 111 111 111$' link "$PWD/libgrow.so"
expect "a module must come as a source" 2 'uses the module constants, which none of the files defines' \
  withoutFlang grow.F -I "my files" -Imodules -DMORE=1 -o other.o

printf 'GPURT_KERNEL void f(int i, int n, double* x) { double a[n]; a[0] = 1; x[i] = a[0]; }\n' >wide.cpp
expect "C++ outside the dialect is refused" 1 'wide.cpp is outside the dialect.*wide.cpp:1' kernels wide.cpp
printf '\nGPURT_KERNEL void f(int i) { nothing(i); }\n' >broken.cpp
expect "an error in C++ has its file and line" 1 'broken.cpp:2:.*nothing' kernels broken.cpp
echo 'int helper() { return 1; }' >empty.cpp
expect "a file without kernels" 2 'empty.cpp has no kernel' kernels empty.cpp
expect "in Fortran too" 2 'no kernel. A kernel is a bind\(c\) procedure' kernels "my files/constants.f90"
iconv -t UTF-16 main.f90 >wide.f90
expect "UTF-16 is named" 2 'save it as UTF-8' kernels wide.f90
expect "a missing file" 2 'cannot read absent.f90' kernels absent.f90
expect "a wrong target" 2 '"ampere" is no target' kernels --for=sm_90,ampere grow.F
expect "an option that the targets would not share" 2 '-ffast-math is not one of' kernels -ffast-math grow.F
expect "a source is never overwritten" 2 'would be overwritten' kernels grow.F -o main.f90
