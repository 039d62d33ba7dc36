#!/bin/bash
# The demo as a user meets it. Usage: demo.sh PROGRAM
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
program=$1
demo() { "$program" --resolution 48 --output "$work/out" "$@"; }

# volume EXPECTED COMMAND...: it must succeed, and the printed volume must be within 1%.
volume() {
  local expected=$1 -
  shift
  set -o pipefail
  "$@" | awk -v expected="$expected" '{ print } /^volume: / { ratio = $2 / expected } END { exit !(ratio > 0.99 && ratio < 1.01) }'
}

# cube SIDE ORIGIN [FIRST-INDEX]
cube() {
  local corner face index
  for corner in 0 1 2 3 4 5 6 7; do
    echo "v $(($2 + $1 * (corner & 1))) $(($2 + $1 * (corner >> 1 & 1))) $(($2 + $1 * (corner >> 2)))"
  done
  for face in "0 2 3 1" "4 5 7 6" "0 1 5 4" "2 6 7 3" "0 4 6 2" "1 3 7 5"; do
    printf f
    for index in $face; do printf ' %d' $((index + ${3:-1})); done
    echo
  done
}

accepts() {
  cat >"$work/mesh.obj"
  expect "$1" 0 'volume' volume "$2" demo "$work/mesh.obj"
}

refuses() {
  cat >"$work/mesh.obj"
  expect "$1" 1 "mesh.obj: $2" demo "$work/mesh.obj"
}

expect "the generated knot" 0 'back end: .*device: .*queries per second: [0-9]+' volume 27.271 demo
expect "is clean in checked mode" 0 '' "$(dirname "$0")/clean.sh" "$program" --resolution 32 --output "$work/checked"
expect "writes a PNG" 0 'PNG' head -c 4 "$work/out/sdf.png"
expect "writes a VTK image" 0 'STRUCTURED_POINTS DIMENSIONS 48 ' head -n 5 "$work/out/sdf.vtk"
bunny=/usr/share/glmark2/models/bunny.obj
if [[ -f $bunny ]]; then
  expect "the bunny at the default resolution" 0 '' volume 1.5998 "$program" "$bunny" --output "$work/out"
else
  skip "the bunny" "needs glmark2-data"
fi

accepts "a cube of quads" 8 < <(cube 2 0)
accepts "far from the origin" 8 < <(cube 2 1000000000)
accepts "negative indices" 8 < <(cube 2 0 -8)
accepts "inside out" 8 < <(cube 2 0 | awk '/^f/ { $0 = "f " $5 " " $4 " " $3 " " $2 } 1')
accepts "a byte order mark, CRLF and continued lines" 8 < <(printf '\xEF\xBB\xBF'; cube 2 0 | sed 's/^f /f \\\r\n/; s/$/\r/')
accepts "texture indices, comments and a missing material" 8 < <(echo "mtllib none.mtl"; cube 2 0 | sed -E '/^f/s| ([0-9])| \1/9/9|g; s/$/ # note/')
accepts "faces with vertices of their own" 8 < <(cube 2 0 | awk '/^v/ { v[++n] = $0 } /^f/ { for (i = 2; i <= 5; ++i) print v[$i]; print "f -4 -3 -2 -1" }')
accepts "two separate parts" 16 < <(cube 2 0; cube 2 3 9)

prism() {
  printf 'v %s 0\n' "$@"
  printf 'v %s 1\n' "$@"
  echo "f $(seq -s ' ' $# -1 1)"
  echo "f $(seq -s ' ' $(($# + 1)) $((2 * $#)))"
  for ((i = 1; i <= $#; ++i)); do echo "f $i $((i % $# + 1)) $((i % $# + 1 + $#)) $((i + $#))"; done
}
accepts "concave faces" 17 < <(prism "0 0" "5 0" "5 4" "3 4" "3 1" "2 1" "2 4" "0 4")
{ cube 2 0 && cube 2 1 9; } >"$work/mesh.obj"
expect "warns of parts that overlap" 0 'warning: [^ ]*mesh.obj: line 10: .* inside on both sides' volume 15 demo "$work/mesh.obj"

refuses "an empty file" 'the mesh is empty' </dev/null
refuses "points without faces" 'the mesh is empty' < <(cube 2 0 | grep ^v)
refuses "a hole" 'the mesh is open.* 4 edges' < <(cube 2 0 | sed '$d')
refuses "a flipped face" 'the faces disagree' < <(cube 2 0 | sed '$s/.*/f 6 8 4 2/')
refuses "two-sided faces" 'line 9: .* given twice' < <(cube 2 0 | awk '1; /^f/ { print "f", $5, $4, $3, $2 }')
refuses "a decimal comma" 'line 2: "2,5" is not a coordinate' < <(cube 2 0 | sed '2s/2/2,5/')
refuses "a coordinate that is NaN" 'line 1: "nan"' < <(cube 2 0 | sed '1s/0/nan/')
refuses "a missing vertex" 'line 10: a face uses vertex 9' < <(cube 2 0 2)
refuses "a binary file" 'it is binary' < <(printf 'v\0')
expect "a missing file" 1 'none.obj: cannot read it: No such file' demo "$work/none.obj"
expect "a bad resolution" 2 'whole number from 16 to 2048' demo --resolution 1e3
expect "an output folder that cannot be made" 1 'cannot make the output folder' demo --output "$work/mesh.obj/out"
