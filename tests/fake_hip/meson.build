# The test links the stand-in, so that it is the copy that the process already has.
fake_hip = shared_library('amdhip64', 'fake_hip.cpp', 'timeline.cpp', cpp_args: hip_header_args, soversion: hip_major,
  dependencies: system_deps)
fake_roctx = shared_library('roctx64', 'fake_roctx.cpp', link_with: fake_hip, soversion: '4')
foreach topic, sources : {'batches': ['batch_test.cpp'],
                          'failure': ['linked_test.cpp', 'vendor_failure_test.cpp', 'views_test.cpp'],
                          'ordering': ['ordering_test.cpp', '../contract/model_test.cpp']}
  test('scripted vendor, ' + topic,
    executable('vendor_' + topic + '_test', sources, cpp_args: hip_header_args, link_with: [fake_hip, fake_roctx],
      link_args: ['-Wl,--no-as-needed', fake_roctx.full_path()], dependencies: support),
    env: test_env + {'GPURT_BACKEND': 'hip', 'OMP_NUM_THREADS': '2'}, protocol: 'gtest', timeout: 600)
endforeach
