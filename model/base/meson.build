uchardet = dependency('uchardet', include_type: 'system')
# The C++ runtime's demangler is plain C, and is linked statically, so it costs nothing at start-up.
demangler = cc.find_library('supc++')
base_lib = static_library('base',
  'tl-cache.c',
  'tl-demangle.c',
  'tl-encoding.c',
  'tl-file-watch.c',
  'tl-inputs.c',
  'tl-installation.c',
  'tl-memory-limit.c',
  'tl-parallel.c',
  'tl-sink.c',
  'tl-stamps.c',
  'tl-text.c',
  'tl-time.c',
  'tl-worker.c',
  c_args: hot_args,
  c_pch: glib_pch,
  include_directories: 'include',
  dependencies: [gio, libm, uchardet, demangler],
)
base = declare_dependency(link_with: base_lib, include_directories: 'include', dependencies: [gio, libm])
