# The same sources serve every back end, so each program is built once for each compiler: first-host, first-cuda...
examples = {'first-c': executable('first-c', 'first.c', dependencies: gpurt_dep)}
foreach name, compiler : loop_compilers
  foreach example : ['first']
    source = files(example + '.cpp')
    examples += {example + '-' + name: executable(example + '-' + name,
      name == 'host' ? source : compiler['generator'].process(source),
      dependencies: compiler['dependencies'], link_language: 'cpp')}
  endforeach
endforeach
