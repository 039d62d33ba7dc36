fortran = meson.get_compiler('fortran')
fortran_parts = ['c_interface.f90', 'descriptors.f90.in', 'support.f90', 'layouts.f90', 'arrays.f90.in', 'views.f90.in',
  'calls.f90', 'released.f90.in', 'launches.f90.in', 'algorithms.f90.in', 'gpurt.f90.in']
fortran_source = custom_target(input: ['expand.awk', fortran_parts],
  output: 'gpurt.f90', command: [find_program('awk'), '-f', '@INPUT@'], capture: true,
  install: true, install_dir: get_option('includedir') / 'gpurt')

# A .mod file suits one compiler only, and so do the names of the symbols. gfortran's holds all that its users need.
module_format = fortran.get_id()
fortran_link_args = []
if fortran.get_id() == 'gcc'
  module_format = fortran.version().version_compare('>=15') ? 'gfortran-mod-16' : 'gfortran-mod-15'
  fortran_link_args += '-Wl,--version-script=' + meson.current_source_dir() / 'gfortran.map'
  # Programs that were linked with release 1.0 call these with 12 arguments for the kernel.
  foreach name : ['gpurt_launch', 'gpurt_reduce']
    fortran_link_args += '-Wl,--defsym=__gpurt_MOD_@0@=__gpurt_released_MOD_@0@'.format(name)
  endforeach
endif
module_folder = get_option('libdir') / 'fortran' / module_format

# -frecursive keeps local arrays off static storage, which threads would share. gfortran copies 400 bytes whenever it passes
# a kernel's argument on, and memcpy does that several times sooner than x86's string instruction.
libgpurt_fortran = library('gpurt_fortran', fortran_source,
  fortran_args: fortran.get_supported_arguments('-frecursive', '-mstringop-strategy=libcall'),
  link_args: fortran_link_args, link_depends: 'gfortran.map',
  dependencies: gpurt_dep, version: meson.project_version(), install: true, install_rpath: installed_rpath)

one_library = get_option('default_library') == 'both' ? libgpurt_fortran.get_shared_lib() : libgpurt_fortran
fortran_module = custom_target(input: one_library, output: 'gpurt.mod',
  command: ['cp', one_library.full_path() + '.p/gpurt.mod', '@OUTPUT@'], install: true, install_dir: module_folder)

gpurt_fortran_dep = declare_dependency(link_with: libgpurt_fortran, dependencies: gpurt_dep,
  include_directories: '.', sources: fortran_module)
meson.override_dependency('gpurt-fortran', gpurt_fortran_dep)
pkgconfig.generate(libgpurt_fortran, name: 'gpurt-fortran', filebase: 'gpurt-fortran', requires: 'gpurt',
  description: 'The Fortran module of gpurt', extra_cflags: '-I${prefix}' / module_folder)
