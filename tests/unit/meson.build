# The library exports none of its parts, so those under test are compiled again.
parts = []
foreach name : ['backends/host/core_sharing', 'base/cpu_quota', 'base/environment', 'base/error', 'base/error_text',
                'base/files', 'base/process', 'checked/held_queue', 'checked/spans', 'memory/block_cache', 'queue/command']
  parts += files('../../src' / name + '.cpp')
endforeach
test('units',
  executable('unit_test', 'block_cache_test.cpp', 'box_grid_test.cpp', 'command_test.cpp', 'cores_test.cpp',
    'held_queue_test.cpp', parts, include_directories: private_includes, dependencies: support,
    cpp_args: '-Wno-unknown-pragmas'),
  env: test_env + {'GPURT_BACKEND': 'host', 'OMP_NUM_THREADS': '2'}, protocol: 'gtest')
