board_lib = static_library('board',
  'tl-board.c',
  'tl-cutter.c',
  'tl-playback.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [psf, btf],
)
board = declare_dependency(link_with: board_lib, include_directories: 'include', dependencies: [psf, btf])
