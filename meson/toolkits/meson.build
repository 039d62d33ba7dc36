# Finds the vendors' headers and compilers. The library itself holds no device code and needs only the headers.
hip_on_nvidia = get_option('test_hip_platform') == 'nvidia'
system_deps = [dependency('threads'), cpp.find_library('dl', required: false), cpp.find_library('rt', required: false)]

nvcc = find_program('nvcc', required: hip_on_nvidia ? true : get_option('cuda'))
cudart = dependency('', required: false)
if nvcc.found()
  # nvcc on PATH may be a link or a wrapper, so it is asked where its toolkit is.
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  foreach line : run_command(nvcc, '--dryrun', '-x', 'cu', '-c', '/dev/null', check: false).stderr().split('\n')
    if line.startswith('#$ TOP=')
      cuda_root = line.split('=')[1]
    endif
  endforeach
  cuda_target = cuda_root / 'targets' / host_machine.cpu_family() + '-linux'
  cuda_library_dirs = [cuda_root / 'lib64', cuda_root / 'lib', cuda_target / 'lib']
  cuda_header_args = []
  foreach folder : [cuda_root / 'include', cuda_target / 'include']
    if cuda_header_args.length() == 0 and folder != '/usr/include' and fs.is_file(folder / 'cuda_runtime_api.h')
      cuda_header_args = ['-isystem', folder]
    endif
  endforeach
  cudart = cpp.find_library('cudart_static', dirs: cuda_library_dirs, required: get_option('cuda').enabled() or hip_on_nvidia)
endif
with_cuda = get_option('cuda').require(cudart.found()).allowed()
if with_cuda
  cuda_version = cpp.get_define('CUDART_VERSION', prefix: '#include <cuda_runtime_api.h>', args: cuda_header_args).to_int()
  with_cuda = get_option('cuda').require(cuda_version >= 12000, error_message: 'gpurt needs CUDA 12 or later').allowed()
endif

hipcc = find_program('hipcc', required: get_option('hip'))
with_hip = hipcc.found()
if with_hip
  hip_header_args = []
  hip_library_dirs = []
  foreach root : [fs.parent(fs.parent(hipcc.full_path())), '/opt/rocm']
    if hip_library_dirs.length() == 0 and fs.is_file(root / 'include/hip/hip_runtime_api.h')
      hip_header_args = root in ['/usr', '/'] ? [] : ['-isystem', root / 'include']
      hip_library_dirs = [root / 'lib']
    endif
  endforeach
  if hip_on_nvidia
    hip_header_args += ['-D__HIP_PLATFORM_NVIDIA__', '-DGPURT_HIP_ON_NVIDIA', cuda_header_args]
    hip_header_args += ['-include', meson.current_source_dir() / 'hip_on_nvidia.h']
  else
    hip_header_args += ['-D__HIP_PLATFORM_AMD__']
  endif
  with_hip = cpp.has_header('hip/hip_runtime_api.h', args: hip_header_args, required: get_option('hip'))
endif
