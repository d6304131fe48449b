snapshot_lib = static_library('snapshot',
  'tl-recorder-codes.c',
  'tl-recorder-image.c',
  'tl-recorder-interpreter.c',
  'tl-recorder-message.c',
  'tl-recorder-slots.c',
  'tl-recorder-snapshot.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: psf,
)
snapshot = declare_dependency(link_with: snapshot_lib, include_directories: 'include', dependencies: psf)
