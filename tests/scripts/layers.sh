#!/bin/bash
# The library's objects form layers: none needs a symbol from a later one, and no files need each other in a circle.
# Usage: layers.sh FOLDER LAYER... FOLDER is src in the build, and the layers come lowest first.
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(realpath "$1")
shift
layers=("$@" capi)

# Each object gets the name LAYER_FILE.o.
mkdir "$work/objects" && cd "$work/objects" || exit
for object in "$folder"/libgpurt.so.*.p/*.cpp.o; do
  name=${object##*/}
  ln -sf "$object" "${name#.._}"
done
for object in "$folder"/lib*_backend.a.p/*.o; do
  [[ ! -e $object ]] || ln -s "$object" "backends_${object##*/}"
done

# Prints USER DEFINER SYMBOL for each need that another object meets.
needs() {
  nm -A -P ./*.o | awk '
    { object = substr($1, 3, length($1) - 3) }
    $3 ~ /^[TDBR]$/ { definer[$2] = object }
    $3 == "U" { needed[object, $2] }
    END { for (pair in needed) { split(pair, parts, SUBSEP); if (parts[2] in definer) print parts[1], definer[parts[2]], parts[2] } }'
}

# Reads lines that start with a user and what it uses, each named after its layer, and prints those that point up.
upward() {
  awk -v list="${layers[*]}" '
    BEGIN { count = split(list, names, " "); for (place = 1; place <= count; ++place) rank[names[place]] = place }
    { split($1, user, "[_/]"); split($2, used, "[_/]") }
    !(user[1] in rank) || rank[used[1]] > rank[user[1]]'
}

upwardNeeds() { needs | upward | c++filt; }
circles() { needs | cut -d' ' -f1,2 | tsort >/dev/null; }
upwardIncludes() { (cd "$root/src" && grep -roP '^#include "\K\w+/' "$@") | tr ':' ' ' | upward; }

expect "the objects need each other at all" 0 'queue_submit[^ ]* queue_progress' needs
expect "no object needs a later layer" 0 '^$' upwardNeeds
expect "no objects need each other in a circle" 0 '^$' circles
expect "no file includes a later layer" 0 '^$' upwardIncludes "$@"

# plant OBJECT CODE
plant() { echo "namespace gpurt::core { $2 }" | c++ -x c++ -c - -o "$1"; }
plant memory_planted.o 'bool checked() noexcept; bool asks() { return checked(); }'
expect "a question to checked mode would be found" 0 '^memory_planted.o checked_.*checked\(\)$' upwardNeeds
plant base_hen.o 'void egg(); void hen() { egg(); }'
plant base_egg.o 'void hen(); void egg() { hen(); }'
expect "and so would a circle" 1 'loop.*base_(hen|egg)' circles
