# Kernels that gpurt-kernels compiles. Nothing may be compiled when these run.
# A sanitizer has nothing to add to the compilers that make them.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif
no_compiler = test_env + {'GPURT_CXX': '/no/compiler'}
checked_on_host = no_compiler + {'GPURT_CHECKED': '1', 'GPURT_BACKEND': 'host'}

dialect_kernels = custom_target(input: ['dialect/grid.hpp', 'dialect/root.hpp'], output: 'dialect.o', depfile: 'dialect.d',
  command: compile_cxx_kernels + ['-DSECOND=20', '--kernel=rootOf<float>', '-MF', '@DEPFILE@'])
dialect_ahead = executable('ahead-dialect', 'dialect_test.cpp', dialect_kernels, dependencies: support)
test('kernels ahead of time', dialect_ahead, env: no_compiler, protocol: 'gtest')
test('kernels ahead of time in checked mode', dialect_ahead, env: checked_on_host, protocol: 'gtest', suite: 'checked')

if with_fortran_kernels
  # The program compiles the same files, and so has their modules and plain procedures.
  sources = files('column.f90', 'kernels.f90', 'physics.f90')
  fortran_ahead = executable('ahead-fortran', 'kernels_test.f90', '../fortran/tap.f90', sources,
    custom_target(input: sources, output: 'fortran.o', command: compile_fortran_kernels),
    fortran_args: ['-std=gnu', '-Wno-c-binding-type', '-Wno-pedantic', '-ffp-contract=off'], dependencies: gpurt_fortran_dep)
  test('Fortran kernels', fortran_ahead, env: no_compiler, protocol: 'tap', timeout: 300)
  test('Fortran kernels in checked mode', fortran_ahead, env: checked_on_host, protocol: 'tap', timeout: 300, suite: 'checked')
  if get_option('default_library') != 'static'
    test('gpurt-kernels', find_program('tool.sh'), args: [meson.project_build_root(), fortran_kernel_targets],
      depends: [gpurt_kernels, fortran_module], env: test_env, protocol: 'tap', timeout: 300)
  endif
endif
