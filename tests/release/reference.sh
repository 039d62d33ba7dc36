#!/bin/bash
# The reference has every public name, the versions agree, and the pages' links lead somewhere.
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
root=$(cd "$(dirname "$0")/../.." && pwd)
unset GPURT_BUILD_DIR
cp -r "$root"/{capi,docs,include,tools,meson.build} "$work" && cd "$work" || exit

expect "Doxygen finds nothing undocumented" 0 'index.html$' tools/reference
names=(gpurt_mem_alloc GPURT_CHECK GPURT_HOST_DEVICE GPURT_DEVICE_PASS parallelFor parallelReduce sortByKey PODVector)
for name in "${names[@]}"; do expect "it has $name" 0 '' grep -rqw --include='*.html' "$name" build/reference; done
expect "and nothing internal" 1 '^$' grep -rlE --include='*.html' 'gpurt_abi_|GPURT_DETAIL_' build/reference
sed -i 's/^namespace gpurt {/&\nvoid undocumented();/' include/gpurt/stream.hpp
expect "an undocumented C++ name fails" failure 'undocumented.*is not documented' tools/reference
cp "$root/include/gpurt/stream.hpp" include/gpurt
sed -i 's/^GPURT_API int gpurt_version.*/&\nGPURT_API void gpurt_undocumented(void);/' capi/gpurt/gpurt.h
expect "and so does a C one" failure 'gpurt_undocumented.*is not documented' tools/reference

cd "$root" || exit
versions() {
  sed -n "s/^  version: '\(.*\)',/\1/p" meson.build
  sed -n 's/^#define GPURT_VERSION_[A-Z]* //p' capi/gpurt/gpurt.h | paste -sd.
  sed -n '1s/.*(\(.*\)).*/\1/p' debian/changelog
}
expect "the build, the header and the packages have one version" 0 '^ *3 [0-9.]+$' uniq -c <(versions)

absentFromThePage() {
  # The last name shows that the search can find one.
  { grep -ohP '^  (subroutine|interface) \Kgpurt_\w+' capi/fortran/*.f90* && echo gpurt_unheard_of; } |
    while read -r name; do grep -q "^| \`$name(" docs/fortran.md || echo "$name"; done
}
expect "the Fortran page has every procedure" 0 '^gpurt_unheard_of$' absentFromThePage

brokenLinks() {
  local page link file
  for page in README.md docs/*.md; do
    while read -r link; do
      file=$(dirname "$page")/${link%%#*}
      [[ $link == '#'* ]] && file=$page
      [[ -e $file ]] && { [[ $link != *'#'* ]] || grep '^#' "$file" | tr -d "',\`" | tr 'A-Z ' 'a-z-' | grep -qx "#*-${link#*#}"; } || echo "$page: $link"
    done < <(grep -oP '\]\(\K(?!http)[^) ]+(?=\))' "$page")
  done
  for page in docs/*.md; do grep -q "($page)" README.md || echo "README.md lacks $page"; done
}
expect "every link leads somewhere, and every page has one" 0 '^$' brokenLinks
