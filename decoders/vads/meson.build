decoder_sources += files(
  'tl-vads-codes.c',
  'tl-vads-interpreter.c',
  'tl-vads-layout.c',
  'tl-vads-links.c',
  'tl-vads-map.c',
  'tl-vads-order.c',
  'tl-vads-regions.c',
  'tl-vads-scheduler.c',
  'tl-vads-tasks.c',
  'tl-vads-types.c',
  'tl-vads.c',
)
