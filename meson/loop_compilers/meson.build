# The compilers that can build a file with loops. loop_compilers maps a back end's name to
#   generator:    turns a C++ source into an object (absent for the host compiler)
#   command:      the compiler with its flags, but for optimization
#   dependencies: what a program with such objects links
header_args = ['-I' + meson.project_source_root() / 'include', '-I' + meson.project_source_root() / 'capi']
loop_compilers = {'host': {'command': [cpp.cmd_array(), '-std=c++17', header_args], 'dependencies': [gpurt_dep]}}
gpu_args = ['-std=c++17', header_args]
gpu_optimization = get_option('optimization') in ['0', 'g'] ? '-O0' : '-O2'
gpu_commands = {}

if with_cuda or (with_hip and hip_on_nvidia)
  cuda_architectures = get_option('nvidia_arch')
  nvidia_smi = find_program('nvidia-smi', required: false)
  if cuda_architectures.length() == 0 and nvidia_smi.found()
    listing = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    foreach capability : listing.returncode() == 0 ? listing.stdout().replace('.', '').split() : []
      cuda_architectures += capability in cuda_architectures ? [] : capability
    endforeach
  endif
  nvcc_command = [nvcc.full_path(), '-x', 'cu', '--extended-lambda', '-Xcompiler=-fPIC,-Wall,-Wextra', gpu_args]
  foreach arch : cuda_architectures.length() == 0 ? ['75', '90'] : cuda_architectures
    nvcc_command += '-gencode=arch=compute_@0@,code=[sm_@0@,compute_@0@]'.format(arch)
  endforeach
  nvcc_command += get_option('werror') ? ['-Werror=all-warnings', '-Xcompiler=-Werror'] : []
  if with_cuda
    gpu_commands += {'cuda': {'command': nvcc_command, 'dependencies': [gpurt_dep, cudart, system_deps]}}
  endif
endif

if with_hip and hip_on_nvidia
  gpu_commands += {'hip': {'command': [nvcc_command, hip_header_args], 'dependencies': [gpurt_dep, cudart, system_deps]}}
elif with_hip
  hip_architectures = get_option('amd_arch')
  enumerator = find_program('rocm_agent_enumerator', required: false)
  if hip_architectures.length() == 0 and enumerator.found() and fs.exists('/dev/kfd')
    foreach arch : run_command(enumerator, check: false).stdout().split()
      hip_architectures += arch in hip_architectures or arch == 'gfx000' ? [] : arch
    endforeach
  endif
  hipcc_command = ['env', 'HIP_PLATFORM=amd', hipcc.full_path(), '-x', 'hip', '-fPIC', '-Wall', '-Wextra', gpu_args]
  hipcc_command += ['-Wno-unused-command-line-argument', get_option('werror') ? '-Werror' : []]
  foreach arch : hip_architectures.length() == 0 ? ['gfx90a', 'gfx1030'] : hip_architectures
    hipcc_command += '--offload-arch=' + arch
  endforeach
  amdhip = cpp.find_library('amdhip64', dirs: hip_library_dirs, required: false)
  # hipcc's objects would not be instrumented for the host compiler's sanitizers.
  if amdhip.found() and get_option('b_sanitize') == 'none'
    gpu_commands += {'hip': {'command': hipcc_command, 'dependencies': [gpurt_dep, amdhip]}}
  endif
endif

foreach name, compiler : gpu_commands
  loop_compilers += {name: compiler + {'generator': generator(find_program('env'),
    output: '@BASENAME@.' + name + '.o', depfile: '@BASENAME@.' + name + '.d',
    arguments: [compiler['command'], gpu_optimization, '@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])}}
endforeach
