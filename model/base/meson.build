uchardet = dependency('uchardet', include_type: 'system')
base_lib = static_library('base',
  'tl-encoding.c',
  'tl-file-watch.c',
  'tl-inputs.c',
  'tl-installation.c',
  'tl-memory-limit.c',
  'tl-sink.c',
  'tl-text.c',
  'tl-time.c',
  'tl-worker.c',
  c_args: hot_args,
  c_pch: glib_pch,
  include_directories: 'include',
  dependencies: [gio, libm, uchardet],
)
base = declare_dependency(link_with: base_lib, include_directories: 'include', dependencies: [gio, libm])
