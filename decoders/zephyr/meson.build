zephyr_lib = static_library('zephyr',
  'tl-zephyr.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [format, elf],
)
zephyr = declare_dependency(link_with: zephyr_lib, include_directories: 'include', dependencies: [format, elf])
