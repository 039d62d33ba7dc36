foreach backend, compiler : loop_compilers
  source = files('solver_test.cpp')
  flow_test = executable('flow-test-' + backend,
    backend == 'host' ? source : compiler['generator'].process(source, extra_args: test_include_args),
    dependencies: [compiler['dependencies'], support], link_language: 'cpp')
  test('flow solver on ' + backend, flow_test, env: test_env + {'GPURT_BACKEND': backend}, protocol: 'gtest', timeout: 300)
  if backend == 'host'
    test('flow solver in checked mode', find_program('../scripts/clean.sh'), args: flow_test,
      env: test_env + {'GPURT_BACKEND': 'host'}, timeout: 300, suite: 'checked')
  endif
endforeach

if fortran_flow.length() != 0
  against_fortran = executable('flow-against-fortran', 'fortran_test.cpp', fortran_flow, 'fortran_solver.f90', flow_kernels,
    dependencies: [support, gpurt_fortran_dep, fortran_runtime], link_language: 'cpp')
  test('flow solver in Fortran', against_fortran, env: test_env + {'GPURT_BACKEND': 'host'}, protocol: 'gtest', timeout: 300)
endif
