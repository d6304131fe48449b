libserialport = dependency('libserialport', include_type: 'system')
transports_lib = static_library('transports',
  'tl-openocd-rtt.c',
  'tl-ports.c',
  'tl-rtt-block.c',
  'tl-rtt-replies.c',
  'tl-socket.c',
  'tl-transport.c',
  'tl-transport-jlink.c',
  'tl-transport-openocd.c',
  'tl-transport-pty.c',
  'tl-transport-serial.c',
  'tl-transport-tcp.c',
  'tl-tty.c',
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [probes, libserialport],
)
transports = declare_dependency(link_with: transports_lib, include_directories: 'include', dependencies: [probes, libserialport])
