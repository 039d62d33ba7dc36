#!/bin/bash
# The command lines of real builds, with real compilers. Usage: command_lines.sh DRIVER TARGET CUDA-COMPILER
# The sources are tiny, and most flags share a compilation, to keep this quick.
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
here=$(realpath "$(dirname "$0")")
driver=$(realpath "$1") target=$2 cuda_compiler=$3
drive() { "$driver" --for="$target" --cuda-compiler="$cuda_compiler" -Wno-dropped-code "$@"; }
cd "$work" || exit

mkdir "a, \$b"
echo '#define FROM_FOLDER 1' >"a, \$b/own.hpp"
echo '#define FORCED 1' >forced.hpp
cat >macros.txt <<'END'
#include <cstdio>
#include <own.hpp>
#if defined(__CUDACC__) || defined(__HIP__)
#define COMPILED "for a GPU"
#else
#define COMPILED "for the host"
#endif
#define TEXT_OF(...) #__VA_ARGS__
#define TEXT(...) TEXT_OF(__VA_ARGS__)
static_assert(FROM_FOLDER && FORCED && SUM(1, 2) == 3 && QUOTE == 39 && __cplusplus > 201703L && __OPTIMIZE__);
int main() { std::printf("%s|%s|%s|%s|%s\n", TEXT(FIELDS), SHELL, ESCAPES, TEXT(ARCHIVE), COMPILED); }
END
cat >flags.rsp <<'END'
-DFIELDS=rho,momentum,energy -D 'SUM(a,b)=((a)+(b))' "-DQUOTE='\\''" -DARCHIVE=libm.a
'-DSHELL="$HOME `id` a  b;*"' '-DESCAPES="\\"x,\\" \\\\ \\x41"'
-I 'a, $b' @more.rsp
END
printf '%s\r\n' '-include forced.hpp -std=c++17 -std=c++2a -O2 -O -z now -Wp,-D_GLIBCXX_ASSERTIONS -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -g3 -pipe -Wall -Werror' \
  "'-ffile-prefix-map=/a b=.' -fstack-protector-strong -MD -MP -MQ 'the \$rule' -MF rule.d --coverage" >more.rsp
[[ $target == host ]] && compiled='for the host' || compiled='for a GPU'
expect "a header is precompiled" 0 '' drive -x c++-header forced.hpp -o forced.hpp.gch
GPURT_CXX='env g++ -fPIC' expect "response files, -x and a distribution's flags" 0 '' drive @flags.rsp -x c++ macros.txt -o "pro\$gram"
expect "macros mean what they mean to g++" 0 '' \
  diff <("./pro\$gram") - <<<"rho,momentum,energy|\$HOME \`id\` a  b;*|\"x,\" \\ A|libm.a|$compiled"
if [[ $target != gfx* && $cuda_compiler == nvcc ]]; then
  expect "coverage is counted" 0 'gcda.*gcno' ls "pro\$gram-macros".gc{da,no}
fi
expect "-z reaches the linker" 0 'BIND_NOW' readelf -d "pro\$gram"
expect "the rule is for make" 0 '^the\\ [$][$]rule *:.*own.hpp' cat rule.d

expect "C stays C" 0 '^$' drive -x c -Werror -fsyntax-only - <<<'int class;'
if [[ $target == sm_* && $cuda_compiler == nvcc ]]; then
  echo '__global__ void square(double* x) { *x = *x * *x + 1; }' >square.txt
  expect "a flag that nvcc half obeys gets a warning" 0 "fshort-enums to the CPU's code only" \
    drive -x=cu -fshort-enums -ffp-contract=off -ptx square.txt -o square.ptx
  expect "-ffp-contract=off reaches the GPU" 0 'mul.rn.f64' cat square.ptx
fi

echo 'int answer() { return 42; }' >answer.hpp
# writes PATTERN ARGUMENTS...
writes() { drive "${@:2}" -o written && grep -m 1 "$1" written; }
expect "standard input, to assembly" 0 '' writes '^_Z6answerv:' -x c++ -S - <<<'#include "answer.hpp"'
cp answer.hpp a.c++
expect "a.c++, preprocessed" 0 '' writes 'return 42' -E -MMD -MF rule.d a.c++
expect "a rule for two targets and a header that is yet to be made" 0 '^one two: .*later.hpp' \
  drive -MM -MG -MT one -MT two -x c++ - <<<'#include "later.hpp"'

# withLibrary: the loop is in an archive, the function that it calls in an object, and the link has no option for them.
withLibrary() {
  drive -O1 -rdc=true -c "$here/caller.cpp" && drive -O1 -fgpu-rdc -c "$here/callee.cpp" && ar rc libcaller.a caller.o &&
    drive callee.o -L. -lcaller -o calls && ./calls
}
expect "a loop calls a function in another file" 0 '0 3 6 on' withLibrary
withThinLibrary() {
  mkdir thin && ar rcT thin/libthin.a caller.o && LIBRARY_PATH=thin drive callee.o -Wl,-lthin -o calls && ./calls
}
if LIBRARY_PATH=$work c++ -print-search-dirs | grep -qF "$work"; then
  expect "also from a thin archive that the linker finds" 0 '0 3 6 on' withThinLibrary
else
  skip "also from a thin archive that the linker finds" "a cross compiler ignores LIBRARY_PATH"
fi
joined() { drive -r caller.o callee.o -o joined.o && drive joined.o -o joined && ./joined; }
expect "-r joins such objects" 0 '0 3 6 on' joined
expect "and the stack is not executable" 0 'GNU_STACK( +0x[0-9a-f]+){5} RW ' readelf -lW joined
if [[ $target != host ]]; then
  expect "the program holds the GPU's code" 0 "$target" grep -aom1 "$target" joined
  expect "a missing function is named" failure 'tripled' drive -r caller.o -o alone.o
fi
