#!/bin/bash
# What gpurt-c++ chooses and passes on, with stand-ins for the compilers and the GPU. Usage: driver.sh TEMPLATE
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
template=$(realpath "$1")
cd "$work" || exit
unset GPURT_COMPILE_FOR GPURT_CUDA_COMPILER GPURT_CXX
PATH=$work:$PATH
# A version manager's wrapper would take longer than the driver.
python=$(python3 -c 'import sys; print(sys.executable)')

standIn() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }
# drive BACKENDS ARGUMENTS...
drive() {
  sed "s/@BACKENDS@/$1/; s/@NVCC@/my-nvcc/; s/@HIPCC@/my-hipcc/; s/@INCLUDE_FOLDERS@/include/; s/@LIBRARY_FOLDER@/lib/
       s/@LIBRARIES@/-lgpurt/; s|@MODULE_FOLDER@|$(dirname "$template")|" "$template" >driver
  "$python" driver "${@:2}"
}
standIn c++ 'echo "c++ $*"'
standIn nvidia-smi 'echo "no driver"; exit 9'
standIn rocm_agent_enumerator 'echo gfx000'

expect "without a GPU compiler, the host" 0 '^host$' drive "cuda hip" --print-target
expect "a missing compiler is named" 2 'sm_90 needs nvcc' drive cuda --for=sm_90 -c a.cpp
standIn my-hipcc 'echo "hipcc $*"'
expect "with hipcc alone, AMD's usual targets" 0 '^gfx90a,gfx1030,gfx942,gfx1100$' drive "cuda hip" --print-target
standIn my-hipcc 'case "$*" in *###*) exit 1 ;; esac; echo "hipcc $*"'
expect "but not those that it does not know" 0 '^gfx90a,gfx1030$' drive "cuda hip" --print-target
# With -ptx it is asked for the code in which gpurt-c++ looks for what was dropped.
# shellcheck disable=SC2016  # the stand-in expands it
standIn my-nvcc 'case "$*" in *-ptx*) for last; do :; done; [ -e broken ] || : >"$last" ;; *) echo "nvcc $*" ;; esac'
expect "with both, NVIDIA's" 0 '^sm_75,sm_90$' drive "cuda hip" --print-target
expect "unless the library lacks CUDA" 0 '^gfx90a,gfx1030$' drive hip --print-target
expect "which is an error if asked for" 2 'built without cuda' drive hip --for=cuda -c a.cpp
standIn nvidia-smi 'printf "9.0\n8.6\n9.0\n"'
expect "the GPUs that are there, once each" 0 '^sm_86,sm_90$' drive cuda --print-target
expect "one that cannot be used is mentioned" 0 'passing over a GPU.* host$' drive "" --print-target
GPURT_COMPILE_FOR=HOST expect "the variable chooses" 0 '^host$' drive cuda --print-target
GPURT_COMPILE_FOR=host expect "and the option overrides it" 0 '^sm_80$' drive cuda --for=sm_80 --print-target
for target in 90 sm_90,gfx90a 'sm_90,'; do
  expect "$target is no target" 2 'is no target; give' drive "cuda hip" --for="$target" -c a.cpp
done

expect "nvcc gets lambdas, code and PTX" 0 '--extended-lambda.*-std=c\+\+17 .*-O2 .*code=\[sm_80,compute_80\] a b.cpp -o a.o$' \
  drive cuda --for=sm_80 -c "a b.cpp" -o a.o
expect "and g++'s flags in its own spelling" 0 '-std=c\+\+20 .*=-Os -Xcompiler=-iquote -Xcompiler=\. -c .*all-warnings -Xcompiler=-Werror ' \
  drive cuda -Werror -Os -Wpedantic -std=gnu++20 -iquote . -x c++ -c a.cpp
expect "its own options pass, with their values" 0 ' -maxrregcount=32 -Xptxas=-v -lineinfo -DA=1\\,2 -Ia,b .*-Xcompiler=folder ' \
  drive cuda -maxrregcount 32 -Xptxas -v -lineinfo '-DA=1\,2' -Ia,b -isystem=folder -c a.cpp
expect "a standard that it lacks is refused" 2 'does not have -std=c\+\+2b; use' drive cuda -std=c++2b -c a.cpp
touch broken
expect "a check that could not be made is reported" 0 'warning: cannot check whether nvcc drops code' drive cuda -c a.cpp
expect "as an error, if asked" 1 'error: cannot check' drive cuda -Werror=dropped-code -c a.cpp
expect "or is left out" 0 'a.cpp -o a.o$' drive cuda -Werror -Wno-dropped-code -c a.cpp
rm broken
expect "-dc is -c with calls across files" 0 '^nvcc .*-rdc=true .* -c .*-o a.o$' drive cuda -dc a.cpp
expect "hardening is for hipcc's host code" 0 '-Xarch_host -fcf-protection -c' drive hip --for gfx90a -flto -fcf-protection -c a.cpp
expect "a host clang's precompiled header is left out" 0 '-I[^ ]* -Xclang -include -Xclang a.hxx -c' \
  drive hip -Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang a.hxx -c a.cpp

