kernel_sources = ['arguments', 'builds', 'diagnostics', 'disk_cache', 'gpu_compiler', 'host_compiler', 'job', 'kernel',
                  'launch', 'linked', 'options', 'outline', 'plan', 'program', 'reduction', 'request', 'source', 'tokens', 'unit',
                  'variables']

# The text around a run-time kernel's source. The prelude has the headers that C++ loops use too.
portable = '../../include/gpurt/detail/portable'
prelude = ['text/platform.hpp', '../../capi/gpurt/gpurt.h', '../../capi/gpurt/abi.h']
foreach name : ['traits', 'bits', 'operations', 'atomic_updates', 'atomic', 'complex', 'walk', 'box_points', 'box_grid',
                'reduce_tree', 'index_check', 'view', 'values']
  prelude += portable / name + '.hpp'
endforeach
prelude += ['signature.hpp', 'text/view.hpp', 'text/calls.hpp', 'text/entry_points.hpp']
# Only a source that names a Team or a Random reads these.
on_request = ['text/refusals.hpp']
foreach name : ['random', 'boxes', 'pod_span', 'team_grid', 'team_parts', 'members_on_cpu', 'members_on_gpu', 'team']
  on_request += portable / name + '.hpp'
endforeach
parts_of_texts = {
  'prelude': prelude,
  'on_request': on_request + ['text/teams.hpp'],
  'dialect': [portable / 'complex_functions.hpp', 'text/constants.hpp', 'text/dialect.hpp'],
  'native': ['text/native.hpp'],
  'assert': ['text/assert.hpp'],
}
embed = find_program('text/embed')
kernel_texts = []
foreach name, parts : parts_of_texts
  kernel_texts += custom_target(input: parts, output: name + '.inc', capture: true,
    command: [embed, '@INPUT@'])
endforeach
