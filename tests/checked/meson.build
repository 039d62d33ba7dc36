pointer_programs = [executable('pointers-host', 'pointers.cpp', dependencies: gpurt_dep, override_options: ['optimization=0'])]
foreach backend, compiler : loop_compilers
  if backend != 'host'
    pointer_programs += executable('pointers-' + backend, compiler['generator'].process('pointers.cpp'),
      dependencies: compiler['dependencies'], link_language: 'cpp')
  endif
endforeach
# A sanitizer would take the faults for itself.
if get_option('b_sanitize') == 'none'
  test('pointers in checked mode', find_program('pointers.sh'), args: [gpurt_info, pointer_programs], env: test_env,
    protocol: 'tap', suite: 'checked')

  unoptimized = ['optimization=0']
  bounds_programs = [executable('bounds-host', 'bounds.cpp', cpp_args: '-DGPURT_CHECK_BOUNDS', dependencies: gpurt_dep,
    override_options: unoptimized)]
  foreach name, compiler : loop_compilers + second_compilers
    if name != 'host'
      bounds_programs += executable('bounds-' + name, compiler['generator'].process('bounds.cpp', extra_args: '-DGPURT_CHECK_BOUNDS'),
        dependencies: compiler['dependencies'], link_language: 'cpp')
    endif
  endforeach
  test('bounds checks', find_program('bounds.sh'), args: bounds_programs, env: test_env, protocol: 'tap', timeout: 300,
    suite: 'checked')

  test('mistakes in teams', find_program('teams.sh'), env: test_env, protocol: 'tap', timeout: 300, suite: 'checked',
    args: executable('team_mistakes', 'teams.cpp', dependencies: gpurt_dep, override_options: unoptimized))

  missing_waits = executable('missing_waits', 'missing_waits.cpp', dependencies: gpurt_dep, override_options: unoptimized)
  tsan = '-fsanitize=thread'
  # ThreadSanitizer knows the address spaces of real machines, and not an emulator's.
  race = meson.is_cross_build() or not cpp.links('int main() {}', args: tsan) ? '' : executable('race', 'race.cpp', dependencies: gpurt_dep,
    cpp_args: [tsan, '-g'], link_args: tsan)
  mistakes = with_fortran ? executable('mistakes', 'mistakes.f90', dependencies: gpurt_fortran_dep) : ''
  test('waits, overruns and races in checked mode', find_program('waits.sh'), args: [missing_waits, race, mistakes],
    env: test_env, protocol: 'tap', timeout: 300, suite: 'checked')

  right_waits = executable('right_waits', 'right_waits_test.cpp', dependencies: [support, openmp],
    link_args: '-no-pie', override_options: unoptimized)
  test('right waits in checked mode', right_waits, env: test_env + {'GPURT_CHECKED': '1', 'GPURT_BACKEND': 'host'},
    protocol: 'gtest', timeout: 300, suite: 'checked')
endif
