decoder_sources = files(
  'tl-decoding.c',
  'tl-gaps.c',
  'tl-gzip.c',
  'tl-intake.c',
  'tl-load.c',
  'tl-options.c',
  'tl-registry.c',
  'tl-sorter.c',
)
decoder_dependencies = [trackers, gio]

# Each format's folder adds to the two lists above.
subdir('board')
subdir('hex')
subdir('psf')
subdir('btf')
subdir('eztrace')
subdir('ctf')
subdir('child')
subdir('elf')
subdir('snapshot')
subdir('vads')

decoders_lib = static_library('decoders', decoder_sources, c_pch: gio_pch, c_args: hot_args, dependencies: decoder_dependencies)
decoders = declare_dependency(link_with: decoders_lib, include_directories: '.', dependencies: [trackers, gio])
