#!/bin/bash
# What gpurt-c++ chooses and passes on, with stand-ins for the compilers and the GPU. Usage: driver.sh TEMPLATE
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
template=$(realpath "$1")
cd "$work" || exit
unset GPURT_COMPILE_FOR GPURT_CXX
PATH=$work:$PATH

standIn() { printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"; }
# drive BACKENDS ARGUMENTS...
drive() {
  sed "s/@BACKENDS@/$1/; s/@NVCC@/my-nvcc/; s/@HIPCC@/my-hipcc/; s/@INCLUDE_FOLDERS@/include/; s/@LIBRARY_FOLDER@/lib/
       s/@LIBRARIES@/-lgpurt/" "$template" >driver
  bash driver "${@:2}"
}
standIn c++ 'echo "c++ $*"'
standIn nvidia-smi 'echo "no driver"; exit 9'
standIn rocm_agent_enumerator 'echo gfx000'

expect "without a GPU compiler, the host" 0 '^host$' drive "cuda hip" --print-target
expect "a missing compiler is named" 2 'sm_90 needs nvcc' drive cuda --for=sm_90 -c a.cpp
standIn my-hipcc 'echo "hipcc $*"'
expect "with hipcc alone, AMD's usual targets" 0 '^gfx90a,gfx1030$' drive "cuda hip" --print-target
standIn my-nvcc 'echo "nvcc $*"'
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

expect "nvcc gets lambdas, code and PTX" 0 '--extended-lambda.*code=\[sm_80,compute_80\].*-std=c\+\+17 -O2 .* a b.cpp -o a.o$' \
  drive cuda --for=sm_80 -c "a b.cpp" -o a.o
expect "and g++'s flags in its own spelling" 0 'all-warnings -Xcompiler=-Werror -Xcompiler=-Os -std=c\+\+20 -Xcompiler=-iquote. -c' \
  drive cuda -Werror -Os -Wpedantic -std=gnu++20 -iquote . -x c++ -c a.cpp
expect "hardening is for hipcc's host code" 0 '-Xarch_host -fcf-protection -c' drive hip --for gfx90a -flto -fcf-protection -c a.cpp
expect "a rule names the program" 0 '-MMD -pg -MT app -MF app.d -c.* -pg -s ' drive cuda -MMD -pg -s a.cpp -o app
expect "the host compiler does all in one call" 0 '^c\+\+ [^+]*c\+\+17 .*-flto -x c\+\+ a.cpp -x none b.o .*-lgpurt' drive "" --for=host -flto a.cpp b.o
expect "the commands can be shown" 0 "^'my-nvcc' '-x' 'cu'" drive cuda --verbose -c a.cpp
expect "as a launcher, it leaves other files alone" 0 '^c\+\+ -c a.cpp$' drive cuda --detail-launch=sm_90 env c++ -c a.cpp
expect "and takes over those that are marked" 0 '^nvcc .*-ccbin g\+\+ .*sm_80' drive cuda --detail-launch=sm_80 env g++ -DGPURT_DETAIL_LOOPS -c a.cpp
expect "hipcc gets each architecture" 0 'offload-arch=gfx90a --offload-arch=gfx942:xnack-' drive hip --for=gfx90a,gfx942:xnack- -c a.cpp
expect "given flags replace the defaults" 0 '^c\+\+ -fPIC -I[^ ]*/include -std=c\+\+20 -O0 -D A=1 ' drive "" --for=host -std=c++20 -O0 -D A=1 -c a.cpp
expect "the host compiler links" 0 'nvcc .*a.cpp.* c\+\+ [^ ]*0.o b.o -lm .*-lgpurt .*-lcudart_static.* -o app$' drive cuda a.cpp b.o -lm -o app
expect "a C file is refused" 2 'give C files to cc' drive cuda a.c
expect "no input gives the usage" 2 '^Usage' drive cuda
standIn my-nvcc 'exit 7'
expect "the compiler's status is kept, and nothing is linked" 7 '^$' drive cuda a.cpp
