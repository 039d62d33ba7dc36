gpurt_info = executable('gpurt-info', 'gpurt-info.c', dependencies: gpurt_dep, install: true, install_rpath: installed_rpath)
install_man('gpurt-c++.1', 'gpurt-info.1', 'gpurt-kernels.1')

# gpurt-c++ exists twice: for this build and for projects that have it as a subproject, and to be installed.
driver_settings = {
  'VERSION': meson.project_version(),
  'BACKENDS': ' '.join([with_cuda or hip_on_nvidia ? 'cuda' : '', with_hip ? 'hip' : '']).strip(),
  'LIBRARIES': ' '.join(['-lgpurt'] + (get_option('default_library') == 'static' ? static_link_args : [])),
}
gpurt_cxx = find_program(configure_file(input: 'gpurt-c++.in', output: 'gpurt-c++', configuration: driver_settings + {
  'NVCC': nvcc.found() ? nvcc.full_path() : 'nvcc',
  'HIPCC': hipcc.found() ? hipcc.full_path() : 'hipcc',
  'MODULE_FOLDER': meson.current_source_dir(),
  'INCLUDE_FOLDERS': ':'.join([meson.project_source_root() / 'include', meson.project_source_root() / 'capi']),
  'LIBRARY_FOLDER': meson.project_build_root() / 'src',
}))
meson.override_find_program('gpurt-c++', gpurt_cxx)

install_data(configure_file(input: 'gpurt-c++.in', output: 'gpurt-c++.installed', configuration: driver_settings + {
  'NVCC': 'nvcc',
  'HIPCC': 'hipcc',
  'MODULE_FOLDER': to_prefix['bindir'] / get_option('datadir') / 'gpurt',
  'INCLUDE_FOLDERS': to_prefix['bindir'] / get_option('includedir'),
  'LIBRARY_FOLDER': to_prefix['bindir'] / get_option('libdir'),
}), rename: 'gpurt-c++', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x', install_tag: 'devel')
install_subdir('gpurt_cxx', install_dir: get_option('datadir') / 'gpurt', exclude_directories: '__pycache__', install_tag: 'devel')

kernel_compiler = executable('gpurt-kernel-compiler', 'gpurt-kernel-compiler.cpp', objects: source_reader,
  include_directories: private_includes, dependencies: system_deps, install: true, install_dir: get_option('libexecdir') / 'gpurt',
  install_tag: 'devel')

kernels_script = configure_file(input: 'gpurt-kernels.in', output: 'gpurt-kernels.configured', configuration: {
  'VERSION': meson.project_version(),
  'MODULE_FOLDER': meson.current_source_dir(),
  'INCLUDE_FOLDERS': ':'.join([meson.project_source_root() / 'include', meson.project_source_root() / 'capi']),
  'KERNEL_COMPILER': 'gpurt-kernel-compiler',
})
# What it compiles is then made again whenever one of its parts has changed.
kernels_parts = run_command('find', meson.current_source_dir() / 'gpurt_kernels', '-maxdepth', '1', '-type', 'f',
  check: true).stdout().strip().split('\n')
ready_script = custom_target(input: [kernels_script, kernel_compiler, kernels_parts], output: 'gpurt-kernels.ready',
  command: ['cp', '@INPUT0@', '@OUTPUT@'])
gpurt_kernels = executable('gpurt-kernels', 'start-gpurt-kernels.c', link_depends: ready_script,
  c_args: '-DGPURT_KERNELS_SCRIPT="@0@"'.format(ready_script.full_path()))
meson.override_find_program('gpurt-kernels', gpurt_kernels)
install_data(configure_file(input: 'gpurt-kernels.in', output: 'gpurt-kernels.installed', configuration: {
  'VERSION': meson.project_version(),
  'MODULE_FOLDER': to_prefix['bindir'] / get_option('datadir') / 'gpurt',
  'INCLUDE_FOLDERS': to_prefix['bindir'] / get_option('includedir'),
  'KERNEL_COMPILER': to_prefix['bindir'] / get_option('libexecdir') / 'gpurt/gpurt-kernel-compiler',
}), rename: 'gpurt-kernels', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x', install_tag: 'devel')
install_subdir('gpurt_kernels', install_dir: get_option('datadir') / 'gpurt', exclude_directories: '__pycache__', install_tag: 'devel')
