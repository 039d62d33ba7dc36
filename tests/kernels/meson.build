# These mostly run compilers, which a build with a sanitizer has nothing to add to.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

test('kernel cache', find_program('kernel_cache.sh'),
  args: executable('kernel_probe', 'kernel_probe.c', dependencies: gpurt_dep), protocol: 'tap', timeout: 300)
