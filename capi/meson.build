capi_sources = files('algorithms.cpp', 'batches.cpp', 'boundary.cpp', 'devices.cpp', 'errors.cpp', 'kernels.cpp', 'loops.cpp',
  'memory.cpp', 'streams.cpp', 'views.cpp')
symbol_map = meson.current_source_dir() / 'gpurt.map'
