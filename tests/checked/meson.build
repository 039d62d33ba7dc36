pointer_programs = [executable('pointers-host', 'pointers.cpp', dependencies: gpurt_dep, override_options: ['optimization=0'])]
foreach backend, compiler : loop_compilers
  if backend != 'host'
    pointer_programs += executable('pointers-' + backend, compiler['generator'].process('pointers.cpp'),
      dependencies: compiler['dependencies'], link_language: 'cpp')
  endif
endforeach
# A sanitizer would take the faults for itself.
if get_option('b_sanitize') == 'none'
  test('pointers in checked mode', find_program('pointers.sh'), args: pointer_programs, env: test_env, protocol: 'tap',
    suite: 'checked')
endif
