kernel_sources = ['arguments', 'builds', 'diagnostics', 'disk_cache', 'gpu_compiler', 'host_compiler', 'job', 'kernel',
                  'options', 'outline', 'plan', 'program', 'reduction', 'request', 'source', 'tokens', 'unit']

# The text around a run-time kernel's source. The prelude has the headers that C++ loops use too.
portable = '../../include/gpurt/detail/portable'
prelude = ['text/platform.hpp', '../../capi/gpurt/gpurt.h', '../../capi/gpurt/abi.h']
foreach name : ['bits', 'operations', 'atomic', 'complex', 'walk', 'box_points', 'box_grid', 'reduce_tree', 'index_check',
                'view', 'values']
  prelude += portable / name + '.hpp'
endforeach
prelude += ['signature.hpp', 'text/view.hpp', 'text/calls.hpp', 'text/entry_points.hpp']
parts_of_texts = {
  'dialect': prelude + [portable / 'complex_functions.hpp', 'text/constants.hpp', 'text/dialect.hpp'],
  'native': prelude + ['text/native.hpp'],
  'assert': ['text/assert.hpp'],
}
kernel_texts = []
foreach name, parts : parts_of_texts
  kernel_texts += custom_target(input: parts, output: name + '.inc', capture: true,
    command: [find_program('text/embed'), '@INPUT@'])
endforeach
