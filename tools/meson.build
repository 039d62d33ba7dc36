gpurt_info = executable('gpurt-info', 'gpurt-info.c', dependencies: gpurt_dep, install: true, install_rpath: installed_rpath)
