kernel_sources = ['arguments', 'disk_cache', 'gpu_compiler', 'host_compiler', 'kernel', 'program', 'request']

# The text around a run-time kernel's source: the headers that C++ loops use too, and the entry points.
portable = '../../include/gpurt/detail/portable'
parts_of_texts = {
  'prelude': ['text/platform.hpp', '../../capi/gpurt/gpurt.h', portable / 'bits.hpp', portable / 'operations.hpp',
              portable / 'atomic.hpp', portable / 'complex.hpp', portable / 'walk.hpp', portable / 'reduce_tree.hpp',
              'signature.hpp', 'text/calls.hpp'],
  'entry_points': ['text/entry_points.hpp'],
}
kernel_texts = []
foreach name, parts : parts_of_texts
  kernel_texts += custom_target(input: parts, output: name + '.inc', capture: true,
    command: [find_program('text/embed'), '@INPUT@'])
endforeach
