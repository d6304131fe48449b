subdir('elf')
subdir('input')
subdir('child')
subdir('percepio')
subdir('psf')
subdir('btf')
subdir('eztrace')
subdir('ctf')
subdir('classic')
subdir('vads')

# Only the registry sees the formats. Its users see the input room alone.
decoders_lib = static_library('decoders', 'tl-options.c', 'tl-registry.c',
  dependencies: [psf, btf, eztrace, ctf, classic, vads],
)
decoders = declare_dependency(link_with: decoders_lib, dependencies: input)
