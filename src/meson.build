private_includes = [public_includes, include_directories('.')]
core_sources = files(
  'allocation_table.cpp', 'backend_choice.cpp', 'backends/absent_runtimes.cpp', 'backends/host_runtime.cpp',
  'block_cache.cpp', 'call_sites.cpp', 'copy.cpp', 'devices.cpp', 'environment.cpp', 'error.cpp', 'error_text.cpp',
  'gpu_loop.cpp', 'host_loop.cpp', 'loop.cpp', 'loop_compilers.cpp', 'memory.cpp', 'process.cpp', 'staging.cpp',
  'streams.cpp', 'team.cpp', 'tuning.cpp',
)

gpu_backends = []
if with_cuda
  gpu_backends += {'name': 'cuda', 'source': 'cuda_runtime.cu', 'args': cuda_header_args, 'has_cudart': true}
endif
if with_hip
  gpu_backends += {'name': 'hip', 'source': 'hip_runtime.hip', 'args': hip_header_args, 'has_cudart': hip_on_nvidia}
endif

core_args = []
backend_objects = []
foreach backend : gpu_backends
  core_args += '-DGPURT_WITH_' + backend['name'].to_upper()
  # Meson picks the compiler by suffix, and these files are for the host compiler.
  source = fs.copyfile('backends' / backend['source'], backend['source'] + '.cpp')
  archive = static_library(backend['name'] + '_backend', source,
    cpp_args: [backend['args'], cpp.get_supported_arguments('-fno-lto', '-fno-gnu-unique')],
    include_directories: private_includes, gnu_symbol_visibility: 'inlineshidden', pic: true,
    override_options: ['b_lto=false'])
  if backend['has_cudart']
    search_args = []
    foreach folder : cuda_library_dirs
      search_args += '-L' + folder
    endforeach
    core_sources += custom_target(input: archive, output: backend['name'] + '_backend.o',
      command: [find_program('backends/seal-cudart'), '@OUTPUT@', '@INPUT@', find_program('objcopy'), cpp.cmd_array(), search_args])
  else
    backend_objects += archive.extract_all_objects(recursive: false)
  endif
endforeach

openmp = dependency('openmp', language: 'cpp')
libgpurt = library('gpurt', core_sources, capi_sources,
  objects: backend_objects,
  cpp_args: core_args,
  include_directories: private_includes,
  dependencies: [openmp, system_deps],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: ['-Wl,--version-script=' + symbol_map, '-Wl,-z,nodelete'],
  link_depends: symbol_map,
  version: meson.project_version(),
  install: true,
)

gpurt_dep = declare_dependency(link_with: libgpurt, include_directories: public_includes)
meson.override_dependency('gpurt', gpurt_dep)
import('pkgconfig').generate(libgpurt,
  description: 'Write a loop once and run it on NVIDIA, AMD or CPU cores',
  libraries_private: ['-lstdc++', '-lm', '-Wl,-z,nodelete'])
