project('gtest', 'cpp', version: '1.15.2', default_options: ['cpp_std=c++17', 'warning_level=0', 'werror=false'])

header_folder = meson.current_source_dir() / 'googletest/include'
headers = include_directories('googletest/include', is_system: true)
threads = dependency('threads')
gtest_dep = declare_dependency(
  link_with: static_library('gtest', 'googletest/src/gtest-all.cc', include_directories: [headers, 'googletest'],
    dependencies: threads),
  include_directories: headers,
  dependencies: threads)
