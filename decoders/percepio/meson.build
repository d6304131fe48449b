percepio_lib = static_library('percepio',
  'tl-percepio.c',
  'tl-percepio-buffer.c',
  'tl-percepio-calls.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: format,
)
percepio = declare_dependency(link_with: percepio_lib, include_directories: 'include', dependencies: format)
