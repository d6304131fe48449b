model_lib = static_library('model',
  'tl-arena.c',
  'tl-builder.c',
  'tl-builder-lanes.c',
  'tl-builder-notes.c',
  'tl-builder-objects.c',
  'tl-column.c',
  'tl-entity.c',
  'tl-event.c',
  'tl-event-log.c',
  'tl-inputs.c',
  'tl-installation.c',
  'tl-memory-limit.c',
  'tl-peaks.c',
  'tl-series.c',
  'tl-sink.c',
  'tl-snapshot.c',
  'tl-spans.c',
  'tl-state.c',
  'tl-text.c',
  'tl-time.c',
  c_args: hot_args,
  c_pch: glib_pch,
  dependencies: [glib, libm],
)
model = declare_dependency(link_with: model_lib, include_directories: '.', dependencies: [glib, libm])

subdir('trackers')
subdir('analysis')
