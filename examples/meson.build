# The same sources serve every back end, so each program is built once for each compiler: first-host, first-cuda...
programs = {'first': {'source': files('first.cpp')}, 'poisson': {'source': files('poisson.cpp')}}

geos = dependency('geos', version: '>=3.10', required: get_option('examples'), include_type: 'system')
stb = dependency('stb', required: get_option('examples'), include_type: 'system')
if geos.found() and stb.found()
  sdf_library = static_library('sdf', 'sdf/bvh.cpp', 'sdf/closed.cpp', 'sdf/mesh.cpp', 'sdf/obj_reader.cpp', 'sdf/options.cpp',
    'sdf/outline.cpp', 'sdf/output.cpp', 'sdf/survey.cpp', 'sdf/triangulate.cpp', dependencies: [gpurt_dep, geos, stb])
  sdf_dep = declare_dependency(link_with: sdf_library, include_directories: '.')
  programs += {'sdf': {'source': files('sdf/main.cpp'), 'dependencies': sdf_dep}}
endif
if stb.found()
  picture = static_library('picture', 'common/picture.cpp', dependencies: [gpurt_dep, stb])
  foreach name, args : {'flow': [], 'plasma': ['-ffp-contract=off']}
    libraries = [static_library(name, name / 'options.cpp', dependencies: gpurt_dep), picture]
    programs += {name: {'source': files(name / 'main.cpp'), 'args': args, 'dependencies': declare_dependency(link_with: libraries)}}
  endforeach
endif

examples = {'first-c': executable('first-c', 'first.c', dependencies: gpurt_dep)}
examples += {'heat-c': executable('heat-c', 'heat.c', dependencies: [gpurt_dep, cpp.find_library('m')])}
if with_fortran
  examples += {'heat-fortran': executable('heat-fortran', 'heat.f90', dependencies: gpurt_fortran_dep)}
endif
if with_fortran_kernels
  flow_kernels = custom_target(input: ['flow-fortran/euler.f90', 'flow-fortran/kernels.f90'], output: 'flow_kernels.o',
    command: compile_fortran_kernels)
  # For a program that C++ links.
  fortran_runtime = meson.get_compiler('fortran').find_library('gfortran')
  fortran_flow = files('flow-fortran/euler.f90', 'flow-fortran/solver.f90')
  examples += {'fortran-flow': executable('fortran-flow', 'flow-fortran/main.f90', fortran_flow, flow_kernels,
    dependencies: gpurt_fortran_dep)}
endif
mpi = dependency('mpi', language: 'c', required: false, include_type: 'system')
if mpi.found()
  examples += {'mpi-heat': executable('heat-mpi', 'heat_mpi.c', dependencies: [gpurt_dep, mpi])}
endif
foreach backend, compiler : loop_compilers
  foreach name, program : programs
    args = program.get('args', [])
    examples += {name + '-' + backend: executable(name + '-' + backend,
      backend == 'host' ? program['source'] : compiler['generator'].process(program['source'], extra_args: args), cpp_args: args,
      dependencies: [compiler['dependencies'], program.get('dependencies', [])], link_language: 'cpp')}
  endforeach
endforeach
