# The test links the stand-in, so that it is the copy that the process already has.
fake_hip = shared_library('amdhip64', 'graphs.cpp', 'kernels.cpp', 'memory.cpp', 'runtime.cpp', 'streams.cpp', 'timeline.cpp',
  cpp_args: hip_header_args, soversion: hip_major, dependencies: system_deps)

# Each program has ROCTX under another of its names. Besides the headers' version of HIP, it may run with others acted.
topics = {
  'batches': {'sources': ['batch_test.cpp'], 'roctx': ['lib', 'roctx64', '4'], 'versions': ['701']},
  'failure': {'sources': ['amd_rules_test.cpp', 'linked_test.cpp', 'vendor_failure_test.cpp', 'views_test.cpp'],
              'roctx': ['lib', 'rocprofiler-sdk-roctx', '0'], 'versions': ['604', '701', '702']},
  'ordering': {'sources': ['ordering_test.cpp', '../contract/model_test.cpp'],
               'roctx': ['librocprofiler-', 'sdk-roctx', '1'], 'versions': ['604', '702']},
}
scripted_env = test_env + {'GPURT_BACKEND': 'hip', 'OMP_NUM_THREADS': '2'}
foreach topic, parts : topics
  # The prefix lets two targets have files that differ only in their version.
  roctx = shared_library(parts['roctx'][1], 'fake_roctx.cpp', link_with: fake_hip, name_prefix: parts['roctx'][0],
    soversion: parts['roctx'][2])
  program = executable('vendor_' + topic + '_test', parts['sources'], 'ranges_test.cpp', cpp_args: hip_header_args,
    link_with: [fake_hip, roctx], link_args: ['-Wl,--no-as-needed', roctx.full_path()], dependencies: support)
  test('scripted vendor, ' + topic, program, env: scripted_env, protocol: 'gtest', timeout: 600)
  foreach version : parts['versions']
    test('scripted vendor as HIP @0@, @1@'.format(version, topic), program,
      env: scripted_env + {'FAKE_HIP_VERSION': version}, protocol: 'gtest', timeout: 600)
  endforeach
endforeach

# A sanitizer has its own `access` and `dlopen`.
if get_option('b_sanitize') == 'none'
  test('installations of ROCm', find_program('installations.sh'), protocol: 'tap', timeout: 300, args: [
    executable('installation_probe', 'installation_probe.c', dependencies: gpurt_dep, export_dynamic: true),
    shared_module('hide_vendors', 'hide_vendors.c'), fake_hip, hip_major])
endif
