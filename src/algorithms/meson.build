# The GPU kernels of the C interface's algorithms. Each text follows the prelude of run-time kernels.
scatter_parts = []
foreach name : ['scatter_sums', 'scatter_adder', 'scatter_passes']
  scatter_parts += portable / name + '.hpp'
endforeach
algorithm_texts = []
foreach name, parts : {'scan': ['text/look_back.hpp'], 'select': ['text/look_back.hpp'], 'sort': [], 'scatter': scatter_parts}
  algorithm_texts += custom_target(input: ['shapes.hpp', 'text/blocks.hpp', parts, 'text' / name + '.hpp'], output: name + '.inc',
    capture: true, command: [embed, '@INPUT@'])
endforeach
