google_benchmark = dependency('benchmark', required: get_option('benchmarks'), include_type: 'system')
if not google_benchmark.found()
  subdir_done()
endif

# Kernels in Fortran, and the flow example that is written in it.
races_fortran = fortran_flow.length() != 0
fortran_parts = []
fortran_deps = []
if races_fortran
  fortran_deps = [gpurt_fortran_dep, fortran_runtime]
  fortran_parts = [fortran_flow, '../tests/flow/fortran_solver.f90', flow_kernels, custom_target(input: 'kernels.f90',
    output: 'kernels.o', command: compile_fortran_kernels)]
  plain_loops = static_library('plain_loops', 'plain_flow.F90', include_directories: '../examples',
    override_options: ['optimization=3'], fortran_args: ['-falign-loops=64', '-fPIE'], pic: false)
  executable('bench-cpu-fortran', 'cpu_fortran.cpp', 'race.cpp', fortran_parts, cpp_args: '-DBENCH_BACKEND="host"',
    include_directories: ['../examples', '../tests'], link_with: plain_loops, link_language: 'cpp',
    dependencies: [fortran_deps, google_benchmark, openmp])
endif

tbb = dependency('tbb', required: false, include_type: 'system')
# A tiny loop that happens to straddle a cache line takes twice as long, which would decide its race.
executable('bench-cpu', 'cpu.cpp', 'cpu_batches.cpp', 'cpu_grids.cpp', 'cpu_teams.cpp', 'race.cpp',
  cpp_args: ['-DBENCH_BACKEND="host"', '-falign-loops=64', tbb.found() ? '-DBENCH_WITH_TBB' : []],
  include_directories: include_directories('../examples'),
  dependencies: [gpurt_dep, google_benchmark, openmp, tbb])

executable('bench-checked-mode', 'checked_mode.cpp', dependencies: gpurt_dep)
executable('bench-sharing', 'sharing.cpp', dependencies: gpurt_dep)
executable('bench-kernel-cache', 'kernel_cache.cpp', dependencies: gpurt_dep)

# cub::DeviceTransform, the strongest peer, came with CUDA 12.8.
if 'cuda' in loop_compilers and cuda_version >= 12080
  peers = [cpp.find_library('curand', dirs: cuda_library_dirs, required: false),
           cpp.find_library('cusparse', dirs: cuda_library_dirs, required: false)]
  sources = ['algorithms.cu', 'allocation.cu', 'batches.cu', 'c_algorithms.cu', 'conjugate_gradients.cu', 'copies.cu',
             'cuda_peers.cu', 'diffusion.cu', 'flow.cu', 'grids.cu', 'host_arrays.cu', 'lookups.cu', 'loops.cu',
             'run_time_kernels.cu', 'scatter.cu', 'solver_kernels.cu', 'sorts.cu', 'sums.cu']
  sources += peers[0].found() ? ['random.cu'] : []
  sources += peers[1].found() ? ['teams.cu'] : []
  sources += sdf_dep.found() ? ['queries.cu', 'tuning.cu'] : []
  sources += races_fortran ? ['fortran.cu'] : []
  executable('bench-cuda', 'host_threads.cpp', 'race.cpp', fortran_parts,
    loop_compilers['cuda']['generator'].process(sources,
      extra_args: ['-I' + meson.project_source_root() / 'examples', '-I' + meson.project_source_root() / 'tests']),
    cpp_args: '-DBENCH_BACKEND="cuda"', link_language: 'cpp',
    dependencies: [loop_compilers['cuda']['dependencies'], google_benchmark, openmp, peers, sdf_dep, fortran_deps])
endif
