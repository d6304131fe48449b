systemview_lib = static_library('systemview',
  'tl-systemview.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [format, elf],
)
systemview = declare_dependency(link_with: systemview_lib, include_directories: 'include', dependencies: [format, elf])
