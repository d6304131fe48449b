trace_lib = static_library('trace',
  'tl-builder.c',
  'tl-builder-lanes.c',
  'tl-builder-notes.c',
  'tl-builder-objects.c',
  'tl-entity.c',
  'tl-snapshot.c',
  c_args: hot_args,
  c_pch: glib_pch,
  include_directories: 'include',
  dependencies: index,
)
trace = declare_dependency(link_with: trace_lib, include_directories: 'include', dependencies: index)
