gtest_pch = '../support/pch/gtest.hpp'
# One suite for every back end. Files without loops are compiled once, and the others by each compiler.
without_loops = static_library('without_loops', 'array_test.cpp', 'c_algorithm_test.cpp', 'complex_formulas.cpp',
  'copy_test.cpp', 'kernel_test.cpp', 'memory_test.cpp', 'pool_test.cpp', 'random_test.cpp', 'runtime_test.cpp', 'team_kernel_test.cpp',
  'view_copy_test.cpp', 'view_kernel_test.cpp', cpp_pch: gtest_pch, dependencies: support)
with_loops = files('algorithm_test.cpp', 'async_test.cpp', 'batch_test.cpp', 'box_test.cpp', 'complex_test.cpp',
  'loop_test.cpp', 'model_test.cpp', 'portability_test.cpp', 'reduce_test.cpp', 'scatter_test.cpp', 'stream_order_test.cpp',
  'team_test.cpp', 'transform_test.cpp', 'vendor_test.cpp')
with_loops += sdf_dep.found() ? files('sdf_test.cpp') : []

# clang refuses whatever nvcc would drop, so the slower search for that is needless where both build the suite.
gpu_args = test_include_args + ('cuda-clang' in second_compilers ? ['-Wno-dropped-code'] : [])

contract = {}
foreach name, compiler : loop_compilers + second_compilers
  contract += {name: executable('contract-' + name,
    name == 'host' ? with_loops : compiler['generator'].process(with_loops, extra_args: gpu_args),
    cpp_pch: name == 'host' ? gtest_pch : [], link_whole: without_loops, dependencies: [compiler['dependencies'], support, sdf_dep])}
  test('contract on ' + name, contract[name], env: test_env + {'GPURT_BACKEND': name.split('-')[0]},
    protocol: 'gtest', timeout: 600, is_parallel: false)
  if name != 'host'
    test('contract on host, compiled for ' + name, contract[name],
      env: test_env + {'GPURT_BACKEND': 'host', 'GPURT_TEST_SMALL': '1', 'OMP_NUM_THREADS': '3'},
      protocol: 'gtest', timeout: 600)
  endif
endforeach

test('contract in checked mode', contract['host'], env: test_env + {'GPURT_CHECKED': '1', 'GPURT_TEST_SMALL': '1'},
  protocol: 'gtest', timeout: 600, suite: 'checked')
