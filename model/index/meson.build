# For its checksum.
liblzma = dependency('liblzma', include_type: 'system')
index_lib = static_library('index',
  'tl-arena.c',
  'tl-column.c',
  'tl-event.c',
  'tl-event-log.c',
  'tl-flow-list.c',
  'tl-peaks.c',
  'tl-series.c',
  'tl-spans.c',
  'tl-state.c',
  'tl-store.c',
  c_args: hot_args,
  c_pch: glib_pch,
  include_directories: 'include',
  dependencies: [base, liblzma],
)
index = declare_dependency(link_with: index_lib, include_directories: 'include', dependencies: base)
