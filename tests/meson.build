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
  # Line numbers will do, and the rest would take a quarter of the tests' time to compile.
  compile_args: get_option('debug') ? '-g1' : [],
  dependencies: [gpurt_dep, gtest])
# GCC 12's sanitizers guess that a loaded library's thread-local block has a header whenever the block starts 16 bytes
# into a page. glibc writes none, so the leak check then follows a wild address and dies.
sanitizer_options = 'allocator_may_return_null=1:intercept_tls_get_addr=0'
test_env = {'ASAN_OPTIONS': sanitizer_options, 'TSAN_OPTIONS': sanitizer_options,
            'UBSAN_OPTIONS': 'halt_on_error=1', 'MALLOC_PERTURB_': '0',
            'GPURT_CACHE_DIR': meson.current_build_dir() / 'kernel-cache'}

subdir('ahead')
subdir('atomics')
subdir('checked')
subdir('contract')
subdir('flow')
subdir('headers')
subdir('kernels')
subdir('manual')
subdir('process')
subdir('profile')
subdir('unit')
subdir('vectorization')
if with_hip and not hip_on_nvidia
  subdir('fake_hip')
endif

test('C interface', executable('c_api_test', 'c_api_test.c', dependencies: gpurt_dep), env: test_env, protocol: 'tap')

foreach name, example : examples
  if name.startswith('plasma')
    test('example ' + name, find_program('scripts/plasma.sh'), args: example, env: test_env, protocol: 'tap', timeout: 300)
  elif not name.startswith('sdf') and name != 'mpi-heat'
    arguments = name.startswith('poisson') ? ['23'] : []
    arguments += name == 'fortran-flow' ? ['sod', '24'] : []
    arguments += name.startswith('flow') ? ['--cells=24', '--time=0.3', '--output=/dev/null'] : []
    if name.startswith('first')
      # The others judge their own results.
      test('example ' + name, find_program('scripts/prints.sh'), env: test_env, protocol: 'tap', timeout: 300,
        args: [name == 'first-c' ? '1 2 3, through' : '999 squared is 998001,', example])
    else
      test('example ' + name, example, args: arguments, env: test_env, timeout: 300)
    endif
    test('example ' + name + ' in checked mode', find_program('scripts/clean.sh'), args: [example, arguments],
      env: test_env, timeout: 300, suite: 'checked')
  endif
endforeach
if 'sdf-host' in examples
  subdir('demo')
  test('demo', find_program('scripts/demo.sh'), args: examples['sdf-host'], env: test_env, protocol: 'tap', timeout: 600)
  if 'fortran-flow' in examples and get_option('b_sanitize') == 'none'
    test('tools/demo', find_program('scripts/demo_command.sh'), args: meson.project_build_root(), depends: gpurt_info,
      env: test_env, protocol: 'tap', timeout: 300)
  endif
endif

if with_fortran
  module_test = executable('module_test', 'fortran/tap.f90', 'fortran/module_test.f90', dependencies: gpurt_fortran_dep)
  test('Fortran interface', module_test, env: test_env, protocol: 'tap', timeout: 300)
  fortran_views = executable('fortran_views', 'fortran/tap.f90', 'fortran/views_test.f90', dependencies: gpurt_fortran_dep)
  test('Fortran views', fortran_views, env: test_env, protocol: 'tap', timeout: 300)
  test('Fortran views in checked mode', fortran_views, env: test_env + {'GPURT_CHECKED': '1', 'GPURT_BACKEND': 'host'},
    protocol: 'tap', timeout: 300, suite: 'checked')
  fortran_arguments = executable('fortran_arguments', 'fortran/tap.f90', 'fortran/arguments_test.f90',
    dependencies: gpurt_fortran_dep)
  test('Fortran arguments and algorithms', fortran_arguments, env: test_env, protocol: 'tap', timeout: 300)
  test('Fortran arguments in checked mode', fortran_arguments, env: test_env + {'GPURT_CHECKED': '1', 'GPURT_BACKEND': 'host'},
    protocol: 'tap', timeout: 300, suite: 'checked')
  test('Fortran with 8-byte integers', executable('wide_integers', 'fortran/wide_integers.f90',
    fortran_args: '-fdefault-integer-8', dependencies: gpurt_fortran_dep), env: test_env, timeout: 300)
endif

# These mostly run compilers and launchers, which a build with a sanitizer has nothing to add to.
if get_option('b_sanitize') == 'none'
  foreach backend, compiler : loop_compilers
    test('refusals at compile time for ' + backend, find_program('compile_fail/refusals.sh'),
      args: [backend == 'hip' and not hip_on_nvidia ? 'amd' : backend, compiler['command']], protocol: 'tap', timeout: 600)
  endforeach
  if with_fortran and fortran.get_id() == 'gcc'
    test('Fortran against C', find_program('fortran/agreement.sh'), args: [fortran_source, module_test, meson.project_build_root() / 'src'],
      env: test_env, protocol: 'tap', timeout: 300)
  endif
  if 'mpi-heat' in examples
    test('MPI', find_program('scripts/mpi.sh'), args: examples['mpi-heat'], env: test_env, protocol: 'tap', timeout: 300)
  endif
  test('gpurt-c++', find_program('scripts/driver.sh'), args: meson.project_source_root() / 'tools/gpurt-c++.in', protocol: 'tap',
    timeout: 300)
  foreach name, compiler : loop_compilers + second_compilers
    if name != 'hip' or not hip_on_nvidia
      test('gpurt-c++ for ' + name, find_program('driver/command_lines.sh'), depends: gpurt_info, env: test_env,
        args: [gpurt_cxx.full_path(), compiler.get('target', 'host').split(',')[0], compiler.get('cuda_compiler', 'nvcc')],
        protocol: 'tap', timeout: 600)
    endif
  endforeach
  if with_cuda
    test('code that nvcc drops', find_program('driver/dropped_code.sh'), args: gpurt_cxx.full_path(), protocol: 'tap', timeout: 600)
  endif
  if get_option('default_library') != 'static'
    test('layers', find_program('scripts/layers.sh'), args: [meson.project_build_root() / 'src', layer_names],
      depends: gpurt_info, protocol: 'tap')
    test('installed', find_program('scripts/installed.sh'), args: meson.project_build_root(), depends: gpurt_info,
      protocol: 'tap', timeout: 600)
  endif
endif
