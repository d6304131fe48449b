systemview_lib = static_library('systemview',
  'tl-sv-container.c',
  'tl-sv-marks.c',
  'tl-sv-packet.c',
  'tl-sv-probe.c',
  'tl-systemview-live.c',
  'tl-systemview.c',
  c_args: hot_args,
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [format, elf],
)
systemview = declare_dependency(link_with: systemview_lib, include_directories: 'include', dependencies: [format, elf])
