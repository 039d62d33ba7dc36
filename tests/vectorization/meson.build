# Before version 12, g++ cannot be asked for a loop with unit strides.
if get_option('b_sanitize') != 'none' or host_machine.cpu_family() != 'x86_64' or cpp.version().version_compare('<12')
  subdir_done()
endif

test('vectorization', find_program('vectorized.sh'),
  args: [executable('compile_kernel', 'compile_kernel.c', dependencies: gpurt_dep), cpp.cmd_array()], protocol: 'tap', timeout: 300)
