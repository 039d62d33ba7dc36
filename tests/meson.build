gtest = dependency('gtest', fallback: ['gtest', 'gtest_dep'], required: get_option('tests'), include_type: 'system')
if not gtest.found()
  subdir_done()
endif

test_includes = include_directories('support', '../examples')
test_include_args = ['-I' + meson.current_source_dir() / 'support', '-I' + meson.project_source_root() / 'examples']
if gtest.type_name() == 'internal'
  test_include_args += ['-isystem', subproject('gtest').get_variable('header_folder')]
else
  gtest_headers = gtest.get_variable('includedir', default_value: '/usr/include')
  test_include_args += gtest_headers == '/usr/include' ? [] : ['-isystem', gtest_headers]
endif
support = declare_dependency(
  link_with: static_library('support', 'support/support.cpp', dependencies: [gpurt_dep, gtest]),
  include_directories: test_includes,
  dependencies: [gpurt_dep, gtest])
test_env = {'ASAN_OPTIONS': 'allocator_may_return_null=1', 'TSAN_OPTIONS': 'allocator_may_return_null=1',
            'UBSAN_OPTIONS': 'halt_on_error=1', 'MALLOC_PERTURB_': '0'}

subdir('contract')
