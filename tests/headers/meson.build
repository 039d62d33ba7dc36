# The headers under flags and macros that an application may bring.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

foreach backend, compiler : loop_compilers
  object = custom_target(input: 'fast_math.cpp', output: 'fast_math-' + backend + '.o', depfile: 'fast_math-' + backend + '.d',
    command: [compiler['command'], '-O2', '-ffast-math', '-fPIC', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  test('fast math compiled for ' + backend,
    executable('fast_math-' + backend, object, dependencies: compiler['dependencies'], link_language: 'cpp'),
    env: test_env, protocol: 'tap')
  if cpp.has_header('X11/Xlib.h')
    test('headers after common macros for ' + backend, find_program('env'),
      args: [compiler['command'], '-fsyntax-only', files('macros.cpp')], timeout: 300)
  endif
endforeach
