#!/bin/bash
# From a release tarball to installed Debian packages, without and with CUDA. Usage: packages.sh BUILD-FOLDER
# It packs what is committed. As root it installs the packages for a moment, unless gpurt's are there already.
# shellcheck source=tests/scripts/tap.sh
. "$(dirname "$0")/../scripts/tap.sh"
expect "meson dist" 0 '' meson dist -C "$1" --no-tests --allow-dirty --formats gztar
tarball=$(realpath "$1"/meson-dist/gpurt-*.tar.gz)
packages=(gpurt-tools libgpurt-dev libgpurt-fortran-dev libgpurt-fortran1 libgpurt1)

unpack() { mkdir "$work/$1" && cd "$work/$1" && tar xf "$tarball" && cd gpurt-* || exit; }
runExamples() {
  mkdir "$work/examples-$1"
  dpkg -i ../*_*.deb >/dev/null && gpurt-info && AUTOPKGTEST_TMP=$work/examples-$1 debian/tests/examples
  local status=$?
  dpkg --purge "${packages[@]}" >/dev/null
  return $status
}
# installAndRun NAME PATTERN
installAndRun() {
  if ((EUID != 0)) || [[ -e /usr/include/gpurt ]]; then
    skip "$1: the installed examples run" "needs root, and no gpurt in /usr"
  else
    expect "$1: the installed examples run" 0 "$2.*peak" runExamples "$1"
  fi
}
export DEB_BUILD_OPTIONS='nocheck noautodbgsym'

unpack main
expect "main: the packages build" 0 '' env PATH=/usr/bin:/bin dpkg-buildpackage -us -uc -Pnocheck
expect "main: lintian has no error or warning" 0 '' lintian --allow-root --fail-on error,warning ../*.changes
dpkg -x ../libgpurt1_*.deb ../unpacked
expect "main: the library is hardened" 0 'GNU_RELRO.*BIND_NOW.*__stack_chk_fail' readelf -W -l -d --dyn-syms ../unpacked/usr/lib/*/libgpurt.so.1
installAndRun main 'cuda +not built in.*hip +built in'

# -d, since nvcc need not come from a package.
DEB_BUILD_OPTIONS+=' noopt'
unpack cuda
expect "cuda: the packages build" 0 '' dpkg-buildpackage -us -uc -b -d -Pnocheck,pkg.gpurt.cuda
expect "cuda: lintian has no error" 0 '' lintian --allow-root --fail-on error ../*.changes
installAndRun cuda 'cuda +built in.*hip +built in'
