# These mostly run compilers, which a build with a sanitizer has nothing to add to.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

kernel_probe = executable('kernel_probe', 'kernel_probe.c', dependencies: gpurt_dep)
test('kernel cache', find_program('kernel_cache.sh'), args: kernel_probe, protocol: 'tap', timeout: 300)
test('finding hipRTC', find_program('hiprtc.sh'), args: kernel_probe, protocol: 'tap', timeout: 300)

test('dialect of run-time kernels', executable('dialect_test', 'dialect_test.cpp', 'expressions_test.cpp', 'files_test.cpp',
  dependencies: support, override_options: ['optimization=0']), env: test_env, protocol: 'gtest', timeout: 300)
test('compilations of run-time kernels', executable('compilations_test', 'compilations_test.cpp',
  dependencies: support, override_options: ['optimization=0']), env: test_env + {'GPURT_BACKEND': 'host'},
  protocol: 'gtest', timeout: 300)

# The library exports none of its parts, so the test has its objects.
test('kernels of the algorithms', executable('algorithm_texts_test', 'algorithm_texts_test.cpp',
  objects: [source_reader, algorithm_sources], include_directories: private_includes,
  dependencies: [support, system_deps], override_options: ['optimization=0']), protocol: 'gtest', timeout: 300)
