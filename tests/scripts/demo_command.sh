#!/bin/bash
# tools/demo must build and start the example that it is asked for. Usage: demo_command.sh BUILD-FOLDER
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
demo=$(realpath "$(dirname "$0")/../../tools/demo")
cd "$work" || exit

# Other tests are using the build, so these only say what they would do to it, and to the machine.
mkdir bin
printf '#!/bin/sh\necho "$*" >>"%s/commands"\n' "$work" >bin/meson
printf '#!/bin/sh\necho installed\n' >bin/dpkg-query
chmod +x bin/*
export PATH=$work/bin:$PATH GPURT_BUILD_DIR=$1 GPURT_BACKEND=host

run() { "$demo" "$@" && tail -n 1 commands; }
expect "a mesh by default" 0 'sdf\.png.* sdf-host$' run --resolution 16
expect "flow" 0 '24 x .* flow-host$' run flow sod --cells 24
expect "flow-fortran" 0 '16 x .* fortran-flow$' run flow-fortran sod 16
expect "plasma" 0 'Usage: plasma.* plasma-host$' run plasma --help
expect "poisson" 0 'iterations.* poisson-host$' run poisson 9
expect "the help lists them" 0 'sdf.*flow.*flow-fortran.*plasma.*poisson' "$demo" --help
expect "a misspelt example" 1 '"plamsa" is neither an example nor a mesh' "$demo" plamsa
