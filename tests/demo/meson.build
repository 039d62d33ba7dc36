test('meshes of the demo', executable('mesh_test', 'faces_test.cpp', 'flaws_test.cpp', dependencies: [support, sdf_dep]),
  env: test_env + {'GPURT_BACKEND': 'host'}, protocol: 'gtest', timeout: 300)
