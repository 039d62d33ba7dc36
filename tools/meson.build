gpurt_info = executable('gpurt-info', 'gpurt-info.c', dependencies: gpurt_dep, install: true,
  install_rpath: get_option('prefix') == '/usr' ? '' : '$ORIGIN/..' / get_option('libdir'))
