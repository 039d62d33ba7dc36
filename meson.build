project('gpurt', 'c', 'cpp',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c99', 'cpp_std=c++17', 'fortran_std=f2018', 'warning_level=3', 'buildtype=debugoptimized',
                    'default_library=both', 'pkgconfig.relocatable=true'],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
add_project_arguments(cpp.get_supported_arguments('-Wshadow', '-Wconversion'), language: ['c', 'cpp'])
public_includes = include_directories('include', 'capi')
# From each of these folders back to the prefix, so that an installed tree can move.
to_prefix = {}
foreach folder : ['bindir', 'libdir']
  steps = []
  foreach part : get_option(folder).split('/')
    steps += '..'
  endforeach
  to_prefix += {folder: fs.is_absolute(get_option(folder)) ? get_option('prefix') : '/'.join(steps)}
endforeach
# Outside /usr, installed programs and libraries find libgpurt by their own place.
installed_rpath = get_option('prefix') == '/usr' ? '' : '$ORIGIN:' + '$ORIGIN' / to_prefix['bindir'] / get_option('libdir')

subdir('meson/toolkits')
subdir('capi')
subdir('src')
subdir('tools')
with_fortran = add_languages('fortran', native: false, required: get_option('fortran'))
if with_fortran
  subdir('capi/fortran')
endif
subdir('cmake')
subdir('meson/loop_compilers')

install_subdir('include/gpurt', install_dir: get_option('includedir'))
install_headers('capi/gpurt/gpurt.h', 'capi/gpurt/abi.h', subdir: 'gpurt')

examples = {}
fortran_flow = []
sdf_dep = dependency('', required: false)
# A project that uses gpurt as a subproject gets these only by asking.
foreach part : ['examples', 'tests', 'benchmarks']
  if get_option(part).disable_auto_if(meson.is_subproject()).allowed()
    subdir(part)
  endif
endforeach

summary({'cuda': with_cuda, 'hip': with_hip, 'host': true}, section: 'Back ends', bool_yn: true)
