test('atomics after a probe', executable('probing_test', 'probing_test.cpp', dependencies: support), env: test_env,
  protocol: 'gtest')
if 'hip' in loop_compilers and not hip_on_nvidia
  test('atomic instructions on AMD', find_program('instructions.sh'),
    args: [gpurt_cxx.full_path(), loop_compilers['hip']['target'].split(',')], protocol: 'tap', timeout: 300)
endif
