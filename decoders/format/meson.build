format_lib = static_library('format',
  'tl-decoding.c',
  'tl-file-range.c',
  'tl-kernel-api.c',
  'tl-lines.c',
  'tl-options.c',
  'tl-printf.c',
  'tl-sorter.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: trackers,
)
format = declare_dependency(link_with: format_lib, include_directories: 'include', dependencies: trackers)
