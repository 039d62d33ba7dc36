# The compilers that build this project's own loops. loop_compilers maps a back end's name to
#   command:      the compiler with its flags, but for optimization
#   dependencies: what a program with such objects links
# and for a GPU also to
#   generator:    turns a C++ source into an object
#   target:       the architectures
# second_compilers has the same for clang as CUDA's compiler, which builds only the contract suite.
header_args = ['-I' + meson.project_source_root() / 'include', '-I' + meson.project_source_root() / 'capi']
loop_compilers = {'host': {'command': [cpp.cmd_array(), '-std=c++17', header_args], 'dependencies': [gpurt_dep]}}

gpu_compilers = {}
on_cuda = {'vendor': 'cuda', 'args': [], 'dependencies': [gpurt_dep, cudart, system_deps]}
if with_cuda
  gpu_compilers += {'cuda': on_cuda}
endif
if with_hip and hip_on_nvidia
  gpu_compilers += {'hip': on_cuda + {'args': hip_header_args}}
elif with_hip
  amdhip = cpp.find_library('amdhip64', dirs: hip_library_dirs, required: false)
  # hipcc's objects would not be instrumented for the host compiler's sanitizers.
  if amdhip.found() and get_option('b_sanitize') == 'none'
    gpu_compilers += {'hip': {'vendor': 'hip', 'args': [], 'dependencies': [gpurt_dep, amdhip]}}
  endif
endif

gpu_optimization = get_option('optimization') in ['0', 'g'] ? '-O0' : '-O2'
if with_cuda and get_option('test_cuda_clang') != '' and get_option('b_sanitize') == 'none'
  # -O0 takes twice as long, because ptxas then has far more code to read.
  gpu_compilers += {'cuda-clang': on_cuda + {'cuda_compiler': get_option('test_cuda_clang'), 'optimization': '-O1'}}
endif

second_compilers = {}
foreach name, compiler : gpu_compilers
  chosen = []
  foreach arch : get_option('test_arch')
    chosen += arch.startswith('gfx') == (compiler['vendor'] == 'hip') ? arch : []
  endforeach
  cuda_compiler = '--cuda-compiler=' + compiler.get('cuda_compiler', 'nvcc')
  target = run_command(gpurt_cxx, '--for=' + (chosen.length() == 0 ? compiler['vendor'] : ','.join(chosen)), cuda_compiler,
    '--print-target', check: true).stdout().strip()
  command = [gpurt_cxx.full_path(), '--for=' + target, cuda_compiler, '-Wall', '-Wextra', get_option('werror') ? '-Werror' : [],
             compiler['args']]
  entry = {name: compiler + {'command': command, 'target': target, 'generator': generator(find_program('env'),
    output: '@BASENAME@.' + name + '.o', depfile: '@BASENAME@.' + name + '.d',
    arguments: [command, compiler.get('optimization', gpu_optimization), '@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@',
                '-c', '@INPUT@', '-o', '@OUTPUT@'])}}
  if 'cuda_compiler' in compiler
    second_compilers += entry
  else
    loop_compilers += entry
  endif
endforeach

# For this project's own kernels. C++ gets one architecture of each vendor, and so does Fortran if there is a Flang.
kernel_targets = ['host']
foreach name, compiler : loop_compilers
  kernel_targets += name != 'host' ? compiler['target'].split(',')[0] : []
endforeach
has_flang = find_program('flang-22', 'flang', version: '>=22', required: false).found()
fortran_kernel_targets = has_flang ? ','.join(kernel_targets) : 'host'
compile_kernels = [gpurt_kernels, '-J@PRIVATE_DIR@', '@INPUT@', '-o', '@OUTPUT@']
compile_cxx_kernels = compile_kernels + ['--for=' + ','.join(kernel_targets)]
compile_fortran_kernels = compile_kernels + ['--for=' + fortran_kernel_targets, '-Wall', get_option('werror') ? '-Werror' : []]
with_fortran_kernels = with_fortran and meson.get_compiler('fortran').get_id() == 'gcc'
