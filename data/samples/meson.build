# Recorded for this project: Zephyr with Percepio's recorder 4.6.6, on an emulated Cortex-M3.
# The copy lets a program that is not installed find it.
configure_file(input: 'priority-inversion.psf', output: '@PLAINNAME@', copy: true,
  install_dir: get_option('datadir') / 'tracelane' / 'samples')
