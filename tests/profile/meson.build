profiled = []
foreach backend, compiler : loop_compilers
  profiled += [backend, executable('profiled-' + backend,
    backend == 'host' ? 'profiled.cpp' : compiler['generator'].process('profiled.cpp'),
    dependencies: compiler['dependencies'], link_language: 'cpp')]
endforeach
test('profile', find_program('profile.sh'), args: [gpurt_info, profiled], env: test_env, protocol: 'tap', timeout: 300)
