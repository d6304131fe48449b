input_lib = static_library('input',
  'tl-decoding.c',
  'tl-gaps.c',
  'tl-gzip.c',
  'tl-intake.c',
  'tl-intel-hex.c',
  'tl-load.c',
  'tl-sorter.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [trackers, elf],
)
input = declare_dependency(link_with: input_lib, include_directories: 'include', dependencies: [trackers, elf])
