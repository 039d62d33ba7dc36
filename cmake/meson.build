is_static = get_option('default_library') == 'static'
foreach name : ['gpurtConfig.cmake', 'gpurtConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@', install_dir: get_option('libdir') / 'cmake/gpurt',
    install_tag: 'devel', configuration: {
      'VERSION': meson.project_version(),
      'MAJOR': meson.project_version().split('.')[0],
      'BINDIR': to_prefix['libdir'] / get_option('bindir'),
      'INCLUDEDIR': to_prefix['libdir'] / get_option('includedir'),
      'MODULEDIR': with_fortran ? to_prefix['libdir'] / module_folder : '',
      'KIND': is_static ? 'STATIC' : 'SHARED',
      'SUFFIX': is_static ? 'a' : 'so',
      'LINK_ARGS': is_static ? ';'.join(static_link_args) : '',
    })
endforeach
