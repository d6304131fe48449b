capture_dependencies = [decoders, dependency('libserialport', include_type: 'system')]
capture_lib = static_library('capture',
  'tl-capture.c',
  'tl-capture-file.c',
  'tl-capture-reader.c',
  'tl-capture-status.c',
  'tl-diagnosis.c',
  'tl-handshake.c',
  'tl-link.c',
  'tl-ports.c',
  'tl-serial.c',
  'tl-virtual-board.c',
  dependencies: capture_dependencies,
)
capture = declare_dependency(link_with: capture_lib, include_directories: '.', dependencies: capture_dependencies)
