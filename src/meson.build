private_includes = [public_includes, include_directories('.')]
subdir('kernels')
subdir('algorithms')
# Each layer uses only those before it. tests/scripts/layers.sh holds the objects to that.
layers = {
  'base': ['cpu_quota', 'environment', 'error', 'error_text', 'files', 'process', 'rocm', 'shared_library', 'types'],
  'backends': ['absent_runtimes', 'call_sites', 'choice', 'device_files', 'devices', 'loop_compilers', 'markers', 'trails',
               'gpu/loop', 'hip/recordings', 'hip/runtime_library',
               'host/backend', 'host/core_sharing', 'host/loop', 'host/reduction', 'host/schedule',
               'host/standing_region', 'host/thread_probe', 'host/threads'],
  'profile': ['device_clock', 'profile', 'regions', 'report', 'rows'],
  'queue': ['call_name', 'command', 'events', 'exit_wait', 'profiled', 'progress', 'streams', 'submit', 'workspaces'],
  'memory': ['allocation', 'allocation_table', 'block_cache', 'cache', 'captured_blocks', 'copy', 'fences', 'pointers',
             'staging', 'stream_ordered', 'streaming_copy', 'view'],
  'batches': ['batches', 'graph_cache', 'recorder', 'replay', 'stretch', 'temporaries'],
  'loops': ['index_faults', 'loop', 'tuning', 'validation'],
  'kernels': kernel_sources,
  'arrays': ['move', 'movers', 'overlap', 'view_copy'],
  'algorithms': ['arrays', 'gpu_code', 'scan', 'scatter', 'select', 'sort', 'sort_on_cpu', 'steps', 'texts'],
  'checked': ['array_shape', 'changes', 'checked', 'device_copies', 'device_loops', 'discrete_device', 'faults',
              'findings', 'guard_pages', 'held_queue', 'held_streams', 'host_watch', 'loop_checks', 'race_fibers',
              'shared_pages', 'shuffled_loop', 'signals', 'spans', 'teams', 'work_names'],
}
core_sources = kernel_texts + algorithm_texts
layer_names = []
foreach layer, names : layers
  layer_names += layer
  foreach name : names
    core_sources += files(layer / name + '.cpp')
  endforeach
endforeach

gpu_backends = []
if with_cuda
  gpu_backends += {'name': 'cuda', 'source': 'cuda_runtime.cu', 'args': cuda_header_args, 'has_cudart': true}
endif
if with_hip
  gpu_backends += {'name': 'hip', 'source': 'hip_runtime.hip', 'args': hip_header_args, 'has_cudart': hip_on_nvidia}
endif

core_args = with_cuda ? ['-DGPURT_CUDA_MAJOR=@0@'.format(cuda_version / 1000), cuda_header_args] : []
if with_hip
  hip_major = cpp.get_define('HIP_VERSION_MAJOR', prefix: '#include <hip/hip_version.h>', args: hip_header_args)
  core_args += '-DGPURT_HIP_MAJOR=' + hip_major
endif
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

# On the NVIDIA platform, HIP's module calls go straight to the driver.
hip_test_deps = with_hip and hip_on_nvidia ? [cpp.find_library('cuda', dirs: cuda_root / 'lib64/stubs')] : []
openmp = dependency('openmp', language: 'cpp')
libgpurt = library('gpurt', core_sources, capi_sources,
  objects: backend_objects,
  cpp_pch: 'pch/standard.hpp',
  cpp_args: [core_args, '-Wno-overlength-strings'],
  include_directories: private_includes,
  dependencies: [openmp, system_deps, hip_test_deps],
  gnu_symbol_visibility: 'inlineshidden',
  link_args: ['-Wl,--version-script=' + symbol_map, '-Wl,-z,nodelete'],
  link_depends: symbol_map,
  version: meson.project_version(),
  install: true,
)

# gpurt-kernels reads C++ sources with the library's own code, which the library does not export.
reading_parts = []
foreach name : ['base/environment', 'base/error', 'base/error_text', 'base/files', 'base/process', 'base/rocm',
                'base/shared_library', 'kernels/builds',
                'kernels/diagnostics', 'kernels/disk_cache', 'kernels/gpu_compiler', 'kernels/host_compiler', 'kernels/options',
                'kernels/outline', 'kernels/plan', 'kernels/request', 'kernels/source', 'kernels/tokens', 'kernels/unit']
  reading_parts += files(name + '.cpp')
endforeach
source_reader = libgpurt.extract_objects(reading_parts)
algorithm_sources = libgpurt.extract_objects(files('algorithms/texts.cpp'))

gpurt_dep = declare_dependency(link_with: libgpurt, include_directories: public_includes, dependencies: hip_test_deps)
meson.override_dependency('gpurt', gpurt_dep)
# What a program needs besides libgpurt.a.
static_link_args = ['-fopenmp', '-pthread', '-ldl', '-lrt', '-lstdc++', '-lm', '-Wl,-z,nodelete']
pkgconfig = import('pkgconfig')
pkgconfig.generate(libgpurt,
  description: 'Write a loop once and run it on NVIDIA, AMD or CPU cores',
  libraries_private: ['-lstdc++', '-lm', '-Wl,-z,nodelete'])
