libserialport = dependency('libserialport', include_type: 'system')
transports_lib = static_library('transports',
  'tl-link.c',
  'tl-ports.c',
  'tl-serial.c',
  c_pch: gio_pch,
  include_directories: 'include',
  dependencies: [base, libserialport],
)
transports = declare_dependency(link_with: transports_lib, include_directories: 'include', dependencies: [base, libserialport])