standIn clang++ 'echo "clang version 14.0.6"'
standIn clang++-99 'echo "clang version 99.1.0 $*"'
expect "clang is the newest one" 0 '^clang version 99.1.0 -x cuda .*--offload-arch=sm_80' drive cuda --for=sm_80 --cuda-compiler=clang -c a.cpp
GPURT_CUDA_COMPILER=clang++ expect "one that is too old is refused" 2 'is clang 14, and CUDA needs' drive cuda -c a.cpp
expect "and so is another compiler" 2 'is no CUDA compiler; give' drive cuda --cuda-compiler=c++ -c a.cpp
GPURT_CUDA_COMPILER=clang expect "other targets ignore the choice" 0 '^hipcc ' drive hip --for=hip -c a.cpp

for question in -v -dumpversion -dumpmachine -print-file-name=libm.so; do
  expect "the host compiler answers $question" 0 "^c\+\+ $question$" drive cuda "$question"
done
standIn g++ 'echo "g++ $*"'
GPURT_CXX='env g++ -m64' expect "the host compiler may have a wrapper and flags" 0 '^nvcc -ccbin g\+\+ .* -m64 .* g\+\+ -m64 .*a.o ' drive cuda a.cpp
GPURT_CXX=absent++ expect "a missing one is named" 2 'absent\+\+ was not found' drive cuda a.cpp
expect "a rule names the program" 0 '-MMD -pg -c -MF app.d -MT app .* c\+\+ -pg .* -s ' drive cuda -MMD -pg -s a.cpp -o app
expect "the host compiler does all in one call" 0 '^c\+\+ [^+]*c\+\+17 .*-flto -x c\+\+ a.cpp -x none b.o .*-lgpurt' drive "" --for=host -flto a.cpp b.o
expect "the commands can be shown" 0 "^my-nvcc -x cu .* 'a b.cpp'" drive cuda --verbose -c 'a b.cpp'
expect "as a launcher, it leaves other files alone" 0 '^c\+\+ -c a.cpp$' drive cuda --detail-launch=sm_90 env c++ -c a.cpp
expect "and takes over those that are marked" 0 '^nvcc .*-ccbin g\+\+ .*sm_80' drive cuda --detail-launch=sm_80 env g++ -DGPURT_DETAIL_LOOPS -c a.cpp
echo '-DGPURT_DETAIL_LOOPS -DGPURT_DETAIL_CROSS_FILE_CALLS' >marks
expect "also in a response file" 0 '^nvcc .*-rdc=true' drive cuda --detail-launch=sm_80@nvcc g++ @marks -c a.cpp
expect "other files do not get a GPU compiler's flags" 0 '^c\+\+ -c a.cpp$' drive cuda --detail-launch=sm_90 c++ -fgpu-rdc -Wno-dropped-code -c a.cpp
expect "a link with nothing to join is left alone" 0 '^g\+\+ @marks a.o -o a$' drive cuda --detail-link=sm_90@g++ g++ @marks a.o -o a
expect "hipcc gets each architecture" 0 'offload-arch=gfx90a --offload-arch=gfx942:xnack-' drive hip --for=gfx90a,gfx942:xnack- -c a.cpp
expect "given flags replace the defaults" 0 '^c\+\+ -fPIC -I[^ ]*/include -std=c\+\+20 -O0 -DA=1 ' drive "" --for=host -std=c++20 -O0 -D A=1 -c a.cpp
expect "the host compiler links" 0 'nvcc .*a.cpp.* c\+\+ [^ ]*/a.o b.o -lm .*-lgpurt .*-lcudart_static.* -o app$' drive cuda a.cpp b.o -lm -o app
expect "the linker's options keep their values and their order" 0 '/a.o -z now -u start -Ta.ld b.o -Xlinker -E -Lfolder ' \
  drive cuda -z now -u start -T a.ld a.cpp b.o -Xlinker -E -L folder
expect "assembly is for the host compiler" 0 '^c\+\+ .* -c -x none a.S$' drive cuda -c a.S
expect "an option's lost value is refused" 2 'value is no file; if it is the value' drive cuda --unknown value -c a.cpp
expect "so is an option without its value" 2 '-o needs a value' drive cuda a.cpp -o
expect "and a missing response file" 2 'cannot read the response file absent' drive cuda @absent
echo @itself >itself
expect "or an endless one" 2 'itself names itself' drive cuda @itself
seq -f 'object-%g.o' 20000 >objects
expect "a long link goes through a response file" 0 '^c\+\+ @[^ ]*$' drive "" --for=host @objects
expect "no input gives the usage" 2 '^Usage' drive cuda
standIn my-nvcc 'exit 7'
expect "the compiler's status is kept, and nothing is linked" 7 '^$' drive cuda a.cpp
