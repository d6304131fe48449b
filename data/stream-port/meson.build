# Source for the user's firmware. Only its test compiles it here.
install_data('tl-uart-command.h', 'trcStreamPort.c', 'trcStreamPort.h',
  install_dir: get_option('datadir') / 'tracelane' / 'stream-port',
)
