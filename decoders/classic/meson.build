classic_lib = static_library('classic',
  'tl-classic-buffer.c',
  'tl-classic-codes.c',
  'tl-classic-image.c',
  'tl-classic-interpreter.c',
  'tl-classic-message.c',
  'tl-classic-slots.c',
  'tl-classic.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: percepio,
)
classic = declare_dependency(link_with: classic_lib, include_directories: 'include', dependencies: percepio)
