# The manual's C++, built by each compiler and run. tests/release/consumers.sh does the same for its other languages.
pages = run_command('find', meson.project_source_root() / 'README.md', meson.project_source_root() / 'docs', '-name', '*.md',
  check: true).stdout().strip().split('\n')
manual_source = custom_target(input: ['join.awk', pages], output: 'manual.cpp', capture: true,
  command: [find_program('awk'), '-f', '@INPUT@'])
foreach backend, compiler : loop_compilers
  manual = executable('manual-' + backend, backend == 'host' ? manual_source : compiler['generator'].process(manual_source),
    dependencies: compiler['dependencies'], link_language: 'cpp')
  test('manual compiled for ' + backend, manual, env: test_env)
  if backend == 'host'
    test('manual in checked mode', find_program('../scripts/clean.sh'), args: manual, env: test_env, suite: 'checked')
  endif
endforeach
