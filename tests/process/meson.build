# With the static library alone, each plugin would have a runtime of its own.
if get_option('default_library') == 'static'
  subdir_done()
endif

early_pool = shared_library('early_pool', 'early_pool.cpp', dependencies: gpurt_dep)
programs = [executable('plugin_host', 'plugin_host.cpp', dependencies: [gpurt_dep, system_deps])]
programs += executable('guest', 'guest.cpp', dependencies: [gpurt_dep, openmp, system_deps])
programs += executable('cores', 'cores.cpp', dependencies: [gpurt_dep, openmp, system_deps])
# Without optimization, templates stay shared symbols, which is when two compilers' versions could be confused.
host_file = static_library('host_file', 'plugin.cpp', dependencies: gpurt_dep, override_options: ['optimization=0'])
gpu_names = []

foreach backend, compiler : loop_compilers
  needs = compiler['dependencies']
  objects = {}
  foreach name, optimization : {'planted_bugs': '-O2', 'probe': '-O2', 'plugin': '-O0'}
    source = files(name + '.cpp')
    objects += {name: backend == 'host' ? source : custom_target(input: source, output: name + '-' + backend + '.o',
      depfile: name + '-' + backend + '.d',
      command: [compiler['command'], optimization, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])}
  endforeach
  programs += executable('probe-' + backend, objects['probe'], dependencies: needs, link_language: 'cpp')
  programs += executable('planted-' + backend, objects['planted_bugs'], dependencies: needs, link_language: 'cpp')
  programs += executable('early-' + backend, objects['probe'], dependencies: needs, link_with: early_pool,
    link_language: 'cpp', link_args: ['-Wl,--no-as-needed', early_pool.full_path()])
  programs += shared_module('plugin-' + backend, objects['plugin'], dependencies: needs, name_prefix: '', link_language: 'cpp')
  if backend == 'host'
    continue
  endif

  gpu_names += backend
  gpu_file = static_library('gpu_file-' + backend, objects['plugin'], link_language: 'cpp')
  foreach order, parts : {'first': [gpu_file, host_file], 'last': [host_file, gpu_file]}
    programs += executable('mixed-@0@-@1@'.format(backend, order), 'mixed.cpp', link_whole: parts, dependencies: needs)
  endforeach
  if backend == 'cuda'
    programs += executable('device_only', compiler['generator'].process('device_only.cpp'), dependencies: needs, link_language: 'cpp')
    other = 'sm_75' in compiler['target'] ? '90' : '75'
    other_object = custom_target(input: 'probe.cpp', output: 'probe-other-gpu.o', depfile: 'probe-other-gpu.d',
      command: [nvcc, '-x', 'cu', '-std=c++17', header_args, '-gencode=arch=compute_@0@,code=sm_@0@'.format(other),
                '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
    programs += executable('probe-other-gpu', other_object, dependencies: needs, link_language: 'cpp')
  endif
endforeach

test('process', find_program('process.sh'), args: [meson.current_build_dir(), gpurt_info, gpu_names],
  depends: programs, env: test_env, protocol: 'tap', timeout: 300)
# A sanitizer would take the faults for itself.
if get_option('b_sanitize') == 'none'
  test('checked mode', find_program('checked.sh'), args: [meson.current_build_dir(), gpurt_info, gpu_names],
    depends: programs, env: test_env, protocol: 'tap', timeout: 300)
endif
