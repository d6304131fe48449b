libserialport = dependency('libserialport', include_type: 'system')
transports_lib = static_library('transports',
  'tl-ports.c',
  'tl-transport.c',
  'tl-transport-pty.c',
  'tl-transport-serial.c',
  'tl-transport-tcp.c',
  'tl-tty.c',
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [base, libserialport],
)
transports = declare_dependency(link_with: transports_lib, include_directories: 'include', dependencies: [base, libserialport])
